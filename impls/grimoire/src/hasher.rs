//! The default hasher of every cache in this crate.

/// The hasher that every cache in this crate uses by default. It is foldhash, with a separate seed for
/// each cache.
///
/// # Flooding
/// The seed stops one fixed list of keys from colliding in every cache. However, an attacker who can
/// time calls or see the iteration order can work the seed out, and the seed is only as random as the
/// platform's memory addresses. Colliding keys never cause a wrong result, but they make each call take
/// O(n) time. If untrusted users choose your keys, pass std's `RandomState` to `with_hasher`:
///
/// ```
/// use grimoire_cache::Cache;
///
/// let mut sessions = Cache::with_hasher(1000, std::hash::RandomState::new());
/// sessions.put("token", 7);
/// ```
pub type DefaultHashBuilder = foldhash::fast::RandomState;
