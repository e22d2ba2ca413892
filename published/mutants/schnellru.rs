use grimoire_check::{LabHasher, NotOffered, PlainCache, Tracked, via};
use package::{ByLength, LruMap};

use crate::walk;

pub struct Adapter(LruMap<Tracked, Tracked, ByLength, LabHasher>);

impl PlainCache for Adapter {
    const LEAST_CAPACITY: usize = 0;

    fn new(capacity: usize) -> Self {
        let mut cache = LruMap::with_hasher(ByLength::new(capacity as u32), LabHasher::default());
        if via(&["with_hasher", "reserve_or_panic"]) != "with_hasher" {
            cache.reserve_or_panic(capacity);
            assert!(cache.guaranteed_capacity() >= capacity);
        }
        Self(cache)
    }

    fn put(&mut self, key: u64, value: u64) {
        let is_stored = self.0.insert(Tracked::new(key), Tracked::new(value));
        assert_eq!(is_stored, self.0.limiter().max_length() > 0);
        if via(&["insert", "reserve_or_panic"]) != "insert" {
            self.0.reserve_or_panic(3);
            assert!(self.0.guaranteed_capacity() >= self.0.len() + 3);
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&Tracked::new(key)).map(|it| it.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let (cache, key) = (&mut self.0, Tracked::new(key));
        match via(&["remove", "pop_newest"]) {
            "remove" => cache.remove(&key).map(|it| it.get()),
            _ => cache.get(&key).is_some().then(|| cache.pop_newest().unwrap().1.get()),
        }
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn invariants(&self) -> Result<(), String> {
        let cache = &self.0;
        cache.assert_check_internal_state();
        assert_eq!(cache.is_empty(), self.len() == 0);
        assert_eq!(cache.peek_newest(), cache.iter().next());
        assert_eq!(cache.peek_oldest(), cache.iter().next_back());
        assert!(cache.memory_usage() >= cache.len() * 2 * size_of::<Tracked>());
        assert!(format!("{cache:?}").contains(&format!("len: {}", cache.len())));
        Ok(())
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Ok(match via(&["peek", "peek_mut"]) {
            "peek" => self.0.peek(&Tracked::new(key)).map(Tracked::get),
            _ => self.0.peek_mut(&Tracked::new(key)).map(|it| it.get()),
        })
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Ok(self.0.pop_oldest().map(|(key, value)| (key.get(), value.get())))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        *self.0.limiter_mut() = ByLength::new(capacity as u32);
        (capacity..self.0.len()).for_each(|_| drop(self.0.pop_oldest()));
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        let len = self.0.len();
        match via(&["clear", "drain", "drop(drain)"]) {
            "clear" => self.0.clear(),
            "drain" => assert_eq!(walk(self.0.drain()).len(), len),
            _ => drop(self.0.drain()),
        }
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(match via(&["iter", "iter_mut"]) {
            "iter" => walk(self.0.iter()).iter().rev().map(|it| it.0.get()).collect(),
            _ => walk(self.0.iter_mut()).iter().rev().map(|it| it.0.get()).collect(),
        })
    }

    fn duplicate(&self) -> Result<Self, NotOffered> {
        Ok(Self(self.0.clone()))
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        // At capacity 0, schnellru does not return the loaded value, so the adapter keeps a copy.
        let mut loaded = None;
        let load = || load().inspect(|&it| loaded = Some(it)).map(Tracked::new).ok_or(());
        let held = self.0.get_or_insert_fallible(Tracked::new(key), load);
        let held = held.ok().flatten().map(|it| it.get());
        Ok(if self.0.limiter().max_length() == 0 { loaded } else { held })
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        let value = change(self.peek(key)?);
        let held = self.0.get_or_insert(Tracked::new(key), || Tracked::new(0));
        held.into_iter().for_each(|held| *held = Tracked::new(value));
        Ok(())
    }
}
