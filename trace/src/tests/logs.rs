//! The logs of real servers, by their own rules.

use super::{QUIETLY, counts, read, read_bytes};
use crate::{Capacity, Curve, Trace};

fn names(trace: &Trace) -> Vec<String> {
    (0..trace.distinct().min(3) as u32)
        .map(|key| String::from_utf8_lossy(trace.name(key)).into())
        .collect()
}

/// Commands are split at `;`, and each starts with its time. Gives the hits and the expired misses.
fn redis(commands: &str, flags: &str) -> (u64, u64) {
    let line = |command: &str| {
        let (time, words) = command.trim().split_once(' ').unwrap();
        let (database, words) = words.strip_prefix("other ").map_or((0, words), |words| (1, words));
        format!("{time} [{database} h:1] \"{}\"\n", words.replace(' ', "\" \""))
    };
    let text: String = commands.split(';').map(line).collect();
    let trace = read("t", &text, &format!("--format redis {flags}")).unwrap();
    let point = Curve::new(&trace, 0, QUIETLY).unwrap().at(&[Capacity::Entries(9)]).unwrap()[0];
    (point.hits, point.expired_misses)
}

#[test]
fn redis_commands_do_what_redis_does() {
    for (commands, expected) in [
        ("0 SET a v EX 5; 4.999999 GET a; 5 GET a; 9 GET a; 10 GET a", (2, 2)),
        ("0 SETEX a 5 v; 0 PSETEX b 5000 v; 0 set c v px 5000; 5 MGET a b c", (0, 3)),
        ("100 SET a v EXAT 105; 100 SET b v PXAT 106000; 105 MGET a b", (1, 1)),
        ("0 SET a EX; 0 SET b v EX 1; 0 SET b v; 9 MGET a b", (2, 0)),
        ("0 SET a v EX 5; 1 SET a v KEEPTTL; 2 INCR a; 5 GET a", (0, 1)),
        ("0 INCR a; 1 GET a", (1, 0)),
        ("0 SET a v XX; 1 GET a; 2 SET a v XX EX 1; 3 GET a", (0, 1)),
        ("0 SET a v NX EX 5; 4 SET a v NX EX 5; 4 SETNX a v; 5 GET a", (0, 1)),
        ("0 SET a v EX 1; 2 SETNX a v; 9 GET a", (1, 0)),
        ("0 SET a v EX 5; 1 GETSET a w; 9 SET a v GET", (2, 0)),
        ("0 SET a v; 1 EXPIRE a 2; 1 EXPIRE b 2; 3 MGET a b", (0, 1)),
        ("0 SET a v; 0 EXPIRE a 5 NX; 4 EXPIRE a 5 NX; 4 EXPIRE a 9 LT; 5 GET a", (0, 1)),
        ("0 SET a v; 0 EXPIRE a 1 XX; 0 PEXPIRE a 1 GT; 5 GET a", (1, 0)),
        ("0 SET a v; 0 EXPIRE a -1; 0 GET a", (0, 0)),
        ("0 SET a v EX 1; 0 PERSIST a; 5 GETEX a EX 1; 6 GET a", (1, 1)),
        ("0 MSET a 1 b 2; 0 other SET a 1; 1 FLUSHALL; 2 MGET a b; 2 other GET a", (0, 0)),
        ("0 SET a 1; 0 other SET a 1; 1 FLUSHDB; 2 GET a; 2 other GET a", (1, 0)),
    ] {
        assert_eq!(redis(commands, ""), expected, "{commands}");
    }
    let commands = "0 SET a v EX 1; 0 SET b v; 1 EXPIRE a 1; 5 MGET a b";
    let outcomes = ["--ignore-ttl", "--ttl 3", "--ttl 9", "--ttl 9 --ignore-ttl"]
        .map(|flags| redis(commands, flags));
    assert_eq!(outcomes, [(2, 0), (0, 2), (1, 1), (2, 0)]);
}

#[test]
fn the_largest_kinds_that_were_left_out_are_named() {
    let commands = (0..20)
        .map(|at| format!("RARE{at}"))
        .chain(vec!["HGET".to_owned(); 5])
        .chain(["GET".to_owned()]);
    let text: String = commands.map(|command| format!("1 [0 h:1] \"{command}\" \"a\"\n")).collect();
    let account = read("t", &text, "--format redis").unwrap().account("t");
    assert!(
        account.contains("left out: 5 HGET, 1 RARE0") && account.ends_with("13 others"),
        "{account}"
    );
}

