//! Tests of `grimoire run` and `grimoire replay`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Folder, has};

#[test]
fn every_implementation_plays_a_script() {
    let folder = Folder::new()
        .with("s", "new 1\nprepare ward 2 2\nbind ward\nheld\ncast ward\ncast ward\ncast ward");
    for choice in ["", "--impl linear", "--impl btree", "--impl Slab", "--impl tournament"] {
        let out = folder.run(&format!("run {choice} s"), 0).out;
        assert_eq!(out, "true\ntrue\n[\"ward\"]\n1\n0\n-1\n");
    }
    folder.refuses("run --impl nope s", "the names are linear, btree, slab, tournament");
}

#[test]
fn a_bad_line_keeps_the_answers_before_it() {
    let output = Folder::new().with("s", "new 1\nheld\ncast Ward\nheld\n").run("run s", 2);
    assert_eq!(output.out, "[]\n");
    has(&output.err, "s, line 3: bad name \"Ward\"");
}

#[test]
fn each_answer_comes_before_the_next_call_and_a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("run -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (calls, answer) in [("new 1\r\nprepare a 1 2\r\n", "true"), ("cast a\n# wait\n\n", "1")] {
        input.write_all(calls.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(answers);
    input.write_all(b"held\n").unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn replay_counts_hits_evictions_and_refusals() {
    let folder = Folder::new().with("t.csv", "key,power\na,2\nb,1\na,2\nc,3\na,2\n");
    let rows = folder.json("replay t.csv --capacity 1,2,0 --json");
    let counts = |at: usize| {
        ["capacity", "requests", "hits", "evictions", "refusals"]
            .map(|key| rows[at][key].as_u64().unwrap())
    };
    assert_eq!([0, 1, 2].map(counts), [[1, 5, 1, 1, 2], [2, 5, 2, 1, 0], [0, 5, 0, 0, 5]]);

    let output = folder.run("replay t.csv --capacity 2", 0);
    has(&output.out, "40.00%");
    has(&output.err, "5 requests, 3 distinct keys");
    folder.refuses("replay t.csv --capacity 10,000", "write 10000");
    let folder = folder.with("o.tsv", "key\n\"a\"\na\n");
    assert_eq!(folder.json("replay o.tsv --json")[0]["distinct_keys"], 2);
    folder.refuses("replay missing --capacity 1", "cannot open missing");
}

#[test]
fn replay_answers_how_big_and_how_good() {
    let loops: String = (0..2000).map(|at| format!("{}\n", at % 100)).collect();
    let folder = Folder::new()
        .with("loop", &loops)
        .with("t.csv", "key,size,power\na,600,1\nb,600,2\na,600,1\n");
    let curve = folder.json("replay loop --json");
    let counts = |at: usize| {
        ["capacity", "hits", "optimal_hits"].map(|key| curve[at][key].as_u64().unwrap())
    };
    assert_eq!([0, 6].map(counts), [[1, 0, 0], [100, 1900, 1900]]);
    let out = folder.run("replay loop", 0).out;
    has(&out, "LearningCache does clearly better");
    has(&out, "stores every missed key");

    has(&folder.run("replay loop --target 60%", 0).out, "60% needs a capacity of 100");
    has(&folder.run("replay loop --target 96", 1).out, "with room for every key gets only 95.00%");
    assert_eq!(folder.run("replay loop --target 96% --json", 1).out, "[]\n");
    assert_eq!(folder.json("replay loop --target 100% --warm-up 100 --json")[0]["hits"], 1900);

    let rows = folder.json("replay t.csv --size size --capacity 1KiB,2kB --headroom --json");
    assert_eq!([0, 1].map(|at| rows[at]["hit_bytes"].as_u64().unwrap()), [0, 600]);
    assert_eq!(rows[0]["capacity"], 1024);
    assert_eq!(rows[0].get("optimal_hits"), Some(&serde_json::Value::Null));
    folder.refuses("replay loop --capacity 1MiB", "--size");
    folder.refuses("replay loop --warm-up 2000", "leaves none");
}

#[test]
fn replay_sizes_a_cache_in_bytes_and_says_what_would_help() {
    let rows: String =
        (0..50).map(|at| format!("small,1000,{at}\nlarge{at},10000,{at}\n")).collect();
    let folder = Folder::new().with("t.csv", &format!("key,size,at\n{rows}"));
    let output = folder.run("replay t.csv --size size --capacity 1kB,10kB", 0).out;
    has(&output, "from 0.00% to 49.00%: pass --max-size 8KiB.");
    has(
        &output,
        "gets fewer hits than a capacity of 1000 B: the larger cache admits larger objects",
    );
    let json = |flags: &str| folder.json(&format!("replay t.csv --size size --json {flags}"));
    assert_eq!(json("--capacity 10kB --max-size 8KiB")[0]["hits"], 49);
    assert_eq!(json("--target 49% --in-bytes")[0]["capacity"], 1000);
    assert!((11_200..11_400).contains(&json("--target 49%")[0]["memory_bytes"].as_u64().unwrap()));
    assert_eq!(json("").as_array().unwrap().last().unwrap()["capacity"], 501_000);

    let point = &json("--capacity 9 --time at --time-unit s --ttl 10s --first 80")[0];
    let counts = ["requests", "first_read_misses", "expired_misses"]
        .map(|field| point[field].as_u64().unwrap());
    assert_eq!(counts, [80, 41, 3]);
    folder.refuses("replay t.csv --size size --capacity 1,024KiB", "one size or two capacities");
    folder.refuses("replay t.csv --ttl 1h", "needs times");
    folder.refuses("replay t.csv --size none --max-size 1MiB", "needs sizes");
}
