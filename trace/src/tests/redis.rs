//! Tests of the reader for Redis's `MONITOR` output.

use rand::{RngExt, SeedableRng};

use super::{QUIETLY, ample, point_at, read};
use crate::{Capacity, Curve, Op, Trace};

/// Commands are split at `;`. Each starts with its time, and then `other` for another database or
/// `second` for another client.
fn redis(commands: &str, flags: &str) -> Result<Trace, String> {
    let line = |command: &str| {
        let (time, words) = command.trim().split_once(' ').unwrap();
        let (database, words) = words.strip_prefix("other ").map_or((0, words), |words| (1, words));
        let (client, words) = words.strip_prefix("second ").map_or((1, words), |words| (2, words));
        format!("{time} [{database} h:{client}] \"{}\"\n", words.replace(' ', "\" \""))
    };
    read("t", &commands.split(';').map(line).collect::<String>(), flags)
}

/// The hits and the expired misses.
fn hits(commands: &str, flags: &str) -> (u64, u64) {
    let point = ample(&redis(commands, flags).unwrap());
    (point.hits, point.expired_misses)
}

#[test]
fn strings_and_expiry_do_what_redis_does() {
    for (commands, expected) in [
        ("0 SET a v EX 5; 4.999999 GET a; 5 GET a; 9 GET a", (1, 1)),
        ("0 SETEX a 5 v; 0 PSETEX b 5000 v; 0 set c v px 5000; 5 MGET a b c", (0, 3)),
        ("100 SET a v EXAT 105; 100 SET b v PXAT 106000; 105 MGET a b", (1, 1)),
        // Dragonfly's times of 5, 999 and 1,006 microseconds; then Redis's, which end in 6 by chance.
        ("1.56 SET a v PX 1; 1.9996 GET a; 1.10066 GET a", (1, 1)),
        ("1.000006 SET a v PX 1; 1.001006 GET a", (0, 1)),
        ("0 SET a EX; 0 SET b v EX 1; 0 SET b v; 9 MGET a b", (2, 0)),
        ("0 SET a v EX 5; 1 SET a v KEEPTTL; 2 INCR a; 5 GET a", (0, 1)),
        ("0 INCR a; 1 GET a", (1, 0)),
        ("0 SET a v XX; 1 GET a", (0, 0)),
        ("0 SET a v; 2 SET a v XX EX 1; 3 GET a", (0, 1)),
        ("0 SET a v NX EX 5; 4 SET a v NX EX 5; 4 SETNX a v; 5 GET a", (0, 1)),
        ("0 SET a v NX GET EX 5; 5 GET a", (0, 1)),
        ("1 GET a; 1.1 SET a v NX EX 5; 40 GET a", (0, 1)),
        ("0 SET a v EX 1; 2 SETNX a v; 9 GET a", (1, 0)),
        ("0 SET a v EX 5; 1 GETSET a w; 9 SET a v GET", (2, 0)),
        ("0 SET a v; 1 EXPIRE a 2; 1 EXPIRE b 2; 3 MGET a b", (0, 1)),
        ("0 SET a v; 0 EXPIRE a 5 NX; 4 EXPIRE a 5 NX; 4 EXPIRE a 9 LT; 5 GET a", (0, 1)),
        ("0 SET a v; 0 EXPIRE a 1 XX; 0 PEXPIRE a 1 GT; 0 EXPIRE a 1 LT XX; 5 GET a", (1, 0)),
        ("0 SET a v EX 9; 0 EXPIRE a 1 XX LT; 5 GET a", (0, 1)),
        ("0 SET a v; 0 EXPIRE a -1; 0 GET a", (0, 0)),
        ("0 SET a v EX 1; 0 PERSIST a; 5 GETEX a EX 1; 6 GET a", (1, 1)),
        ("0 MSET a 1 b 2; 0 other SET a 1; 1 FLUSHALL; 2 MGET a b; 2 other GET a", (0, 0)),
        ("0 SET a 1; 0 other SET a 1; 1 FLUSHDB; 2 GET a; 2 other GET a", (1, 0)),
        ("0 SET a v EX 5; 1 RENAME a b; 2 MGET a b; 5 GET b", (1, 1)),
        ("0 SET a v; 0 SET b v EX 1; 0 RENAMENX a b; 2 MGET a b", (1, 1)),
        ("0 SADD a m; 0 GETDEL a; 0 GETEX a EX 1; 0 SET a v GET EX 1; 5 SCARD a", (4, 0)),
        ("9 GET a; 0 SET a v EX 5", (0, 1)),
        (
            "0 MSETEX 2 a 1 b 2 EX 5; 1 MSETEX 1 a 3 KEEPTTL; 1 INCREX c EX 1 ENX; 5 MGET a b c",
            (0, 3),
        ),
        ("0 SET a v; 0 SET a w IFEQ x EX 1; 0 DELEX a IFNE v; 0 DELIFEQ a w; 5 GET a", (1, 0)),
        ("0 SET a v; 0 SET a w IFNE x; 0 DELIFEQ a w; 5 GET a", (0, 0)),
        ("1 HSETEX h EX 1 FIELDS 1 f v; 1 HSET h g v; 3 HGETDEL h FIELDS 1 g; 3 HLEN h", (1, 0)),
        ("1 HSET h f v; 1 HGETEX h EX 2 FIELDS 1 f; 2 HEXPIRE h 9 NX FIELDS 1 f; 4 HLEN h", (1, 1)),
    ] {
        assert_eq!(hits(commands, ""), expected, "{commands}");
    }
    let commands = "0 SET a v EX 1; 0 SET b v; 1 EXPIRE a 1; 5 MGET a b";
    let flags =
        ["--ignore-ttl", "--ttl 3s --ignore-ttl", "--ttl 5s --ignore-ttl", "--ttl 9s --ignore-ttl"];
    assert_eq!(flags.map(|flags| hits(commands, flags)), [(2, 0), (0, 2), (1, 1), (2, 0)]);
    assert!(redis(commands, "--ttl 9s").unwrap_err().contains("--ignore-ttl"));
}

