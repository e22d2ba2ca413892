//! Reads the output of memcached's `watch`, as in
//! `ts=1700000000.5 gid=7 type=item_get key=a status=found cfd=20`.

use std::collections::BTreeMap;

use grimoire_common::words::{number, quoted};

use super::reader::{HeldBack, Line, Reader};
use super::text::{is_among, parsed};
use crate::event::{Event, MILLISECOND, Micros, Op, Outcome, Renewal, SECOND};
use crate::numbering::Key;
use crate::options::Server;
use crate::rejection::ReadResult;
use crate::sink::{Origin, Sink};

/// memcached looks a key up before it stores it, and logs that lookup like a client's read. No client
/// can write within the first of these delays after a miss, so such a lookup is the server's own.
/// Once the log has shown such lookups, the second delay is used.
const SURELY_ITS_OWN: Micros = 15;
const LIKELY_ITS_OWN: Micros = MILLISECOND;
const OWN_LOOKUPS: &str = "lookups by a write";

pub(super) fn is_line(line: &[u8]) -> bool {
    line.starts_with(b"ts=") && memchr::memmem::find(line, b" gid=").is_some()
}

/// The event for a memcached write command, or `None` for any other command.
pub(super) fn write(command: &[u8]) -> Option<Event> {
    const WRITES: [(Event, &str); 4] = [
        (Event::of(Op::Write), "set"),
        (Event::of(Op::Add), "add"),
        (Event::of(Op::Replace), "replace cas"),
        (Event { renewal: Renewal::Never, ..Event::of(Op::Replace) }, "append prepend incr decr"),
    ];
    WRITES.iter().find(|(_, words)| is_among(command, words)).map(|&(event, _)| event)
}

#[derive(Default)]
pub(super) struct Watch {
    /// For each connection, its last line if that was a lookup. The next line shows whose lookup it was.
    lookups: BTreeMap<u32, Lookup>,
    logs_own_lookups: bool,
}

struct Lookup {
    key: Vec<u8>,
    read: Event,
    was_flushed: bool,
    /// Whether the connection's previous line looked up the same key.
    is_repeat: bool,
}

impl Lookup {
    fn emit(self, sink: &mut dyn Sink) -> ReadResult {
        if self.was_flushed {
            let delete = Event { time: self.read.time, ..Event::of(Op::Delete) };
            sink.push(Key::Text(&self.key), delete, 1)?;
        }
        sink.push(Key::Text(&self.key), self.read, 1)
    }
}

/// A line's words of the form `name=value`.
#[derive(Clone, Copy)]
struct Entry<'a>(&'a [u8]);

impl<'a> Entry<'a> {
    fn get(self, name: &str) -> Option<&'a [u8]> {
        let mut words = self.0.split(u8::is_ascii_whitespace);
        words.find_map(|word| word.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
    }

    fn need(self, name: &str) -> Result<&'a [u8], String> {
        self.get(name).filter(|value| !value.is_empty()).ok_or_else(|| {
            format!("expected a line of memcached's watch with {name}=, found {}", quoted(self.0))
        })
    }

    /// memcached prints the microseconds with no leading zeros, so `1.5` is 1 s and 5 µs.
    fn time(self) -> Result<Micros, String> {
        let mut parts = self.need("ts")?.splitn(2, |&byte| byte == b'.');
        let seconds = number(parts.next().unwrap_or_default(), "the time", 0, u32::MAX.into())?;
        Ok(seconds * SECOND
            + number(parts.next().unwrap_or(b"0"), "the microseconds", 0, SECOND - 1)?)
    }

    /// The size of the key plus the value. Old versions of memcached log no size.
    fn size(self, key: &[u8]) -> Result<Option<u64>, String> {
        let escapes = memchr::memchr_iter(b'%', key).count();
        let key_bytes = key.len().saturating_sub(2 * escapes) as u64;
        let size = self.get("size").map(|size| number(size, "the size", 0, u32::MAX.into()));
        Ok(size.transpose()?.map(|size| size + key_bytes))
    }

    /// The event for an `item_store` line, or `None` if its command or status is not recognized.
    fn store(self, key: &[u8]) -> Result<Option<Event>, String> {
        let Some(event) = write(self.need("cmd")?) else { return Ok(None) };
        let unchanged = Event { renewal: Renewal::Never, ..Event::of(Op::Expire) };
        let ttl = self.need("ttl")?;
        let ttl =
            parsed::<i64>(ttl).ok_or_else(|| format!("the TTL {} is not a number", quoted(ttl)))?;
        // For an expiry time in the past, the logged TTL wraps around to a huge number.
        let ttl = if (0..=i32::MAX.into()).contains(&ttl) {
            Some(ttl as u64 * SECOND).filter(|&it| it > 0)
        } else {
            Some(0)
        };
        Ok(match self.need("status")? {
            b"stored" => Some(Event { size: self.size(key)?, ttl, ..event }),
            // A failed append logs only the size of the appended part.
            b"not_stored" | b"not_found" if event.renewal == Renewal::Never => Some(event),
            b"not_stored" | b"not_found" => Some(Event { size: self.size(key)?, ttl, ..event }),
            // A failed set also removes the old value.
            b"too_large" | b"no_memory" if event.op == Op::Write => Some(Event::of(Op::Delete)),
            b"exists" | b"too_large" | b"no_memory" => Some(unchanged),
            _ => None,
        })
    }
}

