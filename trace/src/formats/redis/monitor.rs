//! Parses the lines of Redis's `MONITOR`, as in `1700000000.1 [0 10.0.0.1:5000] "GET" "key"`.

use foldhash::fast::RandomState;
use grimoire_common::words::{number, quoted};
use indexmap::IndexSet;

use super::call::Call;
use super::commands;
use super::keyspace::{self, REFUSED};
use super::misses;
use super::step::{Action, Step};
use crate::column::{ensure_room, extend};
use crate::event::{Micros, SECOND};
use crate::formats::reader::{HeldBack, Line, Reader};
use crate::formats::text::is_number;
use crate::formats::time;
use crate::numbering::{Key, PART_SEPARATOR};
use crate::options::{Options, Server};
use crate::rejection::ReadResult;
use crate::sink::{Origin, Sink};

pub(crate) fn is_line(line: &[u8]) -> bool {
    parts(line).is_some()
}

/// The time, the database, the client and the command. A client's address may have brackets of its own.
fn parts(line: &[u8]) -> Option<[&[u8]; 4]> {
    let (start, command) = line.split_at(memchr::memchr(b'"', line).unwrap_or(line.len()));
    let start = start.strip_prefix(b"+").unwrap_or(start).strip_suffix(b"] ")?;
    let mut words = start.splitn(3, |&byte| byte == b' ');
    let (time, database, client) =
        (words.next()?, words.next()?.strip_prefix(b"[")?, words.next()?);
    (is_number(time) && is_number(database)).then_some([time, database, client, command])
}

/// Buffers every step until the end, because a command's effect depends on all earlier commands.
pub(crate) struct Monitor<'a> {
    steps: Vec<Step>,
    held_back: HeldBack,
    clients: IndexSet<Vec<u8>, RandomState>,
    /// The last real client. Lines whose client is `lua` belong to this client's script.
    last_client: u32,
    /// Dragonfly prints the microseconds with no leading zeros, followed by a 6.
    is_dragonfly: bool,
    options: &'a Options,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        let (steps, held_back, clients) = Default::default();
        Self { steps, held_back, clients, last_client: 0, is_dragonfly: false, options }
    }

    fn time(&self, text: &[u8]) -> Result<Micros, String> {
        let Some(dot) = memchr::memchr(b'.', text).filter(|_| self.is_dragonfly) else {
            return time::seconds(text);
        };
        let micros = number(&text[dot + 1..], "the microseconds", 0, 10 * SECOND)? / 10;
        Ok(time::seconds(&text[..dot])? + micros)
    }
}

impl Reader for Monitor<'_> {
    fn start(&mut self, _: &str, sample: &[Line], _: &mut dyn Sink) -> ReadResult {
        let times = sample.iter().filter_map(|(_, line)| Some(parts(line.trim_ascii())?[0]));
        let fractions =
            Vec::from_iter(times.filter_map(|it| it.rsplit(|&byte| byte == b'.').next()));
        self.is_dragonfly = fractions.iter().all(|it| it.ends_with(b"6"))
            && (fractions.len() >= 10
                || fractions.iter().any(|it| it.len() == 7 || it.len() != fractions[0].len()));
        Ok(())
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = line.trim_ascii();
        if line == b"OK" || line == b"+OK" {
            sink.skip();
            return Ok(());
        }
        let malformed = || format!("expected a line of Redis's MONITOR, found {}", quoted(line));
        let [time, database_text, client, command] = parts(line).ok_or_else(malformed)?;
        let words = words(command).ok_or_else(malformed)?;
        let (command, arguments) = words.split_first().ok_or_else(malformed)?;
        let (command, time) = (String::from_utf8_lossy(command).to_uppercase(), self.time(time)?);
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
                let elsewhere = (database > 0).then(|| [key, database_text].join(&PART_SEPARATOR));
                sink.numbering().number(Key::Text(elsewhere.as_ref().unwrap_or(key)))
            };
            let own_key = if let Action::Flush { .. } = action { 0 } else { key(at)? };
            if let Action::Rename { to, .. } | Action::Move { to, .. } = &mut action {
                *to = key(*to as usize)?;
            }
            let continues = actions.get(nth + 1).is_some_and(|&(next, _)| next == at);
            let (client, asker) = (self.last_client, self.last_client);
            let step = Step { time, client, asker, database, key: own_key, action, continues };
            let len = self.steps.len();
            extend(&mut self.steps, len + 1, step)?;
            self.held_back.events += u64::from(!continues);
            self.held_back.requests +=
                u64::from(matches!(action, Action::Read | Action::Peek | Action::ReadOld));
        }
        Ok(())
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        (sink.meta().origin, sink.meta().server) = (Origin::KeyValueServer, Server::Redis);
        let mut steps = std::mem::take(&mut self.steps);
        if !steps.is_sorted_by_key(|step| step.time) {
            ensure_room(size_of_val(&steps[..]) / 2)?;
            steps.sort_by_key(|step| step.time);
        }
        // All the clients of a Unix socket have one name.
        let share_a_name = || self.clients.iter().any(|name| name.starts_with(b"unix:"));
        if misses::are_out_of_turn(&steps, sink.numbering().len())?.unwrap_or_else(share_a_name) {
            // Treat all commands on a key as if one client had sent them.
            steps.iter_mut().for_each(|step| step.asker = step.key);
            let note = "the clients seem to share or pool their connections, so a read counts as a miss if any connection then writes its key";
            sink.meta().notes.push(note.to_owned());
        }
        keyspace::run(&steps, self.options, sink)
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
        let (word, after) = unescaped(rest.strip_prefix(b"\"")?)?;
        words.push(word);
        rest = if after.is_empty() { after } else { after.strip_prefix(b" ")?.trim_ascii_start() };
    }
    Some(words)
}

/// Undoes the escapes of Redis's `sdscatrepr`, up to the closing quote. Also returns the rest of the
/// text.
fn unescaped(mut text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let hex = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let mut bytes = Vec::new();
    loop {
        let plain;
        (plain, text) = text.split_at(memchr::memchr2(b'\\', b'"', text)?);
        bytes.extend_from_slice(plain);
        let (byte, len) = match *text {
            [b'\\', b'x', high, low, ..] if let Some(byte) = hex(&[high, low]) => (byte, 4),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'a', ..] => (7, 2),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', byte, ..] => (byte, 2),
            _ => return Some((bytes, text.strip_prefix(b"\"")?)),
        };
        bytes.push(byte);
        text = &text[len..];
    }
}
