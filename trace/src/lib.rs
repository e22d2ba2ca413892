//! Reads a cache trace or a server's log, and computes its hit ratio at any cache capacity.
//!
//! [`Trace`] reads a file in one of the supported [`Format`]s. [`Curve`] replays the trace on a
//! simulated cache, at given capacities or in search of a target hit ratio.
//!
//! ```
//! use grimoire_trace::{Capacity, Curve, Options, Trace};
//!
//! let log = "time,url\n1,/a\n2,/b\n3,/a\n4,/b\n";
//! let mut options = Options::default();
//! options.key = Some("url".to_owned());
//! let quietly = &|_: &str| {};
//!
//! let trace = Trace::read("log.csv", log.as_bytes(), &options, quietly)?;
//! let points = Curve::new(&trace, 0, quietly)?.at(&[Capacity::Entries(1), Capacity::Entries(2)])?;
//! assert_eq!((points[0].hits, points[1].hits), (0, 2));
//! # Ok::<(), grimoire_trace::Error>(())
//! ```

#![forbid(unsafe_code)]
// Without the readers, nothing builds a trace.
#![cfg_attr(not(feature = "logs"), allow(dead_code))]

mod builder;
mod column;
mod curve;
mod event;
mod events;
#[cfg(feature = "logs")]
mod formats;
mod numbering;
mod omissions;
mod options;
mod passes;
mod patterns;
mod progress;
#[cfg(feature = "logs")]
mod reading;
mod rejection;
mod sink;
mod tally;
#[cfg(test)]
mod tests;
mod trace;

// These modules exist for `grimoire-lab`, and may change in any release.
#[doc(hidden)]
pub mod files;
#[cfg(feature = "flags")]
#[doc(hidden)]
pub mod flags;

/// The error type. An error about a line of a log names the file, the line and the cause.
pub use anyhow::Error;

pub use crate::curve::point::{Point, Rules};
pub use crate::curve::queries::Curve;
pub use crate::curve::recorded::Disagreement;
pub use crate::curve::search::Sizing;
pub use crate::curve::size_limit::SizeLimit;
pub use crate::curve::stores::Store;
pub use crate::event::{Event, Op};
pub use crate::options::{Capacity, Format, Options, Server, TimeUnit, Unwritten};
pub use crate::progress::Progress;
pub use crate::trace::Trace;
