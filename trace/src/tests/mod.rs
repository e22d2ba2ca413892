//! Tests of reading traces, and helpers that all the tests share.

mod columns;
mod logs;
mod memcached;
mod redis;
mod web;

use clap::{Args, Command, FromArgMatches};

use super::*;

pub(super) const QUIETLY: Progress<'static> = &|_| {};

/// Parses options that are written as the command's flags are, in a shell.
fn options(flags: &str) -> Options {
    let command = Options::augment_args(Command::new("replay")).no_binary_name(true);
    Options::from_arg_matches(&command.try_get_matches_from(shlex::split(flags).unwrap()).unwrap())
        .unwrap()
}

pub(super) fn read_bytes(file: &str, bytes: &[u8], flags: &str) -> Result<Trace, String> {
    Trace::read(file, bytes, &options(flags), QUIETLY).map_err(|error| error.to_string())
}

pub(super) fn read(file: &str, text: &str, flags: &str) -> Result<Trace, String> {
    read_bytes(file, text.as_bytes(), flags)
}

const LOG: &str = concat!(
    "h - - [1/Jan/2024:00:00:00 +0000] \"GET /a?x=1 HTTP/1.1\" 200 5 \"-\" \"Some Browser\"\n",
    "h - - [1/Jan/2024:00:00:01 +0000] \"-\" 408 -\n",
    "h - a user [1/Jan/2024:00:00:02 +0000] \"HEAD /a?x=\\\"2\" 200 -\n",
    "h - - [1/Jan/2024:00:00:03 +0000] \"POST /a?x=1 HTTP/2.0\" 200 7\n",
    "h - - [1/Jan/2024:00:00:03 +0000] \"GET /a?x=1 HTTP/2.0\" 200 7 \"http://cut\n",
);

pub(super) fn point_at(trace: &Trace, capacity: Capacity) -> Point {
    Curve::new(trace, 0, QUIETLY).unwrap().at(&[capacity]).unwrap()[0]
}

/// The result on a cache that is large enough for every key.
fn ample(trace: &Trace) -> Point {
    point_at(trace, Capacity::Entries(999))
}

/// The requests and the hits on that cache.
fn counts(trace: &Trace) -> (u64, u64) {
    (ample(trace).requests, ample(trace).hits)
}

fn sizes(trace: &Trace) -> Vec<u64> {
    trace.events().filter_map(|event| event.size).collect()
}

fn names(trace: &Trace) -> Vec<String> {
    trace.names.iter().map(|name| String::from_utf8_lossy(name).into()).collect()
}

#[test]
fn operations_repeats_and_ranges_count_as_they_should() {
    let redis = concat!(
        "OK\n1.1 [0 [::1]:5] \"set\" \"a\\x41\" \"v \\\"\"\n1.2 [0 h:5] \"MGET\" \"aA\" \"b\"\n",
        "1.3 [1 lua] \"GET\" \"b\"\n1.4 [0 h:5] \"PING\"\n1.5 [0 h:5] \"DEL\" \"x\" \"b\"\n1.6 [0 h:5] \"GET\" \"b\"\n"
    );
    let msr =
        "1,w,0,Read,1024,1536,5\n2,w,0,Write,0,512,5\n3,w,0,read,0,1536,5\n4,w,1,Read,1024,512,5";
    for (file, text, flags, expected) in [
        ("t.csv", "op,key\nGET,a\nDELETE,a\nGet,a\n", "--op op", (2, 0)),
        ("t.csv", "op,key\nGET,a\nDELETE,a\nGet,a\n", "--op none", (3, 2)),
        ("t.csv", "a,4\nb,3\nc,1\n", "--key 1 --repeat 2", (8, 5)),
        (
            "t.jsonl",
            "{\"op\":\"del\",\"key\":1}\n{\"key\":1,\"op\":\"set\",\"n\":3}\n{\"key\":1,\"op\":\"get\",\"n\":3}",
            "--op op --size n",
            (1, 1),
        ),
        (
            "t",
            "0,a,1,5,1,add,0\n1,a,1,5,1,gets,0\n2,a,1,0,1,delete,0\n3,a,1,5,1,get,0",
            "--format twitter",
            (2, 1),
        ),
        // An increment keeps the TTL.
        ("t", "0,k,1,1,1,set,10\n1,k,1,1,1,incr,0\n100,k,1,1,1,get,0", "--format twitter", (1, 0)),
        ("t", msr, "--format msr", (7, 1)),
        ("t", "1;w;0;\"Read\";0;512;5\n2;W;0;Read;0;512;5", "--format msr", (2, 1)),
        ("t", redis, "--format redis", (4, 1)),
    ] {
        assert_eq!(counts(&read(file, text, flags).unwrap()), expected, "{text}");
    }
    assert!(read("t", redis, "--format redis").unwrap().account("t").contains("PING (1)"));
}

