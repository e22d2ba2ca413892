//! Kills the child process when a signal ends the lab. The child has its own process group, so it does not
//! receive that signal itself.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// Installs the signal handlers. A signal that is already ignored, such as SIGHUP under `nohup`, stays
/// ignored.
pub(super) fn kill_child_on_exit() -> io::Result<()> {
    let mut signals =
        Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP].iter().filter(|&&s| !is_ignored(s)))?;
    std::thread::spawn(move || {
        if signals.forever().next().is_some() {
            super::process::kill_running_and_exit(130);
        }
    });
    Ok(())
}

#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
