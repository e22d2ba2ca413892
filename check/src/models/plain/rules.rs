//! The duties of a plain cache in words.

use crate::api::finding::Finding;
use crate::judge::problem::Kind;
use crate::models::promises::Promises;
use crate::script::{Act, Call, has_threads};

/// An empty cache of this capacity must keep a key that is stored this many times in a row. That
/// leaves room for shards, and for admission by chance.
pub const ROOMY: usize = 16;
pub const INSISTENT_PUTS: usize = 200;

pub(super) const LAST_VALUE: &str = "A key has no value but the last one put.";
pub(super) const STAYS_GONE: &str =
    "A key that was removed, or reported missing, stays gone until it is put again.";
pub(super) const WITHIN_CAPACITY: &str = "A cache never holds more than its capacity, once `settle` has finished any work in the background.";
pub(super) const LEN: &str = "len is the number of keys that can be found, once `settle` has finished any work in the background.";
pub(super) const KEEPS_SOMETHING: &str =
    "An empty cache with room keeps a key that is put again and again.";
pub(super) const KEEPS_ALL: &str =
    "While all that it may hold fits, it loses and declines nothing.";
pub(super) const KEEPS_NEWEST: &str =
    "An entry is served until it expires, or is the one used longest ago in a full cache.";
pub(super) const ROOM: &str = "A cache has room for 75% of its capacity, whatever it has been \
    through. overfill puts over ten times the capacity in new keys, gets each twice, and counts \
    what can be found.";
pub(super) const USES_COUNT: &str = "Keys in steady use outlast keys that were put once. steady_use \
    puts a long stream of new keys, and meanwhile gets each of 32 other keys again and again.";
pub(super) const EXPIRES: &str = "Nothing is served after its time.";
pub(super) const HEARS_ALL: &str = "The listener hears of each entry that was evicted or expired.";
pub(super) const HEARS_ONCE: &str =
    "The listener hears of an entry once, with its value, and never while that is still held.";
pub const LOADING: &str = "A hit runs no loader. A miss runs it once, gives what it gives, and \
    stores that unless it is nothing.";
const AFTER_THREADS: &str = "Once the threads have ended and the cache is settled, it holds no more \
    than its capacity, and len is the number of keys that can be found. join looks each key up to see.";
const RETURNS: &str = "Every call returns, promptly and without a panic or a crash.";

impl Finding {
    /// Whether all that it shows is a wrong `len` after threads.
    #[doc(hidden)]
    pub fn is_miscount_after_threads(&self) -> bool {
        has_threads(&self.calls)
            && match self.problem.kind {
                Kind::Duty(WITHIN_CAPACITY) => self.problem.text.starts_with("len is"),
                Kind::Duty(LEN) => self.problem.text.contains("len "),
                _ => false,
            }
    }
}

/// For a policy that fixes no answer.
pub fn broken_duty(finding: &Finding, _: &Promises) -> &'static str {
    broken_rule(finding, || RETURNS)
}

/// `of_the_policy` is asked if an answer was not the one that the policy fixes.
pub fn broken_rule(
    Finding { calls, problem, .. }: &Finding,
    of_the_policy: impl FnOnce() -> &'static str,
) -> &'static str {
    let mut capacities = calls.iter().filter_map(Call::capacity);
    match problem.kind {
        Kind::Duty(rule) | Kind::Drops(rule) | Kind::Race { rule, .. } => rule,
        Kind::Broke | Kind::Hung | Kind::Crashed => RETURNS,
        _ if calls[calls.len() - 1].verb.act == Act::Join => AFTER_THREADS,
        Kind::Answer { .. } if capacities.clone().any(|it| it == 0) => "Capacity 0 holds nothing.",
        Kind::Answer { len: Some(len), .. } if capacities.all(|it| len > it) => WITHIN_CAPACITY,
        Kind::Answer { .. } | Kind::State => of_the_policy(),
    }
}
