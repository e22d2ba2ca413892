//! The sequences that make naive designs linear, and the longest single calls.

use std::time::Duration;

use grimoire_check::names::name_of;
use grimoire_check::roster::roster;
use grimoire_check::script::Call;
use grimoire_check::words::count;
use grimoire_lab::Contender;
use grimoire_lab::bench_support::{Entrant, Schedule, median, race};

use crate::{print_header, print_row};

/// The calls of one step, for a full grimoire of keys `0..capacity` whose oldest `bound` are bound.
type Step = fn(step: u64, capacity: u64, bound: u64) -> Vec<Call>;

fn prepare(key: u64) -> Call {
    Call::prepare(name_of(key), 1, u64::MAX)
}

fn scalable() -> Vec<Contender> {
    roster().into_iter().filter(|contender| contender.runs_at(usize::MAX)).collect()
}

fn names(contenders: &[Contender]) -> impl Iterator<Item = String> {
    contenders.iter().map(|contender| contender.name().to_owned())
}

pub fn report_scaling() {
    let newcomer: Step = |step, capacity, _| vec![prepare(capacity + step)];
    let rebinding: Step = |step, capacity, bound| {
        let old = name_of(step.wrapping_mul(7919) % bound);
        vec![Call::Unbind(old.clone()), Call::Bind(old), prepare(capacity + step)]
    };
    let contenders = scalable();
    print_header(
        "Cost of a call at capacity 100,000 over its cost at 1,000",
        "",
        names(&contenders),
    );
    for (label, percent_bound, step) in [
        ("90% bound, prepares", 90, newcomer),
        ("all bound, prepares", 100, newcomer),
        ("old spells unbound and bound again", 90, rebinding),
    ] {
        let [small, large] = [1000, 100_000].map(|capacity| {
            nanos_per_call(&contenders, capacity, capacity * percent_bound / 100, step)
        });
        print_row(label, large.iter().zip(small).map(|(large, small)| large / small), 1);
    }
}

fn nanos_per_call(contenders: &[Contender], capacity: u64, bound: u64, step: Step) -> Vec<f64> {
    let mut setup = vec![Call::New(capacity as usize)];
    setup.extend((0..capacity).map(prepare).chain((0..bound).map(|key| Call::Bind(name_of(key)))));
    let entrants = contenders.iter().map(|contender| {
        let mut player = contender.start();
        player.play(&setup);
        Entrant::new(contender.name(), move |calls, _| player.play(calls))
    });
    let schedule = Schedule { warm_up: 0, round: 200_000, rounds: 7, budget: Duration::MAX };
    let mut steps = 0..;
    let batch = |n| steps.by_ref().take(n).flat_map(|at| step(at, capacity, bound)).collect();
    let rounds = race(entrants.collect(), schedule, batch).expect("the roster agrees");
    rounds.into_iter().filter_map(|rounds| median(rounds?)).collect()
}

pub fn report_pauses() {
    let contenders = scalable();
    let title = "The longest call in microseconds; of three runs, each call's shortest";
    print_header(title, "", names(&contenders));
    for capacity in [1000, 500_000] {
        let keys = |round: u64| round * capacity..(round + 1) * capacity;
        let phases: [(&str, Vec<Call>); 4] = [
            ("filling", keys(0).map(prepare).collect()),
            ("churn", keys(1).map(prepare).collect()),
            ("hitting every spell", keys(1).rev().map(|key| Call::Cast(name_of(key))).collect()),
            ("churn after that", keys(2).map(prepare).collect()),
        ];
        let mut players: Vec<_> = contenders.iter().map(|c| [(); 3].map(|()| c.start())).collect();
        players.iter_mut().flatten().for_each(|player| player.renew(capacity as usize));
        for (label, calls) in phases {
            let longest = players.iter_mut().map(|runs| {
                let mut nanos = vec![u64::MAX; calls.len()];
                for player in runs {
                    player.time_each(&calls, &mut nanos);
                }
                nanos.into_iter().max().unwrap_or(0) as f64 / 1e3
            });
            print_row(&format!("{label}, capacity {}", count(capacity)), longest, 1);
        }
    }
}
