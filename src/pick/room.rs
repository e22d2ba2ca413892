//! Gives a clear error when `ulimit -v` leaves too little address space. The run is refused at the start if
//! the shortage is already evident, or else ends when a thread or an allocation fails.

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use grimoire_check::internals::catching_panics;

use crate::files::can_reserve;
use crate::heap::{exit_for_lack_of_room, exit_when_an_allocation_fails};

/// A thread's stack, and the arena that glibc sets aside for it. Little of either is ever touched.
const BYTES_PER_THREAD: u64 = 72 << 20;
/// Each contender is checked and hunted on a thread, which may start a second thread and wait for it.
const THREADS_PER_CONTENDER: u64 = 2;
/// The memory for the largest scripts of the checks and the hunt.
const BYTES_FOR_SCRIPTS: u64 = 400 << 20;

pub fn ensure_address_space(contenders: usize) -> Result<()> {
    if !is_limited() {
        return Ok(());
    }
    exit_when_an_allocation_fails();
    // Install the checker's panic hook first, because it hides panics from the hooks installed before it.
    _ = catching_panics(|| ());
    let previous = std::panic::take_hook();
    // The failure to start a thread shows up as a panic.
    std::panic::set_hook(Box::new(move |info| match can_reserve(BYTES_PER_THREAD) {
        true => previous(info),
        false => exit_for_lack_of_room(),
    }));
    let bytes = THREADS_PER_CONTENDER * contenders as u64 * BYTES_PER_THREAD + BYTES_FOR_SCRIPTS;
    ensure!(
        can_reserve(bytes),
        "`ulimit -v` leaves too little address space for this run's threads and memory; raise it by {:.2} or more",
        ByteSize(bytes)
    );
    Ok(())
}

fn is_limited() -> bool {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
        getrlimit(Resource::RLIMIT_AS).is_ok_and(|(soft, _)| soft != RLIM_INFINITY)
    }
    #[cfg(not(target_os = "linux"))]
    false
}
