//! The iterators of the caches.

#![expect(private_bounds, reason = "the policies are a closed set")]

use alloc::vec;
use core::iter::FusedIterator;
use core::{fmt, slice};

use super::Priorities;
use super::budget::{Policy, WithWeight};
use super::order::Victims;
use super::stepped::{Elements, SteppedVec};
use super::store::Store;

/// Defines an iterator over a cache's entries. It yields `$pair` for each entry, and its `Debug` output
/// shows the key and `$value` of each remaining entry.
macro_rules! over_items {
    (
        $(#[$doc:meta])* $name:ident<$($life:lifetime)? $(; $policy:ident)?>($inner:ty) -> $item:ty,
        |$key:ident, $held:ident| $pair:expr, $value:expr, $to_come:ident
    ) => {
        $(#[$doc])*
        pub struct $name<$($life,)? K, V $(, $policy: Policy = Priorities)?>(pub(super) $inner);

        impl<$($life,)? K, V $(, $policy: Policy)?> Iterator for $name<$($life,)? K, V $(, $policy)?> {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                self.0.next().map(|($key, $held)| $pair)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<$($life,)? K, V $(, $policy: Policy)?> ExactSizeIterator for $name<$($life,)? K, V $(, $policy)?> {}
        impl<$($life,)? K, V $(, $policy: Policy)?> FusedIterator for $name<$($life,)? K, V $(, $policy)?> {}

        impl<$($life,)? K: fmt::Debug, V: fmt::Debug $(, $policy: Policy)?> fmt::Debug for $name<$($life,)? K, V $(, $policy)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.0.$to_come().into_iter().map(|(key, $held)| (key, $value))).finish()
            }
        }
    };
}

over_items!(
    /// An iterator over the keys and values of a [`Cache`](super::Cache), in no particular order.
    Iter<'a>(Elements<'a, (K, V)>) -> (&'a K, &'a V), |key, value| (key, value), value, clone
);
over_items!(
    /// An iterator over the keys and mutable values of a [`Cache`](super::Cache), in no particular order.
    IterMut<'a>(slice::IterMut<'a, (K, V)>) -> (&'a K, &'a mut V),
    |key, value| (&*key, value), value, as_slice
);
over_items!(
    /// An iterator over the keys and values moved out of a [`Cache`](super::Cache), in no particular order.
    IntoIter<>(vec::IntoIter<(K, V)>) -> (K, V), |key, value| (key, value), value, as_slice
);
over_items!(
    /// The equivalent of [`Iter`] for a [`BudgetCache`](super::BudgetCache).
    WeightedIter<'a; P>(Elements<'a, (K, WithWeight<V, P>)>) -> (&'a K, &'a V),
    |key, held| (key, &held.value), &held.value, clone
);
over_items!(
    /// The equivalent of [`IterMut`] for a [`BudgetCache`](super::BudgetCache).
    WeightedIterMut<'a; P>(slice::IterMut<'a, (K, WithWeight<V, P>)>) -> (&'a K, &'a mut V),
    |key, held| (&*key, &mut held.value), &held.value, as_slice
);
over_items!(
    /// The equivalent of [`IntoIter`] for a [`BudgetCache`](super::BudgetCache).
    WeightedIntoIter<; P>(vec::IntoIter<(K, WithWeight<V, P>)>) -> (K, V),
    |key, held| (key, held.value), &held.value, as_slice
);

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V, P: Policy> Clone for WeightedIter<'_, K, V, P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Implements `IntoIterator` and `Debug` for a cache that has `iter` and `iter_mut`.
macro_rules! iterates_as {
    ($cache:ident<$($policy:ident)?>: $iter:ident, $iter_mut:ident, $into_iter:ident) => {
        impl<K, V, $($policy: Policy,)? S> IntoIterator for $cache<K, V, $($policy,)? S> {
            type Item = (K, V);
            type IntoIter = $into_iter<K, V $(, $policy)?>;

            fn into_iter(self) -> Self::IntoIter {
                $into_iter(self.store.into_items().into_iter())
            }
        }

        impl<'a, K, V, $($policy: Policy,)? S> IntoIterator for &'a $cache<K, V, $($policy,)? S> {
            type Item = (&'a K, &'a V);
            type IntoIter = $iter<'a, K, V $(, $policy)?>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, K, V, $($policy: Policy,)? S> IntoIterator for &'a mut $cache<K, V, $($policy,)? S> {
            type Item = (&'a K, &'a mut V);
            type IntoIter = $iter_mut<'a, K, V $(, $policy)?>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }

        impl<K: core::fmt::Debug, V: core::fmt::Debug, $($policy: Policy,)? S> core::fmt::Debug for $cache<K, V, $($policy,)? S> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_map().entries(self).finish()
            }
        }
    };
}
pub(super) use iterates_as;

/// An iterator over the unpinned entries of a [`Cache`](super::Cache), starting with the next to be evicted.
pub struct EvictionOrder<'a, K, V> {
    items: &'a SteppedVec<(K, V)>,
    victims: Victims<'a>,
}

impl<'a, K, V> EvictionOrder<'a, K, V> {
    pub(super) fn of(store: &'a Store<K, V>) -> Self {
        Self { items: &store.items, victims: store.order.victims() }
    }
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
