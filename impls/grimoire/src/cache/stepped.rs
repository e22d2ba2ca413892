//! A vector that moves to larger storage in steps, so that no call copies all of it.
//!
//! > Invariant: `whole` is empty while a move is in progress.
//!
//! So the bounds check that every access needs also detects a move, and outside a move the vector is as
//! fast as a `Vec`. Each mutation advances the move by one step.

use alloc::boxed::Box;
use alloc::collections::{VecDeque, vec_deque};
use alloc::vec::Vec;
use core::iter::Chain;
use core::ops::{Index, IndexMut};
use core::slice;

/// How many entries one step of incremental growth moves.
pub(super) const STEP: usize = 32;

/// Appends a bounded number of `blank` elements, and returns whether the vector has reached `len`.
pub(super) fn lay_out<T: Copy>(vector: &mut Vec<T>, len: usize, blank: T) -> bool {
    vector.reserve_exact(len - vector.len());
    vector.resize(len.min(vector.len() + 4 * STEP), blank);
    vector.len() == len
}

/// The size to allocate for `room` entries in a structure that keeps taking inserts while its larger
/// successor is built.
pub(super) fn with_slack(room: usize) -> usize {
    room + room / (STEP / 2)
}

pub(super) type Elements<'a, T> = Chain<slice::Iter<'a, T>, vec_deque::Iter<'a, T>>;

pub(crate) struct SteppedVec<T> {
    whole: Vec<T>,
    moving: Option<Box<Move<T>>>,
}

/// The first elements are in the new storage, and the others in the old.
struct Move<T> {
    new: Vec<T>,
    old: VecDeque<T>,
}

impl<T> SteppedVec<T> {
    /// Starts a move to storage for exactly `room` elements. `room` must be at least the current length.
    pub(super) fn set_room(&mut self, room: usize) {
        self.settle();
        let old = core::mem::replace(&mut self.whole, Vec::with_capacity(room));
        if old.len() <= STEP {
            self.whole.extend(old);
        } else {
            let new = core::mem::take(&mut self.whole);
            self.moving = Some(Box::new(Move { new, old: old.into() }));
        }
    }

    /// Moves up to `count` elements. Returns the move if it is still in progress.
    #[cold]
    fn advance(&mut self, count: usize) -> Option<&mut Move<T>> {
        let Move { new, old } = self.moving.as_deref_mut()?;
        new.extend(old.drain(..count.min(old.len())));
        if old.is_empty() {
            self.whole = self.moving.take()?.new;
        }
        self.moving.as_deref_mut()
    }

    /// Finishes any move immediately.
    pub(super) fn settle(&mut self) -> &mut Vec<T> {
        self.advance(usize::MAX);
        &mut self.whole
    }

    /// Returns all the elements, or an empty slice during a move.
    #[inline(always)]
    pub(super) fn at_rest(&self) -> &[T] {
        &self.whole
    }

    #[inline(always)]
    pub(super) fn at_rest_mut(&mut self) -> &mut [T] {
        &mut self.whole
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.moving.as_ref().map_or(self.whole.len(), |it| it.new.len() + it.old.len())
    }

    #[inline(always)]
    pub(super) fn get(&self, at: usize) -> Option<&T> {
        self.whole.get(at).or_else(|| self.moving.as_ref()?.get(at))
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, at: usize) -> Option<&mut T> {
        if at < self.whole.len() {
            return self.whole.get_mut(at);
        }
        self.moving.as_ref()?;
        self.get_mut_in_move(at)
    }

    #[cold]
    #[inline(never)]
    fn get_mut_in_move(&mut self, at: usize) -> Option<&mut T> {
        self.advance(STEP);
        match self.moving.as_deref_mut() {
            Some(Move { new, old }) if at >= new.len() => old.get_mut(at - new.len()),
            Some(Move { new, .. }) => new.get_mut(at),
            None => self.whole.get_mut(at),
        }
    }

    /// Storage for the element must already be allocated.
    #[inline]
    pub(super) fn push(&mut self, element: T) {
        match self.moving.is_some().then(|| self.advance(STEP)).flatten() {
            Some(moving) => moving.old.push_back(element),
            None => self.whole.push(element),
        }
    }

    /// Removes an element, and moves the last element into its place.
    #[inline]
    pub(super) fn swap_remove(&mut self, at: usize) -> T {
        match self.moving.is_some().then(|| self.advance(STEP)).flatten() {
            None => self.whole.swap_remove(at),
            Some(Move { new, old }) => match at.checked_sub(new.len()) {
                Some(at) => old.swap_remove_back(at),
                None => old.pop_back().map(|last| core::mem::replace(&mut new[at], last)),
            }
            .expect("the element is there"),
        }
    }

    pub(super) fn iter(&self) -> Elements<'_, T> {
        match &self.moving {
            Some(moving) => moving.new.iter().chain(&moving.old),
            None => self.whole.iter().chain(vec_deque::Iter::default()),
        }
    }
}

impl<T> Move<T> {
    #[cold]
    #[inline(never)]
    fn get(&self, at: usize) -> Option<&T> {
        self.new.get(at).or_else(|| self.old.get(at - self.new.len()))
    }
}

impl<T> Default for SteppedVec<T> {
    fn default() -> Self {
        Self { whole: Vec::new(), moving: None }
    }
}

/// A clone has no move in progress, and has the same capacity as its original.
impl<T: Clone> Clone for SteppedVec<T> {
    fn clone(&self) -> Self {
        let room = self.moving.as_ref().map_or(&self.whole, |it| &it.new).capacity();
        let mut whole = Vec::with_capacity(room);
        whole.extend(self.iter().cloned());
        Self { whole, moving: None }
    }
}

impl<T> Index<usize> for SteppedVec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        self.get(at).expect("the element is there")
    }
}

impl<T> IndexMut<usize> for SteppedVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        self.get_mut(at).expect("the element is there")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn during_a_move_it_is_a_vector_and_no_change_moves_more_than_a_step() {
        let mut plain = Vec::from_iter(0..10_000);
        let mut stepped = SteppedVec { whole: plain.clone(), moving: None };
        stepped.set_room(11_250);
        for change in 0.. {
            let Some(moving) = &stepped.moving else { break };
            assert_eq!(moving.new.len(), change * STEP);
            let at = change * 7919 % plain.len();
            match change % 4 {
                0 => assert_eq!(stepped.swap_remove(at), plain.swap_remove(at)),
                1 => (stepped[at], plain[at]) = (change, change),
                _ => _ = (stepped.push(change), plain.push(change)),
            }
            assert!(stepped.iter().eq(&plain) && stepped.get(at) == plain.get(at));
            assert_eq!((stepped.len(), stepped.get(plain.len())), (plain.len(), None));
        }
        assert_eq!((stepped.whole.capacity(), stepped.whole), (11_250, plain));
    }
}