#[test]
fn touching_an_expired_entry_does_not_keep_it() {
    let trace = redis("1 SET a v EX 1; 2 SET b v; 9 EXPIRE a 5; 9 SET c v; 9 GET b", "").unwrap();
    assert_eq!(point_at(&trace, Capacity::Entries(2)).hits, 1);
}

#[test]
fn a_fill_stores_its_key_only_where_the_replay_misses() {
    for (fill, reads) in [
        ("0 SET a v EX 2", 1),
        ("0 HSET a f v; 0 HSET a g v; 0 EXPIRE a 2", 1),
        ("0 DEL a; 0 RPUSH a v; 0 EXPIRE a 2", 1),
        ("0 second GET a; 0 SET a v EX 2; 0 second SET a v EX 2", 2),
        ("0.5 SET a v EX 2", 1),
        ("0.5 HSET a f v; 0.5 EXPIRE a 2", 1),
        ("0 second GET a; 0 HSET a f v; 0 EXPIRE a 2; 0 second HSET a f v; 0 EXPIRE a 2", 2),
    ] {
        // The real server misses at 0, 3 and 6. With a TTL of 5 s, the hit at 3 renews nothing.
        let round = |at: u32| {
            format!("0 GET a; {fill}")
                .replace("0 ", &format!("{at} "))
                .replace("0.5", &format!("{at}.5"))
        };
        let log = [0, 3, 6].map(round).join("; ");
        assert_eq!([hits(&log, "").0, hits(&log, "--ignore-ttl --ttl 5s").0], [0, reads], "{log}");
    }
}

#[test]
fn a_client_that_updates_what_it_has_read_renews_it() {
    for (round, reads) in [
        ("0 GET s:1; 0 SET s:1 v EX 2", 1),
        ("0 HLEN s:1; 0 HSET s:1 f v; 0 EXPIRE s:1 2", 1),
        ("0 HLEN s:1; 0 DEL s:1; 0 HSET s:1 f v; 0 EXPIRE s:1 2", 1),
        ("0 GET s:1; 0 TTL s:1; 0 SET s:1 v EX 2", 2),
    ] {
        let rounds = (0..50).chain([52, 55, 58]).map(|at| round.replace("0 ", &format!("{at} ")));
        let log = Vec::from_iter(rounds).join(";");
        let point = ample(&redis(&log, "").unwrap());
        assert_eq!((point.hits, point.recorded_hits), (49 * reads, Some(49 * reads)), "{round}");
        assert_eq!(hits(&log, "--ignore-ttl --ttl 4s").0, 52 * reads, "{round}");
    }
}

