use crate::{Folder, has};

#[test]
fn a_cliff_is_reported_and_saved_as_a_script() {
    // A leak is counted, not timed, so only a very slow machine could miss it.
    let folder = Folder::new();
    let output = folder.run("hunt --impl KeepsTickets --seconds 15 --save found --json", 1);
    let cliffs: serde_json::Value = serde_json::from_str(&output.out).unwrap();
    assert_eq!(
        (&cliffs[0]["contender"], &cliffs[0]["kind"]),
        (&"KeepsTickets".into(), &"leak".into())
    );
    assert!(cliffs[0]["growth"].as_f64().unwrap() > 4.0);
    has(cliffs[0]["pattern"].as_str().unwrap(), "cast");
    has(&folder.run(&format!("run {}", cliffs[0]["script"]), 0).out, "true");
}

#[test]
fn with_nothing_found_the_array_is_empty() {
    assert_eq!(Folder::new().json("hunt --seconds 0 --json"), serde_json::json!([]));
}
