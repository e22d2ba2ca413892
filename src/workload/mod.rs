//! Endless, seeded streams of calls: generated recipes, recorded traces and scripts.

mod recipe;
mod writer;

use std::sync::Arc;

use compact_str::CompactString;
use grimoire_check::internals::{Act, Call, Parameter, prepare};
use grimoire_trace::{Event, Op, Trace};

use self::recipe::Generator;
pub use self::recipe::Recipe;
use self::writer::{Writer, spelled};
use crate::results::Shares;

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
            Self::Trace(trace) => Source::Trace(Arc::clone(trace), seed),
            Self::Script { calls, resize } => {
                Source::Script(Arc::clone(calls), resize.then_some(capacity))
            }
        };
        Stream { source, writer: Writer::new(capacity), step: 0 }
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
                    calls.iter().all(|call| match call.verb.act {
                        Act::New => *resize || call.capacity() > Some(0),
                        Act::Store => {
                            *the_power.get_or_insert(call.number(Parameter::Power))
                                == call.number(Parameter::Power)
                        }
                        act => act == Act::Fetch,
                    })
                }
            }
    }

    /// The steps of a recording.
    pub fn pass(&self) -> Option<usize> {
        match self {
            Self::Generated(_) => None,
            Self::Trace(trace) => Some(trace.events().len()),
            Self::Script { calls, .. } => Some(calls.len()),
        }
    }
}

/// A workload under way. A *step* is one request, or one line of a script: one or a few calls.
pub struct Stream {
    source: Source,
    writer: Writer,
    step: usize,
}

enum Source {
    Generator(Generator),
    /// With the seed that spells its names.
    Trace(Arc<Trace>, u64),
    Script(Arc<[Call]>, Option<usize>),
}

impl Stream {
    /// The calls of the next `steps` steps.
    pub fn next_batch(&mut self, steps: usize) -> Vec<Call> {
        let writer = &mut self.writer;
        for step in self.step..self.step + steps {
            match &mut self.source {
                Source::Generator(generator) => generator.step(step, writer),
                Source::Trace(trace, seed) => {
                    let Event { op, key, power, charges, .. } =
                        trace.event(step % trace.events().len());
                    let name = spelled(key.into(), *seed).into();
                    match op {
                        Op::Read => writer.request(name, power, charges),
                        Op::Delete => writer.delete(name),
                        _ => writer.write(prepare(name, power, charges)),
                    }
                }
                Source::Script(calls, capacity) => match (&calls[step % calls.len()], *capacity) {
                    (call, Some(capacity)) if call.is_new() => writer.write(Call::new(capacity)),
                    (call, _) => writer.write(call.clone()),
                },
            }
        }
        self.step += steps;
        std::mem::take(&mut writer.script.calls)
    }

    /// For a plain cache, the key that each of the next `steps` steps asks for. The work must be plain LRU.
    pub fn next_keys(&mut self, steps: usize) -> Vec<CompactString> {
        let mut calls = self.next_batch(steps);
        // The stream stores after a miss of its own cache, and a request does that for any.
        calls.dedup_by(|next, first| {
            (first.verb.act, next.verb.act) == (Act::Fetch, Act::Store) && first.key == next.key
        });
        calls.iter().filter_map(|call| Some(call.entry()?.name().clone())).collect()
    }

    /// The most spells that have been held at once.
    pub fn most_held(&self) -> usize {
        self.writer.most_held
    }

    /// What the calls of the next `steps` steps do.
    pub fn shares(&mut self, steps: usize) -> Shares {
        const BATCH: usize = 1 << 14;
        self.writer.shares = Shares::default();
        for done in (0..steps).step_by(BATCH) {
            self.next_batch(BATCH.min(steps - done));
        }
        self.writer.shares
    }
}