#[test]
fn updates_hide_evictions_so_a_small_server_is_no_disagreement() {
    let rounds = (0..200).map(|at| format!("0 GET s:{key}; 0 SET s:{key} v", key = at / 5 % 10));
    let trace = redis(&Vec::from_iter(rounds).join(";"), "").unwrap();
    let (curve, own) = (Curve::new(&trace, 0, QUIETLY).unwrap(), Capacity::Entries(1));
    let point = curve.at(&[own]).unwrap()[0];
    assert_eq!((point.hits, point.recorded_hits), (160, Some(190)));
    assert!(curve.disagreement(Some(own)).unwrap().is_none());
    assert!(trace.account("t").contains("the replay cannot be checked"));
}

#[test]
fn a_time_to_live_that_slides_does_so_at_any_length() {
    for (hit, miss) in [
        ("0 GET s:1; 0 EXPIRE s:1 2", "0 GET s:1; 0 SET s:1 v EX 2"),
        ("0 GETEX s:1 EX 2", "0 GETEX s:1 EX 2; 0 SET s:1 v EX 2"),
        ("0 HLEN s:1; 0 EXPIRE s:1 2", "0 HLEN s:1; 0 HSET s:1 f v; 0 EXPIRE s:1 2"),
    ] {
        let page = "0 GET s:1:page; 0 SET s:1:page v EX 2";
        let rounds = [(0, miss), (1, hit), (4, miss), (7, miss), (10, miss)].into_iter();
        let rounds = rounds.chain([0, 3, 6].map(|at| (at, page)));
        let log = rounds.map(|(at, round)| round.replace("0 ", &format!("{at} ")));
        let log = Vec::from_iter(log).join(";");
        // The page does not slide, so it hits only at 3.
        assert_eq!([hits(&log, "").0, hits(&log, "--ignore-ttl --ttl 4s").0], [1, 4 + 1], "{log}");
    }
}

#[test]
fn reads_of_one_key_in_a_row_miss_together() {
    for reads in ["0 HGET p a; 0 HGET p b; 0 HGET p c", "0 TTL p; 0 second GET q; 0 HGET p a"] {
        let log = format!("{reads}; 0 HSET p a 1; 0 EXPIRE p 9; {}", reads.replace("0 ", "5 "));
        assert_eq!(hits(&log, "--unwritten absent --ignore-ttl --ttl 3s").0, 0, "{log}");
    }
    // Keys of another pattern are filled between their reads.
    let log = "0 GET p:1; 0 TTL p:1; 0 SET p:1 v EX 9; 0 GET q:1; 0 SET q:1 v EX 9; 0 GET q:2; \
               5 GET p:1; 5 TTL p:1; 5 GET q:1; 5 GET q:1; 5 DEL p:2";
    assert_eq!(hits(log, "--unwritten absent --ignore-ttl --ttl 3s").0, 1);
    assert_eq!(hits("0 SET a v EX 9; 5 GET a; 5 TTL a; 6 GET a", "--ignore-ttl --ttl 2s").0, 1);
}

#[test]
fn a_repeated_read_after_each_miss_gets_a_warning() {
    let rounds = (0..100).map(|key| format!("0 GET {key}; 0 GET {key}; 0 SET {key} v"));
    let account = redis(&Vec::from_iter(rounds).join(";"), "").unwrap().account("t");
    assert!(account.contains("100 reads repeat their client's"), "{account}");
}

#[test]
fn neither_a_stampede_nor_an_occasional_update_hides_the_fills() {
    let stampede = |at| {
        format!("{at} GET {at}; {at} second GET {at}; {at} SET {at} v; {at} second SET {at} v")
    };
    let log = Vec::from_iter((0..50).map(stampede)).join(";");
    assert_eq!(ample(&redis(&log, "").unwrap()).recorded_hits, Some(0));

    let updates = (0..30)
        .map(|at| format!("{}0 SET s:0 v EX 2", format!("0 GET s:0; 0 GET o{at}; ").repeat(3)));
    let fills = [0, 3, 6].map(|at| format!("{at} GET s:1; {at} SET s:1 v EX 2"));
    let log = Vec::from_iter(updates.chain(fills)).join(";");
    let flags = ["--unwritten absent", "--unwritten absent --ignore-ttl --ttl 5s"];
    let [own, longer] = flags.map(|flags| hits(&log, flags).0);
    assert_eq!(longer, own + 1);
}

