//! The order in which the shrinking passes run.

use std::time::Instant;

use super::shrinker::{Progress, Shrinker, Test};
use crate::api::finding::Finding;
use crate::models::model::Model;
use crate::script::Parameter::{Charges, Nth, Power, Value};

/// Shrinks in place, and tells whether it finished in time: then no single call can be dropped.
pub(crate) fn shrink(
    finding: &mut Finding,
    model: &Model,
    deadline: Instant,
    test: Test<'_>,
) -> bool {
    Shrinker::new(finding, model, deadline, test).run().is_ok()
}

impl Shrinker<'_> {
    fn run(&mut self) -> Progress {
        loop {
            let before = self.calls().to_vec();
            // A bug that counts some event disappears when almost any stretch is dropped. So first come the
            // single attempts that can each save thousands of calls.
            self.keep_last_entry()?;
            self.end_with_overfill()?;
            self.drop_choices()?;
            self.drop_stretches(self.calls().len() / 4)?;
            self.rename_all()?;
            self.attempt_numbers(Power, |_| 1)?;
            self.drop_verbs()?;
            self.attempt_numbers(Charges, |_| 1)?;
            self.plain_values()?;
            self.drop_idle_calls()?;
            self.make_runs()?;

            self.start_at_a_resize()?;
            self.lower_capacities()?;
            self.drop_stretches(1)?;
            self.drop_entries()?;
            self.drop_places()?;
            self.simplify_keys()?;
            [Power, Charges, Value, Nth].into_iter().try_for_each(|it| self.lower_numbers(it))?;
            if self.calls() == before {
                return self.check_time();
            }
        }
    }
}
