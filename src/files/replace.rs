//! Replaces files so that a failure or a kill loses nothing.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use same_file::{Handle, is_same_file};

use grimoire_trace::files::label;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes every file beside its place before it replaces any. A file keeps its permissions, and a
/// link stays a link. The files are of one folder, and two writers there take turns.
pub fn replace_files(files: &[(impl AsRef<Path>, String)]) -> Result<()> {
    // Where a folder cannot be locked, each file is still replaced whole.
    let folder = files.first().and_then(|(path, _)| File::open(folder_of(path.as_ref())).ok());
    let _lock = folder.filter(|folder| folder.lock().is_ok());
    let mut drafts = Vec::new();
    for (path, text) in files {
        let path = path.as_ref();
        drafts.push((path, draft(path, text).with_context(|| cannot_write(path))?));
    }
    drafts
        .into_iter()
        .try_for_each(|(path, draft)| draft.commit().with_context(|| cannot_write(path)))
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

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// It vanishes unless it is committed.
fn draft(path: &Path, text: &str) -> Result<AtomicWriteFile> {
    let place = behind_links(path)?;
    ensure!(place.is_file() || !place.exists(), "it is there, and not a plain file");
    let mut draft = AtomicWriteFile::open(place)?;
    draft.write_all(text.as_bytes())?;
    Ok(draft)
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

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn permissions_and_links_survive() {
        let folder = tempfile::tempdir().unwrap();
        let [private, link, target] = ["private", "link", "target"].map(|n| folder.path().join(n));
        fs::write(&private, "old").unwrap();
        fs::set_permissions(&private, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("target", &link).unwrap();

        replace_files(&[(&private, "one".to_owned()), (&link, "two".to_owned())]).unwrap();
        assert_eq!([&private, &target].map(|p| fs::read_to_string(p).unwrap()), ["one", "two"]);
        assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
    }

    #[test]
    fn two_writers_leave_the_files_of_one() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b", "c", "d"].map(|name| folder.path().join(name));
        for _ in 0..30 {
            grimoire_common::threads::on_threads(2, &["one", "two"], |text| {
                replace_files(&paths.each_ref().map(|path| (path, text.to_string()))).unwrap();
            });
            let texts = paths.each_ref().map(|path| fs::read_to_string(path).unwrap());
            assert!(texts.iter().all(|text| *text == texts[0]), "{texts:?}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), paths.len());
    }
}
