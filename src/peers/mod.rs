//! The published caches that a user might choose instead. Each gets inline keys, the lab's hasher
//! and the same calls.

mod plain;
mod queue;

use std::hash::Hash;

use grimoire_check::Contender;
use grimoire_check::player::Access;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use self::plain::{hashlink, lru, schnellru};
use crate::entrant::Entrant;

/// The one peer that is a whole Grimoire, and so is ranked.
pub fn queue() -> Contender {
    let about = "a Grimoire on the priority-queue crate";
    Contender::new::<queue::Queue>("priority-queue", about).with_role(Role::Published)
}

/// `Cache` and `WeightedCache`.
pub fn ours() -> [Contender; 2] {
    [plain::ours::contender(), plain::weighted::contender()]
}

/// `Cache`, and then the published caches that it is raced against.
pub fn raced() -> [Contender; 4] {
    [plain::ours::contender(), lru::contender(), schnellru::contender(), hashlink::contender()]
}

/// Those that are `raced`, each as a service would use it on keys that are numbers.
pub fn on_numbers() -> Vec<Entrant<Access<u64>>> {
    raced().iter().map(Entrant::from).collect()
}

/// The same, on keys of text.
pub fn on_texts<K: Hash + Eq + Clone + 'static>() -> Vec<Entrant<Access<K>>> {
    vec![plain::ours::on_texts(), lru::on_texts(), schnellru::on_texts(), hashlink::on_texts()]
}

/// The published caches, on a Grimoire's calls.
pub fn on_calls() -> [Entrant<Call>; 3] {
    [lru::on_calls(), schnellru::on_calls(), hashlink::on_calls()]
}

#[test]
fn the_plain_caches_follow_the_rules() {
    for contender in ours().iter().chain(&raced()[1..]) {
        grimoire_check::Plan::new().calls(100_000).check_contender(contender).unwrap();
    }
}

#[test]
fn the_queue_follows_the_rules() {
    grimoire_check::Plan::new().smaller_world().calls(50_000).check_contender(&queue()).unwrap();
}
