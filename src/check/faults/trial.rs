//! How soon the swarm scripts catch each fault, beside a textbook random tester.
//!
//! The named cases and the small world take no part: they would flatter the checker, since the
//! cases and the faults were written from the same list.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::Fault;
use crate::check::shrink::Failure;
use crate::check::{Finding, Mode, Subject, in_parallel, swarm};
use crate::script::Call;
use crate::stats::median;

/// The calls that the swarm gets for each fault and seed.
pub const CALL_BUDGET: u64 = 1_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FaultTable {
    pub seeds: usize,
    pub swarm_calls: u64,
    pub textbook_calls: u64,
    pub rows: Vec<FaultRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FaultRow {
    pub name: String,
    pub slip: String,
    pub swarm: Catches,
    pub textbook: Catches,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Catches {
    /// In how many seeds.
    pub caught: usize,
    /// Of the seeds that caught it.
    pub median_calls: Option<f64>,
    /// Of the shortest failing script, once shrunk.
    pub shrunk_length: Option<usize>,
    /// Whether shrinking finished in its time.
    pub minimal: bool,
}

type Tester = fn(seed: u64, index: u64) -> (Vec<Call>, Mode);

/// Tries seeds from 1 to `seeds`, and shrinks each fault's script for at most `shrink_time`.
pub fn trial(seeds: usize, textbook_calls: u64, shrink_time: Duration) -> FaultTable {
    let testers: [(Tester, u64); 2] = [(swarm, CALL_BUDGET), (textbook, textbook_calls)];
    let [swarm, textbook] = testers.map(|(tester, budget)| {
        let hunts =
            in_parallel(&Vec::from_iter(1..=seeds as u64), |&seed| hunt(tester, seed, budget));
        let catches = Fault::ALL.iter().enumerate().map(|(at, fault)| {
            let catches = hunts.iter().filter_map(|hunt| hunt[at].as_ref());
            let shortest =
                catches.clone().map(|(_, failure)| failure).min_by_key(|f| f.calls.len());
            let finding = shortest.map(|failure| {
                Finding::shrunk(
                    &mut &fault.contender(),
                    failure.clone(),
                    String::new(),
                    shrink_time,
                )
            });
            Catches {
                caught: catches.clone().count(),
                median_calls: median(catches.map(|&(calls, _)| calls as f64)),
                shrunk_length: finding.as_ref().map(|finding| finding.calls().len()),
                minimal: finding.is_some_and(|finding| finding.is_minimal()),
            }
        });
        catches.collect::<Vec<_>>()
    });
    let rows = Fault::ALL.iter().zip(swarm).zip(textbook).map(|((fault, swarm), textbook)| {
        FaultRow { name: fault.name(), slip: fault.slip().to_owned(), swarm, textbook }
    });
    FaultTable { seeds, swarm_calls: CALL_BUDGET, textbook_calls, rows: rows.collect() }
}

/// For each fault, the calls that it took to catch it, and the script that did.
fn hunt(tester: Tester, seed: u64, budget: u64) -> Vec<Option<(u64, Failure)>> {
    let contenders: Vec<_> = Fault::ALL.iter().map(|fault| fault.contender()).collect();
    let mut catches = vec![None; contenders.len()];
    let (mut index, mut spent) = (0, 0);
    while spent < budget && catches.iter().any(Option::is_none) {
        let (calls, mode) = tester(seed, index);
        for (mut contender, catch) in
            contenders.iter().zip(&mut catches).filter(|(_, c)| c.is_none())
        {
            *catch = contender.compare(&calls, mode).map(|divergence| {
                (spent + divergence.at as u64 + 1, Failure::new(calls.clone(), mode, divergence))
            });
        }
        (index, spent) = (index + 1, spent + calls.len() as u64);
    }
    catches
}

fn swarm(seed: u64, index: u64) -> (Vec<Call>, Mode) {
    swarm::script(seed, index, u64::MAX)
}

/// Six short names, powers and charges 1 to 4, capacity up to 4, 60 calls, answers compared.
fn textbook(seed: u64, index: u64) -> (Vec<Call>, Mode) {
    let mut rng = Pcg64Mcg::seed_from_u64((seed << 32) + index);
    let mut calls = vec![Call::New(rng.random_range(0..=4))];
    calls.extend((0..60).map(|_| {
        let name = swarm::counted(rng.random_range(0..6), 26);
        match rng.random_range(0..10) {
            0..4 => Call::prepare(name, rng.random_range(1..=4), rng.random_range(1..=4)),
            4..7 => Call::Cast(name),
            7 => Call::Bind(name),
            8 => Call::Unbind(name),
            _ => Call::Held,
        }
    }));
    (calls, Mode::Answers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_swarm_scripts_alone_catch_every_fault() {
        let catches = hunt(swarm, 11, CALL_BUDGET);
        for (fault, catch) in Fault::ALL.iter().zip(catches) {
            assert!(catch.is_some(), "{fault:?}");
        }
    }
}
