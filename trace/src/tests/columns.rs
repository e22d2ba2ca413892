//! Tests of automatic column detection, and of the errors for ambiguous columns.

use super::{ample, counts, read, sizes};

#[test]
fn a_column_with_a_usual_name_is_read_and_none_turns_it_off() {
    for (text, flag, on, off) in [
        ("key,Operation\na,set\na,get", "--op", (1, 1), (2, 1)),
        ("key,type\na,Write\na,Read", "--op", (1, 1), (2, 1)),
        ("key,HTTP Method\na,POST\na,GET", "--op", (1, 0), (2, 1)),
        ("key,request\na,POST /a HTTP/1.1\na,GET /a HTTP/1.1", "--op", (1, 0), (2, 1)),
        ("key,x\na,TCP_MISS/403\na,NONE_NONE/000\na,TCP_MISS/200", "--status", (1, 0), (2, 1)),
        ("ts_s,key,cache_ttl_min\n0,a,1\n59,a,1\n60,a,1", "--ttl-column", (3, 1), (3, 2)),
        ("key,response\na,429\na,404\na,200", "--status", (1, 0), (3, 2)),
        ("key,statusCode\na,404\na,200", "--status", (1, 0), (2, 1)),
        ("ts_s,key,ttl_ms\n0,a,500\n1,a,500", "--ttl-column", (2, 0), (2, 1)),
        (
            "date,time,key,max-age\n2024-01-01,00:00:00,a,9\n2024-01-02,00:00:00,a,9",
            "--ttl-column",
            (2, 0),
            (2, 1),
        ),
    ] {
        let both =
            ["", &format!("{flag} none")].map(|flags| counts(&read("t.csv", text, flags).unwrap()));
        assert_eq!(both, [on, off], "{text}");
    }
    assert_eq!(counts(&read("t.csv", "key,origin\na,DEL\na,LHR", "").unwrap()), (2, 1));
    assert_eq!(counts(&read("t.csv", "key,type\na,post\na,video", "").unwrap()), (2, 1));
    assert_eq!(
        ample(&read("t.csv", "key,status\na,MISS\na,Hit", "").unwrap()).recorded_hits,
        Some(1)
    );
    assert_eq!(
        ample(&read("t.csv", "key,outcome\na,won\na,lost", "").unwrap()).recorded_hits,
        None
    );
}

#[test]
fn sizes_come_by_their_names_and_units() {
    for (text, expected) in [
        ("key,key_size,value_size\na,1,20", &[21][..]),
        ("key,Size (KiB)\na,1.5", &[1536]),
        ("key,size\na,1.5E+03\nb,2.0", &[1500, 2]),
        ("key,length,size\na,1,20", &[20]),
        ("key,bytes\na,\na,7\nb,-\nc,\nd,9", &[7, 7, 0, 7, 9]),
    ] {
        assert_eq!(sizes(&read("t.csv", text, "").unwrap()), expected, "{text}");
        assert!(!read("t.csv", text, "--size none").unwrap().has_sizes());
    }
}

#[test]
fn times_come_in_any_unit() {
    for (name, second, start, flags) in [
        ("time", 1, 0_u64, "--time-unit s"),
        ("seconds", 1, 0, "--time seconds"),
        ("time", 1, 1_700_000_000, ""),
        ("timestamp_ms", 1000, 0, ""),
        ("startMicros", 1_000_000, 0, "--time startMicros"),
        ("time", 1_000_000_000, 0, "--time-unit ns"),
        ("time", 1000, 1_700_000_000, ""),
        ("time", 1_000_000, 1_700_000_000, ""),
        ("time", 1_000_000_000, 1_700_000_000, ""),
    ] {
        let rows =
            String::from_iter([0, 4, 5].map(|time| format!("{},a\n", (start + time) * second)));
        let trace = read("t.csv", &format!("{name},key\n{rows}"), &format!("--ttl 5s {flags}"));
        assert_eq!(counts(&trace.unwrap()), (3, 1), "{name} {rows}");
    }
}

