//! The published caches that a user might choose instead. Each gets inline keys, the lab's hasher
//! and the same calls.

mod plain;
mod queue;

use grimoire_check::Contender;
use grimoire_check::roster::Role;

pub use self::plain::{Access, on_calls, on_keys};

/// The one peer that is a whole Grimoire, and so is ranked.
pub fn queue() -> Contender {
    let about = "a Grimoire on the priority-queue crate";
    Contender::new::<queue::Queue>("priority-queue", about).with_role(Role::Published)
}

#[test]
fn the_queue_follows_the_rules() {
    grimoire_check::Plan::new().smaller_world().calls(50_000).check_contender(&queue()).unwrap();
}
