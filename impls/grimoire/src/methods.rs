//! A macro that implements `Grimoire` by forwarding to a type's inherent methods.
//!
//! `Grimoire::new` needs a hasher that implements `Default`. The inherent methods do not, so they also
//! work with a hasher that has no default.

macro_rules! grimoire_from_methods {
    ($type:ident) => {
        impl $type {
            /// Creates an empty grimoire for at most `capacity` spells.
            pub fn new(capacity: usize) -> Self {
                Grimoire::new(capacity)
            }
        }

        impl<S: BuildHasher> $type<S> {
            /// See [`Grimoire::bind`].
            #[inline]
            pub fn bind(&mut self, name: &str) -> bool {
                self.set_bound(name, true)
            }

            /// See [`Grimoire::unbind`].
            #[inline]
            pub fn unbind(&mut self, name: &str) -> bool {
                self.set_bound(name, false)
            }

            /// See [`Grimoire::is_empty`].
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<S: BuildHasher + Default> Grimoire for $type<S> {
            fn new(capacity: usize) -> Self {
                Self::with_hasher(capacity, S::default())
            }

            $crate::methods::forward! {
                [mut] try_prepare(name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal>;
                [mut] prepare(name: &str, power: u64, charges: u64) -> bool;
                [mut] cast(name: &str) -> Option<u64>;
                [mut] bind(name: &str) -> bool;
                [mut] unbind(name: &str) -> bool;
                [] held() -> Vec<String>;
                [] peek(name: &str) -> Option<Spell>;
                [] len() -> usize;
                [] capacity() -> usize;
                [] check_invariants() -> Result<(), &'static str>;
            }
        }
    };
}

macro_rules! forward {
    ($([$($mut:tt)?] $method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method(&$($mut)? self $(, $argument: $type)*) -> $result {
            Self::$method(self $(, $argument)*)
        }
    )*};
}
pub(crate) use {forward, grimoire_from_methods};
