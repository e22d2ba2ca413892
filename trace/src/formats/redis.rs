//! The output of Redis's `MONITOR`: `1700000000.1 [0 10.0.0.1:5000] "GET" "key"`.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use anyhow::Result;
use grimoire_check::words::quoted;
use regex::bytes::Regex;

use super::{columns, is_among, time};
use crate::builder::{Builder, Taken};
use crate::event::{FOREVER, Micros, Renewal, SECOND};
use crate::files::Lines;
use crate::numbering::Key;
use crate::{Event, Op};

const MILLISECOND: Micros = SECOND / 1000;

/// Up to the first argument. A client's address may have brackets of its own.
static START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^\+?([\d.]+) \[(\d+) [^"]*\] "#).expect("the pattern is valid")
});
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^"(?:\\.|[^"\\])*"(?: +|$)"#).expect("the pattern is valid")
});

/// For each database, the keys that have been named since it was last flushed.
type Databases = HashMap<Vec<u8>, BTreeSet<u32>>;

pub(super) fn read(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let mut databases = Databases::new();
    builder.each_line(lines, |line, builder| read_line(line, &mut databases, builder))
}

fn read_line(line: &[u8], databases: &mut Databases, builder: &mut Builder<'_>) -> Taken {
    if line == b"OK" || line == b"+OK" {
        builder.skip(1);
        return Ok(());
    }
    let malformed = || format!("expected a line of Redis's MONITOR, found {}", quoted(line));
    let (start, [time, database]) = START.captures(line).ok_or_else(malformed)?.extract();
    let (mut rest, mut arguments) = (&line[start.len()..], Vec::new());
    while !rest.is_empty() {
        let argument;
        (argument, rest) = rest.split_at(ARGUMENT.find(rest).ok_or_else(malformed)?.end());
        arguments.push(columns::unquoted(argument.trim_ascii_end()));
    }
    let (command, arguments) = arguments.split_first().ok_or_else(malformed)?;
    let (command, now) =
        (String::from_utf8_lossy(command).to_uppercase(), time::seconds(time, "the time")?);

    if command == "FLUSHALL" || command == "FLUSHDB" {
        let flushed = databases.extract_if(|number, _| command == "FLUSHALL" || number == database);
        let keys = BTreeSet::from_iter(flushed.flat_map(|(_, keys)| keys));
        let delete = Event { op: Op::Delete, time: Some(now), ..Event::READ };
        return keys.into_iter().try_for_each(|key| builder.push(Key::Numbered(key), delete, 1));
    }
    let Some(Meaning { events, key_every }) = meaning(&command, arguments, now) else {
        builder.leave_out(&command.chars().take(30).collect::<String>());
        return Ok(());
    };
    if arguments.is_empty() {
        return Err(format!("{command} has no key; is the line cut off?").into());
    }
    for key in arguments.iter().step_by(key_every) {
        let key = [database, b" ", &unescaped(key)].concat();
        for &event in &events {
            builder.push(Key::Text(&key), Event { time: Some(now), ..event }, 1)?;
        }
        databases
            .entry(database.to_vec())
            .or_default()
            .extend(builder.numbering.get(Key::Text(&key)));
    }
    Ok(())
}

/// What a command does to each of its keys.
struct Meaning {
    events: Vec<Event>,
    /// The first argument is a key, and then every one this many further on.
    key_every: usize,
}