#[test]
fn binary_records_read_whole_or_not_at_all() {
    let oracle =
        |key: u64| [&[0; 4][..], &key.to_le_bytes(), &9_u32.to_le_bytes(), &[0xff; 8]].concat();
    for (bytes, format, size) in [
        ([7_u32, 8, 7].map(u32::to_be_bytes).concat(), "--format be32", None),
        ([7_u64, 8, 7].map(u64::to_be_bytes).concat(), "--format be64", None),
        ([7, 8, 7].map(oracle).concat(), "--format oracle-general", Some(9)),
    ] {
        let trace = read_bytes("t", &bytes, format).unwrap();
        assert_eq!(trace.events.keys, [0, 1, 0]);
        assert_eq!((trace.name(1), trace.event(1).size), (&b"8"[..], size));
        let error = read_bytes("t", &bytes[..bytes.len() - 1], format).unwrap_err();
        assert!(error.contains("record 3 is cut off"), "{error}");
    }
    assert!(read("t", &"123\n".repeat(50), "--format be32").unwrap_err().contains("this is text"));
}

#[test]
fn bad_lines_can_be_skipped_and_are_then_counted() {
    let text = "key,n\na,1\nb\nc\0\0,1\n\"d,1\na,1\n";
    assert!(read("t.csv", text, "").unwrap_err().contains("--skip-bad-lines"));
    let trace = read("t.csv", text, "--skip-bad-lines").unwrap();
    assert_eq!(counts(&trace), (2, 1));
    assert!(trace.account("t").contains("skipped 3 bad lines. The first: t.csv, line"));
}

#[test]
fn the_account_shows_the_first_keys_and_the_columns_that_were_read() {
    let account = read("t.csv", "key,Method,size\n/a,GET,5\n", "").unwrap().account("t");
    for part in ["1 request, 1 distinct key", "keys: \"/a\"", "operation in column \"Method\""] {
        assert!(account.contains(part), "{account}");
    }
}

#[test]
fn a_stray_word_is_a_bad_line_at_either_end_and_a_request_between() {
    let rows = "1,a\n2,b\n3,a\n4,b\n";
    for (text, line) in
        [(format!("n,key\n{rows}rows,4\n"), 6), (format!("n,key\nwhen,who\n{rows}"), 2)]
    {
        let error = read("t.csv", &text, "").unwrap_err();
        assert!(
            error.contains(&format!("line {line}: this")) && error.contains("has a word"),
            "{error}"
        );
        assert_eq!(read("t.csv", &text, "--skip-bad-lines").unwrap().requests(), 4);
    }
    let text = format!("n,key\n{}guest,a\n{rows}guest,b\n", rows.repeat(20));
    assert_eq!(read("t.csv", &text, "").unwrap().requests(), 86);
    let text = format!("n,key\nguest,x\n{}guest,x\n{rows}", rows.repeat(20));
    assert_eq!(read("t.csv", &text, "").unwrap().requests(), 86);
    assert_eq!(read("t.csv", &format!("n,key\n{rows}timeout,a"), "").unwrap().requests(), 5);
}

#[test]
fn a_delete_has_no_power() {
    assert!(read("t.csv", "key,op,power\na,get,5\na,del,\n", "--op op").unwrap().is_plain_lru());
}

#[test]
fn too_many_requests_are_refused_before_any_is_stored() {
    let error = read("t.lis", &"7 65536 0 0\n".repeat(3052), "--skip-bad-lines").unwrap_err();
    assert!(error.contains("line 3052: more than the limit of 200,000,000"), "{error}");
}

