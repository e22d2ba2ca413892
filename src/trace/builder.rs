//! Collects requests, and numbers their keys.

use grimoire_check::words::count;
use indexmap::IndexSet;

use super::Trace;

const MAX_REQUESTS: usize = 200_000_000;

#[derive(Default)]
pub(super) struct Builder {
    keys: Vec<u32>,
    pub(super) powers: Vec<u64>,
    pub(super) charges: Vec<u64>,
    pub(super) skipped: u64,
    /// A key's number is its position here.
    distinct: IndexSet<Box<[u8]>, foldhash::fast::RandomState>,
}

impl Builder {
    pub(super) fn push(&mut self, key: &[u8]) -> Result<(), String> {
        if self.keys.len() == MAX_REQUESTS {
            return Err(format!("more than the limit of {} requests", count(MAX_REQUESTS)));
        }
        let known = self.distinct.get_index_of(key);
        self.keys.push(known.unwrap_or_else(|| self.distinct.insert_full(key.into()).0) as u32);
        Ok(())
    }

    /// `None` if there was no request.
    pub(super) fn finish(self, form: String) -> Option<Trace> {
        let Self { keys, powers, charges, skipped, distinct } = self;
        let names = Vec::from_iter(distinct);
        (!names.is_empty()).then_some(Trace { keys, powers, charges, names, skipped, form })
    }
}
