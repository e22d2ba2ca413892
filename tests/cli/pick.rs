use std::process::Stdio;

use serde_json::Value;

use crate::stored::{REFERENCE, edited, slowed};
use crate::{Folder, has};

#[test]
fn a_trace_gets_a_report_that_can_be_drawn_again_and_a_wrong_contender_no_rank() {
    let name = if cfg!(windows) { "b&.csv" } else { "<b>&.csv" };
    let folder = Folder::new().with(name, "key\na\nb\na\nc\n");
    let arguments = format!(
        "pick --quick --trace '{name}' --capacity 2 --goal memory --impl linear,tournament,CastIsNoUse"
    );
    has(&folder.run(&arguments, 1).out, "CastIsNoUse failed the checks and is not ranked");

    let results: Value = serde_json::from_str(&folder.read("reports/latest/results.json")).unwrap();
    let (verdict, [on_keys, grimoires]) =
        (&results["verdict"], [0, 1].map(|at| &results["races"][at]));
    assert_eq!(verdict["winner"], verdict["ship"]);
    let counts = [&on_keys["contenders"], &grimoires["contenders"], &grimoires["alternatives"]];
    assert_eq!(counts.map(|list| list.as_array().unwrap().len()), [7, 2, 4]);
    assert_eq!(grimoires["cells"][0]["replay"]["hits"], 1);
    has(&folder.read("reports/latest/summary.md"), "Among the Grimoires, linear is the best");

    folder.run("report reports/latest --out again", 0);
    for file in ["index.html", "summary.md", "throughput.svg"] {
        let text = folder.read(&format!("reports/latest/{file}"));
        has(&text, "&amp;.csv");
        assert!(file == "summary.md" || !text.contains("<b>"));
        assert_eq!(text, folder.read(&format!("again/{file}")));
    }
}

#[test]
fn bad_input_leaves_the_last_report_whole() {
    let folder = Folder::new().with("index.html", "the last report").with("empty", "");
    folder.refuses("pick --out . --trace empty", "the trace has no requests");
    folder.refuses("pick --out . --script empty", "the script has no calls");
    folder.refuses("pick --out . --capacity 99999999999", "to the limit of");
    let too_slow = "pick --out . --quick --impl linear --workload churn --capacity 99999";
    has(&folder.run(too_slow, 1).err, "every contender is too slow");
    folder.refuses("pick --out . --key id", "need --trace");
    folder.refuses("pick --out . --max-size 1MiB", "need --trace");
    folder.refuses("pick --out . --capacity 1MiB", "needs --trace");
    folder.refuses("pick --out . --trace empty --capacity 1MiB,9", "of one kind");
    folder.refuses("pick --out empty", "cannot create the folder");
    folder.refuses("pick --out . --script index.html", "would overwrite the input");
    folder.refuses("report empty", "not a usable results.json");

    let folder = folder.with("results.json", REFERENCE);
    std::fs::create_dir(folder.0.path().join("summary.md")).unwrap();
    folder.refuses("report results.json", "cannot write summary.md");
    assert_eq!(folder.read("index.html"), "the last report");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4);
}

#[test]
fn a_contender_runs_until_it_is_measured_to_be_too_slow() {
    let folder = Folder::new();
    let pick = "pick --quick --impl linear --workload churn --capacity 4,20000,30000 --out r";
    has(&folder.run(pick, 0).out, "fast enough to finish 2 cells, such as churn at 20,000.");
    let results: Value = serde_json::from_str(&folder.read("r/results.json")).unwrap();
    let skipped =
        [0, 1, 2].map(|at| results["races"][0]["cells"][at]["runs"][0]["skipped"].as_str());
    assert_eq!(skipped, [None, Some("cut_off"), Some("too_slow")]);
    folder.run("report r", 0);
}

