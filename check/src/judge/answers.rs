//! Judges answers, whoever gives them.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::limit::Limit;
use super::mode::Reach;
use super::problem::Problem;
use super::threads::play::Played;
use crate::models::model::{Calls, Model};
use crate::models::state::Standard;
use crate::script::{Act, Answer, Call};

/// A sleep is cut into these, so that it keeps its deadline and does not look like a hang.
const NAP: Duration = Duration::from_millis(10);

/// A call that a cache is given. It is a script's own, or one of those that it stands for.
pub struct Turn<'a> {
    pub call: Cow<'a, Call>,
    /// The script's call, and its place.
    pub(super) scripted: &'a Call,
    pub at: usize,
}

impl Turn<'_> {
    /// Whether it is the script's own call.
    pub(super) fn is_own(&self) -> bool {
        self.call.verb.row == self.scripted.verb.row
    }

    /// Whether it is one of many that the script's call stands for.
    pub(super) fn is_part(&self) -> bool {
        self.scripted.verb.stands_for_many()
    }
}

/// The turns of a script.
pub fn turns<'a>(model: &'a Model, calls: &'a [Call]) -> impl Iterator<Item = Turn<'a>> {
    // Written out, since a chain of adapters took an eighth of a debug build's time.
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
    standard: Box<dyn Standard>,
    lifetime: Option<Duration>,
    clock: Clock,
    /// How far the answers have been right.
    pub reach: Reach,
}

impl Judge {
    pub fn new(model: &Model) -> Self {
        Self {
            standard: (model.standard)(model),
            lifetime: model.promises.lifetime(),
            clock: Clock::Test(Duration::ZERO),
            reach: Reach::default(),
        }
    }

    /// To be called when every turn so far is answered, and no other has been sent.
    pub fn mark_time(&mut self) {
        self.clock.mark();
    }

    /// Whether a later turn may be sent before this one is answered. If the lab has to sleep, it may not.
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
            self.standard.pass_over(call);
            if turn.is_own() {
                self.reach.decline(call.verb);
            }
        } else {
            let outcome = self.standard.judge(call, answer, self.clock.span());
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

    /// Goes on from what threads have left. `threads::duties` has dealt with the listener.
    pub(super) fn take_over(
        &mut self,
        model: &Model,
        played: &Played,
        at: usize,
    ) -> Result<(), Problem> {
        model.call_to(Act::Hear).iter().for_each(|call| self.standard.pass_over(call));
        let turns = self.reach.turns + played.calls;
        for call in &played.summary {
            self.judge(&Turn { call: Cow::Borrowed(call), scripted: call, at }, Answer::Done)?;
        }
        (self.reach.turns, self.reach.overlapping) = (turns, played.overlapping);
        self.reach.declined = played.declined;
        Ok(())
    }

    /// Sleeps through a wait, if the cache reads the real clock. It tells whether the limit allowed that.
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