#[test]
fn every_format_and_layout_gives_the_same_requests() {
    for (file, text, flags) in [
        ("t", "7\n8\n7\n", ""),
        ("t.trace.gz", "\u{feff}7 \r\n*\r\n\r\n8\r\n7", ""),
        ("t.txt", "Aa\naa\nAa\n", ""),
        ("t.txt", "GET /a\nGET /b\nGET /a\n", "--format keys"),
        ("t.LIS.zst", "# note\n7 2 0 0\n\n7\t1 0 1\n", ""),
        ("t.csv", "7\n8\n7\n", ""),
        ("t.csv", "Key\nx\ny\nx\n", ""),
        ("t.csv", "key\nb\n1a\nb\n", ""),
        ("t.csv", "key\n[a]\nb\n[a]\n", ""),
        ("t.csv", "My trace\nkey\nkey\ny\nkey\n", ""),
        ("t.csv", "time key\n1 x\n2 y\n3 x\n", "--delimiter space"),
        ("t.csv", "time,lbn\n1,7\n2,8\n3,7\n", "--key LBN"),
        ("t.csv", "time,lbn\n1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "time;key\n1,5;7\n2,5;8\n3,5;7\n", ""),
        ("t.tsv", "time\tkey\n1\ta,b\n2\tc\n3\ta,b\n", ""),
        (
            "t.csv",
            "My trace, day one\n\ntime,key,op\n1,7,r\n,,\n2, 8,r\ntime,key,op\n3,\"7\",R,\n",
            "",
        ),
        ("t.csv", "My trace,\ntime,lbn\n1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "a,x\nb,y\nc,x\n", "--key 2 --no-header"),
        ("t.csv", "who,id\na,x\nb,y\nc,x\n", "--key 2 --header"),
        ("t.tsv", "time\tkey\n1\t\"a\"b\n2\tab\n3\t\"a\"b\n", ""),
        ("t.tsv", "\"time\"\t\"key\"\n1\t\"a\n2\ta\n3\t\"a\n", ""),
        ("t.csv", "time, \"key\"\n1, \"a\"\n2, \"a, b\"\n3, a\n", ""),
        ("t.csv", "key,n\ntotal,1\nb,1\ntotal,1\n", ""),
        ("t.csv", "time,key\ns,id\n1,7\n2,8\n3,7\nTotal,14\n", "--skip-bad-lines"),
        (
            "t.ndjson.xz",
            "{\"t\":1,\"Key\":\"\\u0061\"}\n\n{\"key\":\"b\"}\r\n{\"key\":\"a\",\"t\":[]}",
            "",
        ),
        (
            "t.jsonl",
            "{\"id\":18446744073709551617}\n{\"id\":18446744073709551618}\n{\"id\":18446744073709551617}",
            "",
        ),
        ("t", LOG, "--format access-log"),
        ("t", "a\rx\0y\0\rb\ra\r", "--skip-bad-lines"),
        ("t.csv", "user,key\nanonymous,/a\n17,/b\n18,/a\n", ""),
        ("t", LOG, ""),
        ("-", "a:7\nb:8\nc:7\n", "--key 2 --delimiter :"),
    ] {
        let trace = read(file, text, flags).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(trace.events.keys, [0, 1, 0], "{text:?}");
        assert_eq!(trace.event(1), Event { key: 1, size: trace.event(1).size, ..Event::READ });
    }
}

#[test]
fn power_and_charges_come_from_their_columns() {
    let trace = read("t.csv", "key,Power,n\na,5,2\n\nb,6.0,3\n", "--charges n").unwrap();
    assert_eq!(trace.event(1), Event { key: 1, power: 6, charges: 3, ..Event::READ });
    assert_eq!(
        trace.to_string(),
        "format csv, split at ',', with a header, key in column \"key\", power in column \"Power\", \
         charges in column \"n\"; 2 requests, 2 distinct keys, 2 lines skipped"
    );
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for (file, text, flags, cause) in [
        ("t", "", "", "t: the trace has no requests"),
        ("t.csv", "key\n", "", "t.csv: the trace has no requests"),
        ("t.csv", ",,\n", "", "t.csv: the trace has no requests"),
        ("t", "a\n\u{1}\u{2}\n", "", "line 2: found a control character"),
        ("t", "1,7\n2,8\n", "", "line 1: this line looks like a row of a table"),
        ("t", "7 1 0 0\n8 1 0 1\n", "", "line 1: this line looks like a row of a table"),
        ("t", "lbn\n7\n8\n", "", "line 1: this line looks like a title or a header"),
        ("t", "My trace\nx\ny\n", "", "line 1: this line looks like a title or a header"),
        ("t", "7\n", "--format keys --key 1", "only to --format csv"),
        ("t.csv", "time,lbn\n1,7\n", "", "--key COLUMN; the columns are \"time\", \"lbn\""),
        (
            "t.csv",
            "time,lbn\n1,7\n",
            "--key id",
            "no column \"id\"; the 2 columns are \"time\", \"lbn\"",
        ),
        ("t.csv", "time,lbn\n1,7\n", "--key 0", "no column \"0\""),
        ("t.csv", "time,word\n1,the\n2,key\n3,the\n", "", "line 1: choose the key"),
        ("t.csv", "user,page\nann,/a\nbob,/b\n", "--key ann", "no column \"ann\""),
        ("t.csv", "time key\n1 x\n2 y\n", "--header", "--delimiter space"),
        (
            "t.csv",
            "/a,\n/b,200\n/a,200\n",
            "--key 1",
            "line 1: cannot tell whether this row is a title",
        ),
        (
            "t.csv",
            "/a,-\n/b,200\n/a,200\n",
            "--key 1",
            "line 1: cannot tell whether this row is a header",
        ),
        ("t.csv", "key,key\n1,7\n", "", "two columns are named \"key\""),
        ("t.csv", "a,x\nb,y\n", "--key 2", "pass --header or --no-header"),
        ("t.csv", "key,op\r\n1,r\r\n2", "", "line 3: this row has 1 column where the table has 2"),
        (
            "t.csv",
            "key,op\n1,r\n2,r\n3,r,x",
            "",
            "line 4: this row has 3 columns where the table has 2; does a field",
        ),
        ("t.csv", "time:key\n1:7\n", "--key key", "--delimiter"),
        ("t.csv", "key,op\n1,frob\n", "--op op", "line 2: unknown operations on 1 line"),
        ("t.csv", "key,n\na,4\nb,3\nTotal,14\n,\n", "", "line 4: this last row looks like a total"),
        ("t.csv", "key\na\nb\nTotal\nAverage\n", "", "line 4: this last row looks like a total"),
        ("t.csv", "time,key\ns,id\n1,a\n2,b\n", "", "line 2: this row looks like a row of units"),
        (
            "t.csv",
            "user,key\n(name),(path)\nann,a\n",
            "",
            "line 2: this row looks like a row of units",
        ),
        ("t.csv", "key,n\nname,ms\na,-3\nb,4\n", "", "line 2: this row looks like a row of units"),
        ("t", "url\n/a\n/b\n", "", "line 1: this line looks like a title or a header"),
        ("t", "a\nb\na\nb\nTotal: 4\n", "", "line 5: this line looks like a total"),
        ("t", LOG, "--key 7 --delimiter space", "the file is read as --format access-log"),
        (
            "t",
            "h - - [t] \"GET /a",
            "--format access-log",
            "line 1: expected a line of an access log",
        ),
        ("t", "OK\n1.1 [0 h:5] \"GET\" \"a", "--format redis", "line 2: expected a line of Redis"),
        ("t.jsonl", "{\"key\":1}\n{\"key\":null}", "", "line 2: \"key\" is missing"),
        ("t.jsonl", "[1]", "", "line 1: expected a JSON object"),
        ("t.csv", "key,op\n1,\"r\n2,w\n", "", "line 2: a quote is not closed"),
        ("t.csv", "key,op\n,r\n", "", "line 2: the key, in column 1, is empty"),
        ("t.csv", "key,power\na,0\n", "", "line 2: the power must be"),
        ("t.lis", "7 1 0 0\n8 1", "", "line 2: expected the four columns"),
        (
            "t.lis",
            "7 99999999999 0 0\n",
            "",
            "line 1: the count must be a whole number from 1 to 65536",
        ),
    ] {
        let error = read(file, text, flags).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_table_read_as_keys_on_request_is_still_pointed_out() {
    let summary = read("t", "1,7\n2,8\n", "--format keys").unwrap().account("t");
    assert!(summary.contains("although line 1 looks like a row of a table"), "{summary}");
}

#[test]
fn compressed_files_read_whole_or_not_at_all() {
    use std::io::Read;
    let text: String = (0..5000).map(|key| format!("{key}\n")).collect();
    let mut gzip = Vec::new();
    flate2::read::GzEncoder::new(text.as_bytes(), Default::default())
        .read_to_end(&mut gzip)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut long = zstd::Encoder::new(Vec::new(), 0).unwrap();
    long.window_log(31).unwrap();
    std::io::copy(&mut text.as_bytes(), &mut long).unwrap();
    let xz = liblzma::encode_all(text.as_bytes(), 1).unwrap();
    for (name, whole) in [("t.gz", gzip), ("t.zst", long.finish().unwrap()), ("t.xz", xz)] {
        let path = folder.path().join(name);
        let requests = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            Trace::open(&path, &Options::default(), QUIETLY).map(|trace| trace.requests())
        };
        assert_eq!(requests(&whole).unwrap(), 5000);
        assert_eq!(requests(&whole.repeat(2)).unwrap(), 10_000, "{name} joined to itself");
        for kept in [whole.len() / 2, whole.len() - 1] {
            let error = requests(&whole[..kept]).unwrap_err().to_string();
            assert!(error.contains("cut off"), "{name}: {error}");
        }
    }
}
