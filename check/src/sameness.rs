//! One cache against another.

use std::any::type_name;

use crate::contender::Contender;
use crate::coverage::Coverage;
use crate::failure::Problem;
use crate::finding::Finding;
use crate::limit::Limit;
use crate::model::Model;
use crate::models::plain::cache::PlainCache;
use crate::models::same::{repeatable, same_as};
use crate::plan::{Plan, SHRINK_TIME};
use crate::script::{Act, Call};
use crate::subject::{offered, replay, takes};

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
        let coverage = self.search(&mut &pair).or_else(|failure| {
            repeats::<Old>(&failure.calls)?;
            repeats::<New>(&failure.calls)?;
            Err(self.shrink(&mut &pair, failure))
        })?;
        Ok(if has_test_clock { coverage } else { coverage.without_waits() })
    }
}

/// `New` under a model that plays `Old`, without the calls that `Old` lacks.
pub(crate) fn pair<New: PlainCache, Old: PlainCache>(model: Model) -> Result<Contender, Finding> {
    let mut old = Contender::unnamed_plain::<Old>();
    old.model = repeatable::<Old>();
    let verbs = offered(&mut &old, Limit::default())
        .map_err(|failure| Finding::shrunk(&mut &old, failure, SHRINK_TIME))?;
    let lacking = model
        .table
        .iter()
        .filter(|verb| verb.is_optional && verb.act != Act::Settle && !verbs.contains(verb));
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
        Some(failure) if matches!(failure.problem, Problem::Answer { .. }) => {
            Err(plan.shrink(&mut &twins, failure))
        }
        _ => Ok(()),
    }
}
