//! The table of Redis's commands: what each asks of its keys.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::{FixedState, RandomState};

use super::step::{Action, Edit, End, Kind, Part};
use crate::event::{FOREVER, MILLISECOND, Micros, Op, Renewal, SECOND};
use crate::formats::text::{is_among, parsed};

/// Each with the place of its key among the arguments. So is the `to` of an action.
pub(super) type Actions = Vec<(usize, Action)>;

/// `None` if Redis refuses these arguments. `MONITOR` shows the command all the same.
type Meaning = fn(Call<'_>) -> Option<Actions>;

/// A command's arguments, and its time.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) arguments: &'a [Vec<u8>],
    pub(super) now: Micros,
}

/// Those that touch no entry. What a script or a transaction does is shown on lines of its own.
const KEYLESS: &str = "ACL ASKING AUTH BGREWRITEAOF BGSAVE CLIENT CLUSTER COMMAND CONFIG DBSIZE DEBUG DISCARD \
    ECHO EVAL EVAL_RO EVALSHA EVALSHA_RO EXEC FCALL FCALL_RO FUNCTION HELLO INFO KEYS LASTSAVE LATENCY MEMORY \
    MODULE MONITOR MULTI OBJECT PING PSUBSCRIBE PUBLISH PUBSUB PUNSUBSCRIBE QUIT RANDOMKEY READONLY READWRITE \
    REPLCONF RESET ROLE SAVE SCAN SCRIPT SELECT SLOWLOG SPUBLISH SSUBSCRIBE SUBSCRIBE SUNSUBSCRIBE TIME \
    UNSUBSCRIBE UNWATCH WAIT WATCH";

/// Those that Redis counts as a hit or a miss of their one key.
const READS: &str = "GET GETRANGE SUBSTR STRLEN GETBIT BITCOUNT BITPOS TTL PTTL EXPIRETIME PEXPIRETIME TYPE DUMP \
    HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN HRANDFIELD HSCAN LRANGE LINDEX LLEN LPOS \
    SMEMBERS SISMEMBER SMISMEMBER SCARD SRANDMEMBER SSCAN ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE \
    ZRANGEBYLEX ZREVRANGEBYLEX ZSCORE ZMSCORE ZRANK ZREVRANK ZCARD ZCOUNT ZLEXCOUNT ZRANDMEMBER ZSCAN";

