//! Times the duel's two searches against each other, by the same method as the caches.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use grimoire_duel::Fighter;

use super::cell::CellPlan;
use super::feed::{Cycle, Feed};
use super::heat::{CutOff, Schedule};
use super::runner::{Runner, Settings};
use crate::clock;
use crate::duel::{SEARCHES, bosses, shops, solve_each};
use crate::entrant::Entrant;
use crate::results::{Described, Goal, Race, RaceName};
use crate::stats::median;

const WORKLOAD: &str = "new boss";
/// A round has as many bosses as make a plain search look at this many loadouts.
const LOADOUTS_PER_ROUND: usize = 500_000;

pub fn run(settings: Settings<'_>) -> Result<Race, String> {
    let (shops, mut runner) = (shops(settings.seed), None);
    for shop in &shops {
        let field = Vec::from(SEARCHES.map(|(name, about, prepare)| {
            let shop = shop.clone();
            Entrant::new(Described::new(name, about), move |_| {
                let search = prepare(&shop).expect("the lab's shops are within the limits");
                move |bosses: &[Fighter]| solve_each(&*search, bosses)
            })
        }));
        let round = (LOADOUTS_PER_ROUND / shop.count_loadouts() as usize).max(16);
        let schedule = Schedule {
            warm_up: round,
            watches_warm_up: false,
            profile: 4,
            round,
            rounds: 5,
            cut_off: CutOff::AfterTotal(Duration::MAX),
            threads: None,
        };
        let bosses: Arc<[_]> = bosses(shop, settings.seed).take(7 * round).collect();
        let feed = Box::new(move |_| -> Box<dyn Feed<_>> { Box::new(Cycle::new(&bosses)) });

        let about = "Both answers for a new boss, from a shop that is already prepared.";
        let runner = runner.get_or_insert_with(|| {
            Runner::new(RaceName::Duel, &field, 1, vec![Described::new(WORKLOAD, about)])
        });
        let plan = CellPlan { field, schedule, feed, entries: 1 };
        runner.add(WORKLOAD, shop.count_loadouts(), plan);
    }
    let runner = runner.expect("there are shops");
    let mut race = runner.run(Settings { goal: Goal::Throughput, ..settings })?;
    for (cell, shop) in race.cells.iter_mut().zip(&shops) {
        for (run, (.., prepare)) in cell.runs.iter_mut().zip(SEARCHES) {
            let times = (0..5).map(|_| clock::time(|| black_box(prepare(shop))).1);
            run.prepare_ns = median(times.map(|time| time.as_nanos() as f64));
        }
    }
    Ok(race)
}
