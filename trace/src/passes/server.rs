//! Adjusts a trace for a real server: its memory overhead for each entry, and its one-second clock.

use anyhow::{Result, anyhow, ensure};
use bytesize::ByteSize;

use super::redis_info::RedisInfo;
use crate::column::{Column, Sizes};
use crate::event::{Event, FOREVER, Op, SECOND};
use crate::events::Events;
use crate::options::{Options, Server};
use crate::rejection::ReadResult;
use crate::sink::{Metadata, Origin};

/// The memory that Redis 7.0 uses with no keys: 0.85 MiB at startup, plus client buffers and statistics.
const REDIS_WHEN_EMPTY: u64 = 970_000;
/// A node in a Redis hash table, with its share of the buckets. A key with a TTL takes a second node.
const REDIS_NODE: u64 = 42;
/// memcached's item header with its CAS value, plus the terminators of the key and the value.
const MEMCACHED_ITEM: u64 = 59;
/// nginx's cache file header, plus typical response headers.
const NGINX_HEADERS: u64 = 600;
const DISK_BLOCK: u64 = 4096;

/// Replaces each size with the bytes that the entry counts against the server's limit.
pub(crate) fn apply(
    events: &mut Events,
    key_bytes: &[u32],
    meta: &mut Metadata,
    options: &Options,
) -> Result<()> {
    let (server, has_keys) = (meta.server, meta.origin == Origin::KeyValueServer);
    ensure!(
        options.redis_info.is_none() || server == Server::Redis,
        "--redis-info applies only to a Redis log, or with --server redis"
    );
    if matches!(server, Server::Memcached | Server::Nginx) {
        tick_in_seconds(events, server).map_err(|it| anyhow!(it.cause))?;
    }
    if server == Server::None {
        events.uses = Column::new(true);
    }
    if events.sizes.is_none() || server == Server::None {
        meta.note_on_sizes =
            events.sizes.as_ref().and(note_without_server(meta.origin)).map(str::to_owned);
        return Ok(());
    }
    let taken = |event: Event| {
        let (size, key) =
            (event.size.unwrap_or(0).min(1 << 60), u64::from(key_bytes[event.key as usize]));
        let value = if has_keys { size.saturating_sub(key) } else { size };
        match server {
            _ if size == 0 => 0,
            Server::Redis => in_redis(key, value, event.ttl() != FOREVER),
            Server::Memcached => in_slab(MEMCACHED_ITEM + if has_keys { size } else { key + size }),
            _ => (NGINX_HEADERS + key + value).next_multiple_of(DISK_BLOCK),
        }
    };
    // Keys are numbered in order of first appearance.
    let (mut seen, mut keys, mut all, mut bare) = (0, 0.0, 0.0, 0.0);
    for at in 0..events.len() {
        if events.keys[at] >= seen
            && let event = events.get(at)
            && event.fills
            && event.size > Some(0)
            && event.op != Op::Delete
        {
            (seen, keys, all) = (event.key + 1, keys + 1.0, all + taken(event) as f64);
            bare += event.size.unwrap_or(0) as f64;
        }
    }
    let info = options.redis_info.as_deref().map(RedisInfo::read).transpose()?;
    let correction = info.as_ref().map_or(0.0, |info| info.bytes_per_key - all / keys);
    let (extra, mut sizes) = (((all - bare) / keys + correction) as i64, Sizes::new());
    for at in 0..events.len() {
        let size = Some(taken(events.get(at))).filter(|&size| size > 0);
        let size = size.map_or(0, |size| size.saturating_add_signed(correction as i64).max(1));
        sizes.set(at..at + 1, size).map_err(|it| anyhow!(it.cause))?;
    }
    events.payloads = events.sizes.replace(sizes);

    if server == Server::Redis {
        meta.empty_bytes = info.as_ref().map_or(REDIS_WHEN_EMPTY, |info| info.empty_bytes);
    }
    let words = match server {
        Server::Redis => format!(
            "A capacity in bytes means Redis's maxmemory. The replay assumes that an empty server uses {:.2}, \
             and that each entry takes about {extra} bytes more than its key and value, {}.",
            ByteSize(meta.empty_bytes),
            match info {
                Some(_) => "as the --redis-info file shows",
                None => "as in Redis 7.0. For your server's own figures, pass --redis-info FILE",
            }
        ),
        Server::Memcached => format!(
            "A capacity in bytes means memcached's -m limit. Each entry takes a whole slab chunk, which \
             averages about {extra} bytes more than its key and value."
        ),
        _ => format!(
            "A capacity in bytes means nginx's max_size. Each object counts as its largest response in the \
             log, plus about {extra} bytes for headers and rounding to disk blocks. That size is a lower bound \
             if the log has only ranges, compressed responses or 304s for the object. It is assumed that \
             nginx's inactive= setting removes nothing early. If the cache is not nginx, pass --server none."
        ),
    };
    meta.note_on_sizes = Some(words);
    if let Some(info) = info {
        meta.own_capacity = Some(info.capacity);
        meta.notes.extend(info.note);
    }
    Ok(())
}

fn note_without_server(origin: Origin) -> Option<&'static str> {
    match origin {
        Origin::Trace => None,
        Origin::WebServer => Some(
            "Each object counts as its largest response in the log. With ranges, compression or 304s, that size is a lower bound. To size nginx's max_size, pass --server nginx to replay.",
        ),
        Origin::KeyValueServer => Some(
            "Each entry counts as the bytes of its key and value, as in an in-process cache. A server's overhead for each entry is not included.",
        ),
    }
}

/// Rounds times down to whole seconds. nginx's second starts with the wall clock's. memcached's log
/// does not show when its second starts, so the first event's time is used.
fn tick_in_seconds(events: &mut Events, server: Server) -> ReadResult {
    let Some(clock) = &mut events.clock else { return Ok(()) };
    let phase = if server == Server::Nginx { 0 } else { clock.times.get(0) % SECOND };
    (0..events.keys.len()).try_for_each(|at| {
        let time = clock.times.get(at);
        clock.times.set(at..at + 1, time - (time - phase) % SECOND)
    })
}

/// The memory of one Redis entry. A value of up to 44 bytes shares one allocation with its object.
fn in_redis(key: u64, value: u64, has_ttl: bool) -> u64 {
    let string = |len: u64| {
        let header = [(32, 1), (256, 3), (65_536, 5)].iter().find(|it| len < it.0);
        allocated(header.map_or(9, |it| it.1) + len + 1)
    };
    let value = if value <= 44 { allocated(20 + value) } else { 16 + string(value) };
    string(key) + value + REDIS_NODE * (1 + u64::from(has_ttl))
}

/// jemalloc's size classes are 16 bytes apart up to 128, and then there are four in each doubling.
fn allocated(bytes: u64) -> u64 {
    if bytes <= 8 { 8 } else { bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(16)) }
}

/// Each slab class is 25% larger than the one before. An item over half a page spans several chunks.
fn in_slab(bytes: u64) -> u64 {
    let classes = std::iter::successors(Some(96_u64), |it| Some((it * 5 / 4).next_multiple_of(8)));
    classes.take_while(|&it| it < 512 << 10).find(|&it| it >= bytes).unwrap_or(bytes)
}