const COMMANDS: &[(&str, Meaning)] = &[
    (KEYLESS, |_| Some(Vec::new())),
    (READS, |_| one(Action::Read)),
    ("MGET EXISTS TOUCH SINTER SUNION SDIFF", |it| it.each_key(Action::Read)),
    ("SINTERCARD ZINTER ZINTERCARD ZUNION ZDIFF", |it| {
        let keys = it.number(0).filter(|keys| (1..it.arguments.len()).contains(keys))?;
        Some((1..=keys).map(|at| (at, Action::Read)).collect())
    }),
    // Any value
    ("DEL UNLINK", |it| it.each_key(Action::Delete)),
    ("EXPIRE", |it| it.expire("EX")),
    ("PEXPIRE", |it| it.expire("PX")),
    ("EXPIREAT", |it| it.expire("EXAT")),
    ("PEXPIREAT", |it| it.expire("PXAT")),
    ("PERSIST", |_| one(Action::Expire { ttl: FOREVER, renewal: Renewal::Always })),
    ("RENAME", |it| it.rename(true)),
    ("RENAMENX", |it| it.rename(false)),
    ("FLUSHDB", |_| one(Action::Flush { all_databases: false })),
    ("FLUSHALL", |_| one(Action::Flush { all_databases: true })),
    // Strings
    ("SET", |it| it.set_with_options()),
    ("SETNX", |it| one(it.set(1, Op::Add, None)?)),
    ("SETEX", |it| one(it.set(2, Op::Write, Some(it.positive_ttl(b"EX", 1)?))?)),
    ("PSETEX", |it| one(it.set(2, Op::Write, Some(it.positive_ttl(b"PX", 1)?))?)),
    ("MSET", |it| it.set_pairs()),
    ("GETSET", |it| Some(vec![(0, Action::ReadOld), (0, it.set(1, Op::Write, None)?)])),
    ("GETDEL", |_| Some(vec![(0, Action::Read), (0, Action::Delete)])),
    ("GETEX", |it| it.get_and_expire()),
    ("INCR DECR", |_| edit(Kind::String, Edit::Count(Part { id: 0, bytes: 1 }))),
    ("INCRBY DECRBY", |it| it.number::<i64>(1).and(edit(Kind::String, Edit::Count(it.part(1)?)))),
    ("INCRBYFLOAT", |it| it.score(1).and(edit(Kind::String, Edit::Count(it.part(1)?)))),
    ("APPEND", |it| edit(Kind::String, Edit::Append(it.bytes(1)?))),
    ("SETRANGE", |it| edit(Kind::String, Edit::Reach(it.bytes(2)?.checked_add(it.number(1)?)?))),
    ("SETBIT", |it| edit(Kind::String, Edit::Reach(it.number::<u32>(1)? / 8 + 1))),
    // Hashes
    ("HSET HMSET", |it| it.edits(Kind::Hash, 1, 2, |at| put(it.pair(at, at + 1)?, Op::Write))),
    ("HSETNX", |it| edit(Kind::Hash, put(it.pair(1, 2)?, Op::Add)?)),
    ("HINCRBY", |it| it.number::<i64>(2).and(edit(Kind::Hash, Edit::Count(it.pair(1, 2)?)))),
    ("HINCRBYFLOAT", |it| it.score(2).and(edit(Kind::Hash, Edit::Count(it.pair(1, 2)?)))),
    ("HDEL", |it| it.remove_each(Kind::Hash)),
    // Lists
    ("LPUSH", |it| it.push(End::Left, true)),
    ("RPUSH", |it| it.push(End::Right, true)),
    ("LPUSHX", |it| it.push(End::Left, false)),
    ("RPUSHX", |it| it.push(End::Right, false)),
    ("LINSERT", |it| {
        edit(Kind::List, Edit::Push { part: it.part(3)?, end: End::Right, creates: false })
    }),
    ("LSET", |it| edit(Kind::List, Edit::Overwrite { position: it.number(1)?, part: it.part(2)? })),
    ("LPOP", |it| it.pop(Kind::List, End::Left)),
    ("RPOP", |it| it.pop(Kind::List, End::Right)),
    ("LTRIM", |it| edit(Kind::List, Edit::Trim { first: it.number(1)?, last: it.number(2)? })),
    ("LREM", |it| {
        let count = it.number::<i32>(1)?;
        let (most, end) = (
            if count == 0 { u32::MAX } else { count.unsigned_abs() },
            if count < 0 { End::Right } else { End::Left },
        );
        edit(Kind::List, Edit::Remove { id: it.part(2)?.id, most, end })
    }),
    ("BLPOP", |it| it.wait(Kind::List, End::Left)),
    ("BRPOP", |it| it.wait(Kind::List, End::Right)),
    ("RPOPLPUSH", |it| {
        it.bytes(1).and(one(Action::Shift { to: 1, from_end: End::Right, to_end: End::Left }))
    }),
    ("LMOVE", |it| one(Action::Shift { to: 1, from_end: it.end(2)?, to_end: it.end(3)? })),
    // Sets
    ("SADD", |it| it.edits(Kind::Set, 1, 1, |at| put(it.part(at)?, Op::Write))),
    ("SREM", |it| it.remove_each(Kind::Set)),
    ("SPOP", |it| it.pop(Kind::Set, End::Right)),
    ("SMOVE", |it| {
        let (out, into) = (remove(it.part(2)?), put(it.part(2)?, Op::Write)?);
        Some(vec![(0, Action::Edit(Kind::Set, out)), (1, Action::Edit(Kind::Set, into))])
    }),
    // Sorted sets
    ("ZADD", |it| it.add_scored()),
    ("ZINCRBY", |it| {
        edit(Kind::SortedSet, Edit::Increase { part: it.pair(2, 1)?, by: it.score(1)? })
    }),
    ("ZREM", |it| it.remove_each(Kind::SortedSet)),
    ("ZPOPMIN", |it| it.pop(Kind::SortedSet, End::Left)),
    ("ZPOPMAX", |it| it.pop(Kind::SortedSet, End::Right)),
    ("BZPOPMIN", |it| it.wait(Kind::SortedSet, End::Left)),
    ("BZPOPMAX", |it| it.wait(Kind::SortedSet, End::Right)),
    ("ZREMRANGEBYRANK", |it| {
        edit(Kind::SortedSet, Edit::Trim { first: it.number(1)?, last: it.number(2)? })
    }),
    ("ZREMRANGEBYSCORE", |it| {
        let (least, most) = (it.bound(1, f64::next_up)?, it.bound(2, f64::next_down)?);
        edit(Kind::SortedSet, Edit::RemoveScores { least, most })
    }),
];

