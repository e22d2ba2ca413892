//! The hunt: a search for cliffs, which are sequences of calls that make a cache slow, pause or leak
//! memory.
//!
//! Like Singularity (Wei and others, 2018), it searches for a pattern of calls instead of one fixed input.
//! A pattern can be run at any capacity, which reveals the costs that grow with the capacity.

mod growth;
mod judge;
mod known;
pub mod leak_check;
mod pattern;
mod play;
pub mod seeded;
mod unroll;

use std::time::{Duration, Instant};

use grimoire_check::Contender;
use grimoire_check::internals::{
    Call, Limit, Model, Verb, Verbs, catching_panics, offered, watched,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::judge::{Judge, LARGE_SIZE, Proof, Suspicion, USUAL_SIZE};
use self::pattern::Pattern;
use self::play::CostMeter;
use self::unroll::OutOfTime;
use crate::heap::Heap;
use crate::results::{Cliff, CliffKind, Hunt};

/// One pattern in this many is screened on a large cache, which takes 16 times as long.
const LARGE_SIZE_EVERY: u64 = 48;
/// How many of the most promising patterns are kept for mutation.
const FAVOURITES: usize = 8;
/// If a hunt overruns its time by this much, the cache is assumed to be in an endless loop.
const OVERTIME: Duration = Duration::from_secs(20);

/// The settings and limits of a hunt.
#[derive(Clone)]
pub struct Scope {
    pub seed: u64,
    pub meter: CostMeter,
    pub time: Option<Duration>,
    pub max_patterns: u64,
    pub max_cliffs_of_a_kind: usize,
    /// The hunt ends at the first cliff of this kind.
    pub until: Option<CliffKind>,
    /// These patterns are tried before any random pattern.
    pub first: Vec<Pattern>,
}

impl Scope {
    /// A hunt that runs until its time is up. It begins with the known patterns for this kind of cache.
    pub fn timed(model: &Model, seed: u64, time: Duration) -> Self {
        Self {
            seed,
            meter: CostMeter::CLOCK,
            time: Some(time),
            max_patterns: u64::MAX,
            max_cliffs_of_a_kind: 5,
            until: None,
            first: known::patterns(model),
        }
    }

    /// A hunt of a fixed number of patterns. They use no optional call, and are the same for every cache of
    /// one kind, so that results can be compared.
    pub fn fixed(model: &Model, seed: u64, time: Duration, patterns: usize) -> Self {
        let (mut scope, mut rng) = (Self::timed(model, seed, time), Pcg64Mcg::seed_from_u64(seed));
        let mut verbs = Verbs::all(model.table);
        verbs.0.retain(|verb| !verb.is_optional);
        let patterns = patterns.max(scope.first.len());
        scope.first.resize_with(patterns, || Pattern::draw(&mut rng, &verbs));
        Self { max_patterns: patterns as u64, ..scope }
    }
}

/// Returns what the hunt found, and for each cliff a script that shows it. The error says how the cache
/// failed.
pub fn hunt(contender: &Contender, scope: Scope) -> Result<(Hunt, Vec<Vec<Call>>), String> {
    let verbs = offered(&mut &*contender, Limit::default())
        .map_err(|_| "the cache fails on its first calls; run `grimoire check` to see how")?;
    let (contender, time) = (contender.clone(), scope.time.unwrap_or(Duration::MAX));
    let outcome = watched(
        |_| time.saturating_add(OVERTIME),
        move |_| catching_panics(|| search(&contender, &verbs, &scope)),
    );
    outcome.unwrap_or_else(|_| {
        Err("a call never returned; `grimoire check` may show which call".to_owned())
    })
}

fn search(contender: &Contender, verbs: &Verbs, scope: &Scope) -> (Hunt, Vec<Vec<Call>>) {
    let deadline = scope.time.map(|time| Instant::now() + time);
    let mut search = Search {
        judge: Judge { contender, meter: scope.meter, deadline, filling: None },
        scope,
        verbs,
        found: Vec::new(),
        patterns: 0,
        false_alarms: [0; 3],
    };
    // Running out of time is how most hunts end.
    let is_cut_short = search.run().is_err() && search.patterns <= scope.first.len() as u64;
    let (cliffs, scripts) =
        search.found.into_iter().map(|it| it.into_parts(&contender.model)).unzip();
    let (contender, filling) = (contender.name().to_owned(), search.judge.filling);
    (Hunt { contender, patterns: search.patterns, cliffs, filling, is_cut_short }, scripts)
}

struct Search<'a> {
    judge: Judge<'a>,
    scope: &'a Scope,
    verbs: &'a Verbs,
    found: Vec<Found>,
    patterns: u64,
    /// For each kind of cliff, how many suspicions could not be proved.
    false_alarms: [u64; 3],
}

