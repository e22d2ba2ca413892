use grimoire_check::{LabHasher, NotOffered, PlainCache, Tracked, via};
use package::Cache;
use package::cache::Priority;

pub struct Adapter(Cache<Tracked, Tracked, LabHasher>);

impl PlainCache for Adapter {
    const LEAST_CAPACITY: usize = 0;

    fn new(capacity: usize) -> Self {
        Self(Cache::with_hasher(capacity, LabHasher::default()))
    }

    fn put(&mut self, key: u64, value: u64) {
        let cache = &mut self.0;
        let old = cache.peek(&key).map(Tracked::get);
        let is_full = cache.len() == cache.capacity();
        let (key, value) = (Tracked::new(key), Tracked::new(value));
        match via(&["put", "push", "offer", "extend"]) {
            "put" => assert_eq!(cache.put(key, value).map(|it| it.get()), old),
            "push" => assert_eq!(cache.push(key, value).is_some(), is_full || old.is_some()),
            "offer" => drop(cache.offer(key, value, Priority(0))),
            _ => cache.extend([(key, value)]),
        }
        match via(&["as_it_is", "reserve", "shrink_to_fit"]) {
            "reserve" => cache.reserve(20),
            "shrink_to_fit" => cache.shrink_to_fit(),
            _ => {}
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        match via(&["get", "get_mut"]) {
            "get" => self.0.get(&key).map(Tracked::get),
            _ => self.0.get_mut(&key).map(|it| it.get()),
        }
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let cache = &mut self.0;
        match via(&["remove", "remove_entry", "retain"]) {
            "remove" => cache.remove(&key).map(|it| it.get()),
            "remove_entry" => cache.remove_entry(&key).map(|it| it.1.get()),
            _ => {
                let value = cache.peek(&key).map(Tracked::get);
                cache.retain(|it, _| it.get() != key);
                value
            }
        }
    }

    fn len(&self) -> usize {
        match via(&["len", "keys", "values"]) {
            "len" => self.0.len(),
            "keys" => self.0.keys().count(),
            _ => self.0.values().len(),
        }
    }

    fn invariants(&self) -> Result<(), String> {
        assert_eq!(self.0.is_empty(), self.len() == 0);
        assert_eq!(self.0.peek_candidate(), self.0.eviction_order().next());
        self.0.check_invariants().map_err(str::to_owned)
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        let cache = &mut self.0;
        Ok(match via(&["peek", "peek_mut", "iter", "iter_mut"]) {
            "peek" => cache.peek(&key).map(Tracked::get),
            "peek_mut" => cache.peek_mut(&key).map(|it| it.get()),
            "iter" => cache.iter().find(|it| it.0.get() == key).map(|it| it.1.get()),
            _ => cache.iter_mut().find(|it| it.0.get() == key).map(|it| it.1.get()),
        })
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        let cache = &mut self.0;
        Ok(match via(&["contains_key", "pin", "set_priority"]) {
            "contains_key" => cache.contains_key(&key),
            "pin" => cache.pin(&key) && cache.is_pinned(&key) == Some(true) && cache.unpin(&key),
            _ => {
                let is_raised = cache.set_priority(&key, 7) && cache.priority(&key) == Some(7);
                is_raised && cache.set_priority(&key, 0)
            }
        })
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Ok(self.0.pop_candidate().map(|it| (it.key.get(), it.value.get())))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        let excess = self.0.len().saturating_sub(capacity);
        assert_eq!(self.0.resize(capacity).len(), excess);
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        let len = self.0.len();
        match via(&["clear", "drain"]) {
            "clear" => self.0.clear(),
            _ => assert_eq!(self.0.drain().count(), len),
        }
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.0.eviction_order().clone().map(|it| it.0.get()).collect())
    }

    fn duplicate(&self) -> Result<Self, NotOffered> {
        Ok(Self(self.0.clone()))
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        let (cache, key) = (&mut self.0, Tracked::new(key));
        let load = || load().map(Tracked::new).ok_or(());
        let held = match via(&["owned", "ref"]) {
            "owned" => cache.try_get_or_insert_with(key, 0, load),
            _ => cache.try_get_or_insert_ref_with(&key, 0, load),
        };
        Ok(held.ok().map(|it| it.map_or_else(|refused| refused.value.get(), |held| held.get())))
    }
}
