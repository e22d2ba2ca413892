//! Opens input files, reads them by lines, and checks that their contents fit in memory.

mod lines;
mod memory;
mod source;

pub use self::lines::Lines;
pub use self::memory::{IS_PROBING, can_reserve, ensure_room};
#[cfg(feature = "logs")]
pub(crate) use self::source::ensure_distinct;
pub use self::source::{file_name, label, label_all, open, open_decompressed};
