//! Tests of the readers for web servers' logs.

use super::{ample, counts, names, read, sizes};

/// Lines are split at `;`. Each is a method, a path, a status, a size, and whatever follows.
fn access_log(lines: &str) -> String {
    let line = |line: &str| {
        let [method, path, rest] = Vec::from_iter(line.trim().splitn(3, ' ')).try_into().unwrap();
        format!("10.0.0.1 - - [01/Jan/2024:00:00:00 +0000] \"{method} {path} HTTP/1.1\" {rest}\n")
    };
    lines.split(';').map(line).collect()
}

#[test]
fn a_web_log_has_only_what_a_cache_would_answer_and_keeps_hosts_apart() {
    let line = |who: &str, second: u32, request: &str, status: u32| {
        format!("{who} [01/Jan/2024:00:00:{second:02} +0000] \"{request} HTTP/1.1\" {status} 5\n")
    };
    let text = [
        line("A.example:80 10.0.0.1 - -", 0, "GET /x", 200),
        line("b.example:80 10.0.0.1 - a[1]", 1, "GET /x", 301),
        line("10.0.0.1 - a [1] b", 2, "HEAD /x", 304),
        line("10.0.0.2, 10.0.0.1 - -", 3, "GET /x", 200),
        line("10.0.0.1 - -", 4, "POST /x", 200),
        line("10.0.0.1 - -", 5, "GET /x", 500),
        line("a.example:80 10.0.0.1 - -", 10, "GET /x", 200),
    ]
    .concat();
    let trace = read("t", &text, "--format access-log").unwrap();
    assert_eq!(names(&trace), ["a.example:80/x", "b.example:80/x", "/x"]);
    assert!(trace.account("t").contains("POST (1), status 500 (1)"));
    assert_eq!(counts(&trace), (5, 2));
    assert_eq!(counts(&read("t", &text, "--one-site").unwrap()), (5, 4));
    assert_eq!(counts(&read("t", &text, "--format access-log --ttl 10s").unwrap()), (5, 1));
}

