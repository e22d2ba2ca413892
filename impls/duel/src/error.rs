use std::fmt;

/// What is wrong with a shop, a loadout, or the size of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The shop sells no weapon.
    NoWeapon,
    /// The items break this rule of a loadout.
    Illegal(String),
    /// The job is past a limit.
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that there may be.
        limit: u64,
    },
}

pub(crate) fn within(amount: u64, limit: u64, what: &'static str) -> Result<(), Error> {
    if amount <= limit { Ok(()) } else { Err(Error::TooLarge { what, limit }) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWeapon => f.write_str("the shop has no weapon"),
            Self::Illegal(rule) => write!(f, "illegal loadout: {rule}"),
            Self::TooLarge { what, limit } => write!(f, "too large: the limit is {limit} {what}"),
        }
    }
}

impl std::error::Error for Error {}
