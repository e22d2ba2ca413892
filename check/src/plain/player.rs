//! A `PlainCache` at play.

use super::{NotOffered, PlainCache};
use crate::player::{Access, Player, serve};
use crate::script::{Answer, Call, key_of};

/// It has no cache until the first `new`, since not every type takes capacity 0.
pub(crate) struct Playing<C>(pub(crate) Option<C>);

fn apply<C: PlainCache>(cache: &mut C, call: &Call) -> Result<Answer, NotOffered> {
    Ok(match call {
        Call::Put { key, value } => {
            cache.put(key_of(key), *value);
            Answer::Done
        }
        Call::Get(key) => Answer::Value(cache.get(key_of(key))),
        Call::Remove(key) => Answer::Value(cache.remove(key_of(key))),
        Call::Len => Answer::Len(cache.len()),
        Call::Peek(key) => Answer::Value(cache.peek(key_of(key))?),
        Call::Contains(key) => Answer::Flag(cache.contains(key_of(key))?),
        Call::PopOldest => Answer::Entry(cache.pop_oldest()?),
        Call::Resize(capacity) => cache.resize(*capacity).map(|()| Answer::Done)?,
        Call::Clear => cache.clear().map(|()| Answer::Done)?,
        Call::KeysOldestFirst => Answer::Keys(cache.keys_oldest_first()?),
        Call::Duplicate => {
            *cache = cache.duplicate()?;
            Answer::Done
        }
        _ => unreachable!("`{call}` is no call on a plain cache"),
    })
}

impl<C: PlainCache> Player for Playing<C> {
    fn answer(&mut self, call: &Call) -> Option<Answer> {
        if let Call::New(capacity) = call {
            self.0 = Some(C::new(*capacity));
            return None;
        }
        let cache = self.0.as_mut().expect("a script begins with `new`");
        Some(apply(cache, call).unwrap_or(Answer::NotOffered))
    }

    fn serve(&mut self, accesses: &[Access<u64>]) -> u64 {
        let cache = self.0.as_mut().expect("`new` comes first");
        serve(cache, accesses, |it, &key| it.get(key), C::put, |it, &key| _ = it.remove(key))
    }
}
