//! Checks that memory is available before a large allocation, so that a shortage is an error, not a
//! crash.

use std::cell::Cell;
use std::fmt::Display;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// Allocations below this size are assumed to succeed.
const SMALL: u64 = 32 << 20;

/// Fails unless `bytes` more of memory are available. The error names `what` as needing them.
pub fn ensure_room(bytes: u64, what: impl Display) -> Result<()> {
    if bytes < SMALL {
        return Ok(());
    }
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()),
    );
    let mut system = system.ok();
    let container = system.as_mut().and_then(free_in_own_cgroup);
    let machine = system.map(|it| it.available_memory() + it.free_swap()).filter(|&free| free > 0);
    ensure!(
        can_reserve(bytes) && container.into_iter().chain(machine).all(|free| bytes <= free),
        "{what} needs about {:.2} of memory, which is more than this process can get",
        ByteSize(bytes)
    );
    Ok(())
}

thread_local! {
    /// True while `can_reserve` makes its trial allocation on this thread, which is allowed to fail.
    pub static IS_PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Tries to reserve the bytes. This touches no page, but does detect a limit on the address space.
pub fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    IS_PROBING.set(true);
    let fits = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    IS_PROBING.set(false);
    fits
}

/// A cgroup's usage includes the page cache, which can be reclaimed, so only its RSS is subtracted.
fn free_in_own_cgroup(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let only_own = ProcessesToUpdate::Some(&[own]);
    _ = system.refresh_processes_specifics(only_own, false, ProcessRefreshKind::nothing());
    let limits = system.process(own)?.cgroup_limits()?;
    Some(limits.total_memory.saturating_sub(limits.rss))
}
