//! Endless, seeded streams of calls: generated recipes, recorded traces and scripts.

mod caller;
mod recipe;

use std::sync::Arc;

use grimoire_check::script::Call;

use self::caller::Caller;
pub use self::caller::Shares;
use self::recipe::Generator;
pub use self::recipe::Recipe;
use crate::trace::Trace;

/// Work that can be played at any capacity.
#[derive(Clone)]
pub enum Workload {
    /// Drawn from a seed.
    Generated(Recipe),
    /// A recording, played again and again.
    Trace(Arc<Trace>),
    /// A script, played again and again. With `resize`, each `new` takes the stream's capacity.
    Script { calls: Arc<[Call]>, resize: bool },
}

impl Workload {
    /// The calls at one capacity, beginning with `new`. Another seed spells the names another way,
    /// unless they are a script's, which to a hash table is as good as another hasher.
    pub fn stream(&self, capacity: usize, seed: u64) -> Stream {
        let source = match self {
            Self::Generated(recipe) => Source::Generator(Generator::new(*recipe, capacity, seed)),
            Self::Trace(trace) => Source::Trace(Arc::clone(trace)),
            Self::Script { calls, resize } => {
                Source::Script(Arc::clone(calls), resize.then_some(capacity))
            }
        };
        Stream {
            source,
            caller: Caller::new(capacity, seed, matches!(self, Self::Generated(Recipe::Long))),
            step: 0,
        }
    }

    /// The steps after which the state is steady: for a recording, one pass.
    pub fn warm_up_steps(&self, capacity: usize) -> usize {
        self.pass().unwrap_or(3 * capacity + 4000)
    }

    /// Whether a plain LRU cache would give the same answers: there is one power, and nothing but
    /// casts and prepares.
    pub fn is_plain_lru(&self, capacity: usize) -> bool {
        capacity > 0
            && match self {
                Self::Generated(recipe) => recipe.is_plain_lru(),
                Self::Trace(trace) => trace.is_plain_lru(),
                Self::Script { calls, resize } => {
                    let mut the_power = None;
                    calls.iter().all(|call| match call {
                        Call::New(capacity) => *resize || *capacity > 0,
                        Call::Prepare { power, .. } => the_power.get_or_insert(power) == &power,
                        call => matches!(call, Call::Cast(_)),
                    })
                }
            }
    }

    /// The steps of a recording.
    pub fn pass(&self) -> Option<usize> {
        match self {
            Self::Generated(_) => None,
            Self::Trace(trace) => Some(trace.len()),
            Self::Script { calls, .. } => Some(calls.len()),
        }
    }
}

/// A workload under way. A *step* is one request, or one line of a script: one or a few calls.
pub struct Stream {
    source: Source,
    caller: Caller,
    step: usize,
}

enum Source {
    Generator(Generator),
    Trace(Arc<Trace>),
    Script(Arc<[Call]>, Option<usize>),
}

impl Stream {
    /// The calls of the next `steps` steps.
    pub fn next_batch(&mut self, steps: usize) -> Vec<Call> {
        let caller = &mut self.caller;
        for step in self.step..self.step + steps {
            match &mut self.source {
                Source::Generator(generator) => generator.step(step, caller),
                Source::Trace(trace) => {
                    caller.follow(trace.event(step % trace.len()));
                }
                Source::Script(calls, capacity) => match (&calls[step % calls.len()], *capacity) {
                    (Call::New(_), Some(capacity)) => caller.call(Call::New(capacity)),
                    (call, _) => caller.call(call.clone()),
                },
            }
        }
        self.step += steps;
        caller.take_calls()
    }

    /// The most spells that have been held at once.
    pub fn most_held(&self) -> usize {
        self.caller.most_held
    }

    /// What the calls of the next `steps` steps do.
    pub fn shares(&mut self, steps: usize) -> Shares {
        const BATCH: usize = 1 << 14;
        self.take_shares();
        for done in (0..steps).step_by(BATCH) {
            self.next_batch(BATCH.min(steps - done));
        }
        self.take_shares()
    }

    /// What the calls have done since this was last asked.
    pub fn take_shares(&mut self) -> Shares {
        std::mem::take(&mut self.caller.shares)
    }
}
