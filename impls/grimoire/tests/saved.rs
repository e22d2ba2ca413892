//! Tests the serde format. The literals are what earlier releases wrote, and must stay readable.

use grimoire_cache::{Cache, WeightedCache};

const JSON: &str = concat!(
    r#"{"version":1,"capacity":3,"entries":[{"key":2,"value":20,"priority":0,"pinned":true},"#,
    r#"{"key":3,"value":30,"priority":5,"pinned":false},"#,
    r#"{"key":1,"value":10,"priority":0,"pinned":false}]}"#
);
const BINARY: [u8; 15] = [1, 3, 3, 2, 20, 0, 1, 3, 30, 5, 0, 1, 10, 0, 0];
const WEIGHTED: &str = concat!(
    r#"{"version":1,"budget":9,"entries":["#,
    r#"{"key":1,"value":10,"priority":2,"pinned":true,"weight":4},"#,
    r#"{"key":2,"value":20,"priority":0,"pinned":false,"weight":5}]}"#
);

#[test]
fn a_restored_cache_has_the_priorities_pins_and_ages() {
    let mut cache = Cache::<u8, u8>::new(3);
    cache.extend([(1, 10), (2, 20), (3, 30)]);
    assert!(cache.set_priority(&3, 5) && cache.pin(&2) && cache.get(&1).is_some());
    assert_eq!(serde_json::to_string(&cache).unwrap(), JSON);
    assert_eq!(postcard::to_allocvec(&cache).unwrap(), BINARY);

    let restored: [Cache<u8, u8>; 2] =
        [serde_json::from_str(JSON).unwrap(), postcard::from_bytes(&BINARY).unwrap()];
    for mut cache in restored {
        assert_eq!((cache.capacity(), cache.is_pinned(&2)), (3, Some(true)));
        assert!(cache.unpin(&2) && cache.set_priority(&3, 0));
        assert_eq!(Vec::from_iter(cache.eviction_order()), [(&2, &20), (&3, &30), (&1, &10)]);
    }
}

#[test]
fn a_weighted_cache_keeps_its_weights() {
    let cache: WeightedCache<u8, u8> = serde_json::from_str(WEIGHTED).unwrap();
    assert_eq!(
        (cache.total_weight(), cache.weight(&1), cache.check_invariants()),
        (9, Some(4), Ok(()))
    );
    let again: WeightedCache<u8, u8> =
        postcard::from_bytes(&postcard::to_allocvec(&cache).unwrap()).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), WEIGHTED);
}

#[test]
fn an_inconsistent_form_is_an_error() {
    let error =
        |from, to| serde_json::from_str::<Cache<u8, u8>>(&JSON.replace(from, to)).unwrap_err();
    let weighted_error = |from, to| {
        serde_json::from_str::<WeightedCache<u8, u8>>(&WEIGHTED.replace(from, to)).unwrap_err()
    };
    for (error, cause) in [
        (error("\"key\":3", "\"key\":2"), "a key is repeated"),
        (error("\"capacity\":3", "\"capacity\":2"), "more entries than its capacity"),
        (error("\"version\":1", "\"version\":2"), "saved as version 2"),
        (weighted_error("\"key\":2", "\"key\":1"), "a key is repeated"),
        (weighted_error(":5}", ":18446744073709551615}"), "more than its budget"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_cut_or_vast_form_is_an_error_and_a_vast_capacity_costs_nothing() {
    let read = |bytes: &[u8]| postcard::from_bytes::<Cache<u8, u8>>(bytes);
    assert!((0..BINARY.len()).all(|len| read(&BINARY[..len]).is_err()));
    assert!(
        (0..JSON.len()).all(|len| serde_json::from_str::<Cache<u8, u8>>(&JSON[..len]).is_err())
    );
    let vast = postcard::to_allocvec(&(u64::MAX >> 1)).unwrap();
    assert!(read(&[&[1], &*vast, &*vast, &BINARY[3..]].concat()).is_err());
    assert_eq!(read(&[&[1], &*vast, &BINARY[2..]].concat()).unwrap().len(), 3);
}
