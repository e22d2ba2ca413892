//! Replaces output files atomically, so that an error or a kill never leaves a half-written file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use same_file::{Handle, is_same_file};

use super::staging::{Change, Report, StagingFolder};
use grimoire_trace::files::label;

/// The most symbolic links to follow, which is also Linux's limit.
const MAX_LINKS: usize = 40;

/// Replaces a file atomically. The file keeps its permissions, and a symbolic link stays a link.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    draft(path, text).and_then(|it| Ok(it.commit()?)).with_context(|| cannot_write(path))
}

/// Replaces all the files of a report. If a signal ends the program, the folder holds either all the old
/// files or all the new files. Concurrent writers take turns.
pub fn replace_report(folder: &Path, report: &Report<'_>) -> Result<()> {
    let real = folder.join(".").canonicalize()?;
    // Lock the parent, because another writer's staging folder may have the folder's name just now. If
    // locking fails, each single file is still replaced atomically.
    let lock = |folder: &Path| File::open(folder).ok().filter(|folder| folder.lock().is_ok());
    let _lock = real.parent().and_then(lock).or_else(|| lock(&real));
    let mut drafts = Vec::new();
    for (name, change) in report {
        if let Change::Write(text) = change {
            let path = folder.join(name);
            drafts.push((draft(&path, text).with_context(|| cannot_write(&path))?, path));
        }
    }
    without_signals(|| {
        let staging = StagingFolder::new(&real, report);
        let place = staging.as_ref().map_or(&real, |it| &it.other_path);
        for (draft, path) in drafts {
            draft.commit().with_context(|| cannot_write(&path))?;
        }
        let mut removed = report.iter().filter(|file| matches!(file.1, Change::Remove));
        Ok(removed.try_for_each(|(name, _)| fs::remove_file(place.join(name)))?)
    })
}

/// Blocks signals until the work is done. `SIGKILL` cannot be blocked.
fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let before =
        nix::sys::signal::SigSet::all().thread_swap_mask(nix::sys::signal::SigmaskHow::SIG_BLOCK);
    let result = work();
    #[cfg(unix)]
    let _ = before.and_then(|before| before.thread_set_mask());
    result
}

/// Checks, before any long work, that a file can be written and is not one of the inputs.
pub fn ensure_writable(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    for input in inputs.iter().map(AsRef::as_ref) {
        // Only regular files are opened for the comparison, because opening a pipe would block.
        let is_same = path.is_file()
            && match input == "-" {
                true => Handle::stdin()
                    .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|h| h == stdin)),
                false => input.is_file() && is_same_file(path, input).unwrap_or(false),
            };
        let input = label(input);
        ensure!(!is_same, "{}: that would overwrite the input, {input}", cannot_write(path));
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

/// Writes the text to a temporary file, which is deleted unless it is committed.
fn draft(path: &Path, text: &str) -> Result<AtomicWriteFile> {
    let place = behind_links(path)?;
    ensure!(place.is_file() || !place.exists(), "the path exists and is not a regular file");
    let mut draft = AtomicWriteFile::open(place)?;
    draft.write_all(text.as_bytes())?;
    // Sync now and not at the commit, so that the files of a report are replaced in quick succession.
    draft.sync_all()?;
    Ok(draft)
}

/// Unlike `canonicalize`, this follows a link whose target does not exist yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    let mut place = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&place) else { return Ok(place) };
        place = place.parent().unwrap_or(Path::new("")).join(target);
    }
    bail!("its symbolic links form a loop")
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

        replace_file(&private, "one").unwrap();
        replace_file(&link, "two").unwrap();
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
                let files =
                    ["a", "b", "c", "d"].map(|name| (name, Change::Write(text.to_string())));
                replace_report(folder.path(), &files).unwrap();
            });
            let texts = paths.each_ref().map(|path| fs::read_to_string(path).unwrap());
            assert!(texts.iter().all(|text| *text == texts[0]), "{texts:?}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), paths.len());
    }
}
