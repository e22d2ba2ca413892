//! The iterators of a [`Cache`](super::Cache).

use alloc::vec;
use core::iter::FusedIterator;
use core::{fmt, slice};

use super::order::Victims;

/// An iterator over the vector of items that maps each to its own kind of item.
macro_rules! over_items {
    ($(#[$doc:meta])* $name:ident<$($life:lifetime)?>($inner:ty) -> $item:ty, $map:expr) => {
        $(#[$doc])*
        pub struct $name<$($life,)? K, V>(pub(super) $inner);

        impl<$($life,)? K, V> Iterator for $name<$($life,)? K, V> {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                self.0.next().map($map)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<$($life,)? K, V> ExactSizeIterator for $name<$($life,)? K, V> {}
        impl<$($life,)? K, V> FusedIterator for $name<$($life,)? K, V> {}

        impl<$($life,)? K: fmt::Debug, V: fmt::Debug> fmt::Debug for $name<$($life,)? K, V> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.as_slice().fmt(f)
            }
        }
    };
}

over_items!(
    /// The keys and values of a [`Cache`](super::Cache), in no particular order.
    Iter<'a>(slice::Iter<'a, (K, V)>) -> (&'a K, &'a V), |(key, value)| (key, value)
);
over_items!(
    /// The keys and changeable values of a [`Cache`](super::Cache), in no particular order.
    IterMut<'a>(slice::IterMut<'a, (K, V)>) -> (&'a K, &'a mut V), |(key, value)| (&*key, value)
);
over_items!(
    /// The keys and values taken out of a [`Cache`](super::Cache), in no particular order.
    IntoIter<>(vec::IntoIter<(K, V)>) -> (K, V), |item| item
);

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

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
