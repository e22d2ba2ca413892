//! Memory that outlives the cache that took it, which is what a leak sanitizer reports.
//!
//! The heap of all threads is counted, since a cache may free on another. So nothing else may be at work.

use std::time::{Duration, Instant};

use grimoire_check::Contender;
use grimoire_check::internals::{
    Call, Divergence, Limit, Mode, Model, Problem, Pulse, Reach, Subject, catching_panics, turns,
    watched,
};
use grimoire_common::words::plural;

use crate::heap::growth_of_all_threads;

const RULE: &str = "Once a cache is dropped, the memory that it took is freed.";

/// A script is played once, twice, four times and so on, and has leaked only if the heap grew in each
/// round. Statics and garbage that is freed in batches do not keep that up. A long script gets fewer rounds.
const ROUNDS: u32 = 10;
const LEAST_ROUNDS: u32 = 5;
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(1);

/// A contender, held only to freeing its memory. Its answers are not judged.
pub struct Leftovers<'a>(pub &'a Contender);

impl Subject for Leftovers<'_> {
    fn compare(&mut self, calls: &[Call], _: Mode, limit: Limit) -> Result<Reach, Divergence> {
        let (contender, script) = (self.0.clone(), calls.to_vec());
        let measure = move |pulse: &Pulse| {
            catching_panics(|| bytes_left_by_a_play(&contender, &script, limit, pulse))
        };
        let Ok(Ok(Some(bytes))) = watched(move |step| limit.call_timeout(step), measure) else {
            return Ok(Reach::default());
        };
        let how = format!("Each play of the script left {} allocated", plural(bytes, "byte"));
        Err(Divergence { at: calls.len() - 1, problem: Problem::Drops(RULE, how) })
    }

    fn model(&self) -> Model {
        self.0.model
    }

    /// None, so that no test is offered: an ordinary one would not see the leak.
    fn rust_type(&self) -> Option<&str> {
        Some("")
    }
}

fn bytes_left_by_a_play(
    contender: &Contender,
    calls: &[Call],
    limit: Limit,
    pulse: &Pulse,
) -> Option<usize> {
    let (start, first) = (Instant::now(), growth_of_all_threads());
    let (mut all_plays, mut bytes) = (0, 0);
    for round in 0..ROUNDS {
        if round >= LEAST_ROUNDS && start.elapsed() > TIME_FOR_ROUNDS {
            break;
        }
        let (plays, before) = (1 << round, growth_of_all_threads());
        (0..plays).for_each(|_| play(contender, calls, pulse));
        bytes = (growth_of_all_threads() - before + plays / 2) / plays;
        all_plays += plays;
        if bytes < 1 {
            return None;
        }
    }
    // A thread of the cache's own may be behind with its freeing.
    let deadline = Instant::now() + limit.time_for_drops();
    while 2 * (growth_of_all_threads() - first) >= all_plays * bytes {
        if Instant::now() > deadline {
            return Some(bytes as usize);
        }
        std::thread::sleep(Duration::from_millis(5));
        pulse.beat();
    }
    None
}

fn play(contender: &Contender, calls: &[Call], pulse: &Pulse) {
    let (model, mut player) = (&contender.model, (contender.start)());
    let scripted = turns(model, calls).map(|turn| turn.call.into_owned());
    for call in scripted.chain(model.tidying()) {
        player.answer(&call);
        pulse.beat();
    }
}
