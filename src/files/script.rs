//! Reads a script of cache calls from a file, either call by call or all at once.

use anyhow::Result;
use grimoire_check::internals::{Call, NO_CALLS, Parser, tables};
use grimoire_common::words::count;
use grimoire_trace::files::Lines;

/// The most calls in a script that is held in memory. `grimoire run` streams, and has no limit.
const MAX_CALLS: usize = 20_000_000;

/// The next call, or `None` at the end.
/// `before_waiting` runs before any read that might block.
pub fn next_call(
    lines: &mut Lines<'_>,
    parser: &mut Parser,
    mut before_waiting: impl FnMut() -> Result<()>,
) -> Result<Option<Call>> {
    loop {
        if !lines.next_is_ready() {
            before_waiting()?;
        }
        if !lines.advance()? {
            return Ok(None);
        }
        let call = parser.line(&String::from_utf8_lossy(lines.line()));
        if let Some(call) = call.map_err(|cause| lines.error(cause))? {
            return Ok(Some(call));
        }
    }
}

/// A whole script, which begins with `new`.
pub fn read_all(mut lines: Lines<'_>) -> Result<Vec<Call>> {
    let (mut parser, mut calls) = (Parser::new(&tables()), Vec::new());
    while let Some(call) = next_call(&mut lines, &mut parser, || Ok(()))? {
        if calls.len() == MAX_CALLS {
            return Err(lines.error(format!(
                "the script has more than the limit of {} calls",
                count(MAX_CALLS)
            )));
        }
        calls.push(call);
    }
    if calls.is_empty() {
        return Err(lines.file_error(NO_CALLS));
    }
    Ok(calls)
}
