//! Users' files: opening them, reading them by lines, and asking whether they fit in memory.

mod lines;
mod memory;
mod source;

pub use self::lines::Lines;
pub use self::memory::{IS_PROBING, can_reserve, ensure_room};
#[cfg(feature = "logs")]
pub(crate) use self::source::ensure_distinct;
pub use self::source::{file_name, label, label_all, open, open_decompressed};
