use serde_json::Value;

use crate::stored::{REFERENCE, each_run, edited, slowed};
use crate::{Folder, has};

#[test]
fn compare_tells_a_slower_contender_from_a_slower_machine() {
    let folder = (Folder::new().with("old", REFERENCE))
        .with("busy", &slowed(|_, _| 1.7))
        .with("slower", &slowed(|name, _| if name == "slab" { 1.7 * 1.25 } else { 1.7 }));
    has(&folder.run("compare old busy", 0).out, "No slowdown beyond noise.");
    let output = folder.run("compare old slower", 1).out;
    has(&output, "\n\nslab is slower beyond noise.\nCompared ");
    has(output.lines().last().unwrap(), " figures in ");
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
    let gone = edited(|results| drop(results["races"][0]["cells"].as_array_mut().unwrap().pop()));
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

#[test]
fn the_number_of_threads_makes_no_other_cpu() {
    let with = |cpu: &str| edited(|results| results["provenance"]["cpu"] = cpu.into());
    let folder =
        Folder::new().with("old", &with("A, 2 threads")).with("new", &with("A, 64 threads"));
    folder.run("compare old new", 0);
}

#[test]
fn compare_passes_nothing_that_it_did_not_look_at() {
    let in_cells = |edit: fn(&mut Value)| {
        edited(|results| {
            results["races"][0]["cells"].as_array_mut().unwrap()[8..].iter_mut().for_each(edit)
        })
    };
    fn keep(cell: &mut Value, kept: fn(&Value) -> bool) {
        for part in ["runs", "alternatives"] {
            cell.get_mut(part)
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|runs| runs.retain(|run| kept(&run["contender"])));
        }
    }
    let slower_duel = edited(|results| {
        for cell in results["races"][1]["cells"].as_array_mut().unwrap() {
            let runs = cell["runs"].as_array_mut().unwrap().iter_mut();
            let times = runs.flat_map(|run| run["ns_per_call"].as_array_mut().unwrap());
            times.for_each(|time| *time = (50.0 * time.as_f64().unwrap()).into());
        }
    });
    for (new, failure) in [
        (in_cells(|cell| keep(cell, |name| name != "slab")), "per call of slab in 73 cells"),
        (
            in_cells(|cell| {
                keep(cell, |name| {
                    ["btree", "slab", "tournament", "linear"].iter().any(|it| name == it)
                })
            }),
            "cannot be compared in 73 cells",
        ),
        (in_cells(|cell| cell["runs"][2]["latency"] = Value::Null), "p99.9 latency of slab"),
        (in_cells(|cell| cell["runs"][2]["memory"] = Value::Null), "per entry of slab"),
        (REFERENCE.replace("\"p999_ns\":", "\"p999_ns\":0,\"was\":"), "p99.9 latency of linear"),
        (edited(|results| results["checks"][2]["passed"] = Value::Null), "the check of slab"),
        (
            edited(|results| {
                results["races"][1]["cells"][0]["runs"][0]["prepare_ns"] = 1e12.into()
            }),
            "as long to prepare",
        ),
        (slower_duel, "exhaustive is slower"),
        (
            edited(|results| drop(results["races"].as_array_mut().unwrap().pop())),
            "missing the duel",
        ),
        (edited(|results| results["hunts"] = Value::Array(Vec::new())), "the hunt of slab"),
    ] {
        has(
            &Folder::new().with("old", REFERENCE).with("new", &new).run("compare old new", 1).out,
            failure,
        );
    }
}

/// Format 1 has no published crates, so one of our own is the anchor.
#[test]
fn compare_sees_longer_tails_in_format_1_even_if_all_have_them() {
    let mut stored =
        flate2::read::GzDecoder::new(&include_bytes!("../data/results-v1.json.gz")[..]);
    let mut results: Value = serde_json::from_reader(&mut stored).unwrap();
    let folder = Folder::new().with("old", &results.to_string());
    for cell in results["grimoire"]["cells"].as_array_mut().unwrap() {
        let runs = cell["runs"].as_array_mut().unwrap().iter_mut();
        for tail in runs.filter_map(|run| run.pointer_mut("/latency/p999_ns")) {
            *tail = (10 * tail.as_u64().unwrap()).into();
        }
    }
    let output = folder.with("new", &results.to_string()).run("compare old new", 1).out;
    ["btree", "slab", "tournament"]
        .iter()
        .for_each(|name| has(&output, &format!("{name} is worse in p99.9")));
}

#[test]
fn one_anchor_that_moves_far_hides_no_slowdown_and_raises_no_alarm() {
    let compare = |factor: fn(&str, &Value) -> f64, status| {
        Folder::new()
            .with("old", REFERENCE)
            .with("new", &slowed(factor))
            .run("compare old new", status)
            .out
    };
    has(&compare(|name, _| if name == "lru" { 0.3 } else { 1.0 }, 0), "The baseline lru");
    let both = |name: &str, _: &Value| match name {
        "priority-queue" => 3.0,
        "slab" => 1.3,
        _ => 1.0,
    };
    has(&compare(both, 1), "slab is slower");
    let in_one_workload = |name: &str, cell: &Value| {
        if cell["workload"] == "bound" && ["priority-queue", "slab"].contains(&name) {
            2.0
        } else {
            1.0
        }
    };
    has(&compare(in_one_workload, 1), "slab is slower");
    let all_ours = |name: &str, cell: &Value| match (cell["workload"] == "levels", name) {
        (false, _) => 1.0,
        (_, "priority-queue") => 0.78,
        _ => 5.0,
    };
    has(&compare(all_ours, 1), "tournament is slower");
    let two = |name: &str, _: &Value| if ["lru", "schnellru"].contains(&name) { 2.0 } else { 1.0 };
    has(&compare(two, 2), "The baseline crates disagree");
}

#[test]
fn what_may_be_worse_is_no_pass_and_says_what_to_run_again() {
    let noisy = each_run(|run, name, cell| {
        if name == "slab" && cell["workload"] == "zipf" && cell["capacity"] == 200_000 {
            let times = run["ns_per_call"].as_array_mut().unwrap().chunks_mut(3);
            // Twice as slow, with half of the instances a hundred times below that and half above.
            let instances = times.len();
            for (at, times) in times.enumerate() {
                let factor = 2.0 * 100_f64.powi((2 * at + 1).cmp(&instances) as i32);
                times.iter_mut().for_each(|time| *time = (factor * time.as_f64().unwrap()).into());
            }
        }
    });
    let folder = Folder::new().with("old", REFERENCE).with("noisy", &noisy);
    has(&folder.run("compare old noisy", 2).out, "with --workload zipf --capacity 200000");

    let cut_short = edited(|results| results["hunts"][3]["is_cut_short"] = true.into());
    let cliff =
        edited(|results| results["hunts"][3]["cliffs"] = results["hunts"][0]["cliffs"].clone());
    let folder = folder.with("short", &cut_short).with("cliff", &cliff);
    has(&folder.run("compare short cliff", 2).out, "had not looked for");
}
