//! The moka crate's `sync::Cache`.

use grimoire_check::LabHasher;
use moka::sync::Cache;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "moka",
    about: "a published crate for threads, whose policy counts uses",
    type_path: "moka::sync::Cache",
    bound: Bound::Either,
    package: "moka@0.12 --features sync",
    adoption: |capacity, in_bytes| {
        let (weigher, with_weigher) =
            if in_bytes { (WEIGHER, ".weigher(weigher)") } else { ("", "") };
        format!(
            "{PASTED_HASHER}\n{weigher}\
             // It evicts in the background, so it can hold more than this for a while.\n\
             let cache = moka::sync::Cache::builder().max_capacity({capacity}){with_weigher}.build_with_hasher(hasher);"
        )
    },
};

const WEIGHER: &str = "let weigher = |_: &String, value: &std::sync::Arc<[u8]>| value.len().try_into().unwrap_or(u32::MAX);\n";

adapter! {
    Moka: Cache<K, u64, LabHasher>, AnyWhenFull from 0, |cache, key, value, capacity|
    new => {
        let builder = Cache::builder().max_capacity(capacity as u64);
        let weigher = |_: &K, &value: &u64| W::weight(value).try_into().unwrap_or(u32::MAX);
        if W::IS_WEIGHTED { builder.weigher(weigher) } else { builder }.build_with_hasher(HASHER)
    };
    put => cache.insert(key, value);
    get => cache.get(key).as_ref();
    remove => cache.remove(key);
    len => cache.entry_count() as usize;
    settle => cache.run_pending_tasks();
}
shared!(Moka);
