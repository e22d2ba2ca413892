//! Refuses archives. Any bytes parse as binary records, so an archive could otherwise yield a hit ratio.

use std::io::{Cursor, Read};

use anyhow::{Result, bail};

const TAR_MAGIC_AT: usize = 257;

/// Fails if the file's name or first bytes show that it is an archive. Otherwise returns all its bytes.
pub(crate) fn refused(name: &str, mut source: impl Read) -> Result<impl Read> {
    let mut head = Vec::new();
    if let Err(cause) = source.by_ref().take(TAR_MAGIC_AT as u64 + 8).read_to_end(&mut head) {
        bail!("{name}: the file is damaged or cut off ({cause})");
    }
    let lower = name.to_lowercase();
    let is_named = |endings: &str| endings.split(' ').any(|ending| lower.ends_with(ending));
    let has_at =
        |at: usize, magic: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(magic));

    let is_tar = has_at(TAR_MAGIC_AT, b"ustar\0") || has_at(TAR_MAGIC_AT, b"ustar  \0");
    let (kind, command) = if is_tar || is_named(".tar .tgz .tbz2 .tar.gz .tar.bz2 .tar.xz .tar.zst")
    {
        ("a tar archive", "tar -xf")
    } else if (has_at(0, b"BZh") && has_at(4, b"1AY&SY")) || is_named(".bz2") {
        ("compressed with bzip2", "bzip2 -dk")
    } else if has_at(0, b"PK\x03\x04") || is_named(".zip") {
        ("a zip archive", "unzip")
    } else if has_at(0, b"7z\xbc\xaf\x27\x1c") || is_named(".7z") {
        ("a 7-Zip archive", "7z x")
    } else if has_at(0, b"\x04\x22\x4d\x18") || is_named(".lz4") {
        ("compressed with lz4", "lz4 -d")
    } else {
        return Ok(Cursor::new(head).chain(source));
    };
    let file =
        shlex::try_quote(name).ok().filter(|_| name != "standard input").unwrap_or("FILE".into());
    bail!("{name}: this is {kind}. Unpack it first: {command} {file}")
}
