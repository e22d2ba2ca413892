use std::sync::{Arc, Mutex};

use grimoire_check::{LabHasher, NotOffered, PlainCache, Policy, Tracked, via, weight_of};
use package::unsync::Cache;

pub struct Adapter(Cache<Tracked, Tracked, ByValue, LabHasher, Listener>, Listener);

#[derive(Clone)]
struct ByValue;

impl package::Weighter<Tracked, Tracked> for ByValue {
    fn weight(&self, _: &Tracked, value: &Tracked) -> u64 {
        weight_of(value.get()).into()
    }
}

#[derive(Clone, Default)]
struct Listener(Arc<Mutex<Vec<(u64, u64)>>>);

impl package::Lifecycle<Tracked, Tracked> for Listener {
    type RequestState = ();

    fn on_evict(&self, _: &mut (), key: Tracked, value: Tracked) {
        self.0.lock().unwrap().push((key.get(), value.get()));
    }
}

impl PlainCache for Adapter {
    const POLICY: Policy = Policy::Any;
    const LEAST_CAPACITY: usize = 0;
    const WEIGHTED: bool = true;

    fn new(capacity: usize) -> Self {
        let listener = Listener::default();
        let mut cache =
            Cache::with(capacity as u64, ByValue, LabHasher::default(), listener.clone());
        if via(&["with", "reserve"]) == "reserve" {
            cache.reserve(capacity.min(1000));
        }
        assert_eq!(cache.capacity(), capacity as u64);
        Self(cache, listener)
    }

    fn put(&mut self, key: u64, value: u64) {
        let (cache, key, value) = (&mut self.0, Tracked::new(key), Tracked::new(value));
        let (is_held, way) = (cache.contains_key(&key), via(&["insert", "replace", "soft"]));
        if way == "insert" {
            return cache.insert(key, value);
        }
        let refused = cache.replace(key, value, way == "soft").err();
        let is_heavy = refused.as_ref().is_some_and(|it| weight_of(it.1.get()) > 1);
        assert_eq!(refused.is_none(), is_held && !is_heavy);
        refused.into_iter().for_each(|(key, value)| cache.insert(key, value));
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let (cache, key) = (&mut self.0, Tracked::new(key));
        match via(&["get", "get_mut", "get_ref_or_guard", "get_mut_or_guard"]) {
            "get" => cache.get(&key).map(Tracked::get),
            "get_mut" => cache.get_mut(&key).map(|it| it.get()),
            "get_ref_or_guard" => cache.get_ref_or_guard(&key).ok().map(Tracked::get),
            _ => cache.get_mut_or_guard(&key).ok().flatten().map(|it| it.get()),
        }
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let cache = &mut self.0;
        match via(&["remove", "remove_if", "retain"]) {
            "remove" => cache.remove(&key).map(|it| it.1.get()),
            "remove_if" => {
                assert!(cache.remove_if(&key, |_| false).is_none());
                cache.remove_if(&key, |_| true).map(|it| it.1.get())
            }
            _ => {
                let (value, len) = (cache.peek(&key).map(Tracked::get), cache.len());
                cache.retain(|it, _| it.get() != key);
                assert_eq!(cache.len(), len - usize::from(value.is_some()));
                value
            }
        }
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn invariants(&self) -> Result<(), String> {
        let cache = &self.0;
        #[cfg(fuzzing)]
        cache.validate(false);
        assert_eq!(cache.is_empty(), self.len() == 0);
        assert_eq!(cache.weight(), cache.iter().map(|it| u64::from(weight_of(it.1.get()))).sum());
        assert!(cache.memory_used().total() >= cache.len() * 2 * size_of::<Tracked>());
        assert!(format!("{cache:?}").starts_with("Cache"));
        Ok(())
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Ok(match via(&["peek", "peek_mut"]) {
            "peek" => self.0.peek(&key).map(Tracked::get),
            _ => self.0.peek_mut(&key).map(|it| it.get()),
        })
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains_key(&key))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        self.0.set_capacity(capacity as u64);
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        let len = self.0.len();
        match via(&["clear", "drain", "drop(drain)"]) {
            "clear" => self.0.clear(),
            "drain" => assert_eq!(self.0.drain().count(), len),
            _ => drop(self.0.drain()),
        }
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.0.iter().map(|it| it.0.get()).collect())
    }

    fn duplicate(&self) -> Result<Self, NotOffered> {
        Ok(Self(self.0.clone(), self.1.clone()))
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        // quick_cache does not return a loaded value that it refuses to store, so the adapter keeps a copy.
        let (cache, key, mut loaded) = (&mut self.0, Tracked::new(key), None);
        let load = || load().inspect(|&it| loaded = Some(it)).map(Tracked::new).ok_or(());
        let held = match via(&["get_or_insert_with", "get_mut_or_insert_with"]) {
            "get_or_insert_with" => {
                cache.get_or_insert_with(&key, load).map(|it| it.map(Tracked::get))
            }
            _ => cache.get_mut_or_insert_with(&key, load).map(|it| it.map(|it| it.get())),
        };
        assert_eq!(held.unwrap_or(None), cache.peek(&key).map(Tracked::get));
        Ok(held.unwrap_or(None).or(loaded))
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        let value = change(self.get(key));
        // A change through `get_mut` evicts nothing, so it is only for a value that is no heavier.
        let is_lighter = |old: &Tracked| weight_of(value) <= weight_of(old.get());
        match self
            .0
            .get_mut(&key)
            .filter(|old| is_lighter(old))
            .map(|mut old| *old = Tracked::new(value))
        {
            Some(()) => {}
            None => self.put(key, value),
        }
        Ok(())
    }

    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Ok(std::mem::take(&mut self.1.0.lock().unwrap()))
    }
}
