use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Folder, has};

#[test]
fn every_implementation_plays_a_script() {
    let folder = Folder::new()
        .with("s", "new 1\nprepare ward 2 2\nbind ward\nheld\ncast ward\ncast ward\ncast ward");
    for choice in ["", "--impl linear", "--impl btree", "--impl Slab", "--impl tournament"] {
        assert_eq!(
            folder.run(&format!("run {choice} s"), 0).out,
            "true\ntrue\n[\"ward\"]\n1\n0\n-1\n"
        );
    }
    folder.refuses("run --impl nope s", "there are linear, btree, slab, tournament");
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
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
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
    folder.refuses("replay missing --capacity 1", "cannot open missing");
}
