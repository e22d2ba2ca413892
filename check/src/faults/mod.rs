//! Grimoires with deliberate bugs, which measure how well the check finds bugs.

pub mod fault;
mod faulty;
mod orders;
pub mod table;
#[cfg(test)]
mod tests;
