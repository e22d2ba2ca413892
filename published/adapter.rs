//! Writes a `PlainCache` from one expression for each call.

macro_rules! adapter {
    (
        $name:ident: $type:ty, $policy:ident from $least:literal,
        |$cache:ident, $key:ident, $value:ident, $capacity:ident|
        new => $new:expr; put => $put:expr; get => $get:expr; remove => $remove:expr; len => $len:expr;
        $(peek => $peek:expr;)? $(contains => $contains:expr;)? $(pop_oldest => $pop:expr;)?
        $(resize => $resize:expr;)? $(clear => $clear:expr;)? $(keys => $keys:expr;)?
        $(duplicate => $duplicate:expr;)?
    ) => {
        pub struct $name($type);

        impl PlainCache for $name {
            const POLICY: Policy = Policy::$policy;
            const LEAST_CAPACITY: usize = $least;

            fn new($capacity: usize) -> Self {
                Self($new)
            }

            fn put(&mut self, $key: u64, $value: u64) {
                let Self($cache) = self;
                let _ = $put;
            }

            fn get(&mut self, $key: u64) -> Option<u64> {
                let Self($cache) = self;
                $get.copied()
            }

            fn remove(&mut self, $key: u64) -> Option<u64> {
                let Self($cache) = self;
                $remove
            }

            fn len(&self) -> usize {
                let Self($cache) = self;
                $len
            }

            $(fn peek(&mut self, $key: u64) -> Result<Option<u64>, NotOffered> {
                let Self($cache) = self;
                Ok($peek.copied())
            })?

            $(fn contains(&mut self, $key: u64) -> Result<bool, NotOffered> {
                let Self($cache) = self;
                Ok($contains)
            })?

            $(fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
                let Self($cache) = self;
                Ok($pop)
            })?

            $(fn resize(&mut self, $capacity: usize) -> Result<(), NotOffered> {
                let Self($cache) = self;
                let _ = $resize;
                Ok(())
            })?

            $(fn clear(&mut self) -> Result<(), NotOffered> {
                let Self($cache) = self;
                let _ = $clear;
                Ok(())
            })?

            $(fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
                let Self($cache) = self;
                Ok($keys.collect())
            })?

            $(fn duplicate(&self) -> Result<Self, NotOffered> {
                let Self($cache) = self;
                Ok(Self($duplicate))
            })?
        }
    };
}
pub(crate) use adapter;
