//! The rules, as one suite that every implementation passes.

use std::fmt::Debug;
use std::hash::{BuildHasherDefault, Hasher};

use grimoire_cache::{BTree, Grimoire, Linear, Name, Prepared, Refusal, Slab, Spell, Tournament};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

trait Subject: Grimoire + Clone + Debug + Send + Sync {}
impl<G: Grimoire + Clone + Debug + Send + Sync> Subject for G {}

#[derive(Default)]
struct Constant;

impl Hasher for Constant {
    fn write(&mut self, _: &[u8]) {}
    fn finish(&self) -> u64 {
        u64::MAX
    }
}

type Colliding = BuildHasherDefault<Constant>;

macro_rules! suite {
    ($(fn $test:ident<G>() $body:block)*) => {
        $(fn $test<G: Subject>() $body)*
        suite!(@on linear: Linear; $($test)*);
        suite!(@on btree: BTree; $($test)*);
        suite!(@on btree_colliding: BTree<Colliding>; $($test)*);
        suite!(@on slab: Slab; $($test)*);
        suite!(@on slab_colliding: Slab<Colliding>; $($test)*);
        suite!(@on tournament: Tournament; $($test)*);
        suite!(@on tournament_colliding: Tournament<Colliding>; $($test)*);
    };
    (@on $module:ident: $subject:ty; $($test:ident)*) => {
        mod $module {
            use super::*;
            $(#[test] fn $test() { super::$test::<$subject>() })*
        }
    };
}

/// A full grimoire of these spells, oldest first, with 9 charges each.
fn full<G: Grimoire>(spells: &[(&str, u64)]) -> G {
    let mut book = G::new(spells.len());
    for &(name, power) in spells {
        assert_eq!(book.try_prepare(name, power, 9), Ok(Prepared::Stored));
    }
    book
}

/// The unbound spells of a full grimoire, in the order in which it forgets them.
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
    fn first_example<G>() {
        let mut book = G::new(3);
        assert!(book.prepare("frost", 2, 3) && book.prepare("gale", 2, 2));
        assert!(book.prepare("blaze", 5, 1) && book.prepare("ward", 3, 2));
        assert_eq!(book.held(), ["blaze", "gale", "ward"]);
    }

    fn second_example<G>() {
        let mut book = G::new(2);
        assert!(book.prepare("blaze", 5, 1) && book.prepare("storm", 4, 2));
        assert!(!book.prepare("spark", 3, 4));
    }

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

    fn an_unbound_spell_returns_to_its_old_place<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1), ("c", 1), ("d", 1)]);
        assert!(book.bind("a") && book.bind("b") && book.prepare("e", 1, 1));
        assert!(book.unbind("b") && book.unbind("a"));
        assert_eq!(victims(book), ["a", "b", "d", "e"]);
    }

    fn a_reused_slot_starts_unbound<G>() {
        let mut book = G::new(1);
        assert!(book.prepare("a", 1, 1) && book.bind("a"));
        assert_eq!(book.cast("a"), Some(0));
        assert!(book.prepare("b", 1, 1));
        assert_eq!(victims(book), ["b"]);
    }

    fn with_every_spell_bound_a_prepare_is_refused<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1)]);
        assert!(book.bind("a") && book.bind("b"));
        assert_eq!(book.try_prepare("c", 9, 1), Err(Refusal::AllBound));
    }

    fn huge_capacities_neither_wrap_nor_allocate_ahead<G>() {
        for capacity in [usize::try_from(1_u64 << 32).unwrap_or(usize::MAX), usize::MAX] {
            let mut book = G::new(capacity).clone();
            assert!((0..50).all(|i| book.prepare(&letters(i), 1, 1)));
            assert_eq!((book.clone().len(), book.capacity()), (50, capacity));
        }
    }

    fn a_clone_picks_the_same_victims<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1), ("c", 1)]);
        book.cast("a");
        assert_eq!(victims(book.clone()), ["b", "c", "a"]);
        assert_eq!(victims(book), ["b", "c", "a"]);
    }

    fn power_and_charges_reach_the_maximum<G>() {
        let mut book = G::new(1);
        assert!(book.prepare("a", u64::MAX, u64::MAX));
        assert_eq!(book.cast("a"), Some(u64::MAX - 1));
        assert!(!book.prepare("b", u64::MAX - 1, 1));
        assert_eq!(victims(book), ["a"]);
    }

    fn the_clock_outlasts_sixteen_bits<G>() {
        let mut book: G = full(&[("a", 1), ("b", 1)]);
        for _ in 0..70_000 {
            book.prepare("b", 1, 1);
            assert_eq!(victims(book.clone())[0], "a");
        }
    }

    fn reading_is_not_a_use<G>() {
        let book: G = full(&[("b", 1), ("a", 1)]);
        assert_eq!(book.held(), ["a", "b"]);
        assert_eq!(book.peek("b"), Some(Spell::new(1, 9)));
        assert_eq!(victims(book), ["b", "a"]);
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

    fn hundreds_of_spells_leave_in_order<G>() {
        let names: Vec<String> = (0..3000).map(letters).collect();
        let mut book: G = full(&names.iter().map(|name| (&**name, 1)).collect::<Vec<_>>()[..400]);
        for (old, new) in names.iter().zip(&names[400..]) {
            let evicted = Prepared::Evicted(Name::new(old).unwrap(), Spell::new(1, 9));
            assert_eq!(book.try_prepare(new, 1, 9), Ok(evicted));
        }
        assert_eq!(book.check_invariants(), Ok(()));
        assert!(names[2600..].iter().all(|name| book.peek(name).is_some()));
    }

    fn random_calls_agree_with_the_oracle<G>() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        for capacity in (0..24).chain([70]) {
            let (mut book, mut oracle) = (G::new(capacity), Linear::new(capacity));
            let powers = [1, 3, 1000][capacity % 3];
            for _ in 0..1500 {
                let number = rng.random_range(0..=2 * capacity);
                let name = &letters(number).repeat(1 + number % 3 * 8);
                let (power, charges) = (rng.random_range(1..=powers), rng.random_range(1..4));
                match rng.random_range(0..10) {
                    0 => assert_eq!(book.bind(name), oracle.bind(name)),
                    1..3 => assert_eq!(book.unbind(name), oracle.unbind(name)),
                    3..6 => assert_eq!(book.cast(name), oracle.cast(name)),
                    _ => assert_eq!(
                        book.try_prepare(name, power, charges),
                        oracle.try_prepare(name, power, charges)
                    ),
                }
                assert_eq!(book.check_invariants(), Ok(()));
            }
            assert_eq!(book.held(), oracle.held());
        }
    }
}

#[test]
fn constructors_need_no_type_annotation() {
    let capacities = [Linear::new(3).capacity(), BTree::new(3).capacity(), Slab::new(3).capacity()];
    assert_eq!(capacities, [3; 3]);
}

#[test]
fn arguments_can_be_checked_alone() {
    assert_eq!(Refusal::check_arguments("a", 1, 1), Ok(()));
    let refusal = Refusal::check_arguments("a", 0, 1).unwrap_err();
    assert_eq!(refusal.to_string(), "power must be 1 or more");
}
