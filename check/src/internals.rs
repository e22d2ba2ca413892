//! What `grimoire-lab` uses of this crate. It may change in any release.

pub use crate::access::{Access, AccessKind, serve};
pub use crate::dice::Dice;
pub use crate::failure::{Divergence, Failure, Mode, Problem, Reach};
pub use crate::faults::fault::Fault;
pub use crate::faults::table::{Catches, FaultTable, fault_table};
pub use crate::fuzzing::{follow_the_rules, play_input};
pub use crate::keys::KeyShape;
pub use crate::limit::Limit;
pub use crate::model::Model;
pub use crate::models::grimoire::GRIMOIRE;
pub use crate::models::grimoire::calls::{GrimoireVerb, prepare};
pub use crate::models::grimoire::names::{name_of, shifted_name_of};
pub use crate::models::plain::player::{on_numbers, shared_on_numbers};
pub use crate::models::policy::{POLICIES, plain_model};
pub use crate::models::tables;
pub use crate::panics::catching_panics;
pub use crate::player::{Handle, Play, StartHandles, StartPlay, fold, start_handles, start_play};
pub use crate::promises::Promises;
pub use crate::referee::{Referee, turns};
pub use crate::scribe::Scribe;
pub use crate::script::{
    Act, Answer, Call, Gives, Key, NO_CALLS, Parameter, Parser, Verb, Verbs, has_threads, to_text,
};
pub use crate::subject::{LEAST_CALLS, MAX_FOREIGN_NUMBER, Subject, offered, replay};
pub use crate::swarm::generator::Generator;
pub use crate::swarm::step::{Amount, Power, Step, Who};
pub use crate::swarm::world::World;
pub use crate::watch::{Pulse, watched};
