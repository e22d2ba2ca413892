//! Deliberately wrong Grimoires, by which the checker's power is measured.

pub mod fault;
mod faulty;
mod orders;
pub mod table;
#[cfg(test)]
mod tests;
