//! One cache against another.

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

/// A cache that is left to chance differs from itself within this many calls, or in one of so many
/// plays of the script on which it differed from the other.
const CALLS_AGAINST_ITSELF: u64 = 100_000;
const PLAYS_AGAINST_ITSELF: usize = 20;

impl Plan {
    /// Holds one cache to the answers of another, as [`check_same`](crate::check_same) does.
    ///
    /// # Errors
    /// The first script on which they differ, shrunk. If one of them differs from itself, it says that.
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

/// `New` under a model that plays `Old`, without the calls that `Old` lacks.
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

/// The finding, if the cache differs from itself. A panic is left to the comparison with the other.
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
