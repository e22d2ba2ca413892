//! Checks each answer against the model, whether the cache is in this process or in an external program.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::limit::Limit;
use super::mode::Reach;
use super::problem::Problem;
use super::threads::play::Played;
use crate::models::model::{Calls, Model};
use crate::models::state::AnswerCheck;
use crate::script::{Act, Answer, Call};

/// A sleep is cut into naps of this length, so that it keeps its deadline and does not look like a hang.
const NAP: Duration = Duration::from_millis(10);

/// A call that is really made on the cache: a line of the script, or one of the calls that a line expands to.
pub struct Turn<'a> {
    pub call: Cow<'a, Call>,
    /// The line of the script. `at` is its index.
    pub(super) scripted: &'a Call,
    pub at: usize,
}

impl Turn<'_> {
    /// Whether it is the script's own call.
    pub(super) fn is_own(&self) -> bool {
        self.call.verb.row == self.scripted.verb.row
    }

    /// Whether it is one of many calls that the line expands to.
    pub(super) fn is_part(&self) -> bool {
        self.scripted.verb.stands_for_many()
    }
}

/// The calls that a script really makes.
pub fn turns<'a>(model: &'a Model, calls: &'a [Call]) -> impl Iterator<Item = Turn<'a>> {
    // A hand-written iterator, since a chain of iterator adapters took an eighth of a debug build's time.
    let (mut next, mut spelled_out) = (0, None::<Calls>);
    std::iter::from_fn(move || {
        loop {
            if let Some(rest) = &mut spelled_out
                && let Some(call) = rest.next()
            {
                let at = next - 1;
                return Some(Turn { call: Cow::Owned(call), scripted: &calls[at], at });
            }
            let (scripted, at) = (calls.get(next)?, next);
            next += 1;
            spelled_out = (model.spell_out)(model, &calls[..next]);
            if spelled_out.is_none() {
                return Some(Turn { call: Cow::Borrowed(scripted), scripted, at });
            }
        }
    })
}

pub struct Judge {
    answer_check: Box<dyn AnswerCheck>,
    lifetime: Option<Duration>,
    clock: Clock,
    /// How far the script has run with right answers.
    pub reach: Reach,
}

impl Judge {
    pub fn new(model: &Model) -> Self {
        Self {
            answer_check: (model.answer_check)(model),
            lifetime: model.promises.lifetime(),
            clock: Clock::Test(Duration::ZERO),
            reach: Reach::default(),
        }
    }

    /// Call this when every call so far has been answered, and no further call has been sent.
    pub fn mark_time(&mut self) {
        self.clock.mark();
    }

    /// Whether a later call may be sent before this one is answered. It may not if the check has to sleep here.
    pub fn may_send_past(&self, turn: &Turn<'_>) -> bool {
        let has_test_clock = self.reach.turns > 0 && matches!(self.clock, Clock::Test(_));
        turn.call.wait().is_none() || self.lifetime.is_none() || has_test_clock
    }

    pub fn judge(&mut self, turn: &Turn<'_>, answer: Answer) -> Result<(), Problem> {
        let (call, is_declined) = (&*turn.call, matches!(answer, Answer::NotOffered));
        if let (Some(time), Clock::Test(now)) = (call.wait(), &mut self.clock) {
            match self.lifetime.filter(|_| is_declined) {
                Some(lifetime) => self.clock = Clock::real(lifetime),
                None => *now = now.saturating_add(time),
            }
        }
        if is_declined {
            self.answer_check.pass_over(call);
            if turn.is_own() {
                self.reach.decline(call.verb);
            }
        } else {
            let outcome = self.answer_check.judge(call, answer, self.clock.span());
            let held = outcome.map_err(|it| if turn.is_part() { it.within(call) } else { it })?;
            self.reach.most_held = self.reach.most_held.max(held);
        }
        self.count(turn);
        Ok(())
    }

    pub(super) fn count(&mut self, turn: &Turn<'_>) {
        self.reach.calls = turn.at + 1;
        self.reach.turns += 1;
    }

    /// Continues from the state that the threads left. `threads::duties` has already checked the listener.
    pub(super) fn take_over(
        &mut self,
        model: &Model,
        played: &Played,
        at: usize,
    ) -> Result<(), Problem> {
        model.call_to(Act::Hear).iter().for_each(|call| self.answer_check.pass_over(call));
        let turns = self.reach.turns + played.calls;
        for call in &played.summary {
            self.judge(&Turn { call: Cow::Borrowed(call), scripted: call, at }, Answer::Done)?;
        }
        (self.reach.turns, self.reach.overlapping) = (turns, played.overlapping);
        self.reach.declined = played.declined;
        Ok(())
    }

    /// Sleeps through a wait, if the cache reads the real clock. Returns false if the limit cut the sleep
    /// short.
    pub fn sit_out(&self, call: &Call, limit: &mut Limit, mut on_waking: impl FnMut()) -> bool {
        let (Some(time), Clock::Real { .. }) = (call.wait(), &self.clock) else { return true };
        let start = Instant::now();
        while let Some(left) = time.checked_sub(start.elapsed()) {
            if limit.is_reached(0) {
                return false;
            }
            std::thread::sleep(left.min(NAP));
            on_waking();
        }
        true
    }
}