/// By the command's name in capitals.
pub(super) fn meaning(command: &str) -> Option<Meaning> {
    static BY_NAME: LazyLock<HashMap<&str, Meaning, RandomState>> = LazyLock::new(|| {
        let rows = COMMANDS.iter();
        rows.flat_map(|&(names, meaning)| names.split(' ').map(move |name| (name, meaning)))
            .collect()
    });
    BY_NAME.get(command).copied()
}

fn one(action: Action) -> Option<Actions> {
    Some(vec![(0, action)])
}

fn edit(kind: Kind, edit: Edit) -> Option<Actions> {
    one(Action::Edit(kind, edit))
}

fn put(part: Part, op: Op) -> Option<Edit> {
    Some(Edit::Put { part, score: 0.0, op })
}

fn remove(member: Part) -> Edit {
    Edit::Remove { id: member.id, most: 1, end: End::Left }
}

/// Arguments, by their places. Each gives `None` for one that is missing or malformed.
impl Call<'_> {
    fn number<T: std::str::FromStr>(self, at: usize) -> Option<T> {
        parsed(self.arguments.get(at)?)
    }

    fn score(self, at: usize) -> Option<f64> {
        self.number(at).filter(|score: &f64| !score.is_nan())
    }

    /// A score, or after a `(` the one that is next `inwards`.
    fn bound(self, at: usize, inwards: fn(f64) -> f64) -> Option<f64> {
        let open = self.arguments.get(at)?.strip_prefix(b"(");
        open.map_or(self.score(at), |score| parsed(score).map(inwards))
    }

    fn bytes(self, at: usize) -> Option<u32> {
        Some(self.arguments.get(at)?.len() as u32)
    }

    fn part(self, at: usize) -> Option<Part> {
        Some(Part {
            id: FixedState::default().hash_one(self.arguments.get(at)?),
            bytes: self.bytes(at)?,
        })
    }

    /// A field with its value, or a member with its score.
    fn pair(self, name: usize, other: usize) -> Option<Part> {
        Some(Part { bytes: self.bytes(name)? + self.bytes(other)?, ..self.part(name)? })
    }

    fn end(self, at: usize) -> Option<End> {
        let word = self.arguments.get(at).filter(|word| is_among(word, "LEFT RIGHT"))?;
        Some(if is_among(word, "LEFT") { End::Left } else { End::Right })
    }

    /// Whether any argument from this one on is one of the words.
    fn has(self, from: usize, words: &str) -> bool {
        self.arguments.iter().skip(from).any(|argument| is_among(argument, words))
    }

    /// It is 0 for a time that has passed. `unit` is `EX`, `PX`, `EXAT` or `PXAT`.
    fn ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        let scale = if is_among(unit, "EX EXAT") { SECOND / MILLISECOND } else { 1 };
        let milliseconds = self.number::<i64>(at)?.checked_mul(scale as i64)?.max(0) as u64;
        let micros = milliseconds.saturating_mul(MILLISECOND);
        Some(if is_among(unit, "EXAT PXAT") { micros.saturating_sub(self.now) } else { micros })
    }

    fn positive_ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        self.ttl(unit, at).filter(|_| self.number::<i64>(at) > Some(0))
    }

    /// The time to live among options that are otherwise all `flags`. It may be given only once.
    fn options(self, mut at: usize, flags: &str) -> Option<Option<Micros>> {
        let mut given: Option<(&[u8], Micros)> = None;
        while let Some(option) = self.arguments.get(at) {
            at += 1;
            if is_among(option, "EX PX EXAT PXAT")
                && given.is_none_or(|(unit, _)| unit.eq_ignore_ascii_case(option))
            {
                (given, at) = (Some((&option[..], self.positive_ttl(option, at)?)), at + 1);
            } else if !is_among(option, flags) {
                return None;
            }
        }
        Some(given.map(|(_, ttl)| ttl))
    }
}

