//! A program written against the releases so far. It must build and pass unchanged, also with
//! `--no-default-features`: add to it for later releases, and edit nothing.

use std::error::Error;
use std::fmt::Debug;
use std::hash::RandomState;
use std::panic::{RefUnwindSafe, UnwindSafe};

use grimoire_cache::cache::{Evicted, Inserted, Iter, Reason, Refused};
use grimoire_cache::{
    BTree, Cache, DefaultHashBuilder, Grimoire, Linear, Name, Prepared, Recommended, Refusal, Slab,
    Spell, Tournament,
};
use grimoire_lab::{Colliding, Contender, Coverage, Finding, LabHasher, check, check_script};

fn is_plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}

fn plays<G: Grimoire>(mut book: G) {
    assert_eq!(book.try_prepare("ward", 2, 2), Ok(Prepared::Stored));
    assert_eq!(book.try_prepare("gale", 1, 1), Err(Refusal::TooWeak));
    let book: &mut dyn Grimoire = &mut book;
    assert!(book.bind("ward") && book.unbind("ward") && book.prepare("ward", 2, 3));
    assert_eq!((book.cast("ward"), book.peek("ward")), (Some(2), Some(Spell::new(2, 2))));
    assert_eq!((book.held(), book.len(), book.capacity()), (vec!["ward".to_owned()], 1, 1));
    assert!(!book.is_empty() && book.check_invariants().is_ok());
}

fn with_any_hasher<S: std::hash::BuildHasher + Default>() {
    plays(<Tournament<S> as Grimoire>::new(1));
    plays(Slab::with_hasher(1, S::default()));
    plays(BTree::with_hasher(1, S::default()));
}

#[test]
fn grimoires() {
    is_plain::<(Linear, BTree, Slab, Tournament, Recommended, Name, Cache<u8, u8>)>();
    const EMPTY: Linear = Linear::new(1);
    assert_eq!(EMPTY.spells().count(), 0);
    plays(EMPTY);
    plays(Recommended::new(1));
    with_any_hasher::<RandomState>();
    with_any_hasher::<DefaultHashBuilder>();
    assert_eq!(Name::new("gale").unwrap().with_str(str::len), 4);
    assert_eq!(Refusal::check_arguments("", 1, 1), Err(Refusal::BadName));
}

#[test]
fn cache() -> Result<(), Box<dyn Error>> {
    let mut cache: Cache<String, u8, RandomState> = Cache::with_hasher(1, RandomState::new());
    assert_eq!(cache.insert("a".into(), 1, 5)?, Inserted::Stored);
    assert_eq!(cache.insert("a".into(), 2, 5)?, Inserted::Replaced(1));
    let Refused { key, value, reason, .. } = cache.insert("b".into(), 3, 4).unwrap_err();
    assert_eq!(reason, Reason::PriorityTooLow);
    let Inserted::Evicted(Evicted { key, value, priority, .. }) = cache.insert(key, value, 5)?
    else {
        panic!()
    };
    assert_eq!((&*key, value, priority), ("a", 2, 5));
    *cache.get_mut("b").unwrap() += 1;
    assert!(cache.pin("b") && cache.unpin("b") && cache.get("b") == Some(&4));
    let iter: Iter<'_, String, u8> = (&cache).into_iter();
    assert_eq!((iter.clone().len(), format!("{iter:?}")), (1, r#"[("b", 4)]"#.to_owned()));
    assert_eq!((cache.peek("b"), cache.iter().count(), cache.capacity()), (Some(&4), 1, 1));
    assert_eq!(cache.remove("b"), Some(4));
    cache.clear();
    assert!(cache.is_empty() && Cache::<u8, u8>::new(0).check_invariants().is_ok());
    Ok(())
}

#[test]
fn lab() {
    fn is_stored<T: Clone + Debug + PartialEq + ToString + serde::Serialize>() {}
    fn is_error<T: Error + Send + Sync>() {}
    is_stored::<Coverage>();
    is_error::<Finding>();
    let _: fn() -> Result<Coverage, Finding> = check::<Slab<LabHasher>>;
    let _: fn(&Finding) -> String = Finding::script;
    let _: fn(&'static str) -> serde_json::Result<Coverage> = serde_json::from_str;
    check_script::<Slab<Colliding>>("\u{feff}NEW 1\r\nprepare a 1 1\rheld").unwrap();
    let error = check_script::<Slab>("new 1\ncast A").unwrap_err().to_string();
    assert!(error.starts_with("the script, line 2: bad name"), "{error}");
    assert_eq!(Contender::new::<Slab>("mine", "how").clone().name(), "mine");

    #[cfg(feature = "command")]
    {
        let _: fn([Contender; 1]) -> std::process::ExitCode = grimoire_lab::run_with;
        let _: &dyn std::alloc::GlobalAlloc = &grimoire_lab::CountingAllocator;
    }
}

#[test]
fn second_release() -> Result<(), Box<dyn Error>> {
    let mut cache = Cache::new(2);
    assert_eq!((cache.put(1, 1), cache.push(2, 2), cache.set_priority(&1, 3)), (None, None, true));
    assert_eq!(*cache.get_or_insert_with(3, 0, || 3)?, 3);
    assert_eq!((cache.resize(1)[0].key, cache.drain().len()), (3, 1));
    let mut weighted = grimoire_cache::WeightedCache::new(10);
    assert!(weighted.put("a", 1, 6) && weighted.insert("b", 2, 6, 0)?.evicted.len() == 1);
    assert_eq!((weighted.total_weight(), weighted.budget()), (6, 10));

    let plan = grimoire_check::Plan::default().seed(2).calls(100).smaller_world();
    let plan: grimoire_lab::Plan =
        plan.time(std::time::Duration::MAX).shrink_time(std::time::Duration::ZERO);
    let contender = Contender::new::<Slab>("mine", "").with_colliding::<Slab<Colliding>>();
    let coverage = plan.check_contender(&contender)?;
    let _: [usize; 3] = [coverage.cases(), coverage.most_spells(), coverage.longest_script()];
    let _: [u64; 4] =
        [coverage.states(), coverage.transitions(), coverage.scripts(), coverage.calls()];
    let _: [u64; 2] = [coverage.colliding_scripts(), coverage.abandoned_scripts()];
    assert!(coverage.is_world_complete() && coverage.seed() == 2 && plan.check::<Linear>().is_ok());
    grimoire_lab::fuzz::<Slab>(b"any bytes");
    Ok(())
}