#[test]
fn bytes_mean_maxmemory_and_info_corrects_them() {
    let writes = (0..2000).map(|key| format!("0 SET {key:05} {}", "v".repeat(1024)));
    let log = Vec::from_iter(writes).join(";") + ";0 GET 00000";
    let held = |flags: &str| {
        point_at(&redis(&log, flags).unwrap(), Capacity::Bytes(2_000_000)).peak_entries
    };
    let info = tempfile::NamedTempFile::new().unwrap();
    let text = "used_memory:3000000\r\nused_memory_startup:1000000\r\nmaxmemory:0\r\ndb0:keys=1000,expires=0";
    std::fs::write(&info, text).unwrap();
    // The value is rounded up to 1,280 bytes, and the rest of an entry takes 66.
    let flags = ["--server none", "", &format!("--redis-info {:?}", info.path())];
    assert_eq!(flags.map(held), [2_000_000 / 1029, 1_030_000 / 1346, 500]);
    for policy in ["allkeys-lru", "volatile-lru", "allkeys-lfu"] {
        std::fs::write(&info, format!("{text}\r\nmaxmemory_policy:{policy}")).unwrap();
        let account = redis(&log, flags[2]).unwrap().account("t");
        assert_eq!(account.contains("eviction policy is"), policy != "allkeys-lru", "{account}");
    }
}

#[test]
fn what_redis_refuses_changes_nothing() {
    for refused in [
        "SET a w EX 0",
        "SET a w PX -1",
        "SET a w EX x",
        "SET a w EX 1 PX 1",
        "SET a w NX XX",
        "SET a w EX 1 KEEPTTL",
        "SET a w EX 1 FROB",
        "SET a w EX 9223372036854775807",
        "SETEX a 0 w",
        "EXPIRE a 1 NX XX",
        "EXPIRE a 1 GT LT",
        "EXPIRE a 1.5",
        "MSET a 1 b",
        "HSET a f v",
        "LPOP a",
        "ZADD z x m",
    ] {
        let trace = redis(&format!("0 SET a v; 0 {refused}; 9 GET a"), "").unwrap();
        assert_eq!(trace.events().len(), 2, "{refused}");
        assert_eq!(trace.left_out()["refused by Redis"], 1, "{refused}");
    }
}

#[test]
fn any_value_is_one_entry_with_the_bytes_of_its_key_and_parts() {
    for (commands, expected) in [
        ("SET key 12345; APPEND key 67", Some(10)),
        ("SETRANGE key 9 ab", Some(14)),
        ("HSET key f 123 g 1; HSET key f 1; HSETNX key g 123", Some(7)),
        ("HSET key f 1 g 1; HDEL key f", Some(5)),
        ("HSET key f 1; HDEL key f g", None),
        ("RPUSH key 1 22 333; LPUSH key 4444; LTRIM key 0 -2; RPOP key", Some(8)),
        ("RPUSH key 1 1 22; LREM key 0 1; LSET key -1 333", Some(6)),
        ("RPUSH key 1; RPOPLPUSH key other", None),
        ("RPUSH other 22; LMOVE other key LEFT RIGHT", Some(5)),
        ("LPUSHX key 1", None),
        ("BRPOP other key 5; second LPUSH key 1 22", Some(5)),
        ("RPUSH key 1 22 1; LREM key -1 1; LPOP key", Some(5)),
        ("RPUSH key 1 2; LRANGE key 0 -1; RPUSH key 1 2", Some(5)),
        ("RPUSH key 1 2; LLEN key; RPUSH key 3", Some(6)),
        ("SADD key a bb a; SREM key a", Some(5)),
        ("SADD key a b; SPOP key 2", None),
        ("ZADD key 1 a -2 bb 3 ccc; ZREMRANGEBYSCORE key -inf (1", Some(9)),
        ("ZADD key 1 a 2 bb; ZINCRBY key 5 a; ZPOPMIN key", Some(5)),
        ("ZADD key NX 1 a 2 bb 3 ccc; ZREMRANGEBYRANK key 0 -2", Some(7)),
        ("HSET k f 123; RENAME k key", Some(7)),
    ] {
        let trace =
            redis(&format!("0 {}; 0 EXISTS key", commands.replace("; ", "; 0 ")), "--server none")
                .unwrap();
        let last = trace.events().last().unwrap();
        assert_eq!(last.size.filter(|_| last.fills), expected, "{commands}");
    }
    let trace = redis("0 HSET k a 1 b 2 c 3; 0 HGET k a", "").unwrap();
    assert!(trace.events().map(|event| event.op).eq([Op::Write, Op::Read]));
}

