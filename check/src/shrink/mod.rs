//! Makes a failing script as short and plain as it can be while it still fails.

mod calls;
mod keys;
mod numbers;
mod shrinker;
pub(crate) mod together;

use std::time::Instant;

use self::shrinker::{Progress, Shrinker, Test};
use crate::failure::Failure;
use crate::model::Model;
use crate::script::Parameter::{Charges, Power, Value};

/// Shrinks in place, and tells whether it finished in time: then no single call can be dropped.
pub(crate) fn shrink(
    failure: &mut Failure,
    model: &Model,
    deadline: Instant,
    test: Test<'_>,
) -> bool {
    Shrinker::new(failure, model, deadline, test).run().is_ok()
}

impl Shrinker<'_> {
    fn run(&mut self) -> Progress {
        loop {
            let before = self.calls().to_vec();
            // A fault that counts some event survives the loss of hardly any stretch. So first
            // come the single attempts that can each save thousands.
            self.keep_last_entry()?;
            self.end_with_overfill()?;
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
            [Power, Charges, Value].into_iter().try_for_each(|it| self.lower_numbers(it))?;
            if self.calls() == before {
                return self.check_time();
            }
        }
    }
}
