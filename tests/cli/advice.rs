//! Tests of the verdict that `pick --trace` gives for a log.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use crate::{Folder, has};

const FILES: [&str; 3] = ["summary.md", "index.html", "throughput.svg"];

/// Twenty hot keys of 10 bytes, each after three that never come again. LRU forgets the hot ones
/// at a capacity of 60 or less, unless they come twice in a row.
fn scanned() -> String {
    let rows =
        (0..600).map(|at| format!("hot{0},10\nhot{0},10\na{at},10\nb{at},10\nc{at},10\n", at % 20));
    "key,size\n".to_owned() + &rows.collect::<String>()
}

fn stored(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("results.json")).unwrap()
}

#[test]
fn every_report_names_the_one_cache_with_which_a_request_costs_least() {
    let folder = Folder::new().with("t.csv", &scanned());
    let terminal = folder.run("pick --quick --trace t.csv --capacity 16 --out .", 0).out;
    let headline = terminal.lines().next().unwrap();
    assert!(headline.starts_with("Ship LearningCache at capacity 16:"), "{terminal}");
    for part in
        ["is assumed", "higher than that of Cache", "cargo add grimoire-cache", "one thread"]
    {
        has(&terminal, part);
    }
    let [summary, page, chart] = FILES.map(|file| folder.read(file));
    [&summary, &page].iter().for_each(|text| has(text, headline));
    for text in [&terminal, &summary, &page, &chart] {
        let words = ["spell", "tournament", "Grimoires", "2 threads"];
        assert!(words.iter().all(|word| !text.contains(word)), "{text}");
    }

    let mut results = stored(&folder);
    let verdict = &results["verdict"];
    assert_eq!(verdict["ship"], "LearningCache");
    assert_eq!(verdict["miss_cost_ns"], 100_000);
    assert_eq!((&verdict["winner"], &verdict["outcome"]), (&verdict["ship"], &"winner".into()));
    let names = |part: &str, field: &str| {
        let items = results.pointer(part).unwrap().as_array().unwrap();
        Vec::from_iter(items.iter().map(|it| &it[field]))
    };
    let raced = names("/races/0/contenders", "name");
    assert!(names("/checks", "contender") == raced && names("/hunts", "contender") == raced);
    assert!(!results.to_string().contains("tournament"));
    let hits = &results["races"][0]["cells"][0]["replay"]["candidates"];
    assert_eq!(hits["lru"]["hits"], json!([600]));
    assert_eq!(hits["quick_cache"]["hits"].as_array().unwrap().len(), 5);

    results["provenance"]["debug_build"] = false.into();
    let folder = folder.with("old", &results.to_string());
    let mut worse = results.clone();
    worse["races"][0]["cells"][0]["replay"]["candidates"]["Cache"]["hits"][0] = 599.into();
    worse["curve"][0]["requests"] = 6000.into();
    worse["curve"].as_array_mut().unwrap().pop();
    let folder = folder.with("new", &worse.to_string());
    let output = folder.run("compare old new", 1).out;
    has(&output, "hits of Cache at capacity 16 fell from 600 to 599");
    has(&output, "missing 1 hit count");
    has(&output, "to 600 of 6,000 requests");
    worse["checks"][0]["finding"] = "wrong".into();
    let mut text = worse.to_string().replace("\"Cache\"", "\"other\"");
    text = text.replacen("\"contender\":\"other\"", "\"contender\":\"Cache\"", 1);
    let folder = folder.with("failed", &text);
    has(&folder.run("compare old failed", 1).out, "Cache fails the checks");

    // With misses that cost nothing, the fastest is the cheapest.
    for run in results["races"][0]["cells"][0]["runs"].as_array_mut().unwrap() {
        let time = if run["contender"] == "hashlink" { 10.0 } else { 50.0 };
        run["ns_per_call"].as_array_mut().unwrap().fill(time.into());
    }
    results["log"]["miss_cost_ns"] = 0.into();
    let terminal = folder.with("edited", &results.to_string()).run("report edited", 0).out;
    assert!(terminal.starts_with("Ship hashlink") && !terminal.contains("assumed"), "{terminal}");
    has(&terminal, "request is hashlink if a miss costs under ");
    has(&terminal, ", and LearningCache if a miss costs more.");
}

