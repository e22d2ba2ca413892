//! Tests of the reader for memcached's `watch` output.

use super::{ample, read, sizes};
use crate::Trace;

/// Lines are split at `;`. Each is a time, a status, and for a store its command and TTL.
fn watch(lines: &str, flags: &str) -> Result<Trace, String> {
    let line = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [time, status] => format!(
            "ts={time} gid=1 type=item_get key=a%20b status={status} clsid=1 cfd=9 size=5\n"
        ),
        [time, status, command, ttl] => format!(
            "ts={time} gid=1 type=item_store key=a%20b status={status} cmd={command} ttl={ttl} clsid=1 cfd=9 size=5\n"
        ),
        _ => format!("{line}\n"),
    };
    read("t", &lines.split(';').map(line).collect::<String>(), flags)
}

#[test]
fn a_client_that_writes_after_every_hit_renews_its_key_after_a_miss_too() {
    let round = |at: u32, status| format!("{at}.0 {status}; {at}.5000 stored set 2");
    let rounds = (1..30).map(|at| round(at, if at == 1 { "not_found" } else { "found" }));
    let log = Vec::from_iter(rounds.chain([32, 35, 38].map(|at| round(at, "not_found")))).join(";");
    let hits = |flags| ample(&watch(&log, flags).unwrap()).hits;
    assert_eq!(["", "--ignore-ttl --ttl 4s"].map(hits), [28, 31]);
}

#[test]
fn reads_and_writes_do_what_memcached_does() {
    for (lines, expected) in [
        ("1.0 not_found; 2.0 not_found", (2, 0, 0)),
        ("1.0 found; 2.0 found", (2, 1, 2)),
        ("1.0 not_found; 2.0 found", (2, 1, 1)),
        ("1.0 stored set 5; 5.999999 found; 6.0 expired", (2, 1, 1)),
        ("1.900000 stored set 1; 2.95 found", (1, 1, 1)),
        ("1.0 stored set 4294967231; 1.1 not_found", (1, 0, 0)),
        ("1.0 stored add 5; 4.0 not_stored add 5; 7.0 not_found", (1, 0, 0)),
        (
            "1.0 not_stored replace 0; 1.1 not_stored append 0; 1.2 not_found cas 0; 2.0 not_found",
            (1, 0, 0),
        ),
        ("1.0 stored set 5; 2.0 exists cas 99; 7.0 expired", (1, 0, 0)),
        ("1.0 stored set 0; 2.0 too_large set 0; 3.0 not_found", (1, 0, 0)),
        ("1.0 stored set 0; 2.0 flushed", (1, 0, 0)),
        // The server's own lookup before a store is not a request.
        ("1.0 not_found; 1.90 not_found; 1.92 stored set 0; 2.0 found", (2, 1, 1)),
        ("1.0 not_found; 1.90 stored set 0; 2.0 found", (2, 1, 1)),
    ] {
        let point = ample(&watch(lines, "").unwrap());
        assert_eq!((point.requests, point.hits, point.recorded_hits.unwrap()), expected, "{lines}");
    }
    let sizes = |flags| sizes(&watch("1.0 stored set 0; 2.0 not_found", flags).unwrap());
    assert_eq!(["--server none", ""].map(sizes), [[8, 8], [96, 96]]);
}

#[test]
fn a_log_from_which_the_server_dropped_much_is_refused() {
    assert!(watch("1.0 found;skipped=70", "").unwrap_err().contains("dropped (70)"));
}
