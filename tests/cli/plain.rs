//! Tests of running, checking, replaying and benchmarking plain (key-value) caches from the command line.

use crate::{Folder, has};

#[test]
fn a_plain_script_is_played_and_checked_by_plain_caches_only() {
    let folder =
        Folder::new().with("s", "new 1\nput 1 5\nput 2 6\nget 1\nget 2\npeek 2\nkeys_oldest_first");
    assert_eq!(folder.run("run s", 0).out, "null\nnull\nnull\n6\n6\n[2]\n");
    has(&folder.run("run --impl lru s", 0).out, "6\n6\n[2]\n");
    folder.refuses("run --impl slab s", "line 2: `put 1 5` is for a plain cache");
    folder.refuses("check --impl slab --script s", "is for a plain cache");
    folder.refuses("pick --script s", "takes only a Grimoire's calls");
    let output = folder.run("check --script s", 0).out;
    assert!(output.contains("WeightedCache passed") && !output.contains("slab"), "{output}");
}

#[cfg(unix)]
#[test]
fn a_program_is_checked_as_a_plain_cache() {
    let folder = (Folder::new().with("right", "exec \"$GRIMOIRE\" run --impl schnellru -")).with(
        "smaller",
        "while read -r a b c; do [ $a = new ] && [ $b = 2 ] && b=1; echo $a $b $c; done | sh right",
    );
    let check =
        |flags: &str, status| folder.run(&format!("check --plain --seconds 2 {flags}"), status).out;
    has(&check("--exec 'sh right'", 0), "not offered, so not checked: contains, resize");
    folder
        .with("s", "new 2\nput 1 1\nput 2 1\nlen")
        .run("check --plain --exec 'sh smaller' --script s", 1);
}

#[cfg(unix)]
#[test]
fn a_program_of_any_policy_may_differ_and_must_keep_something() {
    let folder = Folder::new().with("s", "new 2\nput 1 1\nlen");
    let folder = folder.with("none", "while read -r a _; do case $a in new) ;; len) echo 0;; put|get|remove) echo null;; *) echo '\"not offered\"';; esac; done");
    has(&folder.run("check --plain --exec 'sh none' --script s", 1).out, "expected: 1");
    folder.run("check --plain --policy any --exec 'sh none' --script s", 0);
    let out = folder.run("check --plain --policy any --exec 'sh none' --shrink-seconds 1", 1).out;
    has(&out, "only 0 keys can be found");
}

#[cfg(unix)]
#[test]
fn a_program_is_held_to_its_flags_and_told_of_those_that_it_may_need() {
    let folder = Folder::new().with("serve", "exec \"$GRIMOIRE\" run --impl $1 -");
    let check = |cache: &str, flags: &str, status| {
        let budget = "--seconds 2 --shrink-seconds 2";
        folder.run(&format!("check --plain --exec 'sh serve {cache}' {budget} {flags}"), status).out
    };
    check("WeightedCache", "--weighted", 0);
    has(&check("lru", "--weighted", 1), "over the whole budget");
    let text = check("quick_cache", "", 1);
    assert!(text.contains("--policy any") && !text.contains("Policy::"), "{text}");

    let folder = folder.with("s", "new 2\nput 1 1\nwait_ms 30\nget 1");
    let script = "check --plain --exec 'sh serve lru' --script s --expire-after-write";
    let text = folder.run(&format!("{script} 20ms"), 1).out;
    assert!(text.contains("after its TTL has passed") && !text.contains("then passes"), "{text}");
    folder.run(&format!("{script} 1h"), 0);
}

#[test]
fn a_plain_cache_is_raced_on_the_generated_work_that_needs_no_powers() {
    let folder = Folder::new().with("s", "new 1\nprepare a 1 1");
    folder.refuses("pick --impl lru --workload zipf,levels", "levels needs a Grimoire");
    folder.refuses("pick --impl lru,slab", "beside a Grimoire");
    folder.refuses("pick --impl lru --script s", "on a --script");

    let pick =
        "pick --quick --impl WeightedCache --workload scan,hits --capacity 1000 --miss-cost 1ms";
    let out = folder.run(pick, 0).out;
    has(&out, "at capacity 1,000: 100.00% of requests hit");
    assert!(out.contains("over all capacities") && !out.contains("tournament"), "{out}");
    assert_eq!(folder.run("report reports/latest", 0).out, out);

    let results: serde_json::Value =
        serde_json::from_str(&folder.read("reports/latest/results.json")).unwrap();
    let on_the_scan = &results["races"][0]["cells"][0]["replay"]["candidates"];
    assert_eq!(on_the_scan["WeightedCache"]["hits"], serde_json::json!([0]));
    assert!(on_the_scan["moka"]["hits"][4].as_u64() > Some(1000), "{on_the_scan}");
}

#[test]
fn a_plain_cache_is_replayed_and_raced_on_a_trace() {
    let folder = Folder::new().with("t", "a\nb\na\nc\na\n");
    let rows = folder.json("replay t --impl lru --capacity 0,2 --json");
    assert_eq!(rows[0].get("contender_hits"), None);
    assert_eq!(rows[1]["contender_hits"]["lru"], 2);

    folder.refuses("replay t --capacity 1,048576B", "one size or two capacities");
    let out = folder.run("pick --quick --trace t --capacity 2 --impl WeightedCache", 0).out;
    has(&out, "WeightedCache");
    let page = folder.read("reports/latest/index.html");
    has(&page, "schnellru");
    has(&page, "every Tracked was dropped once");
}

#[cfg(unix)]
#[test]
fn a_pass_means_that_something_was_tried() {
    let slow = "\"$GRIMOIRE\" run --impl lru - | while read -r answer; do sleep 0.05; echo \"$answer\"; done";
    let folder = Folder::new().with("slow", slow).with("s", "new 2\nput 1 1\nresize 1");
    folder.refuses("check --plain --exec 'sh slow' --seconds 0.5", "not checked");
    has(&folder.run("check --impl schnellru --script s", 2).out, "the script calls resize");
    folder.run("check --impl Cache --script s", 0);
}

#[test]
fn the_manuals_script_makes_clru_panic() {
    let script = "new 2\nput 1 1\nput 2 1\nremove 1\nremove 2\nput 3 1\nresize 2";
    has(&Folder::new().with("s", script).run("check --impl clru --script s", 1).out, "panicked");
}
