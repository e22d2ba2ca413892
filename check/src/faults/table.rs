//! Measures how soon the random (swarm) scripts catch each planted fault, with a textbook random tester as
//! baseline.
//!
//! The named cases and the exhaustive search are left out. They would flatter the checker, since the cases and
//! the faults were written from the same list.

use std::time::Duration;

use grimoire_common::threads::on_all_cores;

use super::fault::Fault;
use crate::api::contender::Contender;
use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::mode::{Mode, View};
use crate::models::grimoire::GRIMOIRE;
use crate::models::grimoire::calls::{GrimoireVerb, TABLE, prepare};
use crate::models::grimoire::names::counted;
use crate::script::{Call, Verbs};
use crate::search::dice::Dice;
use crate::search::swarm::{Swarm, full_budget};
use crate::shrink::shrunk;

/// The textbook tester's scripts are all alike, so it stops catching new faults long before this many calls.
const TEXTBOOK_CALLS: u64 = 1_000_000;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FaultTable {
    pub seeds: usize,
    pub swarm_calls: u64,
    pub textbook_calls: u64,
    pub rows: Vec<FaultRow>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FaultRow {
    pub name: String,
    pub slip: String,
    pub swarm: Catches,
    pub textbook: Catches,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Catches {
    /// The number of seeds that caught the fault.
    pub caught: usize,
    /// The median number of calls until the catch, over those seeds.
    pub median_calls: Option<f64>,
    /// The length of the shortest failing script, after shrinking.
    pub shrunk_length: Option<usize>,
    /// Whether shrinking finished in its time.
    pub minimal: bool,
}

/// How many calls it took to catch a fault, and the script that caught it.
type Catch = Option<(u64, Finding)>;

/// Tries seeds from 1 to `seeds`, and shrinks each fault's script for at most `shrink_time`.
pub fn fault_table(seeds: usize, shrink_time: Duration) -> FaultTable {
    let each_seed = Vec::from_iter(1..=seeds as u64);
    let by_swarm = on_all_cores(&each_seed, |&seed| with_swarm(seed, Fault::ALL));
    let by_textbook = on_all_cores(&each_seed, |&seed| with_textbook(seed));
    let rows = on_all_cores(&Vec::from_iter(Fault::ALL.iter().enumerate()), |&(at, &fault)| {
        let [swarm, textbook] = [&by_swarm, &by_textbook].map(|runs| {
            let catches = runs.iter().filter_map(|run| run[at].as_ref());
            summarise(fault, catches.collect(), shrink_time)
        });
        FaultRow { name: fault.name(), slip: fault.words().to_owned(), swarm, textbook }
    });
    FaultTable {
        seeds,
        swarm_calls: full_budget(&Verbs::all(TABLE)),
        textbook_calls: TEXTBOOK_CALLS,
        rows,
    }
}

fn summarise(fault: Fault, mut catches: Vec<&(u64, Finding)>, shrink_time: Duration) -> Catches {
    catches.sort_by_key(|(calls, _)| calls);
    let shortest = catches.iter().map(|(_, finding)| finding).min_by_key(|f| f.calls.len());
    let finding = shortest.map(|f| shrunk(&mut &fault.contender(), f.clone(), shrink_time));
    Catches {
        caught: catches.len(),
        median_calls: catches.get(catches.len() / 2).map(|&&(calls, _)| calls as f64),
        shrunk_length: finding.as_ref().map(|finding| finding.calls().len()),
        minimal: finding.is_some_and(|finding| finding.is_minimal()),
    }
}

pub(super) fn with_swarm(seed: u64, faults: &[Fault]) -> Vec<Catch> {
    let mut swarm = Swarm::new(seed, GRIMOIRE, Verbs::all(TABLE), u64::MAX);
    catch(faults, full_budget(&Verbs::all(TABLE)), || {
        let script = swarm.next_script();
        (script.calls, script.mode)
    })
}

/// Six short names, powers and charges 1 to 4, capacity up to 4, and 60 calls. It is compared in
/// the same views as the swarm.
fn with_textbook(seed: u64) -> Vec<Catch> {
    let mut dice = Dice::new(seed, 0);
    catch(Fault::ALL, TEXTBOOK_CALLS, || {
        let mut calls = vec![Call::new(dice.below(5))];
        calls.extend((0..60).map(|_| {
            let name = counted(dice.below(6), 26);
            match dice.below(10) {
                0..4 => prepare(name, 1 + dice.up_to(3), 1 + dice.up_to(3)),
                4..7 => GrimoireVerb::Cast.on(name),
                7 => GrimoireVerb::Bind.on(name),
                8 => GrimoireVerb::Unbind.on(name),
                _ => GrimoireVerb::Held.bare(),
            }
        }));
        (calls, dice.pick(&[View::Answers, View::State, View::Cloned, View::Colliding]).closely())
    })
}

fn catch(faults: &[Fault], budget: u64, mut next: impl FnMut() -> (Vec<Call>, Mode)) -> Vec<Catch> {
    let contenders: Vec<_> = faults.iter().map(|fault| fault.contender()).collect();
    let (mut catches, mut spent) = (vec![None; faults.len()], 0);
    while spent < budget && catches.iter().any(Option::is_none) {
        let (calls, mode) = next();
        let uncaught = Vec::from_iter((0..faults.len()).filter(|&at| catches[at].is_none()));
        let halves = Vec::from_iter(uncaught.chunks(uncaught.len().div_ceil(2)));
        let wrong = on_all_cores(&halves, |half| {
            let compare = |faulty: &[Contender]| {
                Contender::compare_all(faulty, &GRIMOIRE, &calls, mode, Limit::default()).err()
            };
            // Most scripts catch no fault, so all the faulty caches first share one run of the model.
            let faulty = Vec::from_iter(half.iter().map(|&at| contenders[at].clone()));
            let one_by_one =
                half.iter().filter_map(|&at| Some((at, compare(&contenders[at..=at])?)));
            compare(&faulty).map_or(Vec::new(), |_| one_by_one.collect())
        });
        for (at, wrong) in wrong.concat() {
            catches[at] = Some((spent + wrong.calls.len() as u64, wrong));
        }
        spent += calls.len() as u64;
    }
    catches
}