#[test]
fn a_budget_in_bytes_races_the_caches_that_take_weights() {
    let log = scanned() + "large,9999\nlarge,9999\nempty,0\nempty,0\n";
    let folder = Folder::new().with("t.csv", &log);
    let flags = "t.csv --size size --capacity 600B --warm-up 5";
    let pick = format!("pick --quick --miss-cost 2ms --out . --trace {flags}");
    has(&folder.run(&pick, 0).out, "costs 2 ms");
    let (results, replayed) =
        (stored(&folder), folder.json(&format!("replay {flags} --impl GdsfCache --json")));
    assert_eq!(results["verdict"]["miss_cost_ns"], 2_000_000);
    let served = results["races"][0]["cells"][0]["replay"]["candidates"].as_object().unwrap();
    let names = ["GdsfCache", "LearningCache", "WeightedCache", "clru", "quick_cache"];
    assert!(served.keys().eq(names));
    assert_eq!(results["verdict"]["left_out"], json!(["moka"]));
    assert_eq!(served["WeightedCache"]["hits"][0], replayed[0]["hits"]);
    assert_eq!(served["clru"]["hits"][0], replayed[0]["hits"]);
    assert_eq!(served["GdsfCache"]["hits"][0], replayed[0]["contender_hits"]["GdsfCache"]);
    assert_eq!(results["verdict"]["pardons"], json!([{ "contender": "clru", "call": "resize" }]));
    has(&folder.read("summary.md"), "Do not call resize on clru");
    has(
        &folder.read("index.html"),
        "clru fails with resize, a call that none of the timed workloads makes.",
    );
}

#[test]
fn a_cache_that_cannot_help_is_said_not_to() {
    let out = Folder::new().with("t", "a\na\n").run("pick --quick --trace t --capacity 0", 0).out;
    assert!(out.contains("no cache is worth having") && !out.contains("spell"), "{out}");
}

#[test]
fn a_race_that_was_stored_with_no_replays_gets_a_verdict_from_its_grimoires_hits() {
    let folder = Folder::with_old(include_bytes!("../data/results-v2-trace.json.gz"));
    let terminal = folder.run("report old", 0).out;
    has(&terminal, "at capacity 60: 20.00% of requests hit");
    has(&terminal, "Among the Grimoires");
}

#[test]
fn a_run_of_format_2_on_a_log_is_drawn_as_it_was_and_compared_without_its_hidden_grimoires() {
    let folder = Folder::with_old(include_bytes!("../data/results-v2-log.json.gz"));
    folder.run("report old", 0);
    assert_eq!(folder.read("summary.md"), include_str!("../data/summary-v2-log.md"));
    let output = folder.run("compare old old", 0).out;
    assert!(output.contains("Cache") && !output.contains("tournament"), "{output}");
}

#[test]
fn a_run_of_format_3_keeps_its_verdict() {
    let folder = Folder::with_old(include_bytes!("../data/results-v3-target.json.gz"));
    let terminal = folder.run("report old", 0).out;
    has(&terminal, "Ship GdsfCache at capacity 7.21 KiB: 60.04%");
    has(&terminal, "29.32 KiB");
    has(&terminal, "memory is an estimate");
    has(&folder.run("compare old old", 0).out, "No slowdown beyond noise.");
}

/// Popular keys, with sizes of 1 to 4,096 bytes and two powers, a second apart.
fn seeded_log(seed: u64, requests: usize) -> String {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let row = |time| {
        let key = rng.random_range(1..30_u64) * rng.random_range(1..30);
        format!("{time},k{key},{},{}\n", 1 << (key % 13), 1 + key % 2)
    };
    "time_s,key,size,level\n".to_owned() + &String::from_iter((0..requests).map(row))
}

