//! A script is a list of calls on a cache. Findings, workloads and external programs all use this form.

mod answer;
pub mod batch;
mod call;
mod parse;
mod threaded;
mod verb;

pub use self::answer::{Answer, NotOffered};
pub use self::call::{Call, Key, to_text};
pub use self::parse::{NO_CALLS, Parser, parse};
pub use self::threaded::has_threads;
pub(crate) use self::threaded::{MAX_THREADS, Threaded};
pub use self::verb::{Act, Gives, NEW, Parameter, Table, Verb, Verbs};
pub(crate) use self::verb::{MAX_VIAS, as_word, calls};
