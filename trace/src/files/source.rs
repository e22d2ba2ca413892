//! Opens a file or standard input, and decompresses gzip, zstd and xz.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use grimoire_common::words::plural;

/// What to call a file in a message.
pub fn label(path: &Path) -> String {
    if path == "-" {
        return "standard input".to_owned();
    }
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

/// Like `label`, but without the directories.
pub fn file_name(path: &Path) -> String {
    label(path.file_name().map_or(path, Path::new))
}

/// What to call several files in a message, as in "a.log and 2 more files".
pub fn label_all(paths: &[impl AsRef<Path>], label: fn(&Path) -> String) -> String {
    match paths {
        [] => "no file".to_owned(),
        [only] => label(only.as_ref()),
        [first, rest @ ..] => {
            format!("{} and {}", label(first.as_ref()), plural(rest.len(), "more file"))
        }
    }
}

/// Fails if a file is listed twice, as by overlapping globs. Its repeated requests would count as hits.
pub(crate) fn ensure_distinct(paths: &[impl AsRef<Path>]) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        ensure!(seen.insert(real), "{} is given twice", label(path));
    }
    Ok(())
}

/// The bytes of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", label(path)))?))
}

/// Like `open`, but decompresses gzip, zstd and xz.
pub fn open_decompressed(path: &Path) -> Result<Box<dyn Read>> {
    decompressed(open(path)?).with_context(|| format!("cannot read {}", label(path)))
}

enum Compression {
    Gzip,
    Xz,
    Zstd,
}

/// The crates that wrap these decoders accept a cut-off file (autocompress), refuse a very short
/// one (niffler), or take text that starts with "80" for zlib (deko).
fn decompressed(mut source: Box<dyn Read>) -> io::Result<Box<dyn Read>> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = io::Cursor::new(magic.clone()).chain(source);
    match magic[..] {
        [0x1f, 0x8b, 8, ..] => decoder(Compression::Gzip, whole),
        [0xfd, b'7', b'z', b'X'] => decoder(Compression::Xz, whole),
        // A frame, or the skippable frame that pzstd writes first.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            decoder(Compression::Zstd, whole)
        }
        _ => Ok(Box::new(whole)),
    }
}

#[cfg(feature = "compression")]
fn decoder(compression: Compression, source: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    Ok(match compression {
        Compression::Gzip => Box::new(flate2::read::MultiGzDecoder::new(source)),
        Compression::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(source)),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::new(source)?;
            // Accept the largest window that `zstd --long` can write.
            decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
            Box::new(decoder)
        }
    })
}

#[cfg(not(feature = "compression"))]
fn decoder(_: Compression, _: impl Read) -> io::Result<Box<dyn Read>> {
    Err(io::Error::other("the file is compressed, and this build lacks the feature `compression`"))
}
