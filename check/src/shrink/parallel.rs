//! Shrinks a script that sleeps, by trying many smaller scripts in parallel.

use std::time::Instant;

use grimoire_common::threads::on_threads;

use super::passes::shrink;
use super::shrinker::Shrinker;
use crate::api::finding::Finding;
use crate::models::model::Model;
use crate::script::Call;

/// They sleep most of the time, so there may be many more than cores.
const AT_ONCE: usize = 48;

/// As `shrink`, for a `test` that can run on several threads.
pub(crate) fn shrink_in_parallel(
    finding: &mut Finding,
    model: &Model,
    deadline: Instant,
    test: &(dyn Fn(&[Call]) -> Option<Finding> + Sync),
) -> bool {
    // With plain keys and values there are far fewer attempts to make.
    let mut one_by_one = |calls: &[Call]| test(calls);
    let mut shrinker = Shrinker::new(finding, model, deadline, &mut one_by_one);
    if shrinker.rename_all().and_then(|_| shrinker.plain_values()).is_err() {
        return false;
    }
    loop {
        // Collect the candidates: if no attempt fails, `shrink` tries every one that it knows.
        let mut candidates: Vec<Vec<Call>> = Vec::new();
        let is_complete = shrink(&mut finding.clone(), model, deadline, &mut |calls| {
            candidates.extend((!candidates.iter().any(|it| it == calls)).then(|| calls.to_vec()));
            None
        });
        let mut batches = candidates.chunks(AT_ONCE).take_while(|_| Instant::now() < deadline);
        let smaller = batches.find_map(|batch| {
            let outcomes = on_threads(batch.len(), batch, |calls| test(calls));
            let failing = outcomes
                .into_iter()
                .flatten()
                .filter(|it| it.problem.kind.is_like(finding.problem.kind));
            // Among so many threads a script can be delayed, and may fail only because of that delay.
            let mut failing = Vec::from_iter(failing);
            failing.sort_by_key(|it| it.calls.len());
            failing
                .into_iter()
                .take_while(|_| Instant::now() < deadline)
                .find(|it| test(&it.calls).is_some())
        });
        match smaller {
            Some(smaller) => *finding = smaller,
            None => return is_complete && Instant::now() < deadline,
        }
    }
}
