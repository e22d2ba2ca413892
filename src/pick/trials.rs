//! Before any timing, checks each contender for wrong answers and searches it for slow calls and leaks.

use std::time::Duration;

use grimoire_check::internals::is_isolating;
use grimoire_check::{Contender, Plan};
use grimoire_common::threads::on_threads;

use crate::caches::{Entry, Origin};
use crate::hunt::{Scope, hunt};
use crate::results::{Check, CliffKind, Hunt, Withheld};

/// How long a run measures.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Few capacities, and short checks.
    Quick,
    /// Until more samples could not change the verdict.
    UntilSettled,
    /// Until every cell is settled too, or the time is up.
    Thorough,
}

/// The contenders are checked side by side, and so are they hunted. These are the times for all.
const CHECK_TIME: Duration = Duration::from_secs(20);
const HUNT_TIME: Duration = Duration::from_secs(40);
const QUICK_CHECK_TIME: Duration = Duration::from_secs(2);
const QUICK_HUNT_TIME: Duration = Duration::from_secs(4);
/// Everyone is hunted with the same patterns. The time only ends a hunt that would hold up the run.
const PATTERNS: usize = 24;

/// Gives each check a thread, since they share their time. Checks that fork must take turns instead.
pub fn run_checks<T: Sync, U: Send>(items: &[T], check: impl Fn(&T) -> U + Sync) -> Vec<U> {
    on_threads(if is_isolating() { 1 } else { items.len() }, items, check)
}

/// A run that follows a crash has a slower allocator, so it ends here with its findings.
pub(super) fn check_all(
    entries: &[&Entry],
    is_shared: bool,
    seed: u64,
    quick: bool,
) -> Result<Vec<(Check, Contender)>, String> {
    let checked = run_checks(entries, |it| check(it, is_shared, seed, quick));
    if !is_isolating() {
        return Ok(checked);
    }
    let findings = checked.iter().flat_map(|(Check { contender, finding, withheld, .. }, _)| {
        let findings = finding.iter().chain(withheld.iter().map(|it| &it.finding));
        findings.map(move |finding| format!("\n\n{contender} is WRONG. {finding}"))
    });
    Err(format!(
        "nothing is timed after a crash, or when GRIMOIRE_ISOLATE is set.{}",
        String::from_iter(findings)
    ))
}

/// Also returns the contender as it passed. Our user cannot mend a published crate, so one that fails
/// only with an optional call is checked again without it. No race makes such a call. If threads leave
/// it with a wrong `len`, which no module calls, it is checked again on threads in all else.
pub fn check(entry: &Entry, on_threads: bool, seed: u64, quick: bool) -> (Check, Contender) {
    let (calls, time) = if quick { (200_000, QUICK_CHECK_TIME) } else { (4_000_000, CHECK_TIME) };
    let plan = Plan::new().seed(seed).calls(calls).time(time);
    let plan = if quick { plan.smaller_world().shrink_time(time) } else { plan };
    let (mut contender, mut withheld) = (entry.contender.clone(), Vec::new());
    contender.model.promises.sharing.take_if(|_| !on_threads);
    // No race plants a panic, and a crate that crashed after one would end every run.
    contender.model.promises.survives_panics &= entry.origin != Origin::Published;
    let outcome = loop {
        let outcome = plan.check_contender(&contender);
        let Err(finding) = &outcome else { break outcome };
        let is_pardoned = finding.is_miscount_after_threads() && entry.origin == Origin::Published;
        if let Some(sharing) =
            contender.model.promises.sharing.as_mut().filter(|it| it.keeps_count && is_pardoned)
        {
            withheld.push(Withheld {
                call: Withheld::THREADS.to_owned(),
                finding: finding.to_string(),
            });
            sharing.keeps_count = false;
            continue;
        }
        let optional = finding.calls().iter().rfind(|call| call.verb.is_optional);
        let Some(call) = optional.filter(|_| entry.origin == Origin::Published) else {
            break outcome;
        };
        withheld.push(Withheld { call: call.verb.to_string(), finding: finding.to_string() });
        contender = contender.withholding(call.verb);
    };
    let finding = outcome.as_ref().err().map(ToString::to_string);
    let check =
        Check { contender: entry.name().to_owned(), passed: outcome.ok(), finding, withheld };
    (check, contender)
}

/// One that breaks while it is hunted has failed its check. A quick run plays only the known patterns.
pub(super) fn hunt_cliffs(
    (check, contender): &(Check, Contender),
    seed: u64,
    quick: bool,
) -> (Check, Option<Hunt>) {
    let (time, patterns) = if quick { (QUICK_HUNT_TIME, 0) } else { (HUNT_TIME, PATTERNS) };
    // A cache whose every call is slow would take minutes over the rest.
    let until = Some(CliffKind::Slow).filter(|_| !quick);
    let scope = Scope {
        max_cliffs_of_a_kind: 1,
        until,
        ..Scope::fixed(&contender.model, seed, time, patterns)
    };
    match check.passed.as_ref().map(|_| hunt(contender, scope)).transpose() {
        Ok(outcome) => (check.clone(), outcome.map(|(hunt, _)| hunt)),
        Err(how) => {
            let finding =
                Some(format!("It failed during the search for slow calls and leaks: {how}"));
            (Check { passed: None, finding, ..check.clone() }, None)
        }
    }
}
