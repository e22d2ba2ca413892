use serde_json::{Value, json};

use crate::{Folder, has};

const REFERENCE: &str = include_str!("../../reports/reference/results.json");

fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut results = serde_json::from_str(REFERENCE).unwrap();
    edit(&mut results);
    results.to_string()
}

/// Multiplies the times of the runs for which `factor` says so, by contender and cell.
fn slowed(factor: impl Fn(&str, &Value) -> f64) -> String {
    each_run(|run, name, cell| {
        let times = run["ns_per_call"].as_array_mut().unwrap();
        times
            .iter_mut()
            .for_each(|time| *time = (factor(name, cell) * time.as_f64().unwrap()).into());
    })
}

fn each_run(edit: impl Fn(&mut Value, &str, &Value)) -> String {
    edited(|results| {
        for cell in results["grimoire"]["cells"].as_array_mut().unwrap() {
            let place = json!({ "workload": cell["workload"], "capacity": cell["capacity"] });
            for part in cell.as_object_mut().unwrap().values_mut() {
                let runs = match part {
                    Value::Array(runs) => &mut runs[..],
                    twin => std::slice::from_mut(twin),
                };
                for run in runs {
                    let Some(name) = run["contender"].as_str().map(str::to_owned) else { continue };
                    edit(run, &name, &place);
                }
            }
        }
    })
}

#[test]
fn a_trace_gets_a_report_that_can_be_drawn_again_and_a_wrong_contender_no_rank() {
    let name = if cfg!(windows) { "b&.csv" } else { "<b>&.csv" };
    let folder = Folder::new().with(name, "key\na\nb\na\nc\n");
    let arguments = format!(
        "pick --quick --trace '{name}' --capacity 2 --goal memory --impl linear,tournament,CastIsNoUse"
    );
    has(&folder.run(&arguments, 1).out, "CastIsNoUse failed the checks and is not ranked");

    let results: Value = serde_json::from_str(&folder.read("reports/latest/results.json")).unwrap();
    assert_eq!(results["verdict"]["winner"], "linear");
    assert_eq!(results["verdict"]["standings"].as_array().unwrap().len(), 2);
    assert_eq!(results["keys"]["contenders"].as_array().unwrap().len(), 4);
    assert_eq!(results["grimoire"]["alternatives"].as_array().unwrap().len(), 4);
    assert_eq!(results["grimoire"]["cells"][0]["first_pass"]["hits"], 1);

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
    folder.refuses("pick --out . --impl linear --capacity 99999", "too slow");
    folder.refuses("pick --out . --key id", "need --trace");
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
fn the_reference_report_is_current_and_its_winner_is_recommended() {
    let folder = Folder::new().with("results.json", REFERENCE);
    let winner = std::any::type_name::<grimoire_cache::Recommended>().rsplit("::").next().unwrap();
    has(&folder.run("report results.json", 0).out, &format!("Ship {}:", winner.to_lowercase()));
    assert_eq!(folder.read("summary.md"), include_str!("../../reports/reference/summary.md"));
}

#[test]
fn results_that_cannot_be_trusted_are_refused() {
    for (results, cause) in [
        (edited(|results| results["format_version"] = 99.into()), "its format version is 99"),
        (slowed(|_, _| -1.0), "an impossible time"),
        (
            edited(|results| results["grimoire"]["cells"] = Value::Array(Vec::new())),
            "no measurements",
        ),
        (
            edited(|results| results["grimoire"]["cells"][0]["runs"][0]["contender"] = "x".into()),
            "a run of x, which is not listed",
        ),
        (
            edited(|r| {
                r["grimoire"]["cells"][0]["twin"]["memory"]["bytes_per_spell"] = 1e308.into()
            }),
            "an impossible figure",
        ),
    ] {
        Folder::new().with("results.json", &results).refuses("report results.json", cause);
    }
}

#[test]
fn a_run_of_format_1_opens_and_shows_its_stored_verdict() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("old"), include_bytes!("../data/results-v1.json.gz"))
        .unwrap();
    folder.run("report old", 0);
    assert_eq!(folder.read("summary.md"), include_str!("../data/summary-v1.md"));
    has(&folder.read("index.html"), "the use clock wraps at 16 bits");
    has(&folder.run("compare old old", 0).out, "No slowdown beyond noise.");
}

#[test]
fn a_run_of_format_2_opens() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("old"), include_bytes!("../data/results-v2.json.gz"))
        .unwrap();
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

#[test]
fn compare_tells_a_slower_contender_from_a_slower_machine() {
    let folder = (Folder::new().with("old", REFERENCE))
        .with("busy", &slowed(|_, _| 1.7))
        .with("slower", &slowed(|name, _| if name == "slab" { 1.7 * 1.25 } else { 1.7 }));
    has(&folder.run("compare old busy", 0).out, "No slowdown beyond noise.");
    assert!(
        folder.run("compare old slower", 1).out.ends_with("\n\nslab is slower beyond noise.\n")
    );
    has(&folder.run("compare slower old", 0).out, "faster");
    has(&folder.run("compare old slower --markdown", 1).out, "**The comparison failed.**");
    assert_eq!(folder.json("compare old slower --time-threshold 30 --json")["passed"], true);
}

#[test]
fn compare_catches_each_kind_of_regression() {
    let scaled = |part: &'static str, field: &'static str, factor: u64| {
        each_run(move |run, name, _| {
            if name == "slab" {
                run[part][field] = (factor * run[part][field].as_f64().unwrap() as u64).into();
            }
        })
    };
    let ours = ["linear", "btree", "slab", "tournament"];
    let only = |applies: bool, factor: f64| if applies { factor } else { 1.0 };
    let gone = edited(|results| drop(results["grimoire"]["cells"].as_array_mut().unwrap().pop()));
    let cliff =
        edited(|results| results["hunts"][3]["cliffs"] = results["hunts"][0]["cliffs"].clone());
    for (new, failure) in [
        (scaled("latency", "p999_ns", 10), "slab is worse in p99.9 latency"),
        (scaled("memory", "bytes_per_spell", 2), "slab is worse in memory"),
        (
            slowed(|name, cell| only(name == "slab" && cell["capacity"] == 1024, 2.0)),
            "slab is slower",
        ),
        (
            slowed(|name, cell| only(name == "slab" && cell["workload"] == "zipf", 1.25)),
            "slab is slower",
        ),
        (slowed(|name, _| only(ours.contains(&name), 3.0)), "tournament is slower"),
        (REFERENCE.replace("\"slab\"", "\"other\""), "slab is missing"),
        (each_run(|run, _, _| run["memory"] = Value::Null), "missing the memory"),
        (cliff, "tournament has a new cliff"),
        (gone.clone(), "missing 1 cell"),
    ] {
        has(
            &Folder::new().with("old", REFERENCE).with("new", &new).run("compare old new", 1).out,
            failure,
        );
    }
    Folder::new()
        .with("old", REFERENCE)
        .with("new", &gone)
        .run("compare old new --allow-missing", 0);
}

#[test]
fn compare_refuses_runs_that_cannot_be_compared() {
    for (new, cause) in [
        (edited(|results| results["provenance"]["cpu"] = "another".into()), "different CPUs"),
        (edited(|results| results["provenance"]["debug_build"] = true.into()), "debug build"),
        (
            REFERENCE.replace("\"capacity\": ", "\"capacity\": 77"),
            "no workload and capacity in common",
        ),
    ] {
        Folder::new().with("old", REFERENCE).with("new", &new).refuses("compare old new", cause);
    }
}
