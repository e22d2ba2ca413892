//! Parses the output of Redis's `INFO`, which shows how much memory the server really uses for each key.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::files::Lines;
use crate::options::Capacity;

/// With fewer keys, the server's own buffers would dominate the estimate of memory for each key.
const LEAST_KEYS: u64 = 1000;

pub(super) struct RedisInfo {
    pub(super) empty_bytes: u64,
    pub(super) bytes_per_key: f64,
    pub(super) capacity: Capacity,
    /// A warning, if the server's eviction policy is not the one that the replay simulates.
    pub(super) note: Option<String>,
}

impl RedisInfo {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (mut lines, mut fields, mut keys) = (Lines::open(path)?, HashMap::new(), 0_u64);
        while lines.advance()? {
            let line = String::from_utf8_lossy(lines.line()).to_lowercase();
            let Some((name, value)) = line.trim().split_once(':') else { continue };
            let held =
                value.strip_prefix("keys=").and_then(|it| it.split(',').next()?.parse().ok());
            keys = keys.saturating_add(held.unwrap_or(0));
            let is_new = fields.insert(name.to_owned(), value.trim().to_owned()).is_none();
            ensure!(
                is_new || name != "used_memory",
                lines.error("the output of a second INFO starts here; keep only one in the file")
            );
        }
        let figure = |name: &str| fields.get(name).and_then(|it| it.parse::<u64>().ok());
        let needed = |name| {
            let cause =
                format!("the field {name} is missing; save the whole output of redis-cli info");
            figure(name).ok_or_else(|| lines.file_error(cause))
        };
        let (used, startup) = (needed("used_memory")?, needed("used_memory_startup")?);
        let buffers =
            ["mem_clients_normal", "mem_replication_backlog"].into_iter().filter_map(figure);
        let empty_bytes = buffers.fold(startup, u64::saturating_add);
        let cause = format!(
            "this INFO shows {keys} keys; save the whole output of redis-cli info while the server holds at least {LEAST_KEYS}"
        );
        ensure!(keys >= LEAST_KEYS && used > empty_bytes, lines.file_error(cause));
        let limit = Some(needed("maxmemory")?).filter(|&limit| limit > 0);
        let policy = fields.get("maxmemory_policy").filter(|it| *it != "allkeys-lru");
        Ok(Self {
            empty_bytes,
            bytes_per_key: (used - empty_bytes) as f64 / keys as f64,
            capacity: Capacity::Bytes(limit.unwrap_or(u64::MAX)),
            note: policy.map(|it| {
                format!(
                    "the server's eviction policy is {it}, but the replay simulates allkeys-lru"
                )
            }),
        })
    }
}
