use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::ranking::*;
use crate::results::{Cell, Described, Goal, Race, RaceName, Run};

/// A cell a row: the times of a, b, c and of a's twin, with 0 for skipped. They have no noise.
pub(crate) fn race(rows: &[[f64; 4]]) -> Race {
    let run = |name: &str, time: f64| Run {
        ns_per_call: if time > 0.0 { [time / 2.0, time * 9.0, time].repeat(3) } else { Vec::new() },
        ..Run::new(name)
    };
    let cells = rows.iter().zip(1..).map(|(&[a, b, c, twin], capacity)| Cell {
        workload: "w".to_owned(),
        capacity,
        rounds_per_instance: 3,
        runs: vec![run("a", a), run("b", b), run("c", c)],
        twin: run("a", twin),
        ..Cell::default()
    });
    Race {
        name: RaceName::Grimoires,
        contenders: ["a", "b", "c"].map(|name| Described::new(name, "")).into(),
        alternatives: Vec::new(),
        twin_of: "a".to_owned(),
        workloads: vec![Described::new("w", "")],
        cells: cells.collect(),
    }
}

fn scores(race: &Race) -> String {
    let ranking = Ranking::new(race, Goal::Throughput).unwrap();
    let scores = ranking.standings.iter().map(|s| format!("{} {:.2}, ", s.name, s.score));
    format!("{}{} lead", scores.collect::<String>(), ranking.leaders().len())
}

#[test]
fn the_score_is_the_geometric_mean_of_medians_over_the_best() {
    let race = race(&[[10.0, 40.0, 90.0, 10.0], [200.0, 100.0, 100.0, 200.0]]);
    assert_eq!(scores(&race), "a 1.41, b 2.00, c 3.00, 1 lead");
    let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
    assert_eq!(ranking.best().worst.map(|(factor, cell)| (factor, cell.capacity)), Some((2.0, 2)));
    assert_eq!(ranking.cells[1].winners(), ["b", "c"]);
    assert!(Ranking::new(&race, Goal::Memory).is_none());
}

#[test]
fn a_small_lead_is_a_tie_and_twins_that_differ_widen_the_intervals() {
    let outcome = |b, twin| {
        Ranking::new(&race(&[[100.0, b, 900.0, twin]]), Goal::Throughput).unwrap().outcome
    };
    assert_eq!(outcome(101.5, 100.0), Outcome::Tie);
    assert_eq!(outcome(108.0, 105.0), Outcome::Winner);
    assert_eq!(outcome(108.0, 92.0), Outcome::Tie);
    assert_eq!(outcome(130.0, 140.0), Outcome::CannotTell);
}

#[test]
fn a_skipped_cell_never_helps() {
    let race = race(&[[100.0, 200.0, 1.0, 100.0], [1.0, 20.0, 0.0, 1.0]]);
    assert_eq!(scores(&race), "a 10.00, b 63.25, c 4.47, 1 lead");
}

/// Measures as `pick` does, on a machine that drifts and stalls. Each instance is off by a skewed
/// amount of up to about `noise`, and b truly takes `b_over_a` times as long as a.
pub(crate) fn simulated(seed: u64, cells: usize, b_over_a: f64, noise: f64) -> Race {
    let (mut rng, mut race) = (Pcg64Mcg::seed_from_u64(seed), race(&vec![[0.0; 4]; cells]));
    let (mut machine, mut wanting) = (1.0_f64, Vec::from_iter(0..cells));
    for instance in 1..=24 {
        for &cell in &wanting {
            let drift = [(); 3].map(|()| {
                machine = (machine * rng.random_range(0.8..1.25)).clamp(0.5, 4.0);
                machine
            });
            for (run, cost) in race.cells[cell].all_runs_mut().zip([1.0, b_over_a, 5.0, 1.0]) {
                let luck = 1.0 - noise / 3.0 * rng.random_range(0.001_f64..1.0).ln();
                run.ns_per_call.extend(drift.map(|machine| {
                    let stall = if rng.random_ratio(1, 30) { 3.0 } else { 1.0 };
                    50.0 * cost * luck * machine * stall * rng.random_range(1.0..1.0 + noise)
                }));
            }
        }
        if instance >= 3 {
            wanting = unsettled_cells(&race, Goal::Throughput);
        }
    }
    race
}

