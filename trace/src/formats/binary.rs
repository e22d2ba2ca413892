//! Formats of fixed-size records.

use std::io::Read;

use anyhow::Result;
use grimoire_check::words::count;

use crate::builder::{Builder, Rejection, Taken};
use crate::event::SECOND;
use crate::numbering::Key;
use crate::{Event, Format};

/// Few enough that their places in the table of keys stay in the processor's cache.
const RECORDS_AT_ONCE: usize = 512;

pub(super) fn read(source: impl Read, format: Format, builder: &mut Builder<'_>) -> Result<()> {
    let read = match format {
        Format::Be32 => {
            each_record(source, builder, |bytes| (u32::from_be_bytes(*bytes).into(), Event::READ))
        }
        Format::Be64 => {
            each_record(source, builder, |bytes| (u64::from_be_bytes(*bytes), Event::READ))
        }
        // A time in seconds, the key, the size, and the place of the key's next request.
        _ => each_record(source, builder, |bytes: &[u8; 24]| {
            let word = |at: usize| u64::from(u32::from_le_bytes(bytes.as_chunks().0[at]));
            let event = Event { time: Some(word(0) * SECOND), size: Some(word(3)), ..Event::READ };
            (word(2) << 32 | word(1), event)
        }),
    };
    read.map_err(|rejection| builder.file_error(rejection))
}

/// `decode` gives a record's key and event.
fn each_record<const N: usize>(
    mut source: impl Read,
    builder: &mut Builder<'_>,
    decode: impl Fn(&[u8; N]) -> (u64, Event),
) -> Taken {
    let (mut bytes, mut number) = (Vec::new(), 1_u64);
    loop {
        bytes.clear();
        let read = source.by_ref().take((N * RECORDS_AT_ONCE) as u64).read_to_end(&mut bytes);
        // Any bytes are records, so the wrong format would read without an error.
        if number == 1 && is_text(&bytes) {
            return Err(Rejection::File("this is text, not binary records".to_owned()));
        }
        let (records, rest) = bytes.as_chunks::<N>();
        builder.numbering.prefetch(records.iter().map(|record| decode(record).0));
        for (key, event) in records.iter().map(&decode) {
            builder.push(Key::Integer(key), event, 1)?;
        }
        number += records.len() as u64;
        match read {
            _ if builder.has_enough() => return Ok(()),
            Err(cause) => {
                return Err(
                    format!("damaged or cut off at record {} ({cause})", count(number)).into()
                );
            }
            Ok(_) if !rest.is_empty() => {
                return Err(format!(
                    "record {} is cut off; are they {N} bytes each?",
                    count(number)
                )
                .into());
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
