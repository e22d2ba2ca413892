//! What a real server adds to the rules: its bookkeeping, and a clock of whole seconds.

use anyhow::{Result, anyhow, ensure};
use bytesize::ByteSize;

use super::redis_info::RedisInfo;
use crate::column::{Column, Sizes};
use crate::event::{Event, FOREVER, Op, SECOND};
use crate::events::Events;
use crate::options::{Options, Server};
use crate::rejection::Taken;
use crate::sink::{About, Origin};

/// What Redis 7.0 takes with no keys: 0.85 MiB at its start, and then a client's buffers and statistics.
const REDIS_WHEN_EMPTY: u64 = 970_000;
/// A node in one of Redis's hash tables, with its share of the buckets. A time to live takes another.
const REDIS_NODE: u64 = 42;
/// memcached's header with the CAS value, and the ends of the key and the value.
const MEMCACHED_ITEM: u64 = 59;
/// nginx's own header, and typical headers of a response.
const NGINX_HEADERS: u64 = 600;
const DISK_BLOCK: u64 = 4096;

/// Turns each size into what the entry takes of the server's limit.
pub(crate) fn settle(
    events: &mut Events,
    key_bytes: &[u32],
    about: &mut About,
    options: &Options,
) -> Result<()> {
    let (server, has_keys) = (about.server, about.origin == Origin::KeyValueServer);
    ensure!(
        options.redis_info.is_none() || server == Server::Redis,
        "--redis-info goes with --server redis"
    );
    if matches!(server, Server::Memcached | Server::Nginx) {
        tick_in_seconds(events, server).map_err(|it| anyhow!(it.cause))?;
    }
    if server == Server::None {
        events.uses = Column::new(true);
    }
    if events.sizes.is_none() || server == Server::None {
        about.on_bytes = events.sizes.as_ref().and(plain_words(about.origin)).map(str::to_owned);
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
        about.empty_bytes = info.as_ref().map_or(REDIS_WHEN_EMPTY, |info| info.empty_bytes);
    }
    let words = match server {
        Server::Redis => format!(
            "Bytes mean Redis's maxmemory. It takes {:.2} when empty, and about {extra} bytes an entry \
             beyond the key and the value, {}.",
            ByteSize(about.empty_bytes),
            match info {
                Some(_) => "as its INFO shows",
                None => "as Redis 7.0 does. For your server's own figures, pass --redis-info FILE",
            }
        ),
        Server::Memcached => format!(
            "Bytes mean memcached's -m. An entry takes a chunk of a slab, which is about {extra} bytes \
             more than its key and value."
        ),
        _ => format!(
            "Bytes mean nginx's max_size. An object takes the largest response that the log gives it, \
             and about {extra} bytes more for headers and whole blocks of disk. If the log has only \
             ranges, compressed responses or 304s for it, that is a lower bound. It is assumed that \
             inactive= removes nothing sooner. For another cache, pass --server none."
        ),
    };
    about.on_bytes = Some(words);
    if let Some(info) = info {
        about.own_capacity = Some(info.capacity);
        about.notes.extend(info.note);
    }
    Ok(())
}

fn plain_words(origin: Origin) -> Option<&'static str> {
    match origin {
        Origin::Trace => None,
        Origin::WebServer => Some(
            "An object counts as the largest response that the log gives it. Ranges, compression and 304s make that a lower bound. For nginx's max_size, pass --server nginx to replay.",
        ),
        Origin::KeyValueServer => Some(
            "An entry counts as the bytes of its key and value, as in a cache inside your program. A server's own bookkeeping is left out.",
        ),
    }
}

/// nginx ticks with the wall clock. memcached does so at a moment that its log does not tell.
fn tick_in_seconds(events: &mut Events, server: Server) -> Taken {
    let Some(clock) = &mut events.clock else { return Ok(()) };
    let phase = if server == Server::Nginx { 0 } else { clock.times.get(0) % SECOND };
    (0..events.keys.len()).try_for_each(|at| {
        let time = clock.times.get(at);
        clock.times.set(at..at + 1, time - (time - phase) % SECOND)
    })
}

/// A short string shares one allocation with its object.
fn in_redis(key: u64, value: u64, has_ttl: bool) -> u64 {
    let string = |len: u64| {
        let header = [(32, 1), (256, 3), (65_536, 5)].iter().find(|it| len < it.0);
        allocated(header.map_or(9, |it| it.1) + len + 1)
    };
    let value = if value <= 44 { allocated(20 + value) } else { 16 + string(value) };
    string(key) + value + REDIS_NODE * (1 + u64::from(has_ttl))
}

/// jemalloc has sizes 16 bytes apart, and from 128 on four in each doubling.
fn allocated(bytes: u64) -> u64 {
    if bytes <= 8 { 8 } else { bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(16)) }
}

/// Each class of chunks is a quarter larger than the last. An item over half a page takes several.
fn in_slab(bytes: u64) -> u64 {
    let classes = std::iter::successors(Some(96_u64), |it| Some((it * 5 / 4).next_multiple_of(8)));
    classes.take_while(|&it| it < 512 << 10).find(|&it| it >= bytes).unwrap_or(bytes)
}