#[cfg(unix)]
#[test]
fn a_run_that_isolates_its_scripts_times_nothing() {
    let folder = Folder::new();
    let mut pick = folder.command("pick --quick --impl slab --workload mixed --capacity 4");
    let output = pick.env("GRIMOIRE_ISOLATE", "1").output().unwrap();
    has(&String::from_utf8_lossy(&output.stderr), "nothing is timed after a crash");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn the_reference_report_is_current_and_its_winner_is_recommended() {
    let folder = Folder::new().with("results.json", REFERENCE);
    let winner = std::any::type_name::<grimoire_cache::Recommended>().rsplit("::").next().unwrap();
    has(&folder.run("report results.json", 0).out, &format!("Ship {}:", winner.to_lowercase()));
    assert_eq!(folder.read("summary.md"), include_str!("../../reports/reference/summary.md"));
}

#[test]
fn the_readme_has_the_reference_reports_table_against_the_crates() {
    let mut blocks = include_str!("../../reports/reference/summary.md").split("\n\n");
    let table = blocks.find(|block| block.contains("| hit-heavy work |")).unwrap();
    has(include_str!("../../README.md"), table);
}

#[test]
fn results_that_cannot_be_trusted_are_refused() {
    for (results, cause) in [
        (edited(|results| results["format_version"] = 99.into()), "its format version is 99"),
        (slowed(|_, _| -1.0), "an impossible time"),
        (
            edited(|results| results["races"][0]["cells"] = Value::Array(Vec::new())),
            "no measurements",
        ),
        (
            edited(|results| results["races"][0]["cells"][0]["runs"][0]["contender"] = "x".into()),
            "a run of x, which is not listed",
        ),
        (
            edited(|r| {
                r["races"][0]["cells"][0]["twin"]["memory"]["bytes_per_spell"] = 1e308.into()
            }),
            "an impossible figure",
        ),
    ] {
        Folder::new().with("results.json", &results).refuses("report results.json", cause);
    }
}

#[test]
fn a_run_of_format_1_opens_and_shows_its_stored_verdict() {
    let folder = Folder::with_old(include_bytes!("../data/results-v1.json.gz"));
    folder.run("report old", 0);
    assert_eq!(folder.read("summary.md"), include_str!("../data/summary-v1.md"));
    has(&folder.read("index.html"), "the use clock wraps at 16 bits");
    has(&folder.run("compare old old", 0).out, "No slowdown beyond noise.");
}

#[test]
fn a_run_of_format_2_opens() {
    let folder = Folder::with_old(include_bytes!("../data/results-v2.json.gz"));
    has(
        &folder.run("report old", 0).out,
        "Ship tournament: it is 1.38× as fast as the runner-up, slab.",
    );
    has(&folder.read("index.html"), "linear: 1 cliff");
    has(&folder.run("compare old old", 0).out, "No slowdown beyond noise.");
}

#[test]
fn escapes_in_names_reach_no_output() {
    let folder = Folder::new().with("r", &REFERENCE.replace("slab", "sl\\u001b[2J\\uffffab"));
    let outputs =
        ["report r", "compare r r", "compare r r --markdown"].map(|line| folder.run(line, 0).out);
    let files = ["index.html", "summary.md", "throughput.svg"].map(|file| folder.read(file));
    let errors = ["run 'no\u{1b}[2J'", "'no\u{1b}[2J'"].map(|line| folder.run(line, 2).err);
    for text in outputs.iter().chain(&files).chain(&errors) {
        assert!(!text.contains(['\u{1b}', '\u{ffff}']), "{text}");
    }
    has(&files[2], "sl\u{fffd}[2J\u{fffd}ab");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_the_address_space_is_a_clear_refusal() {
    for command in ["pick --quick", "check", "hunt"] {
        let line = format!("ulimit -v 400000; exec '{}' {command}", crate::GRIMOIRE);
        let (folder, mut shell) = (Folder::new(), std::process::Command::new("sh"));
        let output = shell.args(["-c", &line]).current_dir(&folder.0).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        has(&String::from_utf8_lossy(&output.stderr), "ulimit -v");
    }
}

#[test]
fn a_report_replaces_or_removes_the_last_ones_module_but_no_other() {
    let folder = Folder::new().with("t", "a\nb\na\n").with("reference", REFERENCE);
    folder.run("pick --quick --trace t --capacity 2 --out r", 0);
    let module = folder.read("r/cache.rs");
    folder.run("report r --out copy", 0);
    for out in ["r", "copy"] {
        folder.run(&format!("report reference --out {out}"), 0);
        assert!(!folder.0.path().join(out).join("cache.rs").exists());
    }
    folder.run("report r", 0);

    let folder = folder.with("r/cache.rs", &(module + "// mine"));
    folder.refuses("pick --quick --trace t --capacity 2 --out r", "may be your own");
    folder.refuses("report r", "may be your own");
    folder.run("report reference --out r", 0);
    has(&folder.read("r/cache.rs"), "// mine");
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_at_any_moment_leaves_one_whole_report() {
    let folder = Folder::new().with("a", REFERENCE).with("b", &REFERENCE.replace("slab", "other"));
    let files =
        || ["index.html", "summary.md", "throughput.svg"].map(|it| folder.read(&format!("r/{it}")));
    for _ in 0..5 {
        folder.run("report a --out r", 0);
        let (old, mut child) =
            (files(), folder.command("report b --out r").stdout(Stdio::null()).spawn().unwrap());
        while folder.read("r/index.html") == old[0] {}
        _ = (child.kill(), child.wait());
        assert!(files().iter().zip(&old).all(|(new, old)| new != old));
    }
}
