//! Makes a failing script as short and plain as it can be while it still fails, and words it.

mod calls;
mod keys;
mod numbers;
mod passes;
mod recur;
mod report;
mod runs;
mod rust_test;
mod shrinker;
mod together;

use std::time::{Duration, Instant};

use self::recur::{Recurrence, Shrinking, reduce};
use self::report::Details;
use crate::api::finding::{Finding, Report};
use crate::judge::crashes;
use crate::judge::limit::Limit;
use crate::judge::problem::Kind;
use crate::judge::under_test::{CacheUnderTest, takes};
use crate::models::model::{Bridge, Remedy};
use crate::script::{Act, has_threads};

pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
const TIME_FOR_BRIDGES: Duration = Duration::from_secs(5);
/// A cache with a random hasher may pass one play by luck.
const PLAYS_OF_A_BRIDGE: usize = 200;
const TIME_FOR_PLAYS: Duration = Duration::from_millis(500);

/// The finding, as plain as the time allows, with its report.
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

/// That of the first bridge with which the cache passes the script.
fn remedy(cache: &mut dyn CacheUnderTest, finding: &Finding) -> Option<Remedy> {
    let (model, limit) = (cache.model(), Limit::strictly_until(Instant::now() + TIME_FOR_BRIDGES));
    let holds = |Bridge { model, calls, .. }: &Bridge| {
        let start = Instant::now();
        let mut plays =
            (0..PLAYS_OF_A_BRIDGE).take_while(|&it| it == 0 || start.elapsed() < TIME_FOR_PLAYS);
        plays.all(|_| {
            let reach = cache.compare_as(model, calls, finding.mode, limit);
            reach.is_ok_and(|reach| reach.calls == calls.len())
        })
    };
    (model.bridges)(&model, finding).into_iter().find(holds).map(|bridge| bridge.remedy)
}