impl Watch {
    fn is_own(&mut self, lookup: &Lookup, key: &[u8], time: Micros) -> bool {
        let gap = time.abs_diff(lookup.read.time.unwrap_or(0));
        let is_near = lookup.key == key && gap < LIKELY_ITS_OWN;
        self.logs_own_lookups |= is_near && (gap < SURELY_ITS_OWN || lookup.is_repeat);
        is_near && self.logs_own_lookups
    }
}

impl Reader for Watch {
    fn start(&mut self, _: &str, _: &[Line], sink: &mut dyn Sink) -> ReadResult {
        (sink.meta().origin, sink.meta().server) = (Origin::KeyValueServer, Server::Memcached);
        Ok(())
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let entry = Entry(line.trim_ascii());
        if entry.0 == b"OK" {
            sink.skip();
            return Ok(());
        } else if let Some(lost) = entry.0.strip_prefix(b"skipped=") {
            sink.not_understood(
                "lines that the server dropped",
                number(lost, "skipped", 0, u32::MAX.into())?,
            );
            return Ok(());
        }
        let (kind, time) = (entry.need("type")?, entry.time()?);
        if !is_among(kind, "item_get item_store deleted") {
            let name = String::from_utf8_lossy(kind);
            match is_among(kind, "eviction extwrite conn_new conn_close") {
                true => sink.leave_out(&name),
                false => sink.not_understood(&name, 1),
            }
            return Ok(());
        }
        let (key, connection) =
            (entry.need("key")?, entry.get("cfd").and_then(parsed).unwrap_or(0));
        let event = match kind {
            b"item_get" if entry.need("status")? == b"found" => {
                Some(Event { outcome: Outcome::Hit, size: entry.size(key)?, ..Event::READ })
            }
            b"item_get" => Some(Event { outcome: Outcome::Miss, ..Event::READ }),
            b"item_store" => entry.store(key)?,
            _ => Some(Event::of(Op::Delete)),
        };
        let Some(event) = event.map(|event| Event { time: Some(time), ..event }) else {
            sink.not_understood(&String::from_utf8_lossy(entry.need("cmd")?), 1);
            return Ok(());
        };
        if kind == b"deleted" {
            // A `deleted` line names no connection. It always follows the server's own lookup of the key.
            let found = self
                .lookups
                .iter()
                .filter(|(_, it)| it.key == key && it.read.outcome == Outcome::Hit);
            if let Some((&own, _)) = found.max_by_key(|(_, it)| it.read.time) {
                self.lookups.remove(&own);
                sink.leave_out(OWN_LOOKUPS);
            }
            return sink.push(Key::Text(key), event, 1);
        }
        let before = self.lookups.remove(&connection);
        let is_repeat = before.as_ref().is_some_and(|lookup| lookup.key == key);
        match before {
            Some(lookup) if event.op != Op::Read && self.is_own(&lookup, key, time) => {
                sink.leave_out(OWN_LOOKUPS);
            }
            Some(lookup) => lookup.emit(sink)?,
            None => {}
        }
        if event.op != Op::Read {
            return sink.push(Key::Text(key), event, 1);
        }
        let was_flushed = entry.get("status") == Some(b"flushed");
        self.lookups
            .insert(connection, Lookup { key: key.to_vec(), read: event, was_flushed, is_repeat });
        Ok(())
    }

    fn end(&mut self, sink: &mut dyn Sink) -> ReadResult {
        std::mem::take(&mut self.lookups).into_values().try_for_each(|lookup| lookup.emit(sink))
    }

    fn held_back(&self) -> HeldBack {
        HeldBack { events: self.lookups.len() as u64, requests: 0 }
    }
}