struct Found {
    kind: CliffKind,
    pattern: Pattern,
    proof: Proof,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), OutOfTime> {
        let mut rng = Pcg64Mcg::seed_from_u64(self.scope.seed);
        let mut favourites: Vec<(f64, Pattern)> = Vec::new();
        let is_done = |found: &[Found]| found.iter().any(|f| Some(f.kind) == self.scope.until);
        while self.patterns < self.scope.max_patterns && !is_done(&self.found) {
            let pattern =
                match (self.scope.first.get(self.patterns as usize), favourites.choose(&mut rng)) {
                    (Some(given), _) => given.clone(),
                    (_, Some((_, favourite))) if rng.random_ratio(1, 5) => {
                        favourite.mutated(&mut rng, self.verbs)
                    }
                    _ => Pattern::draw(&mut rng, self.verbs),
                };
            let is_large = (self.patterns + 1).is_multiple_of(LARGE_SIZE_EVERY);
            let mut result =
                self.judge.screen(&pattern, if is_large { LARGE_SIZE } else { USUAL_SIZE })?;
            if Heap::is_counted() {
                result.suspicions.extend(self.judge.screen_for_leak(&pattern)?);
            }
            self.patterns += 1;
            for &suspicion in &result.suspicions {
                self.follow(&pattern, suspicion)?;
            }
            if result.suspicions.is_empty() && !is_large {
                favourites.push((result.growth, pattern));
                favourites.sort_by(|a, b| b.0.total_cmp(&a.0));
                favourites.truncate(FAVOURITES);
            }
        }
        Ok(())
    }

    fn follow(&mut self, pattern: &Pattern, suspicion: Suspicion) -> Result<(), OutOfTime> {
        let kind = suspicion.kind;
        // A proof costs as much as screening tens of patterns. A cache that always looks suspect, for
        // example because it cleans up late, must not use up all the time.
        let has_many_false_alarms = self.false_alarms[kind as usize] > 3 + self.patterns / 30;
        let given =
            if kind == CliffKind::Leak { pattern.clone() } else { pattern.up_to(suspicion.step) };
        if has_many_false_alarms || !self.is_new(kind, &given, suspicion.step) {
            return Ok(());
        }
        let (simplest, simple_suspicion) = self.shrink(&given, suspicion)?;
        if !self.is_new(kind, &simplest, simple_suspicion.step) {
            return Ok(());
        }
        let fallback = (simplest != given).then_some((given, suspicion));
        for (pattern, suspicion) in [(simplest, simple_suspicion)].into_iter().chain(fallback) {
            if let Some(proof) = self.judge.prove(&pattern, suspicion)? {
                self.found.push(Found { kind, pattern, proof });
                return Ok(());
            }
        }
        self.false_alarms[kind as usize] += 1;
        Ok(())
    }

    /// A cliff counts as already found if the same kind of call is expensive, after the same kinds of call.
    fn is_new(&self, kind: CliffKind, pattern: &Pattern, step: usize) -> bool {
        let known = || self.found.iter().filter(|found| found.kind == kind);
        let is_explained_by = |found: &Found| {
            let mut verbs = verbs(pattern).into_iter();
            let has_its_verbs = self::verbs(&found.pattern).iter().all(|&v| verbs.any(|w| w == v));
            has_its_verbs
                && found.pattern.steps()[found.proof.step].verb == pattern.steps()[step].verb
        };
        known().count() < self.scope.max_cliffs_of_a_kind && !known().any(is_explained_by)
    }

    /// The simplest pattern for which screening still suspects the same cliff. A pattern that shows the
    /// cliff only on a large cache gets just a few attempts, and the patterns of `Scope::first` get none.
    fn shrink(
        &mut self,
        pattern: &Pattern,
        first: Suspicion,
    ) -> Result<(Pattern, Suspicion), OutOfTime> {
        let verb = pattern.steps()[first.step].verb;
        let mut suspect = |pattern: &Pattern, size| {
            let suspicions = match first.kind {
                CliffKind::Leak => Vec::from_iter(self.judge.screen_for_leak(pattern)?),
                _ => self.judge.screen(pattern, size)?.suspicions,
            };
            let is_same =
                |it: &Suspicion| it.kind == first.kind && pattern.steps()[it.step].verb == verb;
            Ok(suspicions.into_iter().find(is_same))
        };
        let mut simplest = (pattern.clone(), first);
        if self.patterns <= self.scope.first.len() as u64 {
            return Ok(simplest);
        }
        if first.size == LARGE_SIZE {
            simplest.1 = suspect(pattern, USUAL_SIZE)?.unwrap_or(first);
        }
        let (size, mut at) = (simplest.1.size, 0);
        for _ in 0..if size == LARGE_SIZE { 4 } else { 40 } {
            let Some(pattern) = simplest.0.simpler().into_iter().nth(at) else { break };
            match suspect(&pattern, size)? {
                // The simplifications before `at` have failed, and would fail on the simpler pattern too.
                Some(suspicion) => (simplest, at) = ((pattern, suspicion), at.saturating_sub(1)),
                None => at += 1,
            }
        }
        Ok(simplest)
    }
}

/// The kinds of call in the pattern's phases, not counting the fill.
fn verbs(pattern: &Pattern) -> Vec<&'static Verb> {
    pattern.steps()[1..].iter().map(|step| step.verb).collect()
}

impl Found {
    fn into_parts(self, model: &Model) -> (Cliff, Vec<Call>) {
        let Proof { step, points, mut work } = self.proof;
        let cliff = Cliff {
            kind: self.kind,
            growth: points[points.len() - 1].1 / points[0].1,
            pattern: self.pattern.words(model),
            call: self.pattern.steps()[step].verb.to_string(),
            points,
        };
        work.calls.insert(0, work.new);
        (cliff, work.calls)
    }
}
