//! A model of a Redis value, in just enough detail to know its size and when it becomes empty.

use std::collections::{BTreeSet, VecDeque};

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::step::{Edit, End, Kind, Part};
use crate::event::{FOREVER, Micros, Op};

/// Redis packs a hash or a sorted set into one allocation until it exceeds this many parts, or a part
/// exceeds this many bytes.
const MOST_PACKED: (usize, u32) = (128, 64);

#[derive(Clone)]
pub(super) struct Value {
    pub(super) kind: Kind,
    pub(super) bytes: u64,
    /// The hash of a string's contents. It is `None` once a part of the string changes.
    pub(super) id: Option<u64>,
    /// `None` for a string.
    parts: Option<Box<Parts>>,
}

#[derive(Clone, Default)]
struct Parts {
    list: VecDeque<Part>,
    /// The bytes and the rank of each field or member, by its id.
    members: IndexMap<u64, (u32, Rank), FixedState>,
    /// In order of rank: the ids of a sorted set's members, or of a hash's fields that expire.
    ranked: BTreeSet<(Rank, u64)>,
    is_unpacked: bool,
}

/// A score's bits, transformed so that they sort as the scores do. `turned` is its own inverse.
type Rank = i64;

fn turned(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn rank(score: f64) -> Rank {
    turned((score + 0.0).to_bits() as i64)
}

fn score(rank: Rank) -> f64 {
    f64::from_bits(turned(rank) as u64)
}

impl Value {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, bytes: 0, id: None, parts: (kind != Kind::String).then(Box::default) }
    }

    pub(super) fn string(Part { id, bytes }: Part) -> Self {
        Self { bytes: bytes.into(), id: Some(id), ..Self::new(Kind::String) }
    }

    /// Estimates Redis 7.0's overhead for the collection: a fixed amount, plus an amount for each part.
    pub(super) fn bookkeeping(&self) -> u64 {
        let Some(parts) = &self.parts else { return 0 };
        let (fixed, each) = match (self.kind, parts.is_unpacked) {
            (Kind::List, _) => (100, 3),
            (Kind::Hash | Kind::SortedSet, false) => (8, 4),
            (Kind::SortedSet, true) => (780, 100),
            _ => (96, 48),
        };
        fixed + each * (parts.list.len() + parts.members.len()) as u64
    }

    /// When a hash's last field expires.
    pub(super) fn deadline(&self) -> Micros {
        let parts = self
            .parts
            .as_ref()
            .filter(|it| self.kind == Kind::Hash && it.ranked.len() == it.members.len());
        parts.and_then(|it| it.ranked.last()).map_or(FOREVER, |&(rank, _)| score(rank) as Micros)
    }

    pub(super) fn drop_expired_fields(&mut self, now: Micros) {
        if self.kind == Kind::Hash {
            self.apply(Edit::RemoveScores { least: 1.0, most: now as f64 });
        }
    }

    /// Whether the value is a collection with no parts left. Redis then deletes the key.
    pub(super) fn is_empty(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.list.is_empty() && parts.members.is_empty())
    }

    /// The element at this end of a list.
    pub(super) fn at(&self, end: End) -> Option<Part> {
        let list = &self.parts.as_ref()?.list;
        if end == End::Left { list.front() } else { list.back() }.copied()
    }

    pub(super) fn apply(&mut self, edit: Edit) {
        self.id = None;
        let Self { kind, bytes, parts, .. } = self;
        match (edit, parts) {
            (Edit::Append(more), _) => *bytes += u64::from(more),
            (Edit::GrowTo(least) | Edit::Count(Part { bytes: least, .. }), None) => {
                *bytes = u64::from(least).max(*bytes)
            }
            (_, Some(parts)) if *kind == Kind::List => edit_list(&mut parts.list, bytes, edit),
            (_, Some(parts)) => parts.edit_members(bytes, edit, *kind == Kind::SortedSet),
            (_, None) => {}
        }
    }
}

/// The range from `first` to `last` among `len` elements. Negative positions count from the end.
fn span(first: i64, last: i64, len: usize) -> std::ops::Range<usize> {
    let from_left = |at: i64| if at < 0 { at + len as i64 } else { at };
    let start = from_left(first).clamp(0, len as i64);
    start as usize..from_left(last).saturating_add(1).clamp(start, len as i64) as usize
}

