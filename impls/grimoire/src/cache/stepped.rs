//! A vector that moves to larger storage in steps, so that no call copies all of it.
//!
//! > While a move is under way, `whole` is empty.
//!
//! So the bounds check that any access needs is also the test for a move, and a vector at rest is as
//! fast as a `Vec`. Each change takes the move a step further.

use alloc::boxed::Box;
use alloc::collections::{VecDeque, vec_deque};
use alloc::vec::Vec;
use core::iter::Chain;
use core::ops::{Index, IndexMut};
use core::slice;

/// How many entries a step of growth deals with.
pub(super) const STEP: usize = 32;

/// Takes a vector a step towards `len` blanks, and tells whether it has them all.
pub(super) fn lay_out<T: Copy>(vector: &mut Vec<T>, len: usize, blank: T) -> bool {
    vector.reserve_exact(len - vector.len());
    vector.resize(len.min(vector.len() + 4 * STEP), blank);
    vector.len() == len
}

/// How many entries must fit in a structure for `room`, which serves on while its successor is built.
pub(super) fn with_slack(room: usize) -> usize {
    room + room / (STEP / 2)
}

pub(super) type Elements<'a, T> = Chain<slice::Iter<'a, T>, vec_deque::Iter<'a, T>>;

pub(crate) struct Stepped<T> {
    whole: Vec<T>,
    moving: Option<Box<Move<T>>>,
}

/// The first elements are in the new storage, and the others in the old.
struct Move<T> {
    new: Vec<T>,
    old: VecDeque<T>,
}

impl<T> Stepped<T> {
    /// Begins a move to storage for just `room` elements, no fewer than there are.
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

    /// Returns the move, unless it is over.
    #[cold]
    fn advance(&mut self, count: usize) -> Option<&mut Move<T>> {
        let Move { new, old } = self.moving.as_deref_mut()?;
        new.extend(old.drain(..count.min(old.len())));
        if old.is_empty() {
            self.whole = self.moving.take()?.new;
        }
        self.moving.as_deref_mut()
    }

    /// Ends any move at once.
    pub(super) fn settle(&mut self) -> &mut Vec<T> {
        self.advance(usize::MAX);
        &mut self.whole
    }

    /// All the elements, or none during a move.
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

    /// There must be room.
    #[inline]
    pub(super) fn push(&mut self, element: T) {
        match self.moving.is_some().then(|| self.advance(STEP)).flatten() {
            Some(moving) => moving.old.push_back(element),
            None => self.whole.push(element),
        }
    }

    /// The last element moves to the place of the one that is taken out.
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

impl<T> Default for Stepped<T> {
    fn default() -> Self {
        Self { whole: Vec::new(), moving: None }
    }
}

/// A clone is at rest, and has its original's room.
impl<T: Clone> Clone for Stepped<T> {
    fn clone(&self) -> Self {
        let room = self.moving.as_ref().map_or(&self.whole, |it| &it.new).capacity();
        let mut whole = Vec::with_capacity(room);
        whole.extend(self.iter().cloned());
        Self { whole, moving: None }
    }
}

impl<T> Index<usize> for Stepped<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        self.get(at).expect("the element is there")
    }
}

impl<T> IndexMut<usize> for Stepped<T> {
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
        let mut stepped = Stepped { whole: plain.clone(), moving: None };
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
