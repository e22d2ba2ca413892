//! Makes a module for one cache, from an expression for each call.
//!
//! Its `PlainCache` is what is checked, hunted, replayed, and timed on numbers. That trait takes only
//! `u64` keys, so the races on text use the same expressions directly. With `BY_SIZE`, an entry
//! weighs its value, and else 1.

macro_rules! adapter {
    (
        mod $module:ident: $name:literal, $role:ident, $about:expr, $path:literal;
        type $type:ty, |$cache:ident, $key:ident, $value:ident, $capacity:ident|
        new => $new:expr; get => $get:expr; put => $put:expr; remove => $remove:expr;
        $(charges => $charges:expr;)?
        { $($optional:tt)* }
    ) => {
        pub mod $module {
            use super::*;

            type Keyed<K, const BY_SIZE: bool> = $type;

            fn new<K: Hash + Eq, const BY_SIZE: bool>($capacity: usize) -> $type {
                $new
            }

            #[inline(always)]
            fn get<K: Hash + Eq, const BY_SIZE: bool>($cache: &mut $type, $key: &K) -> Option<u64> {
                $get.copied()
            }

            #[inline(always)]
            fn put<K: Hash + Eq, const BY_SIZE: bool>($cache: &mut $type, $key: K, $value: u64) {
                let _ = $put;
            }

            fn remove<K: Hash + Eq, const BY_SIZE: bool>($cache: &mut $type, $key: &K) -> Option<u64> {
                $remove
            }

            struct Adapter<const BY_SIZE: bool>(Keyed<u64, BY_SIZE>);

            impl<const BY_SIZE: bool> PlainCache for Adapter<BY_SIZE> {
                fn new(capacity: usize) -> Self {
                    Self(new::<_, BY_SIZE>(capacity))
                }

                #[inline(always)]
                fn put(&mut self, key: u64, value: u64) {
                    put::<_, BY_SIZE>(&mut self.0, key, value);
                }

                #[inline(always)]
                fn get(&mut self, key: u64) -> Option<u64> {
                    get::<_, BY_SIZE>(&mut self.0, &key)
                }

                fn remove(&mut self, key: u64) -> Option<u64> {
                    remove::<_, BY_SIZE>(&mut self.0, &key)
                }

                fn len(&self) -> usize {
                    self.0.len()
                }

                $($optional)*
            }

            pub fn contender<const BY_SIZE: bool>() -> Contender {
                Contender::plain::<Adapter<BY_SIZE>>($name, $about).with_role(Role::$role).adopted_as($path)
            }

            pub fn candidate<T: Hash + Eq + Clone + 'static, const BY_SIZE: bool>() -> Candidate<T> {
                let on_texts = Entrant::of(&contender::<BY_SIZE>(), |capacity| {
                    let mut cache = new::<T, BY_SIZE>(capacity);
                    move |accesses: &[Access<T>]| {
                        let remove = |cache: &mut _, key: &T| _ = remove::<T, BY_SIZE>(cache, key);
                        serve(&mut cache, accesses, get::<T, BY_SIZE>, put::<T, BY_SIZE>, remove)
                    }
                });
                Candidate { checked: contender::<false>(), played: contender::<BY_SIZE>(), on_texts: Some(on_texts) }
            }

            $(
                /// As `Player::play`, for scripts of one power that only cast and prepare. Unlike a
                /// Grimoire, it is not asked to validate a name.
                pub fn on_calls() -> Entrant<Call> {
                    Entrant::of(&contender::<false>(), |capacity| {
                        let mut cache = new::<CompactString, false>(capacity);
                        move |calls: &[Call]| calls.iter().fold(0, |checksum, call| fold(checksum, answer(&mut cache, call)))
                    })
                }

                #[inline(always)]
                fn answer($cache: &mut Keyed<CompactString, false>, call: &Call) -> u64 {
                    match call {
                        Call::Cast(name) => {
                            let $key = name.as_str();
                            let Some(charges) = $charges else { return u64::MAX };
                            *charges -= 1;
                            let left = *charges;
                            if left == 0 {
                                remove::<_, false>($cache, name);
                            }
                            left
                        }
                        Call::Prepare { name, charges, .. } => {
                            put::<_, false>($cache, name.clone(), *charges);
                            1
                        }
                        Call::New(capacity) => {
                            *$cache = new::<_, false>(*capacity);
                            0
                        }
                        _ => unreachable!("plain work has no {call}"),
                    }
                }
            )?
        }
    };
}
pub(super) use adapter;