#[test]
fn pick_counts_the_hits_that_replay_does() {
    for (seed, lru, flags) in [
        (1, None, "--power level --ttl 300s --max-size 1KiB --warm-up 500 --capacity 90"),
        (2, Some("lru"), "--ttl 500s --warm-up 100 --capacity 40,150"),
        (3, Some("clru"), "--ttl 900s --max-size 2KiB --capacity 20KiB"),
    ] {
        let folder = Folder::new().with("t.csv", &seeded_log(seed, 3000));
        let replayed = folder.json(&format!("replay t.csv --key key {flags} --json"));
        let out =
            folder.run(&format!("pick --quick --out . --trace t.csv --key key {flags}"), 0).out;
        let (results, replayed) = (stored(&folder), replayed.as_array().unwrap());
        for (cell, point) in results["races"][0]["cells"].as_array().unwrap().iter().zip(replayed) {
            assert!(
                ["capacity", "requests", "hits"].iter().all(|it| cell["replay"][it] == point[it])
            );
            if let Some(lru) = lru {
                assert_eq!(cell["replay"]["candidates"][lru]["hits"], json!([point["hits"]]));
            }
        }
        let [hits, requests] =
            ["hits", "requests"].map(|it| replayed.last().unwrap()[it].as_f64().unwrap());
        has(&out, &format!("{:.2}%", 100.0 * hits / requests));
    }
}

#[test]
fn for_a_target_each_candidate_is_sized_and_the_smallest_is_shipped() {
    let folder = Folder::new().with("t.csv", &seeded_log(3, 5000));
    let out =
        folder.run("pick --quick --out . --trace t.csv --key key --target 60% --in-bytes", 0).out;
    let verdict = &stored(&folder)["verdict"];
    let candidates = verdict["candidates"].as_array().unwrap();
    assert!(candidates.iter().all(|it| it["hit_ratio"].as_f64().unwrap() >= 0.6), "{out}");
    let lru = candidates.iter().find(|it| it["contender"] == "WeightedCache").unwrap();
    let replayed = folder.json("replay t.csv --key key --target 60% --in-bytes --json");
    assert_eq!(replayed[0]["memory_bytes"].as_u64().unwrap(), lru["memory_bytes"]);
    assert!(verdict["ship"] == "GdsfCache" && verdict["capacity"] == candidates[0]["capacity"]);
    assert!(4 * verdict["capacity"].as_u64().unwrap() < lru["capacity"].as_u64().unwrap(), "{out}");
    has(&out.replace('_', ""), &format!("const CAPACITY: usize = {};", verdict["capacity"]));
    has(&folder.read("index.html"), ">target");
    has(&folder.read("index.html"), ">GdsfCache, ");
    has(&out, "fetches more bytes than");
    has(&out, "pass --max-size");
    let err = folder.run("pick --out . --trace t.csv --key key --target 99%", 1).err;
    has(&err, "cannot be reached");
    has(&folder.run("replay t.csv --key key", 0).out, "LearningCache does clearly better");
}

#[test]
fn the_hits_are_of_the_whole_log_and_the_times_of_a_typical_part() {
    // A preload, and then even reads of all its keys. That is more than a quick run times.
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let writes = (0..70_000).map(|at| format!("set,k{}\n", at % 3000));
    let reads = (0..70_000).map(|_| format!("get,k{}\n", rng.random_range(0..3000)));
    let log = "op,key\n".to_owned() + &String::from_iter(writes.chain(reads));
    let folder = Folder::new().with("t.csv", &log);
    let output = folder.run("pick --quick --out . --trace t.csv --key key", 0);
    has(&output.err, "timed: 30,000 requests");
    let point =
        &stored(&folder)["races"][0]["cells"].as_array().unwrap().last().unwrap()["replay"].clone();
    assert_eq!(point["requests"], 70_000);
    assert!((2800..2900).contains(&point["capacity"].as_u64().unwrap()), "{point}");
}
