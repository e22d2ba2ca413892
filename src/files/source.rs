//! A file's bytes, decompressed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

/// What to call a file in a message.
pub fn label(path: &Path) -> String {
    if path == "-" {
        return "standard input".to_owned();
    }
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

/// The same, without its folders.
pub fn file_name(path: &Path) -> String {
    label(path.file_name().map_or(path, Path::new))
}

/// The bytes of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", label(path)))?))
}

/// The crates that wrap these two decoders accept a cut-off file (autocompress), refuse a very
/// short one (niffler), or take text that starts with "80" for zlib (deko).
pub(super) fn decompressed(mut source: Box<dyn Read>) -> io::Result<Box<dyn Read>> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = io::Cursor::new(magic.clone()).chain(source);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        // A frame, or the skippable frame that pzstd writes first.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        _ => Box::new(whole),
    })
}
