//! [`Grimoire::new`](crate::Grimoire::new) needs a hasher that has a default. So that any hasher
//! will do, a type with a hasher has the trait's methods as its own, and the trait calls those.

macro_rules! grimoire_from_methods {
    ($type:ident) => {
        impl<S: BuildHasher> $type<S> {
            /// See [`Grimoire::is_empty`].
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<S: BuildHasher + Default> Grimoire for $type<S> {
            fn new(capacity: usize) -> Self {
                Self::with_hasher(capacity, S::default())
            }

            #[inline]
            fn try_prepare(
                &mut self,
                name: &str,
                power: u64,
                charges: u64,
            ) -> Result<Prepared, Refusal> {
                Self::try_prepare(self, name, power, charges)
            }

            #[inline]
            fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
                Self::prepare(self, name, power, charges)
            }

            #[inline(always)]
            fn cast(&mut self, name: &str) -> Option<u64> {
                Self::cast(self, name)
            }

            #[inline]
            fn bind(&mut self, name: &str) -> bool {
                Self::bind(self, name)
            }

            #[inline]
            fn unbind(&mut self, name: &str) -> bool {
                Self::unbind(self, name)
            }

            #[inline]
            fn held(&self) -> Vec<String> {
                Self::held(self)
            }

            #[inline]
            fn peek(&self, name: &str) -> Option<Spell> {
                Self::peek(self, name)
            }

            #[inline]
            fn len(&self) -> usize {
                Self::len(self)
            }

            #[inline]
            fn capacity(&self) -> usize {
                Self::capacity(self)
            }

            #[inline]
            fn check_invariants(&self) -> Result<(), &'static str> {
                Self::check_invariants(self)
            }
        }
    };
}
pub(crate) use grimoire_from_methods;
