//! `check_same`: compares the answers of one cache with those of another.

use std::any::type_name;

use crate::api::cache::PlainCache;
use crate::api::contender::Contender;
use crate::api::coverage::Coverage;
use crate::api::finding::Finding;
use crate::api::plan::Plan;
use crate::judge::limit::Limit;
use crate::judge::problem::Kind;
use crate::judge::under_test::{offered, replay, takes};
use crate::models::model::Model;
use crate::models::same::{repeatable, same_as};
use crate::script::{Act, Call};
use crate::shrink::{SHRINK_TIME, shrunk};

/// To tell whether a cache is nondeterministic, it is compared with itself for this many calls, and on this
/// many runs of the failing script.
const CALLS_AGAINST_ITSELF: u64 = 100_000;
const PLAYS_AGAINST_ITSELF: usize = 20;

impl Plan {
    /// Checks that two caches give the same answers, as [`check_same`](crate::check_same) does.
    ///
    /// # Errors
    /// The first script on which the caches differ, after shrinking. If a cache is nondeterministic, the
    /// finding says so.
    pub fn check_same<New: PlainCache, Old: PlainCache>(&self) -> Result<Coverage, Finding> {
        let pair = pair::<New, Old>(same_as::<New, Old>())?;
        let has_test_clock = takes(&mut &pair, Act::Wait);
        let coverage = self.search(&mut &pair).or_else(|finding| {
            repeats::<Old>(&finding.calls)?;
            repeats::<New>(&finding.calls)?;
            Err(self.shrink(&mut &pair, finding))
        })?;
        Ok(if has_test_clock { coverage } else { coverage.without_waits() })
    }
}

/// `New` with `Old` as its reference model, and without the calls that `Old` lacks.
pub(crate) fn pair<New: PlainCache, Old: PlainCache>(model: Model) -> Result<Contender, Finding> {
    let mut old = Contender::unnamed_plain::<Old>();
    old.model = repeatable::<Old>();
    let verbs = offered(&mut &old, Limit::default())
        .map_err(|finding| shrunk(&mut &old, finding, SHRINK_TIME))?;
    let lacking = model.table.iter().filter(|verb| {
        verb.is_optional && !matches!(verb.act, Act::Settle | Act::Panic) && !verbs.contains(verb)
    });
    let mut new = lacking.fold(Contender::unnamed_plain::<New>(), Contender::withholding);
    new.model = model;
    Ok(new.adopted_as(&format!("{}, {}", type_name::<New>(), type_name::<Old>())))
}

/// Returns a finding if two instances of the cache answer differently. A panic is not reported here.
fn repeats<C: PlainCache>(calls: &[Call]) -> Result<(), Finding> {
    let (twins, plan) = (pair::<C, C>(repeatable::<C>())?, Plan::new().calls(CALLS_AGAINST_ITSELF));
    let on_the_script =
        (0..PLAYS_AGAINST_ITSELF).find_map(|_| replay(&mut &twins, calls, Limit::default()).err());
    match on_the_script.or_else(|| plan.search(&mut &twins).err()) {
        Some(finding) if matches!(finding.problem.kind, Kind::Answer { .. }) => {
            Err(plan.shrink(&mut &twins, finding))
        }
        _ => Ok(()),
    }
}