#[test]
fn a_read_is_a_recorded_miss_if_its_key_is_absent_or_its_client_goes_on_to_write_it() {
    for (commands, expected) in [
        ("0 GET a; 0 SET a v; 0 GET a; 0 DEL a; 0 GET a", 1),
        ("0 MGET a b c; 0 SET a v; 0 SET c v", 1),
        ("0 GET a; 0 second SET a v", 1),
        ("0 GET a; 0 second GET a; 0 SET a v; 0 second SET a v", 0),
        ("0 GET page; 0 GET part; 0 SET part v; 0 GET b; 0 SET page v", 1),
        ("0 SET a v; 0 GET a; 0 SET b v; 0 GET b; 0 SET a v", 2),
        ("0 SET a v; 0 GET a; 99 SET a v", 1),
        ("0 SET a v; 0 GETSET a w", 1),
        ("0 FLUSHALL; 0 GET a", 0),
        ("0 INCR a; 0 GET a; 0 INCR a", 1),
        ("0 SET a v; 0 GET a; 0 PTTL a; 0 SET a v", 0),
        ("0 GET a; 0 SET lock 1 NX; 0 GET a; 0 SET a v", 0),
        ("0 MSET a 1 b 1 c 1; 0 MGET a b; 0 SET a 1; 0 GET c; 0 MSET b 1 c 1", 0),
    ] {
        let trace = redis(commands, "--unwritten held").unwrap();
        assert_eq!(ample(&trace).recorded_hits, Some(expected), "{commands}");
    }
}

#[test]
fn keys_that_are_never_written_are_refused_only_where_they_matter() {
    let at = |commands: &str, flags, entries| {
        let trace = redis(commands, flags).unwrap();
        let points = Curve::new(&trace, 0, QUIETLY).unwrap().at(&[Capacity::Entries(entries)]);
        points.map(|points| points[0].hits).map_err(|error| error.to_string())
    };
    let commands = "0 SET a v; 0 GET ban:1; 0 GET a; 0 GET ban:2; 0 GET a";
    assert_eq!(at(commands, "", 9), Ok(2));
    let error = at(commands, "", 1).unwrap_err();
    assert!(
        ["ban:* (2)", " 0.00% ", " 50.00% "].iter().all(|part| error.contains(part)),
        "{error}"
    );
    assert_eq!(
        ["--unwritten held", "--unwritten absent"].map(|it| at(commands, it, 1)),
        [Ok(0), Ok(2)]
    );
}

#[test]
fn the_commonest_commands_that_are_not_understood_are_named() {
    let rare = (0..20).map(|at| format!("0 RARE{at} a; "));
    let commands = format!("{}{}0 GET a", String::from_iter(rare), "0 XADD a; ".repeat(5));
    let error = redis(&commands, "").unwrap_err();
    assert!(error.contains("XADD (5), RARE0 (1)") && error.contains("others (13)"), "{error}");
    assert_eq!(redis(&commands, "--skip-bad-lines").unwrap().left_out().len(), 21);
    assert!(redis("0 PING; 0 EVAL x 0; 0 SELECT 1; 0 GET a", "").is_ok());
}

#[test]
fn behind_a_pool_any_connections_write_shows_a_miss() {
    let of_key = |key| format!("0 GET {key}; 0 GET {key}; 0 second SET {key} v; 0 GET {key}");
    let point = ample(&redis(&Vec::from_iter((0..20).map(of_key)).join(";"), "").unwrap());
    assert_eq!((point.hits, point.recorded_hits), (20, Some(20)));
}

#[test]
fn workers_that_share_a_connection_answer_their_misses_out_of_turn() {
    let pair = |at: u32| {
        let (a, b) = (2 * at % 200, 2 * at % 200 + 1);
        format!("0 GET {a}; 0 GET {b}; 0 SET {a} v; 0 GET hot; 0 GET hot; 0 GET hot; 0 SET {b} v")
    };
    let log = format!("0 SET hot v; {}", Vec::from_iter((0..200).map(pair)).join(";"));
    assert_eq!(ample(&redis(&log, "").unwrap()).recorded_hits, Some(600));
}

#[test]
fn an_updater_beside_a_reader_is_no_pool() {
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let commands = (0..5000).map(|_| match (rng.random_range(0..200), rng.random_ratio(3, 10)) {
        (key, true) => format!("0 second SET {key} v"),
        (key, false) => format!("0 GET {key}"),
    });
    let point = ample(&redis(&Vec::from_iter(commands).join(";"), "--unwritten held").unwrap());
    assert_eq!(point.recorded_hits, Some(point.requests));
}
