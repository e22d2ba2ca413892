//! Users' files: opening them, reading them by lines, and asking whether they fit in memory.

mod lines;
mod memory;
mod source;

pub use self::lines::Lines;
pub use self::memory::ensure_room;
pub use self::source::{file_name, label, open, open_decompressed};
