//! The tests that `../count-mutants` runs on each mutant. One test runs the check on the mutated crate,
//! and another compares the mutated crate with the original.

/// Compiles an adapter twice: once for the mutated crate, and once for the original.
#[allow(unused_macros, reason = "each crate is a feature")]
macro_rules! tests {
    ($module:ident: $package:ident, $file:literal) => {
        mod $module {
            mod mutant {
                use ::$package as package;
                include!($file);
            }

            #[cfg(has_original)]
            mod original {
                use ::original as package;
                include!($file);
            }

            #[test]
            fn check_passes() {
                println!("{}", grimoire_check::check_plain::<mutant::Adapter>().unwrap());
            }

            #[cfg(has_original)]
            #[test]
            fn same_as_the_original() {
                grimoire_check::check_same::<mutant::Adapter, original::Adapter>().unwrap();
            }
        }
    };
}

#[cfg(feature = "grimoire-cache")]
tests!(grimoire_cache: grimoire_cache, "grimoire_cache.rs");
#[cfg(feature = "lru")]
tests!(lru: lru, "lru.rs");
#[cfg(feature = "quick_cache")]
tests!(quick_cache: quick_cache, "quick_cache.rs");
#[cfg(feature = "schnellru")]
tests!(schnellru: schnellru, "schnellru.rs");

/// The check of a plain cache does not use priorities or pins, so this test checks them through
/// `Tournament`, which is built on `Cache`. The name makes it run last, because the check of a Grimoire
/// cannot detect an endless loop.
#[cfg(feature = "grimoire-cache")]
#[test]
fn then_check_as_a_grimoire() {
    use ::grimoire_cache::Tournament;
    use grimoire_check::{Colliding, Contender, LabHasher, Plan};

    let contender = Contender::new::<Tournament<LabHasher>>("tournament", "");
    Plan::new().check_contender(&contender.with_colliding::<Tournament<Colliding>>()).unwrap();
}

/// Consumes an iterator from both ends, in an order that the check chooses. Returns the items in
/// front-to-back order.
#[allow(dead_code, reason = "each crate is a feature")]
fn walk<I: DoubleEndedIterator + ExactSizeIterator>(mut items: I) -> Vec<I::Item> {
    let (mut front, mut back) = (Vec::new(), Vec::new());
    for left in (1..=items.len()).rev() {
        assert_eq!(items.size_hint(), (left, Some(left)));
        match grimoire_check::via(&["next", "next_back"]) {
            "next" => front.push(items.next().unwrap()),
            _ => back.push(items.next_back().unwrap()),
        }
    }
    assert!(items.next().is_none() && items.next_back().is_none());
    front.extend(back.into_iter().rev());
    front
}
