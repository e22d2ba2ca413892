//! Reads Twitter's cache traces: time, key, key size, value size, client, operation, TTL.
//!
//! Nothing is quoted, and a key may contain commas and quotes. So the key is everything between the
//! first field and the last five.

use grimoire_common::words::quoted;

use super::reader::{Line, Reader};
use super::text::{is_among, unquoted, whole};
use super::{memcached, time};
use crate::event::{Event, Op, Outcome};
use crate::numbering::Key;
use crate::rejection::ReadResult;
use crate::sink::{Origin, Sink};

pub(super) struct Twitter;

impl Reader for Twitter {
    fn start(&mut self, _: &str, _: &[Line], sink: &mut dyn Sink) -> ReadResult {
        sink.meta().origin = Origin::KeyValueServer;
        Ok(())
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let Some([time, key, key_size, value_size, _, op, ttl]) = fields(line.trim_ascii())? else {
            sink.skip();
            return Ok(());
        };
        let (op, value_size) = (unquoted(op), whole(value_size, "the value's size", 0)?);
        let event = if is_among(op, "get gets") {
            Event {
                outcome: if value_size == 0 { Outcome::Miss } else { Outcome::Hit },
                ..Event::READ
            }
        } else if is_among(op, "delete") {
            Event::of(Op::Delete)
        } else if let Some(write) = memcached::write(op) {
            write
        } else {
            sink.not_understood(&String::from_utf8_lossy(op), 1);
            return Ok(());
        };
        let has_size = event.op != Op::Delete && event.outcome != Outcome::Miss;
        let size = whole(key_size, "the key's size", 0)?.saturating_add(value_size);
        let event = Event {
            size: has_size.then_some(size),
            time: Some(time::seconds(unquoted(time))?),
            ttl: time::ttl(unquoted(ttl), 1.0)?,
            ..event
        };
        sink.push(Key::Text(key), event, 1)
    }
}

/// Splits a line into its seven fields. Returns `None` for an empty row.
fn fields(line: &[u8]) -> Result<Option<[&[u8]; 7]>, String> {
    // A spreadsheet may have saved the file with another delimiter, so use the first one in the line.
    let delimiter = line.iter().copied().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
    let is_delimiter = |&byte: &u8| byte == delimiter;
    let Some(last) = line.iter().rposition(|byte| !is_delimiter(byte)) else { return Ok(None) };
    let mut fields = [&line[..0]; 7];
    let mut from_the_end = line[..=last].rsplitn(6, is_delimiter);
    for (field, text) in fields[2..].iter_mut().rev().zip(&mut from_the_end) {
        *field = text;
    }
    let mut start = from_the_end.next().into_iter().flat_map(|rest| rest.splitn(2, is_delimiter));
    let (Some(time), Some(key)) =
        (start.next(), start.next().filter(|key| !key.trim_ascii().is_empty()))
    else {
        let found = quoted(line);
        return Err(format!(
            "expected the seven columns of Twitter's traces, found {found}; is the line cut off?"
        ));
    };
    (fields[0], fields[1]) = (time, key);
    Ok(Some(fields.map(<[u8]>::trim_ascii)))
}
