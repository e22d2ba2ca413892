//! Several files cannot be replaced in one step, but two folders can be swapped in one.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// A folder with all the new files, which has the real one's name until this is dropped. So a kill
/// leaves no mix, and the real folder stays the one that a shell or a server has open.
pub(super) struct StandIn {
    name: PathBuf,
    /// Where the real folder is meanwhile.
    pub(super) aside: PathBuf,
    is_swapped: bool,
}

impl StandIn {
    /// `None` if the folder holds other files too, which must not be out of their place even for a
    /// moment, or if the system cannot swap it.
    pub(super) fn for_folder(
        folder: &Path,
        files: &[(&str, String)],
        outdated: Option<&str>,
    ) -> Option<Self> {
        let names = Vec::from_iter(files.iter().map(|file| file.0).chain(outdated));
        let is_replaced = |entry: fs::DirEntry| {
            entry.file_type().is_ok_and(|it| it.is_file())
                && names.iter().any(|it| entry.file_name() == *it)
        };
        folder.read_dir().ok()?.all(|entry| entry.is_ok_and(is_replaced)).then_some(())?;
        let aside = folder.with_file_name(format!(".grimoire-{}", std::process::id()));
        fs::create_dir(&aside).ok()?;
        let mut stand_in = Self { name: folder.to_owned(), aside, is_swapped: false };
        fs::set_permissions(&stand_in.aside, folder.metadata().ok()?.permissions()).ok()?;
        files
            .iter()
            .try_for_each(|(name, text)| fs::write(stand_in.aside.join(name), text))
            .ok()?;
        stand_in.swap().ok().map(|()| stand_in)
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
            _ = fs::remove_dir_all(&self.aside);
        }
    }
}
