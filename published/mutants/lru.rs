use grimoire_check::{LabHasher, NotOffered, PlainCache, Tracked, via};
use package::LruCache;

use crate::walk;

pub struct Adapter(LruCache<Tracked, Tracked, LabHasher>);

fn numbers((key, value): (&Tracked, &Tracked)) -> (u64, u64) {
    (key.get(), value.get())
}

impl PlainCache for Adapter {
    fn new(capacity: usize) -> Self {
        Self(LruCache::with_hasher(capacity.try_into().unwrap(), LabHasher::default()))
    }

    fn put(&mut self, key: u64, value: u64) {
        let (cache, old) =
            (&mut self.0, |cache: &LruCache<_, _, _>| cache.peek(&key).map(Tracked::get));
        let (old, is_full) = (old(cache), cache.len() == cache.cap().get());
        let leaving =
            old.map(|old| (key, old)).or(cache.peek_lru().filter(|_| is_full).map(numbers));
        let (key, value) = (Tracked::new(key), Tracked::new(value));
        match via(&["put", "push"]) {
            "put" => assert_eq!(cache.put(key, value).map(|it| it.get()), old),
            _ => assert_eq!(cache.push(key, value).map(|it| numbers((&it.0, &it.1))), leaving),
        }
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let cache = &mut self.0;
        match via(&["get", "get_mut", "get_key_value", "get_key_value_mut", "promote", "find"]) {
            "get" => cache.get(&key).map(Tracked::get),
            "get_mut" => cache.get_mut(&key).map(|it| it.get()),
            "get_key_value" => cache.get_key_value(&key).map(|it| it.1.get()),
            "get_key_value_mut" => cache.get_key_value_mut(&key).map(|it| it.1.get()),
            "promote" => cache.promote(&key).then(|| cache.peek_mru().unwrap().1.get()),
            _ => cache.find_and_promote(|(it, _)| it.get() == key).map(|it| it.1.get()),
        }
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let cache = &mut self.0;
        match via(&["pop", "pop_entry", "pop_mru", "demote", "retain"]) {
            "pop" => cache.pop(&key).map(|it| it.get()),
            "pop_entry" => cache.pop_entry(&key).map(|it| it.1.get()),
            "pop_mru" => cache.promote(&key).then(|| cache.pop_mru().unwrap().1.get()),
            "demote" => cache.demote(&key).then(|| cache.pop_lru().unwrap().1.get()),
            _ => {
                let value = cache.peek(&key).map(Tracked::get);
                cache.retain(|it, _| it.get() != key);
                value
            }
        }
    }

    fn len(&self) -> usize {
        match via(&["len", "iter"]) {
            "len" => self.0.len(),
            _ => self.0.iter().count(),
        }
    }

    fn invariants(&self) -> Result<(), String> {
        assert_eq!(self.0.is_empty(), self.len() == 0);
        assert_eq!(self.0.peek_mru(), self.0.iter().next());
        assert!(format!("{:?}", self.0).contains(&format!("len: {}", self.len())));
        Ok(())
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Ok(match via(&["peek", "peek_mut"]) {
            "peek" => self.0.peek(&key).map(Tracked::get),
            _ => self.0.peek_mut(&key).map(|it| it.get()),
        })
    }

    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Ok(self.0.contains(&key))
    }

    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Ok(self.0.pop_lru().map(|it| numbers((&it.0, &it.1))))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        self.0.resize(capacity.try_into().unwrap());
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        self.0.clear();
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        let cache = &mut self.0;
        assert_eq!(cache.iter_mut().count(), cache.len());
        let mut keys: Vec<u64> = match via(&["iter", "iter_mut", "into_iter"]) {
            "iter" => walk((&*cache).into_iter().clone()).iter().map(|it| it.0.get()).collect(),
            "iter_mut" => walk(cache.into_iter()).iter().map(|it| it.0.get()).collect(),
            // Only a cache with the default hasher has `into_iter`.
            _ => {
                let mut copy = LruCache::unbounded();
                cache.iter().for_each(|(key, _)| _ = copy.put(key.get(), ()));
                let (count, keys) = (copy.clone().into_iter().count(), copy.into_iter());
                assert_eq!((count, keys.len()), (cache.len(), cache.len()));
                keys.map(|it| it.0).collect()
            }
        };
        keys.reverse();
        Ok(keys)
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
        let mut load = || load().map(Tracked::new).ok_or(());
        let value = match (via(&["shared", "mut"]), via(&["owned", "with_key", "ref"])) {
            ("shared", "owned") => cache.try_get_or_insert(key, load),
            ("shared", "with_key") => cache.try_get_or_insert_with_key(key, |_| load()),
            ("shared", _) => cache.try_get_or_insert_ref(&key, load),
            (_, "owned") => cache.try_get_or_insert_mut(key, load).map(|it| &*it),
            (_, "with_key") => cache.try_get_or_insert_mut_with_key(key, |_| load()).map(|it| &*it),
            _ => cache.try_get_or_insert_mut_ref(&key, load).map(|it| &*it),
        };
        Ok(value.ok().map(Tracked::get))
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        let (cache, key) = (&mut self.0, Tracked::new(key));
        let value = change(cache.peek(&key).map(Tracked::get));
        cache.peek_mut(&key).into_iter().for_each(|old| *old = Tracked::new(value));
        let make = || Tracked::new(value);
        let held = match (via(&["shared", "mut"]), via(&["owned", "with_key", "ref"])) {
            ("shared", "owned") => cache.get_or_insert(key, make),
            ("shared", "with_key") => cache.get_or_insert_with_key(key, |_| make()),
            ("shared", _) => cache.get_or_insert_ref(&key, make),
            (_, "owned") => cache.get_or_insert_mut(key, make),
            (_, "with_key") => cache.get_or_insert_mut_with_key(key, |_| make()),
            _ => cache.get_or_insert_mut_ref(&key, make),
        };
        assert_eq!(held.get(), value);
        Ok(())
    }
}
