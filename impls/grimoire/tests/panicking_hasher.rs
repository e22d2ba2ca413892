//! Tests that a panic in the hasher, at any call, leaves each Grimoire consistent and unchanged.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use foldhash::fast::FixedState;
use grimoire_cache::{BTree, Grimoire, Linear, Slab, Tournament};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

thread_local!(static HASHES_LEFT: Cell<u32> = const { Cell::new(u32::MAX) });

#[derive(Default)]
struct Brittle;

impl BuildHasher for Brittle {
    type Hasher = <FixedState as BuildHasher>::Hasher;

    fn build_hasher(&self) -> Self::Hasher {
        match HASHES_LEFT.get().checked_sub(1) {
            Some(left) => HASHES_LEFT.set(left),
            None => resume_unwind(Box::new(())),
        }
        FixedState::default().build_hasher()
    }
}

fn survives<G: Grimoire>() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let (mut book, mut oracle, mut panics) = (G::new(28), Linear::new(28), 0);
    for _ in 0..5000 {
        let name = "a".repeat(rng.random_range(1..90));
        let (verb, power) = (rng.random_range(0..8), rng.random_range(1..3));
        let call = |book: &mut dyn Grimoire| match verb {
            0 => book.bind(&name),
            1 => book.unbind(&name),
            2 | 3 => book.cast(&name).is_some(),
            _ => book.prepare(&name, power, 1),
        };
        HASHES_LEFT.set(rng.random_range(0..6_u32).pow(3) / 2);
        let answer = catch_unwind(AssertUnwindSafe(|| call(&mut book)));
        HASHES_LEFT.set(u32::MAX);
        match answer {
            Ok(answer) => assert_eq!(answer, call(&mut oracle)),
            Err(_) => panics += 1,
        }
        assert_eq!((book.check_invariants(), book.held()), (Ok(()), oracle.held()));
        assert_eq!(book.peek(&name), oracle.peek(&name));
    }
    assert!(panics > 500);
}

#[test]
fn every_implementation_survives() {
    survives::<BTree<Brittle>>();
    survives::<Slab<Brittle>>();
    survives::<Tournament<Brittle>>();
}
