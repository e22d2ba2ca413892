//! Judges answers, whoever gives them.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::clock::Clock;
use crate::drops;
use crate::failure::{Divergence, Problem, Reach};
use crate::limit::Limit;
use crate::model::{Calls, Model};
use crate::panics::catching_panics;
use crate::player::Start;
use crate::script::{Act, Answer, Call, Threaded};
use crate::state::Standard;
use crate::threads::play::{Played, play_threads};
use crate::tracked::Census;
use crate::watch::{Pulse, Stalled, watched};

/// A sleep is cut into these, so that it keeps its deadline and does not look like a hang.
const NAP: Duration = Duration::from_millis(10);

/// A call that a cache is given. It is a script's own, or one of those that it stands for.
pub struct Turn<'a> {
    pub call: Cow<'a, Call>,
    /// The script's call, and its place.
    scripted: &'a Call,
    pub at: usize,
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

pub struct Referee {
    standard: Box<dyn Standard>,
    lifetime: Option<Duration>,
    clock: Clock,
    /// How far the answers have been right.
    pub reach: Reach,
}

impl Referee {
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
            let can_be_replaced = self.reach.declined.is_none_or(|verb| verb.has_a_stand_in());
            if call.verb == turn.scripted.verb && can_be_replaced {
                self.reach.declined = Some(call.verb);
            }
        } else {
            let outcome = self.standard.judge(call, answer, self.clock.span());
            let is_part = matches!(turn.scripted.verb.act, Act::Overfill | Act::Join);
            let held = outcome.map_err(|it| if is_part { it.within(call) } else { it })?;
            self.reach.most_held = self.reach.most_held.max(held);
        }
        self.reach.calls = turn.at + 1;
        self.reach.turns += 1;
        Ok(())
    }

    /// Goes on from what threads have left. Their own judge has dealt with the listener.
    fn take_over(&mut self, model: &Model, played: &Played, at: usize) -> Result<(), Problem> {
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

/// Judges a whole script on a thread of its own, so that an endless loop is a finding too.
pub(crate) fn watch(
    model: &Model,
    start: &Start,
    calls: &[Call],
    limit: Limit,
) -> Result<Reach, Divergence> {
    let stalled = |Stalled { after_panic, pending, .. }| {
        let words = |(thread, at): (usize, usize)| {
            let call = &Threaded::new(calls).expect("it was admitted").threads[thread][at];
            format!("thread {} is in `{call}`", 1 + thread)
        };
        Err(after_panic.map_or_else(
            || Problem::Hung(pending.into_iter().map(words).collect()),
            Problem::Broke,
        ))
    };
    let (model, start, calls) = (*model, start.clone(), calls.to_vec());
    let place = Arc::new(AtomicUsize::new(0));
    let own_place = Arc::clone(&place);
    let outcome = watched(
        move |steps| limit.call_timeout(steps),
        move |pulse| {
            let outcome =
                catching_panics(|| play(&model, &start, &calls, limit, pulse, &own_place));
            outcome.unwrap_or_else(|panic| Err(Problem::Broke(panic)))
        },
    );
    let at = place.load(Ordering::Relaxed);
    outcome.unwrap_or_else(stalled).map_err(|problem| Divergence { at, problem })
}

/// `place` is kept at the call that is being played.
fn play(
    model: &Model,
    start: &Start,
    calls: &[Call],
    mut limit: Limit,
    pulse: &Pulse,
    place: &AtomicUsize,
) -> Result<Reach, Problem> {
    let mut referee = Referee::new(model);
    let (census, mut player) = (Census::begin(), start());
    let go_on = |at| {
        place.store(at, Ordering::Relaxed);
        pulse.beat();
    };
    let join = calls.iter().position(|call| call.verb.act == Act::Join);
    let mut unplayed_threads = join;
    for turn in turns(model, calls) {
        if let Some(join) = unplayed_threads
            && turn.at > 0
        {
            if turn.at < join {
                continue;
            }
            unplayed_threads = None;
            go_on(turn.at);
            referee.mark_time();
            let played = play_threads(model, &mut *player, calls, &census, pulse)?;
            referee.take_over(model, &played, turn.at)?;
        }
        if limit.is_reached_at(referee.reach.turns) {
            referee.reach.calls = turn.at;
            break;
        }
        go_on(turn.at);
        referee.mark_time();
        referee.judge(&turn, player.answer(&turn.call))?;
        if !referee.sit_out(&turn.call, &mut limit, || go_on(turn.at)) {
            break;
        }
    }
    referee.reach.counts_drops = model.owes_drops && census.has_counted();
    if referee.reach.counts_drops {
        drops::judge(model, (start, player), calls, &census, limit.time_for_drops())?;
    }
    Ok(referee.reach)
}
