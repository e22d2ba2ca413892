//! The published caches that a user might choose instead. Each gets inline keys, the lab's hasher
//! and the same calls.

mod plain;
mod queue;

use grimoire_check::Contender;

pub use self::plain::{Access, on_calls, on_keys};

/// The name of the one peer that is a whole Grimoire, and so is ranked.
pub const QUEUE: &str = "priority-queue";

pub fn queue() -> Contender {
    Contender::new::<queue::Queue>(QUEUE, "a Grimoire on the priority-queue crate")
}

#[test]
fn the_queue_follows_the_rules() {
    grimoire_check::Plan::new().smaller_world().calls(50_000).check_contender(&queue()).unwrap();
}
