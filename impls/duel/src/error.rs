//! The error type of this crate.

use std::fmt;

/// An invalid shop, an invalid loadout, or an input that exceeds a size limit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The shop sells no weapon.
    NoWeapon,
    /// The items are not a valid loadout. The string says which rule they break.
    Illegal(String),
    /// The input exceeds a size limit.
    TooLarge {
        /// The quantity that exceeds the limit, such as "items in a shop".
        what: &'static str,
        /// The largest allowed value of that quantity.
        limit: u64,
    },
}

pub(crate) fn check_limit(amount: u64, limit: u64, what: &'static str) -> Result<(), Error> {
    if amount <= limit { Ok(()) } else { Err(Error::TooLarge { what, limit }) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWeapon => f.write_str("the shop has no weapon"),
            Self::Illegal(rule) => write!(f, "illegal loadout: {rule}"),
            Self::TooLarge { what, limit } => {
                write!(f, "the input is too large: the limit is {limit} {what}")
            }
        }
    }
}

impl std::error::Error for Error {}
