//! Several files cannot be replaced in one step, but two folders can be swapped in one.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// A folder with all the new files, which has the real one's name until this is dropped. So a kill
/// leaves no mix, and the real folder stays the one that a shell or a server has open.
pub(super) struct StandIn {
    name: PathBuf,
    /// Where the real folder is meanwhile.
    pub(super) aside: PathBuf,
    made: Vec<OsString>,
    is_swapped: bool,
}

impl StandIn {
    /// The folder's other files are linked into it. `None` if one cannot be, as a folder cannot, or if
    /// the system cannot swap the two.
    pub(super) fn new(folder: &Path, files: &[(&str, String)], gone: Option<&str>) -> Option<Self> {
        let names = folder.read_dir().ok()?.map(|entry| Some(entry.ok()?.file_name()));
        let mut kept = names.collect::<Option<HashSet<_>>>()?;
        let written = files.iter().map(|file| file.0);
        written.clone().chain(gone).for_each(|name| _ = kept.remove(OsStr::new(name)));
        let aside = folder.with_file_name(format!(".grimoire-{}", std::process::id()));
        fs::create_dir(&aside).ok()?;
        let made = kept.iter().cloned().chain(written.map(OsString::from)).collect();
        let mut this = Self { name: folder.to_owned(), aside, made, is_swapped: false };
        fs::set_permissions(&this.aside, folder.metadata().ok()?.permissions()).ok()?;
        kept.iter().try_for_each(|it| fs::hard_link(folder.join(it), this.aside.join(it))).ok()?;
        files.iter().try_for_each(|(name, text)| fs::write(this.aside.join(name), text)).ok()?;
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
            // A file that someone else made there meanwhile is not lost.
            self.made.iter().for_each(|name| _ = fs::remove_file(self.aside.join(name)));
            _ = fs::remove_dir(&self.aside);
        }
    }
}
