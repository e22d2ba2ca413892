//! Tests of `replay` and `pick` on servers' logs.

use std::fs::File;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

use crate::{Folder, has};

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/logs");

#[test]
fn each_small_log_gets_its_right_answer() {
    for case in include_str!("../data/logs/cases.tsv").lines().skip(1) {
        let [file, options, right, why] = Vec::from_iter(case.split('\t')).try_into().unwrap();
        let has_size = options.contains("--capacity") || options.contains("--target");
        let size = if has_size { "" } else { "--capacity 10" };
        let command = format!("replay '{LOGS}/{file}' {options} {size} --json");
        if let Some(words) = right.strip_prefix("refused: ") {
            Folder::new().refuses(&command, words);
            continue;
        }
        let answer = &Folder::new().json(&command)[0];
        for claim in right.split(' ') {
            let (field, wanted) = claim.split_once('=').unwrap();
            let found = answer[field.trim_end_matches(['<', '>'])].as_u64().unwrap();
            let order = found.cmp(&wanted.parse().unwrap());
            let holds = order.is_eq() || field.ends_with(if order.is_lt() { '<' } else { '>' });
            assert!(holds, "{file}: {claim}, since {why}; found {found}");
        }
    }
}

#[test]
fn a_log_that_is_too_short_says_so_and_its_target_fails() {
    let replay = format!("replay '{LOGS}/redis-warm.monitor' --unwritten held");
    let output = Folder::new().run(&format!("{replay} --target 70%"), 1).out;
    has(&output, "too short");
    has(&output, "2 first reads");
    assert!(!output.contains("cannot be reached"), "{output}");
    has(
        &Folder::new().json(&format!("{replay} --capacity 9 --json"))[0]["notes"].to_string(),
        "too short",
    );
}

/// Simulates a service with an LRU cache of 300 entries, and returns its logged hits. The log begins
/// after `unlogged` requests.
fn serve(unlogged: u32, ttl: u32, mut log: impl FnMut(u32, &str, bool)) -> u64 {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let (mut cache, mut hits) = (lru::LruCache::new(300.try_into().unwrap()), 0);
    for now in 0..unlogged + 5000 {
        let key = format!("k{}", 2000_f64.powf(rng.random()) as u32);
        let hit = cache.get(&key).is_some_and(|&stored| now - stored < ttl);
        if now >= unlogged {
            log(now, &key, hit);
            hits += u64::from(hit);
        }
        if !hit {
            cache.put(key, now);
        }
    }
    hits
}

fn with_log_of(unlogged: u32, ttl: u32) -> Folder {
    let mut text = "time_s,key,hit\n".to_owned();
    serve(unlogged, ttl, |now, key, hit| text += &format!("{now},{key},{hit}\n"));
    Folder::new().with("t.csv", &text)
}

#[test]
fn a_warm_cache_is_compared_with_a_warm_replay() {
    let folder = with_log_of(2000, u32::MAX);
    let points = folder.json("replay t.csv --capacity 300,9000 --json");
    assert!(points[0]["hits"] == points[0]["recorded_hits"] && points[0]["requests"] != 5000);
    assert!(points[1]["too_short"] == true && points[1]["requests"] == 5000);
    folder.run("pick --quick --trace t.csv --capacity 300 --out r", 0);
    let results: Value = serde_json::from_str(&folder.read("r/results.json")).unwrap();
    assert_eq!(
        results["races"][0]["cells"][0]["replay"]["candidates"]["lru"]["hits"][0],
        points[0]["hits"]
    );
    has(&folder.run("replay t.csv", 0).out, "too short to show where");
    folder.refuses("replay t.csv --out r", "holds a report of pick");
}

#[test]
fn expiry_warms_a_replay_only_if_the_log_spans_two_times_to_live() {
    for (ttl, requests) in [(2000, 3000), (3000, 5000)] {
        let command = format!("replay t.csv --ttl {ttl}s --capacity 9000 --json");
        let point = &with_log_of(2000, ttl).json(&command)[0];
        assert!(point["requests"].as_u64().unwrap().abs_diff(requests) <= 1, "{point}");
        assert_eq!(point["too_short"] == true, requests == 5000, "{point}");
    }
}

#[test]
fn no_size_is_advised_while_the_replay_disagrees_with_the_real_cache() {
    let (folder, headline) = (with_log_of(0, 300), "The replay disagrees with the real cache");
    for (flags, status) in
        [("", 0), ("--capacity 50", 0), ("--target 10%", 1), ("--ttl 300s --server-capacity 20", 0)]
    {
        let out = folder.run(&format!("replay t.csv {flags}"), status).out;
        assert!(
            out.starts_with(headline) && !out.contains("needs") && !out.contains("Past"),
            "{out}"
        );
    }
    has(&folder.run("pick --quick --trace t.csv", 1).err, headline);
    for settled in [
        "--ttl 300s",
        "--ttl 300s --server-capacity 300",
        "--ignore-ttl --ttl 900s",
        "--ignore-recorded",
    ] {
        has(&folder.run(&format!("replay t.csv --target 10% {settled}"), 0).out, "10% needs");
    }
}

