//! The iterators of both caches.

use alloc::vec;
use core::iter::FusedIterator;
use core::{fmt, slice};

use super::order::Victims;
use super::weighted::Weighed;

/// An iterator over the vector of items. It yields the `$pair` for each, and prints the `$value`.
macro_rules! over_items {
    (
        $(#[$doc:meta])* $name:ident<$($life:lifetime)?>($inner:ty) -> $item:ty,
        |$key:ident, $held:ident| $pair:expr, $value:expr
    ) => {
        $(#[$doc])*
        pub struct $name<$($life,)? K, V>(pub(super) $inner);

        impl<$($life,)? K, V> Iterator for $name<$($life,)? K, V> {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                self.0.next().map(|($key, $held)| $pair)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<$($life,)? K, V> ExactSizeIterator for $name<$($life,)? K, V> {}
        impl<$($life,)? K, V> FusedIterator for $name<$($life,)? K, V> {}

        impl<$($life,)? K: fmt::Debug, V: fmt::Debug> fmt::Debug for $name<$($life,)? K, V> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.0.as_slice().iter().map(|(key, $held)| (key, $value))).finish()
            }
        }
    };
}

over_items!(
    /// The keys and values of a [`Cache`](super::Cache), in no particular order.
    Iter<'a>(slice::Iter<'a, (K, V)>) -> (&'a K, &'a V), |key, value| (key, value), value
);
over_items!(
    /// The keys and changeable values of a [`Cache`](super::Cache), in no particular order.
    IterMut<'a>(slice::IterMut<'a, (K, V)>) -> (&'a K, &'a mut V), |key, value| (&*key, value), value
);
over_items!(
    /// The keys and values taken out of a [`Cache`](super::Cache), in no particular order.
    IntoIter<>(vec::IntoIter<(K, V)>) -> (K, V), |key, value| (key, value), value
);
over_items!(
    /// As [`Iter`], of a [`WeightedCache`](super::WeightedCache).
    WeightedIter<'a>(slice::Iter<'a, (K, Weighed<V>)>) -> (&'a K, &'a V),
    |key, held| (key, &held.value), &held.value
);
over_items!(
    /// As [`IterMut`], of a [`WeightedCache`](super::WeightedCache).
    WeightedIterMut<'a>(slice::IterMut<'a, (K, Weighed<V>)>) -> (&'a K, &'a mut V),
    |key, held| (&*key, &mut held.value), &held.value
);
over_items!(
    /// As [`IntoIter`], of a [`WeightedCache`](super::WeightedCache).
    WeightedIntoIter<>(vec::IntoIter<(K, Weighed<V>)>) -> (K, V),
    |key, held| (key, held.value), &held.value
);

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V> Clone for WeightedIter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The traits that follow from a cache's `iter`, `iter_mut` and `drain`.
macro_rules! iterates_as {
    ($cache:ident: $iter:ident, $iter_mut:ident, $into_iter:ident) => {
        impl<K, V, S> IntoIterator for $cache<K, V, S> {
            type Item = (K, V);
            type IntoIter = $into_iter<K, V>;

            fn into_iter(mut self) -> Self::IntoIter {
                self.drain()
            }
        }

        impl<'a, K, V, S> IntoIterator for &'a $cache<K, V, S> {
            type Item = (&'a K, &'a V);
            type IntoIter = $iter<'a, K, V>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, K, V, S> IntoIterator for &'a mut $cache<K, V, S> {
            type Item = (&'a K, &'a mut V);
            type IntoIter = $iter_mut<'a, K, V>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }

        impl<K: core::fmt::Debug, V: core::fmt::Debug, S> core::fmt::Debug for $cache<K, V, S> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_map().entries(self).finish()
            }
        }
    };
}
pub(super) use iterates_as;

/// The unpinned keys and values of a [`Cache`](super::Cache), the candidate first.
pub struct EvictionOrder<'a, K, V> {
    pub(super) items: &'a [(K, V)],
    pub(super) victims: Victims<'a>,
}

impl<'a, K, V> Iterator for EvictionOrder<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = &self.items[self.victims.next()? as usize];
        Some((key, value))
    }
}

impl<K, V> FusedIterator for EvictionOrder<'_, K, V> {}

impl<K, V> Clone for EvictionOrder<'_, K, V> {
    fn clone(&self) -> Self {
        Self { items: self.items, victims: self.victims.clone() }
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for EvictionOrder<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
