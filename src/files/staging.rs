//! Makes the replacement of a report's files look atomic. Several files cannot be replaced in one step, but
//! two folders can be swapped in one step.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// Each file of a report, by its name.
pub type Report<'a> = [(&'a str, Change)];

pub enum Change {
    Write(String),
    Keep,
    Remove,
}

/// A temporary folder with all the new files, which takes the real folder's name until it is dropped. A
/// kill therefore never leaves old and new files mixed. The real folder is then swapped back, because a
/// shell or a server may have it open.
pub(super) struct StagingFolder {
    name: PathBuf,
    /// Where the real folder is while the two are swapped.
    pub(super) other_path: PathBuf,
    made: Vec<PathBuf>,
    is_swapped: bool,
}

impl StagingFolder {
    /// `None` if the system cannot swap folders, or if the folder holds files other than the `report`'s,
    /// which another program may be writing.
    pub(super) fn new(folder: &Path, report: &Report<'_>) -> Option<Self> {
        let is_its_own = |it: fs::DirEntry| report.iter().any(|file| it.file_name() == file.0);
        folder.read_dir().ok()?.all(|entry| entry.is_ok_and(is_its_own)).then_some(())?;
        let other_path = folder.with_file_name(format!(".grimoire-{}", std::process::id()));
        fs::create_dir(&other_path).ok()?;
        let made = report.iter().map(|file| other_path.join(file.0)).collect();
        let mut this = Self { name: folder.to_owned(), other_path, made, is_swapped: false };
        fs::set_permissions(&this.other_path, folder.metadata().ok()?.permissions()).ok()?;
        for ((name, change), path) in report.iter().zip(&this.made) {
            match change {
                Change::Write(text) => fs::write(path, text).ok()?,
                Change::Keep if folder.join(name).exists() => {
                    fs::hard_link(folder.join(name), path).ok()?
                }
                Change::Keep | Change::Remove => {}
            }
        }
        this.swap().ok().map(|()| this)
    }

    fn swap(&mut self) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            renameat_with(CWD, &self.name, CWD, &self.other_path, RenameFlags::EXCHANGE)?;
            self.is_swapped = !self.is_swapped;
            Ok(())
        }
        #[cfg(not(any(target_os = "linux", target_os = "macos")))]
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Drop for StagingFolder {
    fn drop(&mut self) {
        if !self.is_swapped || self.swap().is_ok() {
            self.made.iter().for_each(|path| _ = fs::remove_file(path));
            // Someone may have made a file there meanwhile.
            for entry in self.other_path.read_dir().into_iter().flatten().flatten() {
                _ = fs::rename(entry.path(), self.name.join(entry.file_name()));
            }
            _ = fs::remove_dir(&self.other_path);
        }
    }
}
