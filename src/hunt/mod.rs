//! Searches for the calls that make a contender slow, pause or leak.
//!
//! It looks for a pattern, not an input, as Singularity does (Wei and others, 2018): a pattern
//! can be played at any capacity, so what grows with the capacity shows.

mod deadline;
mod growth;
mod judge;
mod known;
pub mod leftovers;
mod pattern;
mod play;
pub mod seeded;
mod unroll;

use std::time::{Duration, Instant};

use grimoire_check::Contender;
use grimoire_check::internals::{
    Call, Limit, Model, Verb, Verbs, catching_panics, offered, to_text, watched,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::deadline::OutOfTime;
use self::judge::{Judge, LARGE_LOOK, Proof, Suspicion, USUAL_LOOK};
use self::pattern::Pattern;
use self::play::Meter;
use crate::heap::Heap;
use crate::results::{Cliff, CliffKind, Hunt};

/// One pattern in this many is looked at on a large cache, which costs 16 times as much.
const LARGE_LOOK_EVERY: u64 = 48;
/// How many of the most promising patterns are kept for mutation.
const FAVOURITES: usize = 8;
/// A hunt that is this far past its time is caught in an endless loop.
const OVERTIME: Duration = Duration::from_secs(20);

/// How far a hunt goes.
#[derive(Clone)]
pub struct Scope {
    pub seed: u64,
    pub meter: Meter,
    pub time: Option<Duration>,
    pub max_patterns: u64,
    pub max_cliffs_of_a_kind: usize,
    /// It ends at the first cliff of this kind.
    pub until: Option<CliffKind>,
    /// Played before any are drawn.
    pub first: Vec<Pattern>,
}

impl Scope {
    /// It begins with the patterns that are known to hurt such a cache.
    pub fn timed(model: &Model, seed: u64, time: Duration) -> Self {
        Self {
            seed,
            meter: Meter::CLOCK,
            time: Some(time),
            max_patterns: u64::MAX,
            max_cliffs_of_a_kind: 5,
            until: None,
            first: known::patterns(model),
        }
    }

    /// Just so many patterns, which are the same for every cache of one kind, so that their results
    /// can be compared. They have no optional call.
    pub fn fixed(model: &Model, seed: u64, time: Duration, patterns: usize) -> Self {
        let (mut scope, mut rng) = (Self::timed(model, seed, time), Pcg64Mcg::seed_from_u64(seed));
        let mut verbs = Verbs::all(model.table);
        verbs.0.retain(|verb| !verb.is_optional);
        scope
            .first
            .resize_with(patterns.max(scope.first.len()), || Pattern::draw(&mut rng, &verbs));
        Self { max_patterns: scope.first.len() as u64, ..scope }
    }
}

/// What a hunt found, and for each cliff a script that shows it. The error says how the contender
/// broke.
pub fn hunt(contender: &Contender, scope: Scope) -> Result<(Hunt, Vec<Vec<Call>>), String> {
    let verbs = offered(&mut &*contender, Limit::default())
        .map_err(|_| "it fails its first calls; `check` shows how")?;
    let (contender, time) = (contender.clone(), scope.time.unwrap_or(Duration::MAX));
    let outcome = watched(
        |_| time.saturating_add(OVERTIME),
        move |_| catching_panics(|| search(&contender, &verbs, &scope)),
    );
    outcome.unwrap_or_else(|_| Err("a call did not return; `check` may show which".to_owned()))
}

fn search(contender: &Contender, verbs: &Verbs, scope: &Scope) -> (Hunt, Vec<Vec<Call>>) {
    let deadline = scope.time.map(|time| Instant::now() + time);
    let mut search = Search {
        judge: Judge { contender, meter: scope.meter, deadline, filling: None },
        scope,
        verbs,
        found: Vec::new(),
        patterns: 0,
        acquitted: [0; 3],
    };
    // Running out of time is how most hunts end.
    let is_cut_short = search.run().is_err() && search.patterns <= scope.first.len() as u64;
    let (cliffs, scripts) =
        search.found.into_iter().map(|it| it.into_parts(&contender.model)).unzip();
    let (contender, filling) = (contender.name().to_owned(), search.judge.filling);
    (Hunt { contender, patterns: search.patterns, cliffs, filling, is_cut_short }, scripts)
}

/// A cliff's script as a file, with the cliff in words above it.
pub fn script_text(words: &str, calls: &[Call]) -> String {
    format!("# {words}\n{}", to_text(calls))
}

struct Search<'a> {
    judge: Judge<'a>,
    scope: &'a Scope,
    verbs: &'a Verbs,
    found: Vec<Found>,
    patterns: u64,
    /// For each kind, how many suspicions came to nothing.
    acquitted: [u64; 3],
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
            let is_large = (self.patterns + 1).is_multiple_of(LARGE_LOOK_EVERY);
            let mut look =
                self.judge.look(&pattern, if is_large { LARGE_LOOK } else { USUAL_LOOK })?;
            if Heap::is_counted() {
                look.suspicions.extend(self.judge.look_for_leak(&pattern)?);
            }
            self.patterns += 1;
            for &suspicion in &look.suspicions {
                self.follow(&pattern, suspicion)?;
            }
            if look.suspicions.is_empty() && !is_large {
                favourites.push((look.promise, pattern));
                favourites.sort_by(|a, b| b.0.total_cmp(&a.0));
                favourites.truncate(FAVOURITES);
            }
        }
        Ok(())
    }

    fn follow(&mut self, pattern: &Pattern, suspicion: Suspicion) -> Result<(), OutOfTime> {
        let kind = suspicion.kind;
        // A proof costs as much as tens of looks. A contender that always looks suspect, such as
        // one that cleans up late, must not take all the time.
        let is_crying_wolf = self.acquitted[kind as usize] > 3 + self.patterns / 30;
        let given =
            if kind == CliffKind::Leak { pattern.clone() } else { pattern.up_to(suspicion.step) };
        if is_crying_wolf || !self.is_new(kind, &given, suspicion.step) {
            return Ok(());
        }
        let (plainest, plain_suspicion) = self.shrink(&given, suspicion)?;
        if !self.is_new(kind, &plainest, plain_suspicion.step) {
            return Ok(());
        }
        let fallback = (plainest != given).then_some((given, suspicion));
        for (pattern, suspicion) in [(plainest, plain_suspicion)].into_iter().chain(fallback) {
            if let Some(proof) = self.judge.prove(&pattern, suspicion)? {
                self.found.push(Found { kind, pattern, proof });
                return Ok(());
            }
        }
        self.acquitted[kind as usize] += 1;
        Ok(())
    }

    /// A pattern is taken for a known cliff if the same verb is dear, after the same verbs.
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

    /// The plainest pattern of which a quick look suspects the same. One that shows only on a
    /// large cache gets the first few attempts, and a given one none.
    fn shrink(
        &mut self,
        pattern: &Pattern,
        first: Suspicion,
    ) -> Result<(Pattern, Suspicion), OutOfTime> {
        let verb = pattern.steps()[first.step].verb;
        let mut suspect = |pattern: &Pattern, size| {
            let suspicions = match first.kind {
                CliffKind::Leak => Vec::from_iter(self.judge.look_for_leak(pattern)?),
                _ => self.judge.look(pattern, size)?.suspicions,
            };
            let is_same =
                |it: &Suspicion| it.kind == first.kind && pattern.steps()[it.step].verb == verb;
            Ok(suspicions.into_iter().find(is_same))
        };
        let mut plainest = (pattern.clone(), first);
        if self.patterns <= self.scope.first.len() as u64 {
            return Ok(plainest);
        }
        if first.size == LARGE_LOOK {
            plainest.1 = suspect(pattern, USUAL_LOOK)?.unwrap_or(first);
        }
        let (size, mut at) = (plainest.1.size, 0);
        for _ in 0..if size == LARGE_LOOK { 4 } else { 40 } {
            let Some(pattern) = plainest.0.plainer().into_iter().nth(at) else { break };
            match suspect(&pattern, size)? {
                // What failed before `at` would fail for the plainer pattern too.
                Some(suspicion) => (plainest, at) = ((pattern, suspicion), at.saturating_sub(1)),
                None => at += 1,
            }
        }
        Ok(plainest)
    }
}

/// Those of the phases, without the fill's.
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
