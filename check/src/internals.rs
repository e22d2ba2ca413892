//! What `grimoire-lab` uses of this crate. It may change in any release.

pub use crate::faults::fault::Fault;
pub use crate::faults::table::{Catches, FaultTable, fault_table};
pub use crate::judge::answers::{Judge, turns};
pub use crate::judge::crashes::is_isolating;
pub use crate::judge::limit::Limit;
pub use crate::judge::mode::{Mode, Reach};
pub use crate::judge::panics::catching_panics;
pub use crate::judge::problem::Kind;
pub use crate::judge::under_test::{
    CacheUnderTest, LEAST_CALLS, MAX_FOREIGN_NUMBER, offered, replay,
};
pub use crate::judge::watchdog::{Pulse, watched};
pub use crate::models::grimoire::GRIMOIRE;
pub use crate::models::grimoire::calls::{GrimoireVerb, prepare};
pub use crate::models::grimoire::names::{name_of, shifted_name_of};
pub use crate::models::keys::KeyShape;
pub use crate::models::model::Model;
pub use crate::models::plain::live::{on_numbers, shared_on_numbers};
pub use crate::models::policy::{POLICIES, plain_model};
pub use crate::models::promises::Promises;
pub use crate::models::tables;
pub use crate::models::writer::ScriptWriter;
pub use crate::script::batch::{
    Access, AccessKind, Handle, Play, StartHandles, StartPlay, fold, serve, start_handles,
    start_play,
};
pub use crate::script::{
    Act, Answer, Call, Gives, Key, NO_CALLS, Parameter, Parser, Verb, Verbs, has_threads, to_text,
};
pub use crate::search::dice::Dice;
pub use crate::search::fuzzing::{follow_the_rules, play_input};
pub use crate::search::swarm::generator::Generator;
pub use crate::search::swarm::step::{Amount, Power, Step, Who};
pub use crate::search::swarm::world::World;
pub use crate::shrink::shrunk;