/// `None` for a command that is not about strings or expiry, or that Redis would refuse.
fn meaning(command: &str, arguments: &[&[u8]], now: Micros) -> Option<Meaning> {
    let event = |op| Event { op, ..Event::READ };
    let (read, write, delete) = (event(Op::Read), event(Op::Write), event(Op::Delete));
    let options = |from: usize| arguments.get(from..).unwrap_or_default();
    let amount = || arguments.get(1).copied();
    let events = match command {
        "GET" | "MGET" => vec![read],
        "GETDEL" => vec![read, delete],
        "GETSET" => vec![read, write],
        "GETEX" => match ttl_option(options(1), now)? {
            Some(ttl) => vec![read, Event { ttl: Some(ttl), ..event(Op::Expire) }],
            None => vec![read],
        },
        "SET" => set(options(2), now)?,
        "SETNX" => vec![event(Op::Add)],
        "SETEX" => {
            vec![Event { ttl: Some(ttl(b"EX", amount()?, now).filter(|&ttl| ttl > 0)?), ..write }]
        }
        "PSETEX" => {
            vec![Event { ttl: Some(ttl(b"PX", amount()?, now).filter(|&ttl| ttl > 0)?), ..write }]
        }
        "MSET" => vec![write],
        "INCR" | "INCRBY" | "INCRBYFLOAT" | "DECR" | "DECRBY" | "APPEND" | "SETRANGE" => {
            vec![Event { renewal: Renewal::Never, ..write }]
        }
        "DEL" | "UNLINK" => vec![delete],
        "PERSIST" => vec![Event { ttl: Some(FOREVER), ..event(Op::Expire) }],
        "EXPIRE" => vec![expire(ttl(b"EX", amount()?, now)?, options(2))],
        "PEXPIRE" => vec![expire(ttl(b"PX", amount()?, now)?, options(2))],
        "EXPIREAT" => vec![expire(ttl(b"EXAT", amount()?, now)?, options(2))],
        "PEXPIREAT" => vec![expire(ttl(b"PXAT", amount()?, now)?, options(2))],
        _ => return None,
    };
    let key_every = match command {
        "MGET" | "DEL" | "UNLINK" => 1,
        "MSET" => 2,
        _ => usize::MAX,
    };
    Some(Meaning { events, key_every })
}

fn has(options: &[&[u8]], word: &str) -> bool {
    options.iter().any(|option| is_among(option, word))
}

fn set(options: &[&[u8]], now: Micros) -> Option<Vec<Event>> {
    let op = match (has(options, "NX"), has(options, "XX")) {
        (true, _) => Op::Add,
        (_, true) => Op::Replace,
        _ => Op::Write,
    };
    let renewal = if has(options, "KEEPTTL") { Renewal::Never } else { Renewal::Always };
    let write = Event { op, ttl: ttl_option(options, now)?, renewal, ..Event::READ };
    let read = has(options, "GET").then_some(Event { ttl: write.ttl, ..Event::READ });
    Some(read.into_iter().chain([write]).collect())
}

fn expire(ttl: Micros, options: &[&[u8]]) -> Event {
    let conditions = [
        ("GT", Renewal::IfLater),
        ("LT", Renewal::IfSooner),
        ("NX", Renewal::IfUnset),
        ("XX", Renewal::IfSet),
    ];
    match conditions.into_iter().find(|(word, _)| has(options, word)) {
        None if ttl == 0 => Event { op: Op::Delete, ..Event::READ },
        condition => {
            let renewal = condition.map_or(Renewal::Always, |(_, renewal)| renewal);
            Event { op: Op::Expire, ttl: Some(ttl), renewal, ..Event::READ }
        }
    }
}

/// The time to live among the options, if any. The outer `None` is for a bad one.
fn ttl_option(options: &[&[u8]], now: Micros) -> Option<Option<Micros>> {
    match options.iter().position(|option| is_among(option, "EX PX EXAT PXAT")) {
        Some(at) => ttl(options[at], options.get(at + 1)?, now).map(Some),
        None => Some(has(options, "PERSIST").then_some(FOREVER)),
    }
}

/// It is 0 for a time that has passed. `unit` is `EX`, `PX`, `EXAT` or `PXAT`.
fn ttl(unit: &[u8], amount: &[u8], now: Micros) -> Option<Micros> {
    let amount = str::from_utf8(amount).ok()?.parse::<i64>().ok()?.max(0) as u64;
    let micros =
        amount.saturating_mul(if is_among(unit, "EX EXAT") { SECOND } else { MILLISECOND });
    Some(if is_among(unit, "EXAT PXAT") { micros.saturating_sub(now) } else { micros })
}

/// Undoes the escapes of Redis's `sdscatrepr`.
fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let hex = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, len) = match *text {
            [] => return bytes,
            [b'\\', b'x', high, low, ..] if let Some(byte) = hex(&[high, low]) => (byte, 4),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'a', ..] => (7, 2),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[len..];
    }
}
