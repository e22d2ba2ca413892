//! Finds a weak entry by looking at a few.

use core::hint::select_unpredictable;

use super::history::History;
use super::lessons::Lessons;
use crate::cache::record::Position;
use crate::cache::stepped::Stepped;

/// How many entries in a row the hand looks at.
const WINDOW: usize = 16;

/// How many new entries it watches. It would reach them too late, since most are worth little soon.
const YOUNG: usize = 7;

/// More than one look has.
const PLACES: u32 = 32;

#[derive(Clone, Default)]
pub(super) struct Hand {
    at: usize,
    /// The new entries, and then the runner-up of the last look. An entry may since have moved or
    /// gone, which only makes it a look at another.
    watched: [Position; YOUNG + 1],
}

impl Hand {
    #[inline(always)]
    pub(super) fn watch(&mut self, position: Position, roll: usize) {
        if !self.watched[..YOUNG].contains(&position) {
            self.watched[roll % YOUNG] = position;
        }
    }

    /// For an entry that was found weak and has been spared.
    pub(super) fn keep_in_mind(&mut self, position: Position) {
        self.watched[YOUNG] = position;
    }

    /// The weakest of those that it looks at, and its worth. There must be an entry.
    #[inline(never)]
    pub(super) fn look(&mut self, held: &Stepped<History>, lessons: &Lessons) -> (Position, u32) {
        let (len, next) = (held.len(), self.at + WINDOW);
        self.at = if next >= len { 0 } else { next.min(len - WINDOW) };
        let watched = self.watched.map(|at| (at as usize).min(len - 1));
        // The place in the look is in the low bits, so that no comparison needs a branch.
        let mut lowest = [u32::MAX; 2];
        let mut rate = |place: usize, history: History| {
            let bid = lessons.worth(history) * PLACES + place as u32;
            lowest = [lowest[0].min(bid), lowest[1].min(lowest[0].max(bid))];
        };
        let at_rest = held.at_rest();
        match at_rest.get(self.at..self.at + WINDOW) {
            Some(window) => {
                (0..WINDOW).for_each(|place| rate(place, window[place]));
                (WINDOW..).zip(watched).for_each(|(place, at)| rate(place, at_rest[at]));
            }
            None => {
                (0..WINDOW.min(len)).for_each(|place| rate(place, held[self.at + place]));
                if len >= WINDOW {
                    (WINDOW..).zip(watched).for_each(|(place, at)| rate(place, held[at]));
                }
            }
        }
        let [weakest, runner_up] = lowest.map(|bid| {
            let place = (bid % PLACES) as usize;
            select_unpredictable(place < WINDOW, self.at + place, watched[place % watched.len()])
        });
        self.keep_in_mind(runner_up as Position);
        (weakest as Position, lowest[0] / PLACES)
    }
}