#[test]
fn an_ambiguous_column_is_refused_with_flags_that_work() {
    let latencies = format!("key,time_ms,ttl\n{}", "a,30,9\na,5,9\n".repeat(9));
    for (text, readings) in [
        (
            "key,Request count,Count\na,1,1\nb,1,3",
            &[("--repeat Count", 4), ("--repeat none", 2)][..],
        ),
        ("key,op\na,2a\na,28", &[("--reads 28 --writes 2a", 1), ("--op none", 2)]),
        ("key,op\na,Get it\na,", &[("--reads ',Get it'", 2)]),
        ("key,action\na,look\na,set", &[("--op action --reads look", 1), ("--op none", 2)]),
        ("key,op,the cmd,cmd\na,get,,set\na,get,,get", &[("--op op", 2), ("--op cmd", 1)]),
        (
            "key,what\na,GetObject\na,DeleteObject",
            &[("--op what --reads GetObject --deletes DeleteObject", 1)],
        ),
        ("key,x\na,GET\na,DEL", &[("--op x", 1), ("--op none", 2)]),
        ("ts_s,key,ip_ttl\n1,a,64", &[("--ttl-column ip_ttl", 1), ("--ttl-column none", 1)]),
        ("key,scheme\n/,http\n/,https", &[("--key scheme,key", 2), ("--ignore-field scheme", 2)]),
        ("key,args\n/,\n/,v=2", &[("--key args,key", 2), ("--ignore-field args", 2)]),
        ("{\"key\":\"/\"}\n{\"key\":\"/\",\"range\":\"0-9\"}", &[("--ignore-field range", 2)]),
        ("key,hit,x_amz_cf_pop\na,0,x\na,0,y", &[("--where x_amz_cf_pop=x", 1)]),
        ("key,hit,pod\na,0,x\na,0,y", &[("--where pod=x", 1), ("--ignore-field pod", 2)]),
        ("key,status\na,active", &[("--status none", 1)]),
        ("key,size\na,XL", &[("--size none", 1)]),
        ("key,ttl\na,60", &[("--ignore-ttl", 1)]),
        ("t,key,expires\n1,a,1700000000", &[("--ttl-column none", 1)]),
        (&latencies, &[("--time time_ms", 18)]),
        ("host,key\na.example,/\nb.example,/", &[("--key host,key", 2), ("--one-site", 2)]),
        (
            "{\"key\":1,\"method\":\"GET\"}\n{\"key\":1,\"op\":\"set\"}",
            &[("--op method", 2), ("--op op", 1)],
        ),
    ] {
        let file = if text.starts_with('{') { "t.jsonl" } else { "t.csv" };
        let error = read(file, text, "").unwrap_err();
        for &(flags, requests) in readings {
            assert!(error.contains(flags), "{error}");
            assert_eq!(read(file, text, flags).unwrap().requests(), requests, "{text} {flags}");
        }
    }
}

#[test]
fn a_key_may_have_several_parts_or_be_an_array() {
    assert_eq!(counts(&read("t.csv", "a,b\n1,23\n12,3\n1,23", "--key a,b").unwrap()), (3, 1));
    let text =
        "{\"db\":1,\"ids\":[1,\"2\"],\"size\":[5,6]}\n{\"db\":1,\"ids\":[]}\n{\"db\":1,\"ids\":2}";
    let trace = read("t.jsonl", text, "--key db,ids").unwrap();
    assert_eq!((counts(&trace), sizes(&trace)), ((3, 1), vec![5, 6, 6]));
}

#[test]
fn a_field_may_first_come_in_any_object() {
    let text = "{\"key\":1,\"ts\":0}\n{\"key\":1,\"ts\":1,\"op\":\"set\",\"ttl\":2,\"power\":3}\n{\"key\":1,\"ts\":3}";
    let trace = read("t.jsonl", text, "--time-unit s").unwrap();
    assert_eq!((counts(&trace), trace.event(1).power), ((2, 0), 3));
}

