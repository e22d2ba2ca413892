//! [`Grimoire::new`](crate::Grimoire::new) needs a hasher that has a default. So that any hasher
//! will do, a type with a hasher has the trait's methods as its own, and the trait calls those.

macro_rules! grimoire_from_methods {
    ($type:ident) => {
        impl $type {
            /// An empty grimoire for at most `capacity` spells.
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
