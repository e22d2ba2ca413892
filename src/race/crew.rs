//! Shares one batch of requests among several threads, and keeps the requests nearly in order.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use grimoire_check::internals::catching_panics;
use grimoire_common::threads::side_by_side;

/// A thread takes this many items at a time. Fewer would have the threads queue for their turns, and
/// more would take the items far out of order.
const TURN: usize = 32;
/// On average. A thread that sleeps on a lock lets the others have far fewer.
const MOST_TURNS_IN_A_ROW: usize = 100;

pub struct Shift {
    /// The sum of what `play` gave.
    pub hits: u64,
    /// The items after the lead-in, and the time that the threads together spent on them.
    pub items: usize,
    pub time: Duration,
    /// The threads ran one after another, as on a busy machine, and so hardly met.
    pub was_apart: bool,
}

/// Each of the `crew` gets a thread, which takes the next turn whenever it is free. `play` is told
/// whether a turn lies after the `lead_in`.
pub fn share<W: Send, T: Sync>(
    crew: &mut [W],
    batch: &[T],
    lead_in: usize,
    play: impl Fn(&mut W, &[T], bool) -> u64 + Sync,
) -> Shift {
    let (lead_in, threads) = (lead_in - lead_in % TURN, crew.len() as u32);
    let (next, start) = (Alone(AtomicUsize::new(0)), OnceLock::new());
    let outcomes = side_by_side(Vec::from_iter(crew), |member| {
        catching_panics(|| {
            let (mut hits, mut stretches, mut expected) = (0_u64, 0, None);
            loop {
                let at = next.0.fetch_add(TURN, Ordering::Relaxed);
                if at == lead_in {
                    start.get_or_init(Instant::now);
                }
                let Some(turn) = batch.get(at..).and_then(|rest| rest.chunks(TURN).next()) else {
                    return (hits, stretches, Instant::now());
                };
                stretches += usize::from(expected.replace(at + TURN) != Some(at));
                hits = hits.wrapping_add(play(member, turn, at >= lead_in));
            }
        })
    });
    let ends = outcomes.into_iter().map(|it| it.unwrap_or_else(|how| panic!("on a thread, {how}")));
    let all = ends.reduce(|a, b| (a.0.wrapping_add(b.0), a.1 + b.1, a.2.max(b.2)));
    let (hits, stretches, end) = all.expect("there is a thread");
    let time = end - *start.get().expect("the lead-in ends within the batch");
    let was_apart = threads > 1 && batch.len() > stretches * TURN * MOST_TURNS_IN_A_ROW;
    Shift { hits, items: batch.len() - lead_in, time: time * threads, was_apart }
}

/// On a cache line of its own, so that writing it slows no read of its neighbours.
#[repr(align(128))]
pub struct Alone<T>(pub T);

#[test]
fn threads_that_do_not_meet_are_noticed() {
    let (batch, played) = ([(); 100_000], AtomicUsize::new(0));
    let shift = share(&mut [false, true], &batch, 0, |is_held_up, turn, _| {
        played.fetch_add(turn.len(), Ordering::Relaxed);
        while *is_held_up && played.load(Ordering::Relaxed) < batch.len() {
            std::thread::yield_now();
        }
        0
    });
    assert!(shift.was_apart && !share(&mut [()], &batch, 0, |(), _, _| 0).was_apart);
}

#[test]
fn every_item_is_played_once_and_each_thread_keeps_their_order() {
    for length in [1, 32, 33, 10_000] {
        let (batch, mut crew) = (Vec::from_iter(0..length), [(); 3].map(|()| Vec::new()));
        let shift = share(&mut crew, &batch, length / 8, |seen, turn, is_counted| {
            seen.extend_from_slice(turn);
            u64::from(is_counted) * turn.len() as u64
        });
        assert!(crew.iter().all(|seen| seen.is_sorted()) && shift.hits == shift.items as u64);
        let mut all = crew.concat();
        all.sort_unstable();
        assert_eq!(all, batch);
    }
}
