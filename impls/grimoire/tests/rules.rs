//! Runs one suite of tests for the Grimoire's rules on every implementation. Edge cases, random calls
//! and colliding hashers are left to the checker, which a test in the lab's cache registry runs on each
//! implementation.

use std::fmt::Debug;

use grimoire_cache::{BTree, Grimoire, Linear, Name, Prepared, Refusal, Slab, Spell, Tournament};

trait Subject: Grimoire + Clone + Debug + Send + Sync {}
impl<G: Grimoire + Clone + Debug + Send + Sync> Subject for G {}

macro_rules! suite {
    ($(fn $test:ident<G>() $body:block)*) => {
        $(fn $test<G: Subject>() $body)*
        suite!(@on linear: Linear; $($test)*);
        suite!(@on btree: BTree; $($test)*);
        suite!(@on slab: Slab; $($test)*);
        suite!(@on tournament: Tournament; $($test)*);
    };
    (@on $module:ident: $subject:ty; $($test:ident)*) => {
        mod $module {
            use super::*;
            $(#[test] fn $test() { super::$test::<$subject>() })*
        }
    };
}

/// Builds a full grimoire of these spells, inserted in order, with 9 charges each.
fn full<G: Grimoire>(spells: &[(&str, u64)]) -> G {
    let mut book = G::new(spells.len());
    for &(name, power) in spells {
        assert_eq!(book.try_prepare(name, power, 9), Ok(Prepared::Stored));
    }
    book
}

/// Returns the unbound spells of a full grimoire, in the order in which it evicts them.
fn victims(mut book: impl Grimoire) -> Vec<Name> {
    let mut names = Vec::new();
    loop {
        assert_eq!(book.check_invariants(), Ok(()));
        let filler = format!("filler{}", letters(names.len()));
        match book.try_prepare(&filler, u64::MAX, 1) {
            Ok(Prepared::Evicted(name, _)) => names.push(name),
            other => break assert_eq!(other, Err(Refusal::AllBound)),
        }
        assert!(book.bind(&filler) && names.len() <= book.capacity());
    }
    names
}

fn letters(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

suite! {
    fn the_weakest_goes_first_and_the_stalest_among_equals<G>() {
        let book: G = full(&[("a", 2), ("b", 1), ("c", 2), ("d", 1)]);
        assert_eq!(victims(book), ["b", "d", "a", "c"]);
    }

    fn a_cast_is_a_use<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1)]);
        assert_eq!(book.cast("a"), Some(8));
        assert_eq!(victims(book), ["b", "a"]);
    }

    fn an_equal_newcomer_displaces_and_a_weaker_does_not<G>() {
        let mut book: G = full(&[("a", 2)]);
        assert_eq!(book.try_prepare("b", 1, 1), Err(Refusal::TooWeak));
        let evicted = Prepared::Evicted(Name::new("a").unwrap(), Spell::new(2, 9));
        assert_eq!(book.try_prepare("b", 2, 1), Ok(evicted));
    }

    fn bound_spells_are_passed_over<G>() {
        let mut book: G = full(&[("a", 1), ("b", 2)]);
        assert!(book.bind("a"));
        assert_eq!(book.try_prepare("c", 1, 1), Err(Refusal::TooWeak));
        assert_eq!(victims(book), ["b"]);
    }

    fn the_last_charge_forgets_a_bound_spell_too<G>() {
        let mut book = G::new(1);
        assert!(book.prepare("ward", 2, 2) && book.bind("ward") && !book.is_empty());
        assert_eq!([(); 3].map(|()| book.cast("ward")), [Some(1), Some(0), None]);
        assert!(book.is_empty());
    }

    fn capacity_zero_holds_nothing<G>() {
        let mut book = G::new(0);
        assert_eq!(book.try_prepare("a", u64::MAX, 1), Err(Refusal::AllBound));
        assert_eq!((book.cast("a"), book.bind("a"), book.unbind("a")), (None, false, false));
        assert!(book.held().is_empty());
    }

    fn preparing_again_replaces_the_numbers_and_leaves_the_binding<G>() {
        let mut book: G = full(&[("a", 5), ("b", 3)]);
        book.bind("a");
        assert_eq!(book.try_prepare("a", 1, 2), Ok(Prepared::Replaced));
        let spell = book.peek("a").unwrap();
        assert_eq!((spell.power, spell.charges, spell.bound), (1, 2, true));
        book.unbind("a");
        assert_eq!(victims(book), ["a", "b"]);
    }

    fn preparing_again_is_a_use<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1)]);
        book.prepare("a", 1, 9);
        assert_eq!(victims(book), ["b", "a"]);
    }

    fn binding_unbinding_and_failed_calls_are_not_uses<G>() {
        let mut book: G = full(&[("a", 2), ("b", 2)]);
        assert!(book.bind("a") && book.bind("a") && book.unbind("a"));
        assert!(!book.prepare("c", 1, 1) && !book.prepare("a", 0, 1) && book.cast("c").is_none());
        assert_eq!(victims(book), ["a", "b"]);
    }

    fn the_clock_outlasts_sixteen_bits<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1)]);
        for _ in 0..70_000 {
            book.prepare("b", 1, 1);
            assert_eq!(victims(book.clone())[0], "a");
        }
    }

    fn bad_arguments_change_nothing<G>() {
        let mut book: G = full(&[("a", 1)]);
        for name in ["", "A", "a\0", "a b", "é", "abcdefghijklmnopq1"] {
            assert_eq!(book.try_prepare(name, 0, 0), Err(Refusal::BadName));
            assert_eq!((book.cast(name), book.bind(name), book.peek(name)), (None, false, None));
        }
        assert_eq!(book.try_prepare("a", 0, 0), Err(Refusal::ZeroPower));
        assert_eq!(book.try_prepare("b", 1, 0), Err(Refusal::ZeroCharges));
        assert_eq!(book.peek("a"), Some(Spell::new(1, 9)));
    }
}

#[test]
fn arguments_can_be_checked_alone() {
    assert_eq!(Refusal::check_arguments("a", 1, 1), Ok(()));
    let refusal = Refusal::check_arguments("a", 0, 1).unwrap_err();
    assert_eq!(refusal.to_string(), "power must be 1 or more");
}
