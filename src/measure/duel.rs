//! The duel's searches, raced as the Grimoires are.

use std::hint::black_box;
use std::time::Duration;

use grimoire_duel::Shop;

use super::Settings;
use super::race::{Disagreement, Entrant, Schedule, race};
use crate::duel::{SEARCHES, bosses, shops, solve_each};
use crate::results::{Cell, Described, Run, Study};
use crate::stats::median;

const WORKLOAD: &str = "new boss";

pub fn study(settings: Settings) -> Result<Study, Disagreement> {
    let contenders = SEARCHES.map(|(name, type_path, about, _)| Described {
        name: name.to_owned(),
        about: about.to_owned(),
        type_path: Some(type_path.to_owned()),
    });
    let about = "Both answers for a new boss, from a shop that is already prepared.".to_owned();
    Ok(Study {
        twin_of: contenders[1].name.clone(),
        contenders: contenders.into(),
        workloads: vec![Described { name: WORKLOAD.to_owned(), about, type_path: None }],
        cells: shops(settings.seed)
            .iter()
            .map(|shop| cell(shop, settings))
            .collect::<Result<_, _>>()?,
    })
}

fn cell(shop: &Shop, settings: Settings) -> Result<Cell, Disagreement> {
    let field = [SEARCHES[0], SEARCHES[1], SEARCHES[1]];
    let schedule =
        |round| Schedule { warm_up: round, round, rounds: settings.rounds, budget: Duration::MAX };

    let solving = field.map(|(name, .., prepare)| {
        let search = prepare(shop).expect("the lab's shops are within the limits");
        Entrant::new(name, move |bosses, _| solve_each(&*search, bosses))
    });
    let mut bosses = bosses(shop, settings.seed);
    let round = (30 * settings.round_steps / shop.count_loadouts() as usize).max(16);
    let solving =
        race(solving.into(), schedule(round), |count| bosses.by_ref().take(count).collect())?;

    let preparing = field.map(|(name, .., prepare)| {
        Entrant::new(name, move |times: &[()], _| {
            times.iter().filter(|()| black_box(prepare(shop)).is_ok()).count() as u64
        })
    });
    let preparing = race(preparing.into(), schedule(4), |count| vec![(); count])?;

    let runs =
        field.iter().zip(solving).zip(preparing).map(|((&(name, ..), solving), preparing)| {
            let mut run = Run {
                contender: name.to_owned(),
                prepare_ns: preparing.and_then(median),
                ..Run::default()
            };
            run.record(solving);
            run
        });
    let mut runs: Vec<Run> = runs.collect();
    let twin = runs.pop().expect("the twin is last");
    Ok(Cell {
        workload: WORKLOAD.to_owned(),
        capacity: shop.count_loadouts(),
        runs,
        twin,
        ..Cell::default()
    })
}
