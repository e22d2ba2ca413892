//! What a contender passed.

use std::fmt;

use grimoire_common::words::{count, plural};

use crate::api::budget::Budget;
use crate::judge::mode::Reach;
use crate::models::model::Model;
use crate::models::promises::MAX_REAL_LIFETIME;
use crate::script::{Act, Call, Verbs};
use crate::search::small_world::SmallWorld;

/// Each count is a field and a public method.
macro_rules! coverage {
    ($($(#[$doc:meta])* $count:ident: $type:ty,)*) => {
        /// What a contender passed. It prints as a summary.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
        pub struct Coverage {
            $(pub(crate) $count: $type,)*
            pub(crate) world: SmallWorld,
            pub(crate) world_cut_short: bool,
            /// `None` if the plan had calls or a time of its own.
            #[cfg_attr(feature = "serde", serde(skip))]
            pub(crate) budget: Option<Budget>,
            /// The optional calls that it lacks, if its table has any.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            not_offered: Option<Vec<String>>,
            /// How many waits it was put through, if its entries expire.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            waits: Option<u64>,
            /// Whether it stored any `Tracked`, if it could have.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) counts_drops: Option<bool>,
            /// How often its own validator ran, if it could have one.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) invariants: Option<u64>,
            /// In how many scripts a key, a value or a loader panicked, if any could have.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) panics: Option<u64>,
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
            pub(crate) hangs_after_panic: bool,
            /// `None` unless threads shared it.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            threads: Option<Threads>,
            /// By the most entries that a script held: under 8, under 64, and so on.
            by_size: [SizeClass; SIZE_CLASSES],
        }

        impl Coverage {
            $($(#[$doc])* pub fn $count(&self) -> $type { self.$count })*
        }
    };
}

coverage! {
    /// How many named cases it passed.
    cases: usize,
    /// How many states of the small world it passed under every call.
    states: u64,
    /// How many pairs of a state and a call it passed in the small world.
    transitions: u64,
    /// The seed of the swarm scripts.
    seed: u64,
    /// How many swarm scripts it played, on one thread or on several.
    scripts: u64,
    /// How many calls of swarm scripts it answered.
    calls: u64,
    /// The most entries that it held at once.
    most_spells: usize,
    /// The most calls that it answered in one script.
    longest_script: usize,
    /// How many swarm scripts it played with every name hashing alike. That takes
    /// [`Contender::with_colliding`](crate::Contender::with_colliding).
    colliding_scripts: u64,
    /// How many large scripts were given up because its calls slow down as it grows.
    abandoned_scripts: u64,
}

/// The part of the scripts and calls that had several threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Threads {
    scripts: u64,
    calls: u64,
    /// The calls that began while another thread's was under way.
    overlapping: u64,
    cores: usize,
}

const SIZE_CLASSES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct SizeClass {
    scripts: u64,
    /// The most of each, in any one script.
    furthest: Extent,
}

/// How far a script goes, in the ways that faults hide behind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Extent {
    /// The uses of other entries that one entry outlived.
    pub(crate) age: u64,
    /// How often the cache nearly emptied and filled again, while some entries survived.
    pub(crate) swings: u64,
    /// How often a motif came in a row.
    pub(crate) repeats: u64,
}

impl Coverage {
    pub(crate) fn new(seed: u64, world: SmallWorld, model: &Model, offered: &Verbs) -> Self {
        let optional = || {
            model
                .table
                .iter()
                .filter(|it| it.is_optional && !it.has_a_stand_in() && it.act != Act::Panic)
        };
        let lacking = optional().filter(|verb| !offered.contains(verb)).map(ToString::to_string);
        let not_offered = optional().next().map(|_| lacking.collect());
        let waits = model.promises.lifetime().map(|_| 0);
        Self { seed, world, not_offered, waits, ..Self::default() }
    }

    pub(crate) fn add_script(&mut self, calls: &[Call], reach: Reach) {
        self.scripts += 1;
        self.calls += reach.turns as u64;
        if let Some(waits) = &mut self.waits {
            *waits += calls[..reach.calls].iter().filter_map(Call::wait).count() as u64;
        }
        self.counts_drops = self.counts_drops.map(|before| before || reach.counts_drops);
        self.invariants = self.invariants.map(|before| before + reach.invariants as u64);
        self.panics = self.panics.map(|before| before + u64::from(reach.has_panicked));
        self.most_spells = self.most_spells.max(reach.most_held);
        self.longest_script = self.longest_script.max(reach.turns);
    }

    /// For waits after which no answer was judged.
    pub(crate) fn without_waits(self) -> Self {
        Self { waits: self.waits.and(Some(0)), ..self }
    }

    pub(crate) fn add_script_for_threads(&mut self, reach: Reach) {
        self.add_script(&[], Reach { calls: 0, ..reach });
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads =
            self.threads.get_or_insert_with(|| Threads { cores: cores(), ..Threads::default() });
        threads.scripts += 1;
        threads.calls += reach.turns as u64;
        threads.overlapping += reach.overlapping as u64;
    }

    /// For a script that was played to its end.
    pub(crate) fn add_extent(&mut self, most_held: usize, Extent { age, swings, repeats }: Extent) {
        let class = (most_held.max(1).ilog(8) as usize).min(SIZE_CLASSES - 1);
        let SizeClass { scripts, furthest } = &mut self.by_size[class];
        *scripts += 1;
        *furthest = Extent {
            age: age.max(furthest.age),
            swings: swings.max(furthest.swings),
            repeats: repeats.max(furthest.repeats),
        };
    }

    /// The optional calls of [`PlainCache`](crate::PlainCache) that it does not offer, and that were
    /// therefore not checked.
    pub fn not_offered(&self) -> impl Iterator<Item = &str> {
        self.not_offered.iter().flatten().map(String::as_str)
    }

    /// Whether the time sufficed for the whole small world.
    pub fn is_world_complete(&self) -> bool {
        !self.world_cut_short
    }
}

impl Coverage {
    fn write_one_thread(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.threads.unwrap_or_default();
        let (states, transitions) =
            (plural(self.states, "state"), plural(self.transitions, "transition"));
        let extent = if self.world_cut_short { "for lack of time, only" } else { "all" };
        writeln!(f, "{}", plural(self.cases, "named case"))?;
        writeln!(f, "{extent} {states} and {transitions} of {}", self.world)?;
        let (scripts, calls) = (
            plural(self.scripts.saturating_sub(threads.scripts), "swarm script"),
            plural(self.calls.saturating_sub(threads.calls), "call"),
        );
        write!(f, "{scripts} with {calls}, from seed {}", self.seed)?;
        if self.longest_script > 0 {
            let (held, calls) =
                (plural(self.most_spells, "key"), plural(self.longest_script, "call"));
            write!(f, "\nup to {held} at once, and {calls} in one script")?;
            let colliding = if self.colliding_scripts > 0 {
                count(self.colliding_scripts)
            } else {
                "no script".into()
            };
            write!(f, "\n{colliding} with a hasher that makes every key collide")?;
            // A run of an earlier release has none.
            if self.by_size.iter().any(|class| class.scripts > 0) {
                self.by_size.iter().zip(0..).try_for_each(|(class, at)| class.write(f, at))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_only_threads = self.threads.is_some_and(|threads| threads.scripts == self.scripts);
        self.budget.iter().try_for_each(|budget| writeln!(f, "{budget}"))?;
        if !has_only_threads {
            self.write_one_thread(f)?;
        }
        if let Some(Threads { scripts, calls, overlapping, cores }) = self.threads {
            let (scripts, calls) = (plural(scripts, "script"), plural(calls, "call"));
            f.write_str(if has_only_threads { "" } else { "\n" })?;
            write!(f, "{scripts} for 2 to 4 threads, with {calls}, from seed {}", self.seed)?;
            write!(
                f,
                "\n{} began while another thread's was under way",
                plural(overlapping, "call")
            )?;
            if cores == 1 {
                write!(
                    f,
                    "\nthe check of threads is weak on one core, where they only take turns"
                )?;
            }
        }
        match &self.not_offered {
            Some(calls) if calls.is_empty() => write!(f, "\nevery optional call is offered")?,
            Some(calls) => write!(f, "\nnot offered, so not checked: {}", calls.join(", "))?,
            None => {}
        }
        match self.waits {
            Some(_) if has_only_threads => write!(f, "\nexpiry is checked only on one thread")?,
            Some(0) => write!(
                f,
                "\nexpiry is not checked: that takes a test clock or, except in check_same, a lifetime of up to {MAX_REAL_LIFETIME:?} and the time to sleep"
            )?,
            Some(waits) => write!(f, "\n{} for entries to expire", plural(waits, "wait"))?,
            None => {}
        }
        match self.counts_drops {
            Some(true) => write!(f, "\nevery Tracked was dropped once")?,
            Some(false) => write!(f, "\ndrops are not checked, since it stores no Tracked")?,
            None => {}
        }
        match self.invariants {
            Some(0) => {
                write!(f, "\nits own state is not checked, since it offers no `invariants`")?
            }
            Some(checks) => write!(f, "\nits own invariants held in {}", plural(checks, "check"))?,
            None => {}
        }
        match self.panics {
            Some(0) => write!(f, "\npanics in keys, values and loaders are not checked")?,
            Some(scripts) => write!(
                f,
                "\n{} in which a key, a value or a loader panicked",
                plural(scripts, "script")
            )?,
            None => {}
        }
        if self.hangs_after_panic {
            write!(
                f,
                "\na call hung after the last of those panics; that is allowed, but no more panics were tried"
            )?;
        }
        if self.abandoned_scripts > 0 {
            let scripts = plural(self.abandoned_scripts, "large script");
            write!(f, "\n{scripts} given up, since its calls slow down as it grows")?;
        }
        Ok(())
    }
}

impl SizeClass {
    fn write(&self, f: &mut fmt::Formatter<'_>, at: u32) -> fmt::Result {
        let least = count(if at == 0 { 0 } else { 8_u64.pow(at) });
        match at as usize + 1 {
            SIZE_CLASSES => write!(f, "\nholding {least} or more: "),
            _ => write!(f, "\nholding {least} to {}: ", count(8_u64.pow(at + 1) - 1)),
        }?;
        let Extent { age, swings, repeats } = self.furthest;
        let counts =
            [(self.scripts, "script"), (age, "use"), (swings, "swing"), (repeats, "repeat")];
        let [scripts, age, swings, repeats] = counts.map(|(amount, noun)| plural(amount, noun));
        match self.scripts {
            0 => write!(f, "not reached"),
            _ => write!(f, "{scripts}, with up to {repeats}, {swings} and an age of {age}"),
        }
    }
}
