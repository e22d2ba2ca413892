//! The bodies of the fuzz targets, here so that `cargo test` can run them too. Each takes any
//! bytes, and panics if it finds a fault. They may change in any release.

mod cache;
mod duel;

use grimoire_check::script::to_text;

pub use self::cache::cache;
pub use self::duel::duel;
use crate::duel::Sheet;
use crate::files::Lines;
use crate::files::script::read_all;
use crate::trace::{Format, Trace, TraceOptions};

/// A script that reads, reads the same once it is written out.
pub fn script(input: &[u8]) {
    if let Ok(calls) = read_all(Lines::new("", input)) {
        assert_eq!(read_all(Lines::new("", to_text(&calls).as_bytes())).ok(), Some(calls));
    }
}

/// The first byte chooses the options, and the rest is a trace.
pub fn trace(input: &[u8]) {
    let Some((&choice, text)) = input.split_first() else { return };
    let column = |shift: u8| {
        [None, Some("1"), Some("2"), Some("k")][usize::from(choice >> shift) % 4].map(String::from)
    };
    let (implied, options) = match choice % 4 {
        0 => (
            Format::Keys,
            TraceOptions { format: (choice > 127).then_some(Format::Keys), ..Default::default() },
        ),
        1 => (Format::Arc, TraceOptions::default()),
        _ => {
            let (header, no_header) = (choice >> 6 == 2, choice >> 6 == 3);
            (
                Format::Csv,
                TraceOptions {
                    key: column(2),
                    power: column(4),
                    header,
                    no_header,
                    ..Default::default()
                },
            )
        }
    };
    reads_alike_with_crlf(text, |lines| {
        let trace = Trace::read(lines, Some(implied), &options).ok()?;
        let requests: Vec<_> = (0..trace.requests()).map(|at| trace.event(at)).collect();
        assert!(
            requests
                .iter()
                .all(|r| (r.key as usize) < trace.distinct() && r.power > 0 && r.charges > 0)
        );
        Some(requests)
    });
}

/// A boss file or a shop file. Any shop that reads is a valid one.
pub fn duel_files(input: &[u8]) {
    reads_alike_with_crlf(input, |lines| {
        let sheet = Sheet::read(lines).ok()?;
        assert!(sheet.items.clone().is_none_or(|items| grimoire_duel::Shop::new(items, 2).is_ok()));
        Some(sheet)
    });
}

fn reads_alike_with_crlf<T: PartialEq + std::fmt::Debug>(
    input: &[u8],
    read: impl Fn(Lines<'_>) -> Option<T>,
) {
    let as_given = read(Lines::new("", input));
    if let Ok(text) = str::from_utf8(input)
        && !text.contains(['\r', '\u{feff}'])
    {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(Lines::new("", saved.as_bytes())), as_given);
    }
}
