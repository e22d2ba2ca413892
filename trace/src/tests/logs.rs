//! Tests that apply to several log formats.

use super::{QUIETLY, counts, names, options, point_at, read, read_bytes};
use crate::{Capacity, Trace};

#[test]
fn keys_sizes_and_times_come_as_their_formats_write_them() {
    let twitter = "0,a,\"b,1,5,1,set,2\n1,a,\"b,1,5,1,get,0\n2,a,\"b,1,5,1,get,0\n";
    let nested = "{\"msg\":1}\n{\"request\":{\"uri\":\" /a \"}}\n{\"request\":{\"uri\":\"/a\"}}\n";
    let squid = "1286536308.779    180 10.0.0.1 TCP_MISS/200 411 GET /a\n1286536309.1      9 10.0.0.1 TCP_HIT/200 411 GET /a \n";
    let times = "key,at\na,1970-01-01T01:00:00+01:00\na,4.5\na,1970-01-01 00:00:05\n";
    for (file, text, flags, name, expected) in [
        ("t", twitter, "--format twitter", "a,\"b", (2, 1)),
        ("t.jsonl", nested, "--key request.uri --skip-bad-lines", "/a", (2, 1)),
        ("t", squid, "--delimiter space --key 7 --op 6 --size 5 --time 1 --ttl 1s", "/a", (2, 1)),
        ("t.csv", "key,method\na,HEAD\na,POST\n,options\na,GET\n", "--op method", "a", (2, 1)),
        ("t.csv", times, "--time at --time-unit s --ttl 5s", "a", (3, 1)),
    ] {
        let trace = read(file, text, flags).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((&*names(&trace)[0], counts(&trace)), (name, expected), "{text}");
    }
    for flags in ["--size k,v", "--size 2,3"] {
        let trace = read("t.csv", "key,k,v\na,3,5000000000\n", flags).unwrap();
        assert_eq!(trace.event(0).size, Some(5_000_000_003));
    }
    for (file, text, flags, cause) in [
        ("t.jsonl", nested, "--key request.url", "the fields are \"msg\""),
        ("t.jsonl", &nested[10..], "--key request.url", "the fields are \"request.uri\""),
        (
            "t.jsonl",
            "{\"key\":1,\"size\":2}",
            "--size sise",
            "\"sise\" is missing from every object; the fields are \"key\", \"size\"",
        ),
        ("t", "a\nb\n", "--ttl 5s", "needs times"),
        (
            "t.csv",
            "key,at\na,170000000000\n",
            "--time at --ttl 5s",
            "line 2: the time \"170000000000\" is too large for its unit, which --time-unit",
        ),
        ("t", "0,a,1,5,1,get\n", "--format twitter", "line 1: expected the seven columns"),
    ] {
        let error = read(file, text, flags).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn reading_stops_after_the_first_requests() {
    for (file, bytes, flags) in [
        ("t", &b"a\nb\nc\n\x01\n"[..], ""),
        ("t.csv", b"key,op,n\na,set,1\na,get,2\nb,get,5\nc,frob,1\n", "--op op --repeat n"),
        ("t.lis", b"1 9 0 0\nbad\n", ""),
        ("t", b"\0\0\0\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04\0", "--format be32"),
    ] {
        let trace = read_bytes(file, bytes, &format!("{flags} --first 3")).unwrap();
        assert!(trace.to_string().contains("only its first 3 requests"), "{trace}");
    }
}

#[test]
fn an_archive_is_refused_with_the_command_that_unpacks_it() {
    let tar = [&[0; 257][..], b"ustar\x0000", &[0; 247]].concat();
    for (file, bytes, command) in [
        ("t", &b"BZh91AY&SY12"[..], "bzip2 -dk t"),
        ("t", b"PK\x03\x04", "unzip t"),
        ("t", &tar, "tar -xf t"),
        ("my t.ZIP", b"\0\0\0\x01", "unzip 'my t.ZIP'"),
    ] {
        assert!(read_bytes(file, bytes, "--format be32").unwrap_err().ends_with(command));
    }
}

#[test]
fn a_miss_that_memory_would_not_cure_is_not_counted_as_evicted() {
    let text = "key,t\na,2024-01-13T00:00:00+0000\nb,2024-01-13T00:00:09Z\na,2024-01-13 00:00:09\nb,2024-01-13 00:00:09\n";
    let trace = read("t.csv", text, "--time t --ttl 1s").unwrap();
    assert_eq!(point_at(&trace, Capacity::Entries(1)).evicted_misses, 1);
}

#[test]
fn json_lines_name_a_field_that_is_in_doubt() {
    let text = "{\"key\":1,\"t\":1}\n{\"key\":1,\"t\":2,\"ttl\":5}\n";
    assert!(read("t.jsonl", text, "--time t --time-unit s --ttl-column ttl").is_ok());
    let error = read("t.jsonl", text, "--time t --ttl-column tll").err().unwrap();
    assert!(error.contains("\"tll\" is missing"), "{error}");
    let stray = "{\"msg\":\"started\"}\n{\"key\":1}\n";
    let error = read("t.jsonl", stray, "--skip-bad-lines").err().unwrap();
    assert!(error.contains("line 2") && error.contains("--key"), "{error}");
    assert_eq!(counts(&read("t.jsonl", stray, "--skip-bad-lines --key key").unwrap()), (1, 0));
}

/// Each file has rows of a time and a key. Returns the keys in the order of their replay.
fn order(files: &[&str], flags: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter(files.iter().enumerate().map(|(at, rows)| {
        let path = folder.path().join(format!("t.csv.{at}"));
        let text = if rows.is_empty() {
            String::new()
        } else {
            format!("time_s,key\n{}", rows.replace(' ', "\n"))
        };
        std::fs::write(&path, text).map(|()| path).unwrap()
    }));
    let options = crate::Options { enough: Some(99), ..options(flags) };
    let trace = Trace::open_all(&paths, &options, QUIETLY).map_err(|error| error.to_string())?;
    Ok(trace.events().map(|event| char::from(trace.name(event.key)[0])).collect())
}

#[test]
fn files_are_merged_by_time_in_whatever_order_they_are_given() {
    for (files, flags, expected) in [
        (&["3,d 4,e", "", "1,a 2,b 3,c"][..], "", "abcde"),
        (&["1,a 3,c 5,e", "2,b 4,d"], "", "abcde"),
        (&["5,d", "1,a 3,b 2,c"], "", "abcd"),
        (&["5,d", "1,a 3,c 2,b"], "--ttl 9s", "abcd"),
        (&["2,b 2,c 1,a 2,d"], "--ttl 9s", "abcd"),
        (&["2,a 1,b"], "", "ab"),
        (&["3,c 4,d", "1,a 2,b"], "--first 3", "abc"),
        (&["2,a", "1,b"], "--time none", "ab"),
    ] {
        assert_eq!(order(files, flags).unwrap(), expected, "{files:?}");
    }
    assert!(order(&["1,a", "x,b"], "--ttl 9s").unwrap_err().contains("t.csv.1, line 2"));
    let twice = Trace::open_all(&["Cargo.toml", "./Cargo.toml"], &options(""), QUIETLY);
    assert!(twice.unwrap_err().to_string().contains("given twice"));
}

#[test]
fn a_few_unknown_operations_are_left_out_and_many_are_refused() {
    let text = |reads| format!("key,op\n{}a,frob\n", "a,get\n".repeat(reads));
    assert_eq!(read("t.csv", &text(100), "").unwrap().left_out()["frob"], 1);
    assert!(read("t.csv", &text(99), "").unwrap_err().contains("frob (1)"));
    assert_eq!(read("t.csv", &text(99), "--skip-bad-lines").unwrap().left_out()["frob"], 1);
}
