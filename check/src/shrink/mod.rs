//! Shrinks a failing script until it is as short and simple as it can be, and writes the report of the finding.

mod calls;
mod keys;
mod numbers;
mod parallel;
mod passes;
mod report;
mod reproduce;
mod runs;
mod rust_test;
mod shrinker;

use std::time::{Duration, Instant};

use self::report::Details;
use self::reproduce::{Recurrence, Shrinking, reduce};
use crate::api::finding::{Finding, Report};
use crate::judge::crashes;
use crate::judge::limit::Limit;
use crate::judge::problem::Kind;
use crate::judge::under_test::{CacheUnderTest, takes};
use crate::models::model::{Explanation, Remedy};
use crate::script::{Act, has_threads};

pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
const TIME_FOR_REMEDIES: Duration = Duration::from_secs(5);
/// A cache with a random hasher may pass one run by luck.
const PLAYS_OF_A_REMEDY: usize = 200;
const TIME_FOR_PLAYS: Duration = Duration::from_millis(500);

/// Shrinks the finding as far as the time allows, and adds its report.
pub fn shrunk(cache: &mut dyn CacheUnderTest, mut finding: Finding, time: Duration) -> Finding {
    let (origin, _guard) = (finding.origin.clone(), crashes::guard());
    let type_path = cache.rust_type().map(str::to_owned);
    // A program that cannot answer its first call leaves nothing to learn by waiting again.
    let never_answered =
        type_path.is_none() && finding.calls.len() <= 2 && finding.problem.kind == Kind::Broke;
    let shrinking = if never_answered {
        Shrinking::Minimal
    } else {
        let a_year = Duration::from_secs(365 * 24 * 3600);
        reduce(cache, &mut finding, Instant::now() + time.min(a_year))
    };
    let report =
        |text| Some(Box::new(Report { text, is_minimal: shrinking == Shrinking::Minimal }));
    let finding = Finding { origin, report: report(String::new()), ..finding };
    let details = Details {
        finding: &finding,
        model: cache.model(),
        settles: type_path.is_some()
            && !finding.problem.kind.takes_patience()
            && takes(cache, Act::Settle),
        recurrence: has_threads(&finding.calls).then(|| Recurrence::of(cache, &finding)),
        remedy: remedy(cache, &finding),
        type_path,
        shrinking,
    };
    Finding { report: report(details.to_string()), ..finding }
}

/// The remedy of the first explanation under which the cache passes the script.
fn remedy(cache: &mut dyn CacheUnderTest, finding: &Finding) -> Option<Remedy> {
    let (model, limit) = (cache.model(), Limit::strictly_until(Instant::now() + TIME_FOR_REMEDIES));
    let holds = |Explanation { model, calls, .. }: &Explanation| {
        let start = Instant::now();
        let mut plays =
            (0..PLAYS_OF_A_REMEDY).take_while(|&it| it == 0 || start.elapsed() < TIME_FOR_PLAYS);
        plays.all(|_| {
            let reach = cache.compare_as(model, calls, finding.mode, limit);
            reach.is_ok_and(|reach| reach.calls == calls.len())
        })
    };
    (model.explanations)(&model, finding)
        .into_iter()
        .find(holds)
        .map(|explanation| explanation.remedy)
}
