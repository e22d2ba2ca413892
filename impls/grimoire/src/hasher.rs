/// The hasher that every type here uses unless it is given another: foldhash, with a seed for
/// each instance.
///
/// # Flooding
/// The seed keeps one fixed list of keys from colliding in every cache. It is no secret from an
/// attacker who can time calls or see the order of iteration, and it is only as random as the
/// platform's addresses. Colliding keys never change an answer, but they make each call O(n).
/// If strangers choose your keys, pass std's `RandomState` to `with_hasher`:
///
/// ```
/// use grimoire_cache::Cache;
///
/// let mut sessions = Cache::with_hasher(1000, std::hash::RandomState::new());
/// sessions.put("token", 7);
/// ```
pub type DefaultHashBuilder = foldhash::fast::RandomState;