#[test]
fn with_no_question_the_answer_comes_first_and_the_curves_go_on_a_page() {
    let folder = with_log_of(0, u32::MAX);
    let out = folder.run("replay t.csv --out page", 0).out;
    let starts = [
        "t.csv: 5,000 requests",
        "The log records",
        "Past a capacity",
        "The highest possible hit ratio",
        "",
    ];
    assert!(out.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{out}");
    assert!(
        out.matches("capacity  LRU hit ratio").count() == 1 && out.lines().count() < 25,
        "{out}"
    );
    let (_, size) = out.split_once("gets the same hit ratio at about a capacity of ").expect(&out);
    assert!((285..315).contains(&size[..3].parse::<u32>().expect(&out)), "{out}");
    has(&folder.read("page/index.html"), "<svg");
    let redis = folder.run(&format!("replay '{LOGS}/redis-refill-renews-ttl.monitor'"), 0).out;
    assert!(redis.contains("maxmemory") && !redis.contains("quick_cache"), "{redis}");
}

#[test]
fn the_manuals_recipe_gives_a_service_its_own_hits_back() {
    let (folder, manual) = (Folder::new(), include_str!("../../docs/your-workload.md"));
    let recipe =
        manual.split("## Start from no log").nth(1).unwrap().split("\n## ").next().unwrap();
    let code = recipe.split("```rust").nth(1).unwrap().split("```").next().unwrap();
    let without_space = |text: &str| text.replace(char::is_whitespace, "");
    for line in code.lines().skip(1).filter(|line| !line.starts_with("//")) {
        has(&without_space(include_str!("logs.rs")), &without_space(line));
    }

    let file = File::create(folder.0.path().join("service.jsonl")).unwrap();
    tracing_subscriber::fmt().json().with_writer(file).init();
    tracing::info!(status = "listening");
    let hits = serve(0, u32::MAX, |_, key, hit| {
        let value = [0_u8; 100];
        let _span =
            tracing::info_span!("request", method = "POST", status = 500, key = 1).entered();
        tracing::info!(target: "cache", key, hit, size = value.len());
    });

    let commands =
        recipe.lines().filter_map(|line| line.strip_prefix("grimoire ")?.split('#').next());
    let [replay, pick] = Vec::from_iter(commands).try_into().unwrap();
    has(&folder.run(replay, 0).out, &format!("{:.2}% for the real cache", hits as f64 / 50.0));
    let point = &folder.json(&format!("{replay} --capacity 300 --json"))[0];
    assert!(point["hits"] == hits && point["recorded_hits"] == hits, "{point}");
    folder.run(&format!("{pick} --quick"), 0);
}

#[test]
fn a_suggested_flag_can_be_added_to_the_command() {
    let folder = Folder::new().with("t.csv", "host,url,op\na.example,/,2a\nb.example,/,28\n");
    let mut command = "replay t.csv --capacity 9 --json --key url --op op".to_owned();
    for flags in ["--reads 28 --writes 2a", "--key host,url"] {
        folder.refuses(&command, flags);
        command = format!("{command} {flags}");
    }
    assert_eq!(folder.json(&command)[0]["requests"], 1);
    assert_eq!(folder.json(&format!("{command} --op none"))[0]["requests"], 2);
}

#[test]
fn what_was_left_out_reaches_every_file_of_the_report() {
    let line = |day, method, key: u32| {
        format!("h - - [0{day}/Mar/2024:10:00:00 +0000] \"{method} /{key} HTTP/1.1\" 200 5 MISS\n")
    };
    let log = |day| {
        String::from_iter((0..300).map(|at| line(day, "GET", at % 40))) + &line(day, "POST", 0)
    };
    let folder = Folder::new().with("access.log", &log(2)).with("access.log.1", &log(1));
    let answer = &folder.json("replay access.log access.log.1 --capacity 1KiB --json")[0];
    assert_eq!((&answer["left_out"]["POST"], &answer["recorded_hits"]), (&2.into(), &0.into()));
    has(&answer["notes"].to_string(), "lower bound");

    folder.run("pick --quick --trace access.log access.log.1 --capacity 20 --out r", 0);
    for file in ["r/index.html", "r/summary.md", "r/results.json"] {
        has(&folder.read(file).replace('\\', ""), "left out: POST (2)");
    }
    has(&folder.read("r/summary.md"), "records a hit ratio of 0.00%");
}
