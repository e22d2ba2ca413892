//! How many calls a check makes if its `Plan` sets neither a number of calls nor a time.

use std::fmt;

use grimoire_common::words::count;

use crate::judge::under_test::LEAST_CALLS;

const VARIABLE: &str = "GRIMOIRE_CALLS";
/// About ten seconds for a plain LRU cache with no optimisation.
const SHORT_CALLS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Budget {
    /// For a debug build.
    Short,
    Full,
    /// The number of calls that `GRIMOIRE_CALLS` asks for.
    Asked(u64),
}

impl Budget {
    /// Panics if `GRIMOIRE_CALLS` is not a number, since the only error that a check can return is a finding.
    pub(crate) fn of_this_run() -> Self {
        let asked = std::env::var_os(VARIABLE).unwrap_or_default();
        Self::new(&asked.to_string_lossy(), cfg!(debug_assertions)).unwrap_or_else(|| {
            panic!("{VARIABLE} is {asked:?}; expected a number of calls, at least {LEAST_CALLS}, such as \
                20000000 or 2e7")
        })
    }

    fn new(asked: &str, is_debug_build: bool) -> Option<Self> {
        if asked.trim().is_empty() {
            return Some(if is_debug_build { Self::Short } else { Self::Full });
        }
        let calls: f64 = asked.replace(['_', ',', ' '], "").trim().parse().ok()?;
        (calls >= LEAST_CALLS as f64 && calls.fract() == 0.0).then_some(Self::Asked(calls as u64))
    }

    /// `None` if the number depends on which calls the cache offers.
    pub(crate) fn calls(self) -> Option<u64> {
        match self {
            Self::Short => Some(SHORT_CALLS),
            Self::Full => None,
            Self::Asked(calls) => Some(calls),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short => {
                write!(
                    f,
                    "ran the short plan of a debug build; use --release or {VARIABLE} for more calls"
                )
            }
            Self::Full => write!(f, "ran the full plan of a release build"),
            Self::Asked(calls) => {
                write!(f, "ran a plan of {} calls, as {VARIABLE} asks", count(*calls))
            }
        }
    }
}

#[test]
fn the_variable_overrules_the_build_and_is_never_misread() {
    assert_eq!(
        [true, false].map(|it| Budget::new("", it)),
        [Budget::Short, Budget::Full].map(Some)
    );
    for asked in ["5000000", "5_000_000", "5,000,000", "5e6", " 5000000\r"] {
        assert_eq!(Budget::new(asked, true), Some(Budget::Asked(5_000_000)), "{asked}");
    }
    for asked in ["0", "5.000", "5M", "-5000", "inf", "NaN", "1000.5"] {
        assert_eq!(Budget::new(asked, false), None, "{asked}");
    }
}
