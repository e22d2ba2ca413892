//! The rules of a plain cache, worded as findings quote them.

use crate::api::finding::Finding;
use crate::judge::problem::Kind;
use crate::models::promises::Promises;
use crate::script::{Act, Call, has_threads};

/// An empty cache of capacity `ROOMY` must keep a key that is put `INSISTENT_PUTS` times in a row. These
/// numbers allow for shards, and for random admission.
pub const ROOMY: usize = 16;
pub const INSISTENT_PUTS: usize = 200;

pub(super) const LAST_VALUE: &str =
    "A lookup never returns any value but the last one put for that key.";
pub(super) const STAYS_GONE: &str =
    "Once a key is removed, or a lookup misses it, the key stays absent until it is put again.";
pub(super) const WITHIN_CAPACITY: &str =
    "A cache never holds more than its capacity, once `settle` has finished any background work.";
pub(super) const LEN: &str = "len is the number of keys that lookups can find, \
    once `settle` has finished any background work.";
pub(super) const KEEPS_SOMETHING: &str =
    "An empty cache of capacity 16 or more must keep a key that is put 200 times in a row.";
pub(super) const KEEPS_ALL: &str =
    "While all entries fit, the cache must not evict an entry or decline a put.";
pub(super) const KEEPS_NEWEST: &str = "An entry stays cached until it expires, \
    or until it is the least recently used in a full cache.";
pub(super) const ROOM: &str = "Whatever calls came before, a cache still has room for 75% of its capacity. To \
    test this, `overfill` puts over ten times the capacity in new keys, gets each twice, and counts the keys that \
    remain.";
pub(super) const USES_COUNT: &str = "Keys that are read often must stay cached longer than keys that were put \
    once. To test this, `steady_use` puts a long stream of new keys, and meanwhile reads 32 other keys again \
    and again.";
pub(super) const EXPIRES: &str = "A lookup never returns an entry after its TTL has passed.";
pub(super) const HEARS_ALL: &str =
    "The eviction listener is told of every entry that is evicted or expires.";
pub(super) const HEARS_ONCE: &str = "The eviction listener is told of an entry only once, \
    with its value, and only after it has left.";
pub const LOADING: &str = "On a hit, get_or_load runs no loader. On a miss, it runs the loader once, and \
    stores and returns the loader's value. If the loader fails, nothing is stored.";
const AFTER_THREADS: &str = "Once the threads have ended and `settle` has run, the cache holds no more than \
    its capacity, and len is the number of keys that lookups can find. To test this, `join` looks up every \
    key.";
const EMPTY_AT_ZERO: &str = "A cache of capacity 0 holds nothing.";
const RETURNS: &str = "Every call returns, promptly and without a panic or a crash.";

impl Finding {
    /// Whether the only thing wrong is the `len` after threads have used the cache.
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

/// `of_the_policy` supplies the rule if an answer differs from the one that the eviction policy requires.
pub fn broken_rule(
    Finding { calls, problem, .. }: &Finding,
    of_the_policy: impl FnOnce() -> &'static str,
) -> &'static str {
    let mut capacities = calls.iter().filter_map(Call::capacity);
    match problem.kind {
        Kind::Duty(rule) | Kind::Drops(rule) | Kind::Race { rule, .. } => rule,
        Kind::Broke | Kind::Hung | Kind::Crashed => RETURNS,
        _ if calls[calls.len() - 1].verb.act == Act::Join => AFTER_THREADS,
        Kind::Answer { .. } if capacities.clone().any(|it| it == 0) => EMPTY_AT_ZERO,
        Kind::Answer { len: Some(len), .. } if capacities.all(|it| len > it) => WITHIN_CAPACITY,
        Kind::Answer { .. } | Kind::State => of_the_policy(),
    }
}