#[test]
fn a_web_log_has_only_what_a_cache_would_answer_and_keeps_hosts_apart() {
    let line = |who: &str, second: u32, request: &str, status: u32| {
        format!("{who} [01/Jan/2024:00:00:{second:02} +0000] \"{request} HTTP/1.1\" {status} 5\n")
    };
    let text = [
        line("A.example:80 10.0.0.1 - -", 0, "GET /x", 200),
        line("b.example:80 10.0.0.1 - a[1]", 1, "GET /x", 404),
        line("10.0.0.1 - a [1] b", 2, "HEAD /x", 304),
        line("10.0.0.2, 10.0.0.1 - -", 3, "GET /x", 200),
        line("10.0.0.1 - -", 4, "POST /x", 200),
        line("10.0.0.1 - -", 5, "GET /x", 500),
        line("a.example:80 10.0.0.1 - -", 10, "GET /x", 200),
    ]
    .concat();
    let trace = read("t", &text, "--format access-log").unwrap();
    assert_eq!(names(&trace), ["a.example:80/x", "b.example:80/x", "/x"]);
    assert!(trace.account("t").contains("1 POST, 1 with a status of 500 or more"));
    assert_eq!(counts(&trace), (5, 2));
    assert_eq!(counts(&read("t", &text, "--format access-log --ttl 10").unwrap()), (5, 1));
}

#[test]
fn a_w3c_log_is_read_by_its_latest_fields() {
    let text = "#Software: IIS\n#Fields: date time cs-method cs-uri-stem cs-uri-query sc-status sc-bytes\n\
                2024-01-01 00:00:00 GET /a x=1 200 5\n2024-01-01 00:00:01 POST /a - 200 5\n\
                2024-01-01 00:00:09 GET /a x=1 200 5\n\
                #Fields: date time sc-bytes cs-method cs(Host) cs-uri-stem sc-status cs-uri-query\n\
                2024-01-01\t00:00:10\t7\tGET\tcdn.example\t/a\t000\t-\n2024-01-01\t00:00:10\t7\tGET\tcdn.example\t/a\t503\t-\n";
    let trace = read("t", text, "--format w3c").unwrap();
    assert_eq!(names(&trace), ["/a?x=1", "cdn.example/a"]);
    assert_eq!((counts(&trace), trace.event(2).size), ((3, 1), Some(7)));
    assert_eq!(counts(&read("t", text, "--format w3c --ttl 9").unwrap()), (3, 0));
    assert!(read("t", text, "").unwrap_err().contains("--format w3c"));

    let text = "#Fields: cs(User-Agent) cs-uri-stem\n\"a b\" /x\n\"><script /x\n";
    assert_eq!(read("t", text, "--format w3c").unwrap().keys, [0, 0]);
}

