//! Several files cannot be replaced in one step, but two folders can be swapped in one.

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

/// A folder with all the new files, which has the real one's name until this is dropped. So a kill
/// leaves no mix, and the real folder stays the one that a shell or a server has open.
pub(super) struct StandIn {
    name: PathBuf,
    /// Where the real folder is meanwhile.
    pub(super) aside: PathBuf,
    made: Vec<PathBuf>,
    is_swapped: bool,
}

impl StandIn {
    /// `None` if the folder holds anything but the `report`'s files, since someone may be writing that,
    /// or if the system cannot swap the two.
    pub(super) fn new(folder: &Path, report: &Report<'_>) -> Option<Self> {
        let is_its_own = |it: fs::DirEntry| report.iter().any(|file| it.file_name() == file.0);
        folder.read_dir().ok()?.all(|entry| entry.is_ok_and(is_its_own)).then_some(())?;
        let aside = folder.with_file_name(format!(".grimoire-{}", std::process::id()));
        fs::create_dir(&aside).ok()?;
        let made = report.iter().map(|file| aside.join(file.0)).collect();
        let mut this = Self { name: folder.to_owned(), aside, made, is_swapped: false };
        fs::set_permissions(&this.aside, folder.metadata().ok()?.permissions()).ok()?;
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
            renameat_with(CWD, &self.name, CWD, &self.aside, RenameFlags::EXCHANGE)?;
            self.is_swapped = !self.is_swapped;
            Ok(())
        }
        #[cfg(not(any(target_os = "linux", target_os = "macos")))]
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        if !self.is_swapped || self.swap().is_ok() {
            self.made.iter().for_each(|path| _ = fs::remove_file(path));
            // Someone may have made a file there meanwhile.
            for entry in self.aside.read_dir().into_iter().flatten().flatten() {
                _ = fs::rename(entry.path(), self.name.join(entry.file_name()));
            }
            _ = fs::remove_dir(&self.aside);
        }
    }
}
