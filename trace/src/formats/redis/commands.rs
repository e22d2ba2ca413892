//! The table of Redis commands, which translates each command into actions on its keys.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use super::call::Call;
use super::step::{Action, Edit, End, Kind, Part};
use crate::event::{FOREVER, Micros, Op, Renewal};
use crate::formats::text::is_among;

/// Each action with the argument index of its key. The `to` of an action is an argument index too.
pub(super) type Actions = Vec<(usize, Action)>;

/// Returns `None` if Redis refuses these arguments. `MONITOR` shows refused commands too.
type Meaning = fn(Call<'_>) -> Option<Actions>;

/// Commands that touch no entry. `MONITOR` shows the commands inside a script or transaction separately.
const KEYLESS: &str = "ACL ASKING AUTH BGREWRITEAOF BGSAVE CLIENT CLUSTER COMMAND CONFIG DBSIZE DEBUG DISCARD \
    ECHO EVAL EVAL_RO EVALSHA EVALSHA_RO EXEC FCALL FCALL_RO FUNCTION HELLO INFO KEYS LASTSAVE LATENCY MEMORY \
    MODULE MONITOR MULTI OBJECT PING PSUBSCRIBE PUBLISH PUBSUB PUNSUBSCRIBE QUIT RANDOMKEY READONLY READWRITE \
    REPLCONF RESET ROLE SAVE SCAN SCRIPT SELECT SLOWLOG SPUBLISH SSUBSCRIBE SUBSCRIBE SUNSUBSCRIBE TIME \
    UNSUBSCRIBE UNWATCH WAIT WAITAOF WATCH CLUSTERSCAN COMMANDLOG HOTKEYS LOLWUT";

/// Commands that Redis counts as a hit or a miss on their single key.
const READS: &str = "GET GETRANGE SUBSTR STRLEN GETBIT BITCOUNT BITPOS BITFIELD_RO DIGEST DUMP JSON.GET \
    HTTL HPTTL HEXPIRETIME HPEXPIRETIME \
    HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN HRANDFIELD HSCAN LRANGE LINDEX LLEN LPOS \
    SMEMBERS SISMEMBER SMISMEMBER SCARD SRANDMEMBER SSCAN ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE \
    ZRANGEBYLEX ZREVRANGEBYLEX ZSCORE ZMSCORE ZRANK ZREVRANK ZCARD ZCOUNT ZLEXCOUNT ZRANDMEMBER ZSCAN";

const COMMANDS: &[(&str, Meaning)] = &[
    (KEYLESS, |_| Some(Vec::new())),
    (READS, |_| one(Action::Read)),
    ("TTL PTTL EXPIRETIME PEXPIRETIME TYPE", |_| one(Action::Peek)),
    ("EXISTS", |it| it.each_key(Action::Peek)),
    ("JSON.MGET", |it| it.before(it.arguments.len().checked_sub(1)?).each_key(Action::Read)),
    ("MGET TOUCH SINTER SUNION SDIFF", |it| it.each_key(Action::Read)),
    ("SINTERCARD ZINTER ZINTERCARD ZUNION ZDIFF", |it| {
        Some(it.counted(0, 1)?.map(|at| (at, Action::Read)).collect())
    }),
    // Any value
    ("DEL UNLINK", |it| it.each_key(Action::Delete)),
    ("DELEX", |it| match it.arguments.len() {
        1 => one(Action::Delete),
        _ => Some(vec![(0, it.comparison(1)?), (0, Action::Delete)]),
    }),
    ("DELIFEQ", |it| {
        let if_equal = Action::If { id: Some(it.part(1)?.id), is_equal: true };
        Some(vec![(0, if_equal), (0, Action::Delete)])
    }),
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
    ("MSET", |it| it.set_pairs(Op::Write)),
    ("MSETNX", |it| it.set_pairs(Op::Add)),
    ("MSETEX", |it| {
        let pairs = it.counted(0, 2)?;
        let set = |at| Some((at, it.set_by(at + 1, pairs.end, "NX XX KEEPTTL")?));
        pairs.clone().step_by(2).map(set).collect()
    }),
    ("JSON.SET", |it| match (it.is(1, "$ ."), condition(it.has(3, "NX"), it.has(3, "XX"))?) {
        (true, op) => {
            one(Action::Set { op, string: it.part(2)?, ttl: None, renewal: Renewal::Never })
        }
        (false, _) => edit(Kind::String, Edit::GrowTo(0)),
    }),
    ("INCREX", |it| it.count_and_expire()),
    ("GETSET", |it| Some(vec![(0, Action::ReadOld), (0, it.set(1, Op::Write, None)?)])),
    ("GETDEL", |_| Some(vec![(0, Action::Read), (0, Action::Delete)])),
    ("GETEX", |it| it.get_and_expire()),
    ("INCR DECR", |_| edit(Kind::String, Edit::Count(Part { id: 0, bytes: 1 }))),
    ("INCRBY DECRBY", |it| it.number::<i64>(1).and(edit(Kind::String, Edit::Count(it.part(1)?)))),
    ("INCRBYFLOAT", |it| it.score(1).and(edit(Kind::String, Edit::Count(it.part(1)?)))),
    ("APPEND", |it| edit(Kind::String, Edit::Append(it.bytes(1)?))),
    ("SETRANGE", |it| edit(Kind::String, Edit::GrowTo(it.bytes(2)?.checked_add(it.number(1)?)?))),
    ("SETBIT", |it| edit(Kind::String, Edit::GrowTo(it.number::<u32>(1)? / 8 + 1))),
    // Hashes
    ("HSET HMSET", |it| it.edits(Kind::Hash, 1, 2, |at| put(it.pair(at, at + 1)?, Op::Write))),
    ("HSETNX", |it| edit(Kind::Hash, put(it.pair(1, 2)?, Op::Add)?)),
    ("HINCRBY", |it| it.number::<i64>(2).and(edit(Kind::Hash, Edit::Count(it.pair(1, 2)?)))),
    ("HINCRBYFLOAT", |it| it.score(2).and(edit(Kind::Hash, Edit::Count(it.pair(1, 2)?)))),
    ("HDEL", |it| it.remove_each(Kind::Hash)),
    ("HGETDEL", |it| it.read_fields(|id| Some(remove(id)))),
    ("HGETEX", |it| {
        let ttl = it.before(it.fields(1)?.start - 2).new_ttl()?;
        it.read_fields(|id| Some(it.field_expiry(id, ttl?, Renewal::Always)))
    }),
    ("HSETEX", |it| it.set_fields()),
    ("HEXPIRE", |it| it.expire_fields("EX")),
    ("HPEXPIRE", |it| it.expire_fields("PX")),
    ("HEXPIREAT", |it| it.expire_fields("EXAT")),
    ("HPEXPIREAT", |it| it.expire_fields("PXAT")),
    ("HPERSIST", |it| it.each_field(|id| Some(it.field_expiry(id, FOREVER, Renewal::Always)))),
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
        let most = if count == 0 { u32::MAX } else { count.unsigned_abs() };
        let end = if count < 0 { End::Right } else { End::Left };
        edit(Kind::List, Edit::Remove { id: it.part(2)?.id, most, end })
    }),
    ("BLPOP", |it| it.wait(Kind::List, End::Left)),
    ("BRPOP", |it| it.wait(Kind::List, End::Right)),
    ("LMPOP ZMPOP", |it| it.pop_any(0)),
    ("BLMPOP BZMPOP", |it| it.pop_any(1)),
    ("RPOPLPUSH BRPOPLPUSH", |it| {
        it.bytes(1).and(one(Action::Move { to: 1, from_end: End::Right, to_end: End::Left }))
    }),
    ("LMOVE BLMOVE", |it| one(Action::Move { to: 1, from_end: it.end(2)?, to_end: it.end(3)? })),
    // Sets
    ("SADD", |it| it.edits(Kind::Set, 1, 1, |at| put(it.part(at)?, Op::Write))),
    ("SREM", |it| it.remove_each(Kind::Set)),
    ("SPOP", |it| it.pop(Kind::Set, End::Right)),
    ("SMOVE", |it| {
        let (out, into) = (remove(it.part(2)?.id), put(it.part(2)?, Op::Write)?);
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

/// Looks a command up by its name in upper case.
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

fn remove(id: u64) -> Edit {
    Edit::Remove { id, most: 1, end: End::Left }
}

/// Translations that several commands share.
impl Call<'_> {
    fn each_key(self, action: Action) -> Option<Actions> {
        Some((0..self.arguments.len().max(1)).map(|at| (at, action)).collect())
    }

    /// One edit for each group of `step` arguments. There must be at least one group.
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
        self.edits(kind, 1, 1, |at| Some(remove(self.part(at)?.id)))
    }

    fn push(self, end: End, creates: bool) -> Option<Actions> {
        self.edits(Kind::List, 1, 1, |at| Some(Edit::Push { part: self.part(at)?, end, creates }))
    }

    fn pop(self, kind: Kind, end: End) -> Option<Actions> {
        let count = if self.arguments.len() > 1 { self.number(1)? } else { 1 };
        edit(kind, Edit::Pop { end, count })
    }

    /// A blocking pop. The last argument is its timeout.
    fn wait(self, kind: Kind, end: End) -> Option<Actions> {
        let keys = self.arguments.len().checked_sub(1).filter(|&keys| keys > 0)?;
        self.score(keys).and(Some((0..keys).map(|at| (at, Action::Await(kind, end, 1))).collect()))
    }

    /// A pop such as `LMPOP`: the number of keys, the keys, the end to pop from, and an optional count.
    fn pop_any(self, number: usize) -> Option<Actions> {
        let keys =
            self.counted(number, 1).filter(|keys| self.is(keys.end, "LEFT RIGHT MIN MAX"))?;
        let kind = if self.is(keys.end, "MIN MAX") { Kind::SortedSet } else { Kind::List };
        let end = if self.is(keys.end, "LEFT MIN") { End::Left } else { End::Right };
        let count = self.number(keys.end + 2).unwrap_or(1);
        Some(keys.map(|at| (at, Action::Await(kind, end, count))).collect())
    }

    fn rename(self, overwrites: bool) -> Option<Actions> {
        self.bytes(1).and(one(Action::Rename { to: 1, overwrites }))
    }

    fn set(self, value: usize, op: Op, ttl: Option<Micros>) -> Option<Action> {
        Some(Action::Set { op, string: self.part(value)?, ttl, renewal: Renewal::Always })
    }

    fn set_pairs(self, op: Op) -> Option<Actions> {
        let keys = (0..self.arguments.len().max(1)).step_by(2);
        keys.map(|at| Some((at, self.set(at + 1, op, None)?))).collect()
    }

    /// A `SET` whose options start at index `options`. They may be a TTL and any of `flags`.
    fn set_by(self, value: usize, options: usize, flags: &str) -> Option<Action> {
        let ttl = self.options(options, flags)?;
        let renewal = match (self.has(options, "KEEPTTL"), ttl) {
            (true, Some(_)) => return None,
            (true, None) => Renewal::Never,
            (false, _) => Renewal::Always,
        };
        let op = condition(self.has(options, "NX FNX"), self.has(options, "XX FXX IFEQ IFDEQ"))?;
        Some(Action::Set { op, string: self.part(value)?, ttl, renewal })
    }

    fn set_with_options(self) -> Option<Actions> {
        let set = self.set_by(1, 2, "NX XX KEEPTTL GET IFEQ IFNE IFDEQ IFDNE")?;
        let read = self.has(2, "GET").then_some(Action::ReadOld);
        let comparison = (2..self.arguments.len()).find_map(|at| self.comparison(at));
        Some(read.into_iter().chain(comparison).chain([set]).map(|action| (0, action)).collect())
    }

    fn get_and_expire(self) -> Option<Actions> {
        let expire =
            self.new_ttl()?.map(|ttl| (0, Action::Expire { ttl, renewal: Renewal::Always }));
        Some([(0, Action::Read)].into_iter().chain(expire).collect())
    }

    fn count_and_expire(self) -> Option<Actions> {
        let ttl = match (1..self.arguments.len()).find(|&at| self.is(at, "EX PX EXAT PXAT")) {
            Some(at) => Some(self.positive_ttl(&self.arguments[at], at + 1)?),
            None => self.has(1, "PERSIST").then_some(FOREVER),
        };
        let renewal = if self.has(1, "ENX") { Renewal::IfUnset } else { Renewal::Always };
        let count = Action::Edit(Kind::String, Edit::Count(Part { id: 0, bytes: 1 }));
        let expire = ttl.map(|ttl| (0, Action::Expire { ttl, renewal }));
        Some([(0, count)].into_iter().chain(expire).collect())
    }

    /// Parses the TTL and the conditions of `EXPIRE`.
    fn expiry(self, unit: &str) -> Option<(Micros, Renewal)> {
        let ttl = self
            .ttl(unit.as_bytes(), 1)
            .filter(|_| self.options(2, "NX XX GT LT") == Some(None))?;
        let renewal = match ["NX", "XX", "GT", "LT"].map(|word| self.has(2, word)) {
            [false, false, false, false] => Renewal::Always,
            [true, false, false, false] => Renewal::IfUnset,
            [false, true, false, false] => Renewal::IfSet,
            // A key with no TTL counts as expiring later than any other.
            [false, _, true, false] => Renewal::IfLater,
            [false, false, false, true] => Renewal::IfSooner,
            [false, true, false, true] => Renewal::IfSetAndSooner,
            _ => return None,
        };
        Some((ttl, renewal))
    }

    fn expire(self, unit: &str) -> Option<Actions> {
        match self.expiry(unit)? {
            (0, Renewal::Always) => one(Action::Delete),
            (ttl, renewal) => one(Action::Expire { ttl, renewal }),
        }
    }

    fn field_expiry(self, id: u64, ttl: Micros, renewal: Renewal) -> Edit {
        Edit::Expire { id, deadline: self.now.saturating_add(ttl), renewal }
    }

    fn each_field(self, edit: impl Fn(u64) -> Option<Edit>) -> Option<Actions> {
        let edits = self.fields(1)?.filter_map(|at| edit(self.part(at)?.id));
        Some(edits.map(|edit| (0, Action::Edit(Kind::Hash, edit))).collect())
    }

    fn read_fields(self, edit: impl Fn(u64) -> Option<Edit>) -> Option<Actions> {
        Some([one(Action::Read)?, self.each_field(edit)?].concat())
    }

    fn expire_fields(self, unit: &str) -> Option<Actions> {
        let (ttl, renewal) = self.before(self.fields(1)?.start - 2).expiry(unit)?;
        self.each_field(|id| Some(self.field_expiry(id, ttl, renewal)))
    }

    fn set_fields(self) -> Option<Actions> {
        let pairs = self.fields(2)?;
        let options = self.before(pairs.start - 2).set_by(0, 1, "NX XX FNX FXX KEEPTTL")?;
        let Action::Set { op, ttl, renewal, .. } = options else { return None };
        let score = ttl.map_or(0.0, |ttl| self.now.saturating_add(ttl) as f64);
        self.before(pairs.end).edits(Kind::Hash, pairs.start, 2, |at| {
            let part = self.pair(at, at + 1)?;
            let keeps_ttl = renewal == Renewal::Never && op == Op::Write;
            Some(if keeps_ttl { Edit::Count(part) } else { Edit::Put { part, score, op } })
        })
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