#[test]
fn keys_sizes_and_times_come_as_their_formats_write_them() {
    let twitter = "0,a,\"b,1,5,1,set,2\n1,a,\"b,1,5,1,get,0\n2,a,\"b,1,5,1,get,0\n";
    let nested = "{\"msg\":1}\n{\"request\":{\"uri\":\" /a \"}}\n{\"request\":{\"uri\":\"/a\"}}\n";
    let squid = "1286536308.779    180 10.0.0.1 TCP_MISS/200 411 GET /a\n1286536309.1      9 10.0.0.1 TCP_HIT/200 411 GET /a \n";
    let times = "key,at\na,1970-01-01T01:00:00+01:00\na,4.5\na,1970-01-01 00:00:05\n";
    for (file, text, flags, name, expected) in [
        ("t", twitter, "--format twitter", "a,\"b", (2, 1)),
        ("t.jsonl", nested, "--key request.uri --skip-bad-lines", "/a", (2, 1)),
        ("t", squid, "--delimiter space --key 7 --op 6 --size 5 --time 1 --ttl 1", "/a", (2, 1)),
        ("t.csv", "key,method\na,HEAD\na,POST\n,options\na,GET\n", "--op method", "a", (2, 1)),
        ("t.csv", times, "--time at --ttl 5", "a", (3, 1)),
    ] {
        let trace = read(file, text, flags).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((&*names(&trace)[0], counts(&trace)), (name, expected), "{text}");
    }
    for flags in ["--size k,v", "--size 2,3"] {
        assert_eq!(
            read("t.csv", "key,k,v\na,3,5000000000\n", flags).unwrap().event(0).size,
            Some(5_000_000_003)
        );
    }
    for (file, text, flags, cause) in [
        ("t.jsonl", nested, "--key request.url", "the fields are \"msg\""),
        ("t.jsonl", &nested[10..], "--key request.url", "the fields are \"request.uri\""),
        (
            "t.jsonl",
            "{\"key\":1,\"size\":2}",
            "--size sise",
            "\"sise\" is missing, or is no string or number; the fields are \"key\", \"size\"",
        ),
        ("t", "a\nb\n", "--ttl 5", "needs times"),
        (
            "t.csv",
            "key,at\na,1700000000000\n",
            "--time at --ttl 5",
            "line 2: the time \"1700000000000\" is too large for seconds",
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
fn only_a_host_joins_the_key() {
    let hits = |starts: [&str; 2]| {
        let line =
            |start| format!("{start} [1/Jan/2024:00:00:00 +0000] \"GET /a HTTP/1.1\" 200 5\n");
        counts(&read("t", &starts.map(line).concat(), "--format access-log").unwrap()).1
    };
    assert_eq!(
        hits(["2024-01-01T00:00:01.1Z 10.0.0.1 - -", "2024-01-01T00:00:02.1Z 10.0.0.1 - -"]),
        1
    );
    assert_eq!(hits(["203.0.113.1 10.0.0.1 - -", "2001:db8::1 10.0.0.1 - -"]), 1);
    assert_eq!(hits(["10.0.0.1 a.example -", "10.0.0.1 b.example -"]), 0);
    assert_eq!(hits(["10.0.0.8:80 10.0.0.1 - -", "10.0.0.9:80 10.0.0.1 - -"]), 0);
}

#[test]
fn a_ttl_is_not_lost_to_a_fill_or_an_edit() {
    let redis = concat!(
        "1.0 [0 h:1] \"GET\" \"k\"\n1.1 [0 h:1] \"SET\" \"k\" \"v\" \"NX\" \"EX\" \"5\"\n",
        "40.0 [0 h:1] \"GET\" \"k\"\n"
    );
    assert_eq!(counts(&read("t", redis, "--format redis").unwrap()), (2, 0));
    let twitter = "0,k,1,1,1,set,10\n1,k,1,1,1,incr,0\n100,k,1,1,1,get,0\n";
    assert_eq!(counts(&read("t", twitter, "--format twitter").unwrap()), (1, 0));
}

#[test]
fn touching_an_expired_entry_does_not_keep_it() {
    let redis = concat!(
        "1.0 [0 h:1] \"SET\" \"a\" \"v\" \"EX\" \"1\"\n2.0 [0 h:1] \"SET\" \"b\" \"v\"\n",
        "9.0 [0 h:1] \"EXPIRE\" \"a\" \"5\"\n9.0 [0 h:1] \"SET\" \"c\" \"v\"\n9.0 [0 h:1] \"GET\" \"b\"\n"
    );
    let trace = read("t", redis, "--format redis").unwrap();
    let curve = Curve::new(&trace, 0, QUIETLY).unwrap();
    assert_eq!(curve.at(&[Capacity::Entries(2)]).unwrap()[0].hits, 1);
}

#[test]
fn a_miss_that_memory_would_not_cure_is_not_counted_as_evicted() {
    let text = "key,t\na,2024-01-13T00:00:00+0000\nb,2024-01-13T00:00:09Z\na,2024-01-13 00:00:09\nb,2024-01-13 00:00:09\n";
    let trace = read("t.csv", text, "--time t --ttl 1").unwrap();
    let curve = Curve::new(&trace, 0, QUIETLY).unwrap();
    assert_eq!(curve.at(&[Capacity::Entries(1)]).unwrap()[0].evicted_misses, 1);
}

#[test]
fn json_lines_name_a_field_that_is_in_doubt() {
    let text = "{\"key\":1,\"t\":1}\n{\"key\":1,\"t\":2,\"ttl\":5}\n";
    assert!(read("t.jsonl", text, "--time t --ttl-column ttl").is_ok());
    let error = read("t.jsonl", text, "--time t --ttl-column tll").err().unwrap();
    assert!(error.contains("\"tll\" is missing"), "{error}");
    let stray = "{\"msg\":\"started\"}\n{\"key\":1}\n";
    let error = read("t.jsonl", stray, "--skip-bad-lines").err().unwrap();
    assert!(error.contains("line 2") && error.contains("--key"), "{error}");
    assert_eq!(counts(&read("t.jsonl", stray, "--skip-bad-lines --key key").unwrap()), (1, 0));
}
