//! Twitter's cache traces: time, key, key size, value size, client, operation, TTL.
//!
//! Nothing is quoted, and a key may hold commas and quotes. So the key is what is left between the
//! first field and the last five.

use grimoire_check::words::quoted;

use super::columns::{Columns, unquoted};
use super::trimmed;
use crate::builder::{Builder, Taken};

pub(super) fn read_line(line: &[u8], builder: &mut Builder<'_>) -> Taken {
    // A spreadsheet may have saved it with another delimiter, which is then the first one.
    let delimiter = line.iter().copied().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',');
    let is_delimiter = |&byte: &u8| byte == delimiter;
    let Some(last) = line.iter().rposition(|byte| !is_delimiter(byte)) else {
        builder.skip(1);
        return Ok(());
    };
    let mut fields = [&line[..0]; 7];
    let mut from_the_end = line[..=last].rsplitn(6, is_delimiter);
    for (field, text) in fields[2..].iter_mut().rev().zip(&mut from_the_end) {
        *field = text;
    }
    let mut start = from_the_end.next().into_iter().flat_map(|rest| rest.splitn(2, is_delimiter));
    let (Some(time), Some(key)) = (start.next(), start.next()) else {
        return Err(format!(
            "expected the seven columns of Twitter's traces, found {}; is it cut off?",
            quoted(line)
        )
        .into());
    };
    (fields[0], fields[1]) = (unquoted(time), key);
    let columns = Columns {
        key: 1,
        op: Some(5),
        sizes: vec![2, 3],
        time: Some(0),
        ttl: Some(6),
        ..Columns::default()
    };
    columns.read(|at| trimmed(fields[at]), builder)
}
