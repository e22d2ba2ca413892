//! Users' files: opening them, reading them by lines, and replacing them safely.

mod lines;
pub mod memory;
mod replace;
pub mod script;
mod source;

pub use self::lines::Lines;
pub use self::replace::{ensure_writable, make_folder, replace_files};
pub use self::source::{file_name, label, open, open_decompressed};
