//! Whether a run fits under `ulimit -v`, asked before a thread or an allocation fails in the middle.

use anyhow::{Result, ensure};
use bytesize::ByteSize;

use crate::files::can_reserve;

/// A thread's stack, and the arena that glibc sets aside for it. Little of either is ever touched.
const BYTES_PER_THREAD: u64 = 72 << 20;
/// A contender is checked and hunted on a thread, which may watch another.
const THREADS_PER_CONTENDER: u64 = 2;
/// The largest scripts of the checks and the hunt.
const BYTES_FOR_SCRIPTS: u64 = 400 << 20;

/// `race_bytes` is what the caches of the largest race take.
pub fn ensure_address_space(contenders: usize, race_bytes: u64) -> Result<()> {
    let threads = THREADS_PER_CONTENDER * contenders as u64;
    let bytes = threads * BYTES_PER_THREAD + BYTES_FOR_SCRIPTS + race_bytes;
    ensure!(
        !is_limited() || can_reserve(bytes),
        "`ulimit -v` leaves too little address space for this run's threads and memory; raising it by {:.2} is enough",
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
