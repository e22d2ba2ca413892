//! Solvers for the puzzle of Advent of Code 2015, day 21. A player buys a *loadout* (a weapon, armor
//! and rings) from a shop, and then fights a boss. The puzzle asks for the cheapest loadout that wins,
//! and for the most expensive (*dearest*) loadout that loses.
//!
//! Each problem has a simple and a fast implementation, which always give the same result:
//!
//! | | simple | fast |
//! |---|---|---|
//! | a fight | [`fight::by_blows`] | [`fight::by_counting`] |
//! | a [`Search`] | [`Exhaustive`] | [`Frontier`] |
//!
//! ```
//! use grimoire_duel::{Fighter, Frontier, Search, Shop};
//!
//! let shop = Shop::standard();
//! let answers = Frontier::new(&shop)?.solve(100, Fighter::new(100, 8, 2));
//! let cheapest = answers.cheapest_win.unwrap();
//! assert_eq!(cheapest.cost(), 91);
//! assert_eq!(shop.items_of(&cheapest).next().unwrap().name, "Longsword");
//! # Ok::<(), grimoire_duel::Error>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod exhaustive;
pub mod fight;
mod frontier;
mod loadout;
mod search;
mod shop;

pub use error::Error;
pub use exhaustive::Exhaustive;
pub use fight::Fighter;
pub use frontier::{Frontier, cheapest_for_each_total};
pub use loadout::Loadout;
pub use search::{Answers, Search};
pub use shop::{Item, Kind, Shop};