#[test]
fn a_nested_field_has_a_usual_name_only_where_it_is_about_the_response() {
    let text = r#"{ "key":1,"status":200,"page":{"size":2},"resp_headers":{"Expires":["0 AD"]},"http":{"request":{"bytes":3},"response":{"body":{"bytes":9}}}}"#;
    assert_eq!(sizes(&read("t", text, "").unwrap()), [9]);
}

#[test]
fn a_field_is_known_by_its_last_name_and_a_filter_picks_the_records() {
    let line = |target, fields| {
        format!(r#"{{"target":"{target}","a":{{"b":{{"c":{{"d":{{{fields}}}}}}}}}}}"#)
    };
    let lines = [
        line("http", r#""status":"down""#),
        line("cache", r#""id":1,"size":7"#),
        line("Cache", r#""id":1,"hit":true,"n":2"#),
        line("disk", r#""id":1,"n":3"#),
    ];
    let read = |flags: &str| {
        read("t", &lines.join("\n"), &format!("--key id --where target=cache {flags}")).unwrap()
    };
    assert_eq!((sizes(&read("")), ample(&read("")).recorded_hits), (vec![7, 7], Some(1)));
    assert_eq!(read("").left_out()["target=http"], 1);
    assert_eq!(counts(&read("--where target=disk --repeat n")), (6, 5));
    assert_eq!(counts(&read("--where target=disk --where n=3")), (1, 0));
}

#[test]
fn a_log_tells_its_length_by_any_layout_of_its_times() {
    for (times, flags, length) in [
        (["45720.5", "45720.75"], "--time-unit d", "over 6.0 hours"),
        (["1700000000000", "1700000001500"], "", "over 1.5 s"),
        (["639028224000000000", "639028224020000000"], "", "over 2 s"),
        (["3", "10"], "", "over 7 time units (unit unknown)"),
        (
            ["1.3.2025 23:00 +0100", "1.3.2025 22:30 +0000"],
            "--time-format '%d.%m.%Y %H:%M %z'",
            "over 30.0 minutes",
        ),
        (["Dec 31 23:59:59", "Jan  1 00:00:01"], "--time-format '%b %e %T'", "over 2 s"),
    ] {
        let text = format!("time,key\n{}{},a", format!("{},a\n", times[0]).repeat(300), times[1]);
        assert_eq!(read("t.csv", &text, flags).unwrap().length(), length);
    }
    assert!(read("t.csv", "time,key\n5,a", "--time-format %F").unwrap_err().contains("line 2"));
}

#[test]
fn what_went_past_the_cache_is_left_out_however_the_log_tells_it() {
    let web =
        |word| format!("h - - [01/Mar/2025:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 9 {word}\n");
    let google = |fields| format!("{{\"key\":1{fields}}}\n");
    for text in [
        web("-").repeat(1200) + &web("MISS") + &web("HIT"),
        web("PASS").repeat(1200) + &web("MISS") + &web("HIT"),
        ["[BYPASS]", "[MISS]", "[HIT]"].map(web).concat(),
        ["\"Cache: BYPASS\"", "\"Cache: MISS\"", "\"Cache: HIT\""].map(web).concat(),
        ["0.1|BYPASS", "0.1|MISS", "0.1|HIT"].map(web).concat(),
        ["cache:DYNAMIC", "cache:MISS", "cache:HIT"].map(web).concat(),
        ["", r#","cacheLookup":true"#, r#","cacheLookup":true,"cacheHit":true"#]
            .map(google)
            .concat(),
        "key,outcome\na,BYPASS\na,no hit\na,shield-ams; HIT".to_owned(),
        "key,outcome\na,PASS\na,private-cdn MISS\na,\"A; fwd=miss,B; hit\"".to_owned(),
        "key,response,hit\na,429,1\na,200,false\na,200,true".to_owned(),
        "key,response,hit\na,,BYPASS\na,200,0\na,200,1\na,500,0".to_owned(),
    ] {
        let file = if text.starts_with("key") { "t.csv" } else { "t" };
        let point = ample(&read(file, &text, "").unwrap());
        assert_eq!((point.requests, point.hits, point.recorded_hits), (2, 1, Some(1)), "{text}");
    }
    for flags in [
        "--log-format '$vhost $request_uri'",
        "--log-format '$host $request_uri' --key request_uri",
    ] {
        assert!(read("t", "a.x /a\nb.x /a", flags).unwrap_err().contains("several hosts"));
    }
}

#[test]
fn a_column_is_not_taken_for_more_than_it_is() {
    let late = format!("key,error\n{}a,EXPIRED", "a,\n".repeat(1200));
    for (text, flags, expected) in [
        (&*late, "", (1201, None)),
        ("key,render,job\na,DYNAMIC,job:EXPIRED\na,STATIC,", "", (2, None)),
        ("key,title\na,LITTLE MISS\na,HIT LIST", "", (2, None)),
        ("key,hit,upstream_pod\na,0,x\na,1,y", "", (2, Some(1))),
        ("key,cache_miss\na,true\na,false\na,", "--outcome cache_miss", (3, Some(2))),
        ("key,cache_miss\na,1\na,-", "--outcome cache_miss", (2, Some(1))),
        ("key,permission\na,0\na,1\na,1", "--outcome permission", (3, Some(2))),
    ] {
        let point = ample(&read("t.csv", text, flags).unwrap());
        assert_eq!((point.requests, point.recorded_hits), expected, "{text}");
    }
    for (usual, stray) in [("", "miss"), ("", "hit"), ("PASS", "BYPASS")] {
        let text = format!("key,search\n{}a,{stray}", format!("a,{usual}\n").repeat(1200));
        assert!(read("t.csv", &text, "").unwrap_err().contains("--outcome none"), "{stray}");
    }
}

#[test]
fn a_span_is_read_only_if_the_whole_key_is_in_it() {
    let of_lookup = r#"{"span":{"size":7,"key":1}}"#;
    for flags in ["--key key", "--key span.key"] {
        assert_eq!(sizes(&read("t", of_lookup, flags).unwrap()), [7], "{flags}");
    }
    let of_request = r#"{"fields":{"key":1},"span":{"tenant":1,"size":7}}"#;
    for flags in ["--key span.tenant,key", "--key key,span.tenant"] {
        assert!(!read("t", of_request, flags).unwrap().has_sizes(), "{flags}");
    }
}

#[test]
fn advice_fits_the_file() {
    assert!(read("t", "#Fields: cs-uri-stem cs-bytes\n/a 5", "").unwrap().notes().is_empty());
    assert!(read("t.csv", "key,rx_bytes\na,5", "").unwrap().notes().is_empty());
    assert_eq!(sizes(&read("t.csv", "key,size\na,\"7,615\"", "").unwrap()), [7615]);
    assert!(read("t.csv", "key,size_kb\na,\"1,500\"", "").unwrap_err().contains("1,500"));
    let error = read("t", r#"{"level":"INFO","target":"main"}"#, "").unwrap_err();
    assert!(error.contains("--where") && !error.contains("--skip-bad-lines"), "{error}");
    for binary in ["\0\0\0\u{7}", "\u{1}\u{2}\u{3}\u{4}"] {
        let error = read("t", binary, "").unwrap_err();
        assert!(error.contains("be32") && !error.contains("--skip-bad-lines"), "{error}");
    }
    let blanks = "ts_s,key,ttl\n0,a,9\n0,b,\n5,a,\n5,b,";
    assert!(read("t.csv", blanks, "--ttl 1s").unwrap_err().contains("--ttl-column"));
    assert_eq!(counts(&read("t.csv", blanks, "--ttl 1s --ttl-column ttl").unwrap()), (4, 1));
}

#[test]
fn a_request_line_as_the_key_is_its_target() {
    let text = "request,n\nGET /a HTTP/1.1,1\nHEAD /a HTTP/2.0,2";
    assert_eq!(counts(&read("t.csv", text, "--key request").unwrap()), (2, 1));
}