#[test]
fn a_w3c_log_is_read_by_its_latest_fields() {
    let text = "#Software: IIS\n#Fields: date time cs-method cs-uri-stem cs-uri-query sc-status sc-bytes\n\
                2024-01-01 00:00:00 GET /a x=1 200 5\n2024-01-01 00:00:01 POST /a - 200 5\n\
                2024-01-01 00:00:09 GET /a x=1 200 5\n\
                #Fields: date time sc-bytes cs-method cs(Host) cs-uri-stem sc-status cs-uri-query\n\
                2024-01-01\t00:00:10\t7\tGET\tcdn.example\t/a\t200\t-\n2024-01-01\t00:00:10\t7\tGET\tcdn.example\t/a\t503\t-\n";
    let trace = read("t", text, "--format w3c").unwrap();
    assert_eq!(names(&trace), ["/a?x=1", "cdn.example/a"]);
    assert_eq!((counts(&trace), trace.event(2).size), ((3, 1), Some(7)));
    assert_eq!(counts(&read("t", text, "--format w3c --ttl 9s").unwrap()), (3, 0));
    assert_eq!(counts(&read("t", text, "").unwrap()), (3, 1));

    let text = "#Fields: cs(User-Agent) cs-uri-stem\n\"a b\" /x\n\"><script /x\n";
    assert_eq!(read("t", text, "--format w3c").unwrap().events.keys, [0, 0]);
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
fn statuses_and_methods_decide_what_a_cache_sees() {
    for (lines, flags, expected) in [
        ("GET /a 404 1; GET /a 404 1; GET /a 206 1; HEAD /a 308 0", "", (2, 1)),
        ("GET /a 404 1; GET /a 404 1; GET /a 206 1", "--cached 200,404", (2, 1)),
        ("GET /a 200 1; PURGE /a 200 1; GET /a 200 1", "", (2, 0)),
        ("GET /a 200 1; PURGE /a 405 1; DELETE /a 200 1; FROB /a 200 1; GET /a 200 1", "", (2, 1)),
        ("GET /a 200 1; BAN /a 200 1; GET /a 200 1", "--deletes BAN", (2, 0)),
    ] {
        assert_eq!(counts(&read("t", &access_log(lines), flags).unwrap()), expected, "{lines}");
    }
}

#[test]
fn an_object_has_its_largest_size_or_else_the_median() {
    let lines =
        "GET /a 304 0; GET /a 200 70; GET /a 206 5; GET /b 200 10; GET /c 200 900; GET /d 304 -";
    let trace = read("t", &access_log(lines), "").unwrap();
    assert_eq!(sizes(&trace), [70, 70, 70, 10, 900, 70]);
    assert!(
        trace.notes()[0].contains("no size for 1 of its 4 keys") && trace.note_on_sizes().is_some()
    );
}

#[test]
fn a_field_that_holds_hit_or_miss_is_the_outcome() {
    for tail in ["X", "\"-\" \"HIT\" \"X\"", "\"-\" \"a b\" rt=0.1 cs=X 7"] {
        let lines = ["-", "MISS", "HIT", "EXPIRED", "STALE", "-"]
            .map(|it| format!("GET /a 200 1 {}", tail.replace('X', it)));
        let log = access_log(&lines.join(";"));
        assert_eq!(ample(&read("t", &log, "").unwrap()).recorded_hits, Some(2), "{tail}");
        assert_eq!(ample(&read("t", &log, "--outcome none").unwrap()).recorded_hits, None);
    }
}

#[test]
fn an_outcome_is_a_whole_word_of_three_kinds() {
    let (hit, miss, never) = ((3, Some(2)), (3, Some(1)), (2, Some(1)));
    for (words, expected) in [
        (
            "TCP_MEM_HIT from a1|Hit from cloudfront|MISS, HIT|HIT-STALE|white; fwd=miss, edge; hit|cp1 hit/2",
            hit,
        ),
        (
            "MISS from white-hit|RefreshHit|HIT, MISS|hit-for-miss|white; fwd=stale; key=/a,hit|architecture",
            miss,
        ),
        ("BYPASS|dynamic|PASS|hit-for-pass|CONFIG_NOCACHE|edge; fwd=bypass|-|", never),
    ] {
        for word in words.split('|') {
            let trace =
                read("t.tsv", &format!("key\tx-cache\na\tMISS\na\tHIT\na\t{word}"), "").unwrap();
            assert_eq!((ample(&trace).requests, ample(&trace).recorded_hits), expected, "{word}");
            assert_eq!(trace.account("").contains("not recognized"), word == "architecture");
        }
    }
}

#[test]
fn in_nginxs_cache_an_object_takes_whole_blocks() {
    let log = access_log("GET /a 200 4000 MISS; GET /a 200 4000 HIT");
    let trace = read("t", &log, "").unwrap();
    assert_eq!((sizes(&trace), ample(&trace).hit_bytes), (vec![8192; 2], Some(4000)));
    assert_eq!(sizes(&read("t", &log, "--server none").unwrap()), [4000; 2]);
}

#[test]
fn a_range_in_an_unread_field_is_asked_about() {
    let log = access_log("GET /a 206 1 \"bytes=0-0\"; GET /a 206 1 \"bytes=1-1\"");
    let error = read("t", &log, "").unwrap_err();
    let readings = [error.lines().last().unwrap(), "--ignore-field http_range"];
    assert_eq!(readings.map(|flags| counts(&read("t", &log, flags).unwrap())), [(2, 0), (2, 1)]);
}

#[test]
fn the_log_format_that_a_refusal_shows_keeps_the_sites_apart() {
    for tail in
        ["X", "\"-\" \"a \\\" b\" \"X\"", "\"-\" \"ua\" \"10.0.0.1, 10.0.0.2\" host=\"X\" MISS"]
    {
        let lines = ["a.example", "b.example:8080", "A.example"]
            .map(|it| format!("GET / 200 1 {}", tail.replace('X', it)));
        let log = access_log(&lines.join(";"));
        let error = read("t", &log, "").unwrap_err();
        let suggested = error.lines().last().unwrap();
        assert_eq!(counts(&read("t", &log, suggested).unwrap()), (3, 1), "{error}");
        assert_eq!(counts(&read("t", &log, "--one-site").unwrap()), (3, 2));
    }
    let referrers =
        access_log("GET / 200 1 \"a.example\" \"ua\"; GET / 200 1 \"b.example\" \"ua\"");
    assert_eq!(counts(&read("t", &referrers, "").unwrap()), (2, 1));
}

#[test]
fn any_layout_is_read_by_its_log_format() {
    for (layout, line) in [
        ("$msec|$request_method|$host|$uri|$args|$status|$bytes_sent", "1.5|GET|h|/a|x=1|200|5"),
        ("$msec\\t${host}$request_uri\\t$status\\t$bytes_sent", "1.5\th/a?x=1\t200\t5"),
        ("$msec $scheme://$host$uri$is_args$args $bytes_sent", "1.5 http://h/a?x=1 5 more"),
        (
            "$time_iso8601 $upstream_addr $status $bytes_sent $host $request",
            "2024-01-01T00:00:00+01:00 a:1, b:2 200 5 h GET /a?x=1 HTTP/2.0",
        ),
        (
            "{\"t\":$msec,\"h\":\"$host\",\"r\":\"$request\",\"n\":$bytes_sent}",
            "{\"t\":1,\"h\":\"h\",\"r\":\"GET /a?x=1\",\"n\":5}",
        ),
        (
            "log_format main '$size [$time_local] $http_host '\n  '\"$request\" $bytes_sent';",
            "x [01/Jan/2024:00:00:00 +0000] H \"GET /a?x=1 HTTP/1.1\" 5",
        ),
    ] {
        let flags =
            format!("--ttl 9s --time-unit s --log-format {}", shlex::try_quote(layout).unwrap());
        let trace = read("t", line, &flags).unwrap_or_else(|error| panic!("{layout}: {error}"));
        assert_eq!(names(&trace), ["h/a?x=1"], "{layout}");
        assert_eq!(sizes(&trace), [5], "{layout}");
    }
    let by_variable = read("t", "k /a", "--log-format '$cache_key $uri' --key cache_key").unwrap();
    assert_eq!(names(&by_variable), ["k"]);
    assert!(read("t", "/a", "--log-format ' - '").unwrap_err().contains("single quotes"));
    let error = read("t", "/a", "--log-format '$uri $status'").unwrap_err();
    assert!(error.contains("line 1: this line does not match"), "{error}");
}