fn edit_list(list: &mut VecDeque<Part>, bytes: &mut u64, edit: Edit) {
    let len = list.len();
    let gone = match edit {
        Edit::Push { part, end, .. } => {
            *bytes += u64::from(part.bytes);
            return if end == End::Left { list.push_front(part) } else { list.push_back(part) };
        }
        Edit::Overwrite { position, part } => {
            let Some(at) = span(position, position, len).next() else { return };
            *bytes += u64::from(part.bytes);
            vec![std::mem::replace(&mut list[at], part)]
        }
        Edit::Pop { end: End::Left, count } => list.drain(..len.min(count as usize)).collect(),
        Edit::Pop { end: End::Right, count } => {
            list.drain(len.saturating_sub(count as usize)..).collect()
        }
        Edit::Trim { first, last } => {
            let kept = span(first, last, len);
            let mut gone = Vec::from_iter(list.drain(kept.end..));
            gone.extend(list.drain(..kept.start));
            gone
        }
        Edit::Remove { id, most, end } => {
            let places = (0..len).map(|nth| if end == End::Left { nth } else { len - 1 - nth });
            let mut places =
                Vec::from_iter(places.filter(|&at| list[at].id == id).take(most as usize));
            places.sort_unstable();
            places.into_iter().rev().filter_map(|at| list.remove(at)).collect()
        }
        _ => return,
    };
    *bytes -= gone.iter().map(|part| u64::from(part.bytes)).sum::<u64>();
}

impl Parts {
    fn edit_members(&mut self, bytes: &mut u64, edit: Edit, is_sorted: bool) {
        let (ranked, len) = (self.ranked.iter().map(|&(_, id)| id), self.members.len());
        let (gone, new): (Vec<u64>, _) = match edit {
            Edit::Put { part, score, op } => match (op, self.members.contains_key(&part.id)) {
                (Op::Add, true) | (Op::Replace, false) => return,
                _ => (vec![part.id], Some((part, score))),
            },
            Edit::Count(part) if !self.members.contains_key(&part.id) => {
                (Vec::new(), Some((part, 0.0)))
            }
            Edit::Increase { part, by } => {
                let old = self.members.get(&part.id).map_or(0.0, |&(_, rank)| score(rank));
                (vec![part.id], Some((part, old + by)))
            }
            Edit::Expire { id, deadline, renewal } => {
                let Some(&(bytes, rank)) = self.members.get(&id) else { return };
                let new = renewal
                    .choose(if rank == 0 { FOREVER } else { score(rank) as Micros }, deadline);
                let score = if new == FOREVER { 0.0 } else { new as f64 };
                (vec![id], Some((Part { id, bytes }, score)))
            }
            Edit::Remove { id, .. } => (vec![id], None),
            // `SPOP` removes random members, so any choice will do.
            Edit::Pop { count, .. } if !is_sorted => {
                (self.members.keys().rev().take(count as usize).copied().collect(), None)
            }
            Edit::Pop { end: End::Left, count } => (ranked.take(count as usize).collect(), None),
            Edit::Pop { end: End::Right, count } => {
                (ranked.rev().take(count as usize).collect(), None)
            }
            Edit::Trim { first, last } => match span(first, last, len) {
                span if span.end == len => (ranked.rev().take(span.len()).collect(), None),
                span => (ranked.take(span.end).skip(span.start).collect(), None),
            },
            Edit::RemoveScores { least, most } if least <= most => {
                let range = self.ranked.range((rank(least), 0)..=(rank(most), u64::MAX));
                (range.map(|&(_, id)| id).collect(), None)
            }
            _ => return,
        };
        for id in gone {
            if let Some((old_bytes, rank)) = self.members.swap_remove(&id) {
                *bytes -= u64::from(old_bytes);
                self.ranked.remove(&(rank, id));
            }
        }
        if let Some((part, score)) = new {
            *bytes += u64::from(part.bytes);
            self.members.insert(part.id, (part.bytes, rank(score)));
            self.ranked.extend((is_sorted || score > 0.0).then_some((rank(score), part.id)));
            self.is_unpacked |= self.members.len() > MOST_PACKED.0 || part.bytes > MOST_PACKED.1;
        }
    }
}
