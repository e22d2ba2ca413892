//! `Coverage`: how much a passing check tested, and the summary that it prints.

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
        /// How much a passing check tested. It prints as a summary.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
        pub struct Coverage {
            $(pub(crate) $count: $type,)*
            pub(crate) world: SmallWorld,
            pub(crate) world_cut_short: bool,
            /// `None` if the plan set its own number of calls or time.
            #[cfg_attr(feature = "serde", serde(skip))]
            pub(crate) budget: Option<Budget>,
            /// The optional calls that the cache lacks. `None` if this kind of cache has no optional calls.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            not_offered: Option<Vec<String>>,
            /// How often the check waited for entries to expire. `None` if they never expire.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            waits: Option<u64>,
            /// Whether the cache stored any `Tracked`. `None` if it could not have.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) counts_drops: Option<bool>,
            /// How often the adapter's `invariants` ran. `None` if the cache cannot have that method.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) invariants: Option<u64>,
            /// In how many scripts a key, a value or a loader panicked. `None` if none could have.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            pub(crate) panics: Option<u64>,
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
            pub(crate) hangs_after_panic: bool,
            /// `None` unless the cache was checked on several threads.
            #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
            threads: Option<Threads>,
            /// Scripts grouped by the most entries that they held: under 8, under 64, and so on.
            by_size: [SizeClass; SIZE_CLASSES],
        }

        impl Coverage {
            $($(#[$doc])* pub fn $count(&self) -> $type { self.$count })*
        }
    };
}

coverage! {
    /// How many named test cases the cache passed.
    cases: usize,
    /// How many states of a tiny cache were tested with every possible call.
    states: u64,
    /// How many pairs of such a state and a call were tested.
    transitions: u64,
    /// The seed of the random scripts.
    seed: u64,
    /// How many random scripts ran, on one thread or on several.
    scripts: u64,
    /// How many calls the random scripts made.
    calls: u64,
    /// The most entries that the cache held at once.
    most_spells: usize,
    /// The most calls in one script.
    longest_script: usize,
    /// How many random scripts ran with a hasher under which all keys collide. This needs
    /// [`Contender::with_colliding`](crate::Contender::with_colliding).
    colliding_scripts: u64,
    /// How many large scripts were stopped early because the cache's calls slow down as it grows.
    abandoned_scripts: u64,
}

/// The counts for those scripts that ran on several threads.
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
    /// The maximum of each measure over these scripts.
    furthest: Extent,
}