fn outcomes(runs: u64, cells: usize, b_over_a: f64, noise: f64) -> Vec<(Outcome, String)> {
    let outcome = |seed| {
        let race = simulated(seed, cells, b_over_a, noise);
        let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
        (ranking.outcome, ranking.best().name.to_owned())
    };
    (0..runs).map(outcome).collect()
}

#[test]
fn equals_rarely_get_a_winner_however_noisy_the_machine() {
    for (runs, cells, noise) in [(200, 1, 0.05), (200, 1, 0.5), (40, 6, 0.3)] {
        let outcomes = outcomes(runs, cells, 1.0, noise);
        let winners = outcomes.iter().filter(|(outcome, _)| *outcome == Outcome::Winner).count();
        assert!(winners as u64 * 40 <= runs, "{winners} of {runs}, with noise {noise}");
    }
}

#[test]
fn a_tenth_is_told_apart_on_a_quiet_machine_and_never_backwards_on_a_loud_one() {
    let count = |noise, wanted: (Outcome, &str)| {
        outcomes(100, 1, 1.1, noise)
            .iter()
            .filter(|(outcome, best)| (*outcome, &**best) == wanted)
            .count()
    };
    assert!(count(0.05, (Outcome::Winner, "a")) >= 95);
    assert_eq!(count(1.0, (Outcome::Winner, "b")), 0);
    assert!(count(1.0, (Outcome::CannotTell, "a")) > 30);
}

#[test]
fn a_close_call_gets_more_instances_than_a_clear_one() {
    let instances = |b_over_a| simulated(1, 1, b_over_a, 0.2).cells[0].instances();
    assert_eq!((instances(3.0), instances(1.0)), (WANTED_INSTANCES, 24));
}

#[test]
fn a_default_run_goes_on_only_while_its_verdict_is_in_doubt() {
    let deciding = |name, b| {
        let race = Race { name, ..race(&[[100.0, b, 900.0, 105.0]; 2]) };
        assert_eq!(unsettled_cells(&race, Goal::Throughput), [0, 1]);
        cells_that_decide(&race, Goal::Throughput)
    };
    assert_eq!(deciding(RaceName::Grimoires, 200.0), [0; 0]);
    assert_eq!(deciding(RaceName::Grimoires, 101.0), [0, 1]);
    assert_eq!(deciding(RaceName::Keys, 101.0), [1]);
}

mod on_the_reference_run {
    use super::*;
    use crate::results::Results;
    use crate::verdict::change::{Thresholds, Trend, compare};

    fn reference() -> Results {
        Results::parse(include_bytes!("../../reports/reference/results.json")).unwrap()
    }

    #[test]
    fn noise_leaves_few_cells_open() {
        let results = reference();
        let ranking = Ranking::new(&results.races[0], Goal::Throughput).unwrap();
        let unclear = ranking.cells.iter().filter(|cell| cell.is_unclear()).count();
        assert!(unclear <= 12, "{unclear}");
    }

    #[test]
    fn one_cell_that_is_twice_as_slow_is_nearly_always_caught_and_never_passes() {
        let (old, thresholds) = (reference(), Thresholds { time: 0.1, latency: 0.75, memory: 0.1 });
        let cells = Vec::from_iter(0..old.races[0].cells.len());
        let caught = grimoire_common::threads::on_all_cores(&cells, |&at| {
            let mut new = old.clone();
            let runs =
                new.races[0].cells[at].runs.iter_mut().filter(|run| run.contender == "tournament");
            runs.flat_map(|run| &mut run.ns_per_call).for_each(|time| *time *= 2.0);
            let changes = compare(&old, &new, None, thresholds).unwrap().changes;
            assert!(changes.iter().any(|it| it.verdict == Trend::Worse || it.is_in_doubt));
            changes.iter().any(|it| it.verdict == Trend::Worse)
        });
        let caught = caught.into_iter().filter(|&it| it).count();
        assert!(caught >= 75, "{caught}");
    }
}
