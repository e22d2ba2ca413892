//! Records each call that the threads make, with its answer and timing, and prints such records in columns.

use super::pauses;
use crate::judge::choices;
use crate::judge::live::LiveCache;
use crate::script::{Act, Answer, Call, Gives, Parameter};

pub(super) struct Record {
    /// The main thread is 0.
    pub(super) thread: usize,
    pub(super) call: Call,
    pub(super) answer: Answer,
    pub(super) began: u64,
    /// When its loader, or the closure of its `update`, last began.
    pub(super) closure_began: Option<u64>,
    pub(super) ended: u64,
    /// Whether the adapter offered the call, and every choice that it names.
    pub(super) was_offered: bool,
}

impl Record {
    /// Makes the call. `at` is its place in the script, if it has one.
    pub(super) fn new(
        thread: usize,
        cache: &mut dyn LiveCache,
        call: &Call,
        at: Option<usize>,
    ) -> Self {
        at.into_iter().for_each(|at| choices::begin_call(at, call, false));
        let (_, began) = (pauses::take_closure_began(), pauses::now());
        let answer = cache.answer(call);
        let (ended, closure_began) = (pauses::now(), pauses::take_closure_began());
        let was_offered = choices::end_call() && answer != Answer::NotOffered;
        Self { thread, call: call.clone(), answer, began, closure_began, ended, was_offered }
    }

    /// The key that it was about, or that it took out.
    pub(super) fn key(&self) -> Option<u64> {
        match self.answer {
            Answer::Entry(entry) => entry.map(|(key, _)| key),
            _ => self.call.entry().map(|key| key.number()),
        }
    }

    /// The value in its answer.
    pub(super) fn shown(&self) -> Option<u64> {
        match self.answer {
            Answer::Value(value) | Answer::Loaded(value, _) => value,
            Answer::Entry(entry) => entry.map(|(_, value)| value),
            _ => None,
        }
    }

    /// The value that this call stored. A load whose loader did not run stored none.
    pub(super) fn given(&self) -> Option<u64> {
        self.call.number(Parameter::Value).filter(|_| !self.is_load() || self.has_loaded())
    }

    pub(super) fn is_load(&self) -> bool {
        self.call.verb.gives == Gives::Loaded
    }

    pub(super) fn has_loaded(&self) -> bool {
        self.is_load() && self.closure_began.is_some()
    }

    pub(super) fn is_update(&self) -> bool {
        (self.call.verb.act, self.call.verb.gives) == (Act::Store, Gives::Value)
    }

    pub(super) fn takes_out(&self) -> bool {
        matches!(self.call.verb.act, Act::Remove | Act::Pop | Act::Clear)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.began < other.ended && other.began < self.ended
    }
}

/// A column for each thread, with time running downwards. A call has a second line for its answer if
/// something else happened while it ran, and a third for the start of its closure.
pub(super) fn columns(records: &[&Record]) -> String {
    let mut threads = Vec::from_iter(records.iter().map(|record| record.thread));
    threads.sort_unstable();
    threads.dedup();

    let mut cells = Vec::new();
    for record @ Record { thread, call, answer, began, closure_began, ended, .. } in records {
        let answer = match answer {
            Answer::Done => "done".to_owned(),
            Answer::Loaded(value, 0) => format!("{}, no load", Answer::Value(*value)),
            Answer::Loaded(value, _) => format!("{}, loaded", Answer::Value(*value)),
            _ if record.is_update() => format!("saw {answer}"),
            _ => answer.to_string(),
        };
        if records.iter().any(|other| other.began != *began && other.overlaps(record)) {
            cells.push((began, thread, format!("{call} …")));
            let closure = if record.is_load() { "loader" } else { "closure" };
            cells.extend(
                closure_began.iter().map(|at| (at, thread, format!("… its {closure} begins"))),
            );
            cells.push((ended, thread, format!("… → {answer}")));
        } else {
            cells.push((began, thread, format!("{call} → {answer}")));
        }
    }
    cells.sort_unstable();

    let width = 3 + cells.iter().map(|cell| cell.2.chars().count()).fold(8, usize::max);
    let name =
        |&thread: &usize| if thread == 0 { "main".to_owned() } else { format!("thread {thread}") };
    let header = String::from_iter(threads.iter().map(|it| format!("{:width$}", name(it))));
    let rows = cells.iter().map(|(_, thread, text)| {
        " ".repeat(width * threads.partition_point(|other| other < thread)) + text
    });
    let lines = [header.trim_end().to_owned()].into_iter().chain(rows);
    lines.map(|line| format!("    {line}\n")).collect()
}
