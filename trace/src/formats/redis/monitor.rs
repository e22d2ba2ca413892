//! Lines of `MONITOR`: `1700000000.1 [0 10.0.0.1:5000] "GET" "key"`.

use std::sync::LazyLock;

use foldhash::fast::RandomState;
use grimoire_common::words::{number, quoted};
use indexmap::IndexSet;
use regex::bytes::Regex;

use super::commands::{self, Call};
use super::keyspace::{self, REFUSED};
use super::misses;
use super::step::{Action, Step};
use crate::column::{ensure_room, extend};
use crate::formats::reader::{HeldBack, Reader};
use crate::formats::text::{pattern, unquoted};
use crate::formats::time;
use crate::numbering::Key;
use crate::options::Unwritten;
use crate::rejection::Taken;
use crate::sink::{Origin, Sink};

/// Up to the first argument. A client's address may have brackets of its own.
static START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)^\+?([\d.]+) \[(\d+) ([^"]*)\] "#));
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)^"(?:\\.|[^"\\])*"(?: +|$)"#));

pub(crate) fn is_line(line: &[u8]) -> bool {
    START.is_match(line)
}

/// It holds back every step, since what one did depends on those before it in time.
pub(crate) struct Monitor {
    steps: Vec<Step>,
    held_back: HeldBack,
    clients: IndexSet<Vec<u8>, RandomState>,
    /// The one whose script runs, for the lines that name `lua` as their client.
    last_client: u32,
    unwritten: Option<Unwritten>,
}

impl Monitor {
    pub(crate) fn new(unwritten: Option<Unwritten>) -> Self {
        let (steps, held_back, clients) = Default::default();
        Self { steps, held_back, clients, last_client: 0, unwritten }
    }
}

impl Reader for Monitor {
    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> Taken {
        let line = line.trim_ascii();
        if line == b"OK" || line == b"+OK" {
            sink.skip();
            return Ok(());
        }
        let malformed = || format!("expected a line of Redis's MONITOR, found {}", quoted(line));
        let (start, [time, database_text, client]) =
            START.captures(line).ok_or_else(malformed)?.extract();
        let words = words(&line[start.len()..]).ok_or_else(malformed)?;
        let (command, arguments) = words.split_first().ok_or_else(malformed)?;
        let (command, time) =
            (String::from_utf8_lossy(command).to_uppercase(), time::seconds(time)?);
        let database = number(database_text, "the database", 0, u32::MAX.into())? as u32;
        if client != b"lua" {
            let known = self.clients.get_index_of(client);
            self.last_client =
                known.unwrap_or_else(|| self.clients.insert_full(client.to_vec()).0) as u32;
        }

        let Some(meaning) = commands::meaning(&command) else {
            sink.not_understood(&command, 1);
            return Ok(());
        };
        let Some(actions) = meaning(Call { arguments, now: time }) else {
            sink.leave_out(REFUSED);
            return Ok(());
        };
        if actions.is_empty() {
            sink.leave_out(&command);
        }
        for (nth, &(at, mut action)) in actions.iter().enumerate() {
            // Each database has keys of its own.
            let mut key = |at: usize| {
                let key = arguments
                    .get(at)
                    .ok_or_else(|| format!("{command} has no key; is the line cut off?"))?;
                sink.numbering().number(Key::Text(&[database_text, b" ", key].concat()))
            };
            let own_key = if let Action::Flush { .. } = action { 0 } else { key(at)? };
            if let Action::Rename { to, .. } | Action::Shift { to, .. } = &mut action {
                *to = key(*to as usize)?;
            }
            let continues = actions.get(nth + 1).is_some_and(|&(next, _)| next == at);
            let step = Step {
                time,
                client: self.last_client,
                asker: self.last_client,
                database,
                key: own_key,
                action,
                continues,
            };
            let len = self.steps.len();
            extend(&mut self.steps, len + 1, step)?;
            self.held_back.events += u64::from(!continues);
            self.held_back.requests += u64::from(matches!(action, Action::Read | Action::ReadOld));
        }
        Ok(())
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> Taken {
        sink.about().origin = Origin::KeyValueServer;
        let mut steps = std::mem::take(&mut self.steps);
        if !steps.is_sorted_by_key(|step| step.time) {
            ensure_room(size_of_val(&steps[..]) / 2)?;
            steps.sort_by_key(|step| step.time);
        }
        if misses::are_answered_by_others(&steps, sink.numbering().len())? {
            // All that is asked of a key is then as if from one client.
            steps.iter_mut().for_each(|step| step.asker = step.key);
            let note = "what one connection reads, another often writes at once, so any write counts as the answer to a miss";
            sink.about().notes.push(note.to_owned());
        }
        keyspace::play(&steps, self.unwritten, sink)
    }

    fn held_back(&self) -> HeldBack {
        self.held_back
    }

    fn has_long_lines(&self) -> bool {
        true
    }
}

/// The command and its arguments, each of which is in quotes.
fn words(mut rest: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    while !rest.is_empty() {
        let word;
        (word, rest) = rest.split_at(ARGUMENT.find(rest)?.end());
        words.push(unescaped(unquoted(word.trim_ascii_end())));
    }
    Some(words)
}

/// Undoes the escapes of Redis's `sdscatrepr`.
fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let hex = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let plain;
        (plain, text) = text.split_at(memchr::memchr(b'\\', text).unwrap_or(text.len()));
        bytes.extend_from_slice(plain);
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