/// Measures of how hard a script wears a cache. Some bugs show only when one of these is large.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Extent {
    /// The most uses of other entries while one entry stayed cached and unused.
    pub(crate) age: u64,
    /// How often the cache nearly emptied and filled again, while some entries survived.
    pub(crate) swings: u64,
    /// How often the same few calls were repeated in a row.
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

    /// For a check that waited, but could not judge any answer after a wait.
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

    /// For a script that ran to its end.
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

    /// The optional calls of [`PlainCache`](crate::PlainCache) that the adapter does not implement, and that
    /// were therefore not checked.
    pub fn not_offered(&self) -> impl Iterator<Item = &str> {
        self.not_offered.iter().flatten().map(String::as_str)
    }

    /// Whether there was time to test every state of a tiny cache.
    pub fn is_world_complete(&self) -> bool {
        !self.world_cut_short
    }

    fn one_thread_lines(&self) -> Vec<String> {
        let threads = self.threads.unwrap_or_default();
        let (states, transitions) =
            (plural(self.states, "state"), plural(self.transitions, "transition"));
        let extent = if self.world_cut_short { "for lack of time, only" } else { "all" };
        let scripts = plural(self.scripts.saturating_sub(threads.scripts), "random script");
        let calls = plural(self.calls.saturating_sub(threads.calls), "call");
        let mut lines = vec![
            format!("passed {}", plural(self.cases, "named case")),
            format!("tested {extent} {states} and {transitions} of a cache with {}", self.world),
            format!("passed {scripts} with {calls} in all, from seed {}", self.seed),
        ];
        if self.longest_script > 0 {
            let (held, calls) = (plural(self.most_spells, "key"), count(self.longest_script));
            let colliding = plural(self.colliding_scripts, "script");
            lines
                .push(format!("the cache held up to {held}; the longest script had {calls} calls"));
            lines.push(format!("{colliding} used a hasher that makes every key collide"));
            // The results of an earlier release have no size classes.
            if self.by_size.iter().any(|class| class.scripts > 0) {
                lines.extend(self.by_size.iter().zip(0..).map(|(class, at)| class.line(at)));
            }
        }
        lines
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_only_threads = self.threads.is_some_and(|threads| threads.scripts == self.scripts);
        let mut lines = Vec::from_iter(self.budget.map(|budget| budget.to_string()));
        if !has_only_threads {
            lines.extend(self.one_thread_lines());
        }
        let mut say = |line: &str| lines.push(line.to_owned());
        if let Some(Threads { scripts, calls, overlapping, cores }) = self.threads {
            let (scripts, seed) = (plural(scripts, "script"), self.seed);
            let [calls, overlapping] = [calls, overlapping].map(|it| plural(it, "call"));
            say(&format!("passed {scripts} for 2 to 4 threads, with {calls}, from seed {seed}"));
            say(&format!("{overlapping} began while another thread's call was running"));
            if cores == 1 {
                say(
                    "there is only one core, so the threads took turns and races were hard to find",
                );
            }
        }
        match self.not_offered.as_ref().map(|calls| calls.join(", ")).as_deref() {
            Some("") => say("the adapter offers every optional call"),
            Some(calls) => say(&format!("optional calls not offered, so not checked: {calls}")),
            None => {}
        }
        match self.waits {
            Some(_) if has_only_threads => say("expiry is checked only on one thread"),
            Some(0) => say(&format!(
                "expiry is not checked: it needs a test clock (`advance`), or else time to sleep and a TTL \
                 of up to {MAX_REAL_LIFETIME:?}; check_same always needs the test clock"
            )),
            Some(waits) => say(&format!("made {} for entries to expire", plural(waits, "wait"))),
            None => {}
        }
        match self.counts_drops {
            Some(true) => say("no key or value leaked: every Tracked was dropped once"),
            Some(false) => say("drops are not checked, since the cache stores no Tracked"),
            None => {}
        }
        match self.invariants {
            Some(0) => say("internal state is not checked, since the adapter has no `invariants`"),
            Some(runs) => say(&format!("the cache's invariants held in {}", plural(runs, "check"))),
            None => {}
        }
        match self.panics.map(|scripts| (scripts, plural(scripts, "script"))) {
            Some((0, _)) => say("panics in keys, values and loaders are not checked"),
            Some((_, scripts)) => say(&format!("{scripts} made a key, a value or a loader panic")),
            None => {}
        }
        if self.hangs_after_panic {
            say("a call hung after an injected panic; that is allowed, but no more were injected");
        }
        if self.abandoned_scripts > 0 {
            let scripts = plural(self.abandoned_scripts, "large script");
            say(&format!("stopped {scripts} early, since the cache slows down as it grows"));
        }
        f.write_str(&lines.join("\n"))
    }
}

impl SizeClass {
    fn line(&self, at: u32) -> String {
        let least = count(if at == 0 { 0 } else { 8_u64.pow(at) });
        let sizes = match at as usize + 1 {
            SIZE_CLASSES => format!("with {least} or more entries"),
            _ => format!("with {least} to {} entries", count(8_u64.pow(at + 1) - 1)),
        };
        let Extent { age, swings, repeats } = self.furthest;
        let counts = [(self.scripts, "script"), (swings, "refill"), (repeats, "repeat")];
        let ([scripts, swings, repeats], age) = (counts.map(|it| plural(it.0, it.1)), count(age));
        match self.scripts {
            0 => format!("{sizes}: not reached"),
            _ => format!(
                "{sizes}: {scripts}; up to {repeats} of a call pattern, {swings}, and an entry idle for {age} accesses"
            ),
        }
    }
}
