//! The output of Redis's `MONITOR`: `1700000000.1 [0 10.0.0.1:5000] "GET" "key"`.

use std::sync::LazyLock;

use grimoire_check::words::quoted;
use regex::bytes::Regex;

use crate::builder::{Builder, Taken};
use crate::{Event, Op};

/// Up to the first argument. A client's address may have brackets of its own.
static START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^\+?[\d.]+ \[(\d+) [^"]*\] "#).expect("the pattern is valid")
});
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^"(?:\\.|[^"\\])*"(?: +|$)"#).expect("the pattern is valid")
});

pub(super) fn read_line(line: &[u8], builder: &mut Builder<'_>) -> Taken {
    if line == b"OK" || line == b"+OK" {
        builder.skip(1);
        return Ok(());
    }
    let malformed = || format!("expected a line of Redis's MONITOR, found {}", quoted(line));
    let (start, [database]) = START.captures(line).ok_or_else(malformed)?.extract();
    let (mut rest, mut arguments) = (&line[start.len()..], Vec::new());
    while !rest.is_empty() {
        let argument;
        (argument, rest) = rest.split_at(ARGUMENT.find(rest).ok_or_else(malformed)?.end());
        arguments.push(super::columns::unquoted(argument.trim_ascii_end()));
    }
    let (command, arguments) = arguments.split_first().ok_or_else(malformed)?;
    let command = String::from_utf8_lossy(command).to_uppercase();
    let in_database = |key: &[u8]| [database, b" ", &unescaped(key)].concat();
    // Every `step`th argument is a key.
    let (op, step) = match &*command {
        "GET" | "GETEX" => (Op::Read, usize::MAX),
        "GETDEL" if let [key] = arguments => {
            builder.push(&in_database(key), Event::READ, 1)?;
            (Op::Delete, 1)
        }
        "MGET" => (Op::Read, 1),
        "SET" | "SETEX" | "PSETEX" => (Op::Write, usize::MAX),
        "MSET" => (Op::Write, 2),
        "DEL" | "UNLINK" => (Op::Delete, 1),
        _ => {
            builder.leave_out(&command.chars().take(30).collect::<String>());
            return Ok(());
        }
    };
    if arguments.is_empty() {
        return Err(format!("{command} has no key; is the line cut off?").into());
    }
    arguments
        .iter()
        .step_by(step)
        .try_for_each(|key| builder.push(&in_database(key), Event { op, ..Event::READ }, 1))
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
