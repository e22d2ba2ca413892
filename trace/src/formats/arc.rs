//! The ARC paper's form: `first count x y` stands for the keys `first..first + count`.

use grimoire_check::words::{number, quoted};

use crate::builder::{Builder, Taken};

const MAX_COUNT: u64 = 65_536;

pub(super) fn read_line(line: &[u8], builder: &mut Builder<'_>) -> Taken {
    if line.starts_with(b"#") {
        builder.skip(1);
        return Ok(());
    }
    let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let [Some(first), Some(count), Some(_), Some(_), None] = [(); 5].map(|()| fields.next()) else {
        return Err(
            format!("expected the four columns of an ARC trace, found {}", quoted(line)).into()
        );
    };
    let first = number(first, "the first key", 0, u64::MAX - MAX_COUNT)?;
    builder.push_range(first, number(count, "the count", 1, MAX_COUNT)?, None)
}
