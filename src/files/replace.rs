//! Replaces files so that a failure or a kill loses nothing.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::{Handle, is_same_file};
use tempfile::NamedTempFile;

use super::label;

const DRAFT_SUFFIX: &str = ".grimoire-draft";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes every file beside its place before it replaces any. A file keeps its permissions, and a
/// link stays a link.
pub fn replace_files(files: &[(impl AsRef<Path>, String)]) -> Result<()> {
    let mut drafts = Vec::new();
    for (path, text) in files {
        let path = path.as_ref();
        drafts.push((path, draft(path, text).with_context(|| cannot_write(path))?));
    }
    for (path, (file, place)) in drafts {
        file.persist(place).map_err(|failure| failure.error).with_context(|| cannot_write(path))?;
    }
    Ok(())
}

/// Finds out, before the work is done, whether a file can be written and is none of the inputs.
pub fn ensure_writable(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    for input in inputs.iter().map(AsRef::as_ref) {
        // Only a plain file is opened to find out: a pipe would block.
        let is_same = path.is_file()
            && match input == "-" {
                true => Handle::stdin()
                    .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|h| h == stdin)),
                false => input.is_file() && is_same_file(path, input).unwrap_or(false),
            };
        ensure!(
            !is_same,
            "{}: that would overwrite the input, {}",
            cannot_write(path),
            label(input)
        );
    }
    draft(path, "").map(drop).with_context(|| cannot_write(path))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot create the folder {}", label(folder)))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", label(path))
}

/// A full draft, and the place that it is for.
fn draft(path: &Path, text: &str) -> Result<(NamedTempFile, PathBuf)> {
    let place = behind_links(path)?;
    let old = fs::metadata(&place).ok();
    ensure!(old.as_ref().is_none_or(fs::Metadata::is_file), "it is there, and not a plain file");
    let folder = place.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    remove_abandoned_drafts(folder);

    // Opened by us, since tempfile's own files are private to their owner.
    let mut draft = tempfile::Builder::new()
        .suffix(DRAFT_SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    // Where locks do not work, no draft is ever taken for abandoned either.
    let _ = draft.as_file().lock();
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    Ok((draft, place))
}

/// Unlike `canonicalize`, this follows a link whose target does not exist yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    let mut place = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&place) else { return Ok(place) };
        place = place.parent().unwrap_or(Path::new("")).join(target);
    }
    bail!("its links form a loop")
}

/// A draft is locked for as long as its writer lives.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().to_string_lossy().ends_with(DRAFT_SUFFIX);
        if is_draft && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn permissions_and_links_survive_and_abandoned_drafts_do_not() {
        let folder = tempfile::tempdir().unwrap();
        let [private, link, target, abandoned] =
            ["private", "link", "target", ".tmpabc.grimoire-draft"].map(|n| folder.path().join(n));
        fs::write(&private, "old").unwrap();
        fs::write(&abandoned, "half a page").unwrap();
        fs::set_permissions(&private, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("target", &link).unwrap();

        replace_files(&[(&private, "one".to_owned()), (&link, "two".to_owned())]).unwrap();
        assert_eq!([&private, &target].map(|p| fs::read_to_string(p).unwrap()), ["one", "two"]);
        assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink() && !abandoned.exists());
    }
}
