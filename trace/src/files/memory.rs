//! Whether a job fits in memory, asked before it is too late to say no.

use std::cell::Cell;
use std::fmt::Display;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// Less than this is taken for granted.
const SMALL: u64 = 32 << 20;

/// Fails, with the figure, unless `bytes` more can be had. `what` is the thing that needs them.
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
    /// Whether an allocation of this thread is one of `can_reserve`, which may fail.
    pub static IS_PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Reserving touches no page, and meets any limit on the address space.
pub fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    IS_PROBING.set(true);
    let fits = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    IS_PROBING.set(false);
    fits
}

/// A cgroup's usage counts file caches, which would give way, so only its processes' is taken.
fn free_in_own_cgroup(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let only_own = ProcessesToUpdate::Some(&[own]);
    _ = system.refresh_processes_specifics(only_own, false, ProcessRefreshKind::nothing());
    let limits = system.process(own)?.cgroup_limits()?;
    Some(limits.total_memory.saturating_sub(limits.rss))
}