/// Commands of the same shape.
impl Call<'_> {
    fn each_key(self, action: Action) -> Option<Actions> {
        Some((0..self.arguments.len().max(1)).map(|at| (at, action)).collect())
    }

    /// An edit for each group of `step` arguments. There must be one at least.
    fn edits(
        self,
        kind: Kind,
        from: usize,
        step: usize,
        edit: impl Fn(usize) -> Option<Edit>,
    ) -> Option<Actions> {
        let places = (from..self.arguments.len().max(from + 1)).step_by(step);
        places.map(|at| Some((0, Action::Edit(kind, edit(at)?)))).collect()
    }

    fn remove_each(self, kind: Kind) -> Option<Actions> {
        self.edits(kind, 1, 1, |at| Some(remove(self.part(at)?)))
    }

    fn push(self, end: End, creates: bool) -> Option<Actions> {
        self.edits(Kind::List, 1, 1, |at| Some(Edit::Push { part: self.part(at)?, end, creates }))
    }

    fn pop(self, kind: Kind, end: End) -> Option<Actions> {
        edit(
            kind,
            Edit::Pop { end, count: if self.arguments.len() > 1 { self.number(1)? } else { 1 } },
        )
    }

    /// The last argument is the time that it waits.
    fn wait(self, kind: Kind, end: End) -> Option<Actions> {
        let keys = self.arguments.len().checked_sub(1).filter(|&keys| keys > 0)?;
        self.score(keys).and(Some((0..keys).map(|at| (at, Action::Await(kind, end))).collect()))
    }

    fn rename(self, overwrites: bool) -> Option<Actions> {
        self.bytes(1).and(one(Action::Rename { to: 1, overwrites }))
    }

    fn set(self, value: usize, op: Op, ttl: Option<Micros>) -> Option<Action> {
        Some(Action::Set { op, bytes: self.bytes(value)?, ttl, renewal: Renewal::Always })
    }

    fn set_pairs(self) -> Option<Actions> {
        let keys = (0..self.arguments.len().max(1)).step_by(2);
        keys.map(|at| Some((at, self.set(at + 1, Op::Write, None)?))).collect()
    }

    fn set_with_options(self) -> Option<Actions> {
        let ttl = self.options(2, "NX XX GET KEEPTTL")?;
        let renewal = match (self.has(2, "KEEPTTL"), ttl) {
            (true, Some(_)) => return None,
            (true, None) => Renewal::Never,
            (false, _) => Renewal::Always,
        };
        let (op, bytes) = (condition(self.has(2, "NX"), self.has(2, "XX"))?, self.bytes(1)?);
        let read = self.has(2, "GET").then_some((0, Action::ReadOld));
        Some(read.into_iter().chain([(0, Action::Set { op, bytes, ttl, renewal })]).collect())
    }

    fn get_and_expire(self) -> Option<Actions> {
        let ttl = match (self.options(1, "PERSIST")?, self.has(1, "PERSIST")) {
            (Some(_), true) => return None,
            (ttl, persists) => ttl.or(persists.then_some(FOREVER)),
        };
        let expire = ttl.map(|ttl| (0, Action::Expire { ttl, renewal: Renewal::Always }));
        Some([(0, Action::Read)].into_iter().chain(expire).collect())
    }

    fn expire(self, unit: &str) -> Option<Actions> {
        let ttl = self
            .ttl(unit.as_bytes(), 1)
            .filter(|_| self.options(2, "NX XX GT LT") == Some(None))?;
        let renewal = match ["NX", "XX", "GT", "LT"].map(|word| self.has(2, word)) {
            [false, false, false, false] if ttl == 0 => return one(Action::Delete),
            [false, false, false, false] => Renewal::Always,
            [true, false, false, false] => Renewal::IfUnset,
            [false, true, false, false] => Renewal::IfSet,
            // A key with no time to live counts as one that expires last.
            [false, _, true, false] => Renewal::IfLater,
            [false, false, false, true] => Renewal::IfSooner,
            [false, true, false, true] => Renewal::IfSetAndSooner,
            _ => return None,
        };
        one(Action::Expire { ttl, renewal })
    }

    fn add_scored(self) -> Option<Actions> {
        let options =
            self.arguments.iter().skip(1).take_while(|it| is_among(it, "NX XX GT LT CH INCR"));
        let has = |word: &str| options.clone().any(|option| is_among(option, word));
        let op = condition(has("NX"), has("XX"))?;
        self.edits(Kind::SortedSet, 1 + options.clone().count(), 2, |at| {
            let (part, score) = (self.pair(at + 1, at)?, self.score(at)?);
            Some(match op == Op::Write && has("INCR") {
                true => Edit::Increase { part, by: score },
                false => Edit::Put { part, score, op },
            })
        })
    }
}

fn condition(if_absent: bool, if_held: bool) -> Option<Op> {
    match (if_absent, if_held) {
        (true, true) => None,
        (true, false) => Some(Op::Add),
        (false, true) => Some(Op::Replace),
        (false, false) => Some(Op::Write),
    }
}
