//! Users' files: opening them, reading them by lines, and replacing them safely.

mod lines;
mod replace;
pub mod script;
mod source;

pub use self::lines::Lines;
pub use self::replace::{make_folder, replace_files};
pub use self::source::{label, open};
