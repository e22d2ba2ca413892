//! `replay` and `pick` on servers' logs.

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
