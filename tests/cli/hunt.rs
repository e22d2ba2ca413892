//! Tests of `grimoire hunt`.

use crate::{Folder, has};

const HUNT: &str = "hunt --impl KeepsTickets --seconds 9999";

#[test]
fn a_cliff_is_reported_and_saved_as_a_script() {
    // A leak is counted, not timed, and the last of the known patterns shows it.
    let folder = Folder::new();
    let output =
        folder.run(&format!("{HUNT} --patterns 7 --kind slow,Leak --save found --json"), 1);
    let mut cliffs: Vec<serde_json::Value> = serde_json::from_str(&output.out).unwrap();
    cliffs.retain(|cliff| cliff["kind"] == "leak");
    assert_eq!(cliffs[0]["contender"], "KeepsTickets");
    assert!(cliffs[0]["growth"].as_f64().unwrap() > 4.0);
    has(cliffs[0]["pattern"].as_str().unwrap(), "cast");
    has(&folder.run(&format!("run {}", cliffs[0]["script"]), 0).out, "true");
}

#[test]
fn only_the_kinds_that_are_named_fail() {
    let folder = Folder::new();
    has(
        &folder.run(&format!("{HUNT} --patterns 7 --kind slow"), 0).out,
        "leak (not in --kind, so not a failure): ",
    );
    folder.refuses("hunt --kind rehash", "slow, pause, leak");
}

#[test]
fn with_nothing_found_the_array_is_empty() {
    // The first pattern never casts a held spell, and so leaves no ticket.
    let cliffs = Folder::new().json(&format!("{HUNT} --patterns 1 --json"));
    assert_eq!(cliffs, serde_json::json!([]));
}

#[test]
fn a_hunt_that_tried_nothing_does_not_pass() {
    Folder::new().refuses("hunt --seconds 0", "no time to try any pattern on linear, btree");
}
