//! What a contender passed.

use std::fmt;

use crate::explore::SmallWorld;
use crate::subject::Reach;
use crate::words::{count, plural};

/// What a contender passed. It prints as a summary.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Coverage {
    pub(crate) cases: usize,
    pub(crate) world: SmallWorld,
    pub(crate) states: u64,
    pub(crate) transitions: u64,
    pub(crate) seed: u64,
    pub(crate) scripts: u64,
    pub(crate) calls: u64,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) world_cut_short: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) most_spells: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) longest_script: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) colliding_scripts: u64,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) abandoned_scripts: u64,
}

impl Coverage {
    pub(crate) fn new(seed: u64, world: SmallWorld) -> Self {
        Self {
            cases: 0,
            world,
            states: 0,
            transitions: 0,
            seed,
            scripts: 0,
            calls: 0,
            world_cut_short: false,
            most_spells: 0,
            longest_script: 0,
            colliding_scripts: 0,
            abandoned_scripts: 0,
        }
    }

    pub(crate) fn add_script(&mut self, reach: Reach) {
        self.scripts += 1;
        self.calls += reach.calls as u64;
        self.most_spells = self.most_spells.max(reach.most_spells);
        self.longest_script = self.longest_script.max(reach.calls);
    }

    /// How many named cases it passed.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// How many states of the small world it passed under every call.
    pub fn states(&self) -> u64 {
        self.states
    }

    /// How many pairs of a state and a call it passed in the small world.
    pub fn transitions(&self) -> u64 {
        self.transitions
    }

    /// Whether the time sufficed for the whole small world.
    pub fn is_world_complete(&self) -> bool {
        !self.world_cut_short
    }

    /// The seed of the swarm scripts.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many swarm scripts it played.
    pub fn scripts(&self) -> u64 {
        self.scripts
    }

    /// How many calls of swarm scripts it answered.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The most spells that it held at once.
    pub fn most_spells(&self) -> usize {
        self.most_spells
    }

    /// The most calls that it answered in one script.
    pub fn longest_script(&self) -> usize {
        self.longest_script
    }

    /// How many swarm scripts it played with every name hashing alike. That takes
    /// [`Contender::with_colliding`](crate::Contender::with_colliding).
    pub fn colliding_scripts(&self) -> u64 {
        self.colliding_scripts
    }

    /// How many large scripts were given up because its calls slow down as it grows.
    pub fn abandoned_scripts(&self) -> u64 {
        self.abandoned_scripts
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (states, transitions) =
            (plural(self.states, "state"), plural(self.transitions, "transition"));
        let extent = if self.world_cut_short { "for lack of time, only" } else { "all" };
        writeln!(f, "{}", plural(self.cases, "named case"))?;
        writeln!(f, "{extent} {states} and {transitions} of {}", self.world)?;
        let (scripts, calls) = (plural(self.scripts, "swarm script"), plural(self.calls, "call"));
        write!(f, "{scripts} with {calls}, from seed {}", self.seed)?;
        if self.longest_script > 0 {
            let (spells, calls) =
                (plural(self.most_spells, "spell"), plural(self.longest_script, "call"));
            write!(f, "\nup to {spells} at once, and {calls} in one script")?;
            match self.colliding_scripts {
                0 => write!(f, "\nno script with a hasher that makes every name collide"),
                n => write!(f, "\n{} with a hasher that makes every name collide", count(n)),
            }?;
        }
        if self.abandoned_scripts > 0 {
            let scripts = plural(self.abandoned_scripts, "large script");
            write!(f, "\n{scripts} given up, since its calls slow down as it grows")?;
        }
        Ok(())
    }
}
