//! Formats of fixed-size records.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use anyhow::Result;
use grimoire_check::words::count;

use crate::builder::{Builder, Rejection, Taken};
use crate::{Event, Format};

pub(super) fn read(source: impl Read, format: Format, builder: &mut Builder<'_>) -> Result<()> {
    let read = match format {
        Format::Be32 => {
            each_record(source, builder, |bytes| (u32::from_be_bytes(bytes).into(), None))
        }
        Format::Be64 => each_record(source, builder, |bytes| (u64::from_be_bytes(bytes), None)),
        // A time of 4 bytes, the key, the size, and the place of the key's next request.
        _ => each_record(source, builder, |bytes: [u8; 24]| {
            let key = u64::from_le_bytes(bytes[4..12].try_into().expect("8 bytes"));
            (key, Some(u32::from_le_bytes(bytes[12..16].try_into().expect("4 bytes")).into()))
        }),
    };
    read.map_err(|rejection| builder.file_error(rejection))
}

/// `decode` gives a record's key and size.
fn each_record<const N: usize>(
    source: impl Read,
    builder: &mut Builder<'_>,
    decode: impl Fn([u8; N]) -> (u64, Option<u64>),
) -> Taken {
    let (mut reader, mut record) = (BufReader::with_capacity(1 << 16, source), [0; N]);
    // Any bytes are records, so the wrong format would read without an error.
    let mut is_text = true;
    for number in 1_u64.. {
        let damaged = |cause: std::io::Error| match cause.kind() {
            ErrorKind::UnexpectedEof => {
                format!("record {} is cut off; are they {N} bytes each?", count(number))
            }
            _ => format!("damaged or cut off at record {} ({cause})", count(number)),
        };
        if builder.has_enough() || reader.fill_buf().map_err(damaged)?.is_empty() {
            break;
        }
        reader.read_exact(&mut record).map_err(damaged)?;
        is_text = is_text
            && record.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
        if is_text
            && number as usize * N >= 48
            && reader.buffer().contains(&b'\n')
            && reader.buffer().is_ascii()
        {
            return Err(Rejection::File("this is text, not binary records".to_owned()));
        }
        let (key, size) = decode(record);
        builder.push_number(key, Event { size, ..Event::READ })?;
    }
    Ok(())
}
