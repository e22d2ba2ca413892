//! Reads the binary formats, whose records have a fixed size.

use std::io::Read;

use grimoire_common::words::count;

use crate::event::{Event, SECOND};
use crate::numbering::Key;
use crate::options::Format;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

/// A batch is small enough that its slots in the key table stay in the CPU cache.
const RECORDS_AT_ONCE: usize = 512;

pub(crate) const ADVICE: &str =
    "If the file is a binary trace, pass --format oracle-general, be32 or be64";

pub(crate) fn is_binary(format: Format) -> bool {
    matches!(format, Format::OracleGeneral | Format::Be32 | Format::Be64)
}

pub(crate) fn read(source: impl Read, format: Format, sink: &mut impl Sink) -> ReadResult {
    match format {
        Format::Be32 => {
            each_record(source, sink, |bytes| (u32::from_be_bytes(*bytes).into(), Event::READ))
        }
        Format::Be64 => {
            each_record(source, sink, |bytes| (u64::from_be_bytes(*bytes), Event::READ))
        }
        // The fields are a time in seconds, the key, the size, and the index of the key's next request.
        _ => each_record(source, sink, |bytes: &[u8; 24]| {
            let word = |at: usize| u64::from(u32::from_le_bytes(bytes.as_chunks().0[at]));
            let time = Some(word(0) * SECOND);
            (word(2) << 32 | word(1), Event { time, size: Some(word(3)), ..Event::READ })
        }),
    }
}

/// `decode` gives a record's key and event.
fn each_record<const N: usize>(
    mut source: impl Read,
    sink: &mut impl Sink,
    decode: impl Fn(&[u8; N]) -> (u64, Event),
) -> ReadResult {
    let (mut bytes, mut number, keeps_times) = (Vec::new(), 1_u64, sink.wants_times());
    loop {
        bytes.clear();
        let read = source.by_ref().take((N * RECORDS_AT_ONCE) as u64).read_to_end(&mut bytes);
        // Any bytes parse as records, so a text file would otherwise be read without an error.
        if number == 1 && is_text(&bytes) {
            return Err(Rejection::fatal("this is text, not binary records"));
        }
        let (records, rest) = bytes.as_chunks::<N>();
        sink.numbering().prefetch(records.iter().map(|record| decode(record).0));
        for (key, event) in records.iter().map(&decode) {
            if !sink.has_enough() {
                event.time.inspect(|&time| sink.meta().include(time));
            }
            let time = event.time.filter(|_| keeps_times);
            sink.push(Key::Integer(key), Event { time, ..event }, 1)?;
        }
        number += records.len() as u64;
        match read {
            _ if sink.has_enough() => return Ok(()),
            Err(cause) => {
                let cause =
                    format!("the file is damaged or cut off at record {} ({cause})", count(number));
                return Err(Rejection::fatal(cause));
            }
            Ok(_) if !rest.is_empty() => {
                let cause = format!(
                    "record {} is cut off; is this a file of {N}-byte records?",
                    count(number)
                );
                return Err(Rejection::fatal(cause));
            }
            Ok(0) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn is_text(bytes: &[u8]) -> bool {
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.len() >= 48
        && bytes[..48].iter().all(is_printable)
        && bytes.contains(&b'\n')
        && bytes.is_ascii()
}
