//! Holds a contender against the rules: named cases, a small world, and swarm scripts.

mod cases;
mod compare;
pub mod exec;
mod explore;
pub mod faults;
mod finding;
pub mod fuzz;
mod rule;
mod scribe;
mod shrink;
mod swarm;

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use self::compare::catching_panics;
pub use self::explore::SmallWorld;
pub use self::finding::Finding;
use crate::script::{Answer, Call};
use crate::text::count;

/// How long a finding is shrunk unless the user says otherwise.
pub const SHRINK_TIME: Duration = Duration::from_secs(10);

/// Something that can be held against the oracle.
pub trait Subject {
    /// Plays the calls, which begin with `new`, up to the first difference.
    fn compare(&mut self, calls: &[Call], mode: Mode) -> Option<Divergence>;

    /// How Rust names its type. A foreign contender has none, and shows only its answers.
    fn type_path(&self) -> Option<&str> {
        None
    }

    /// Forgets whatever earlier scripts may have left behind, and returns the latest of them.
    fn restart(&mut self) -> Vec<Call> {
        Vec::new()
    }
}

/// What is compared, and under which conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only the answers of the script protocol.
    Answers,
    /// Also the forgotten spell or the reason for a refusal, the state, and the self-check.
    State,
    /// As `State`, looking at the state after only one call.
    StateAt(usize),
    /// As `State`, going on with a clone before each call.
    Cloned,
    /// As `State`, with a hasher that sends every name to one value.
    Colliding,
}

impl Mode {
    /// The plainest first.
    const ALL: [Self; 4] = [Self::Answers, Self::State, Self::Cloned, Self::Colliding];

    fn open_to(subject: &dyn Subject) -> &'static [Self] {
        if subject.type_path().is_some() { &Self::ALL } else { &[Self::Answers] }
    }
}

/// The call at which a contender went wrong, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    at: usize,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
enum Problem {
    Answer {
        expected: Answer,
        actual: Answer,
    },
    State {
        what: String,
        expected: String,
        actual: String,
    },
    /// It panicked, crashed, hung, talked nonsense or failed its self-check.
    Broke(String),
}

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub seed: u64,
    pub world: SmallWorld,
    /// Swarm scripts go on until this time has passed and this many calls are made.
    pub swarm_time: Duration,
    pub swarm_calls: u64,
    pub shrink_time: Duration,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            seed: 1,
            world: SmallWorld::FULL,
            swarm_time: Duration::ZERO,
            swarm_calls: faults::CALL_BUDGET,
            shrink_time: SHRINK_TIME,
        }
    }
}

/// What a contender passed. It prints as a summary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub(crate) cases: usize,
    pub(crate) world: SmallWorld,
    pub(crate) states: u64,
    pub(crate) transitions: u64,
    pub(crate) seed: u64,
    pub(crate) scripts: u64,
    pub(crate) calls: u64,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [states, transitions, scripts, calls] =
            [self.states, self.transitions, self.scripts, self.calls].map(count);
        writeln!(f, "{} named cases", self.cases)?;
        writeln!(f, "all {states} states and {transitions} transitions of {}", self.world)?;
        write!(f, "{scripts} swarm scripts with {calls} calls, from seed {}", self.seed)
    }
}

/// The three checks, up to the first finding.
pub fn run(subject: &mut dyn Subject, plan: &Plan) -> Result<Coverage, Finding> {
    let (modes, is_rust) = (Mode::open_to(subject), subject.type_path().is_some());
    let most = if is_rust { u64::MAX } else { exec::MAX_NUMBER };
    let mut play = |calls: &[Call], mode, source: &dyn fmt::Display| {
        play_script(subject, calls, &[mode], source, plan.shrink_time)
    };

    let cases = cases::all(most, is_rust);
    for (name, calls) in &cases {
        for &mode in modes {
            play(calls, mode, &format_args!("the case \"{name}\""))?;
        }
    }

    let (states, transitions) = plan
        .world
        .explore(is_rust, |calls, at| play(calls, Mode::StateAt(at), &"the small world"))?;

    let (start, mut scripts, mut calls) = (Instant::now(), 0, 0);
    while calls < plan.swarm_calls || start.elapsed() < plan.swarm_time {
        let (script, mode) = swarm::script(plan.seed, scripts, most);
        (scripts, calls) = (scripts + 1, calls + script.len() as u64);
        play(&script, mode, &format_args!("swarm script {scripts} of seed {}", plan.seed))?;
    }
    let Plan { world, seed, .. } = *plan;
    Ok(Coverage { cases: cases.len(), world, states, transitions, seed, scripts, calls })
}

/// Checks one script in every way that the subject allows.
pub fn replay(
    subject: &mut dyn Subject,
    calls: &[Call],
    shrink_time: Duration,
) -> Result<(), Finding> {
    let modes = Mode::open_to(subject);
    play_script(subject, calls, modes, &"the given script", shrink_time)
}

fn play_script(
    subject: &mut dyn Subject,
    calls: &[Call],
    modes: &[Mode],
    source: &dyn fmt::Display,
    shrink_time: Duration,
) -> Result<(), Finding> {
    for &mode in modes {
        if let Some(divergence) = subject.compare(calls, mode) {
            let failure = shrink::Failure::new(calls.to_vec(), mode, divergence);
            return Err(Finding::shrunk(subject, failure, source.to_string(), shrink_time));
        }
    }
    Ok(())
}

/// A thread for each item.
pub fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("the checker does not panic"))
            .collect()
    })
}
