//! A failure, made as plain as time allows.

mod print;
mod reduce;
mod runs;
mod rust_test;

use std::fmt;
use std::time::{Duration, Instant};

use self::print::Details;
use self::reduce::{Recurrence, Shrinking, reduce};
use crate::failure::{Failure, Problem};
use crate::script::{Act, Call, has_threads, to_text};
use crate::subject::{Subject, takes};

/// A script on which a contender goes wrong. It prints with the expected and the actual answer,
/// the rule that was broken, and a test to paste.
pub struct Finding(Box<Details>);

impl Finding {
    /// The script, in the form that `grimoire run` reads. Its last call is the one that fails.
    pub fn script(&self) -> String {
        to_text(self.calls())
    }

    #[doc(hidden)]
    pub fn shrunk(subject: &mut dyn Subject, mut failure: Failure, time: Duration) -> Self {
        let type_path = subject.rust_type().map(str::to_owned);
        // A program that cannot answer its first call leaves nothing to learn by waiting again.
        let never_answered = type_path.is_none()
            && failure.calls.len() <= 2
            && matches!(failure.problem, Problem::Broke(_));
        let shrinking = if never_answered {
            Shrinking::Minimal
        } else {
            let a_year = Duration::from_secs(365 * 24 * 3600);
            reduce(subject, &mut failure, Instant::now() + time.min(a_year))
        };
        failure.is_fleeting = shrinking == Shrinking::DidNotRecur;
        let settles =
            type_path.is_some() && !failure.problem.takes_patience() && takes(subject, Act::Settle);
        let recurrence = has_threads(&failure.calls).then(|| Recurrence::of(subject, &failure));
        let model = subject.model();
        Self(Box::new(Details { failure, model, type_path, settles, shrinking, recurrence }))
    }

    pub(crate) fn failure(&self) -> &Failure {
        &self.0.failure
    }

    #[doc(hidden)]
    pub fn calls(&self) -> &[Call] {
        &self.failure().calls
    }

    pub(crate) fn is_minimal(&self) -> bool {
        self.0.shrinking == Shrinking::Minimal
    }
}

impl std::error::Error for Finding {}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same as `Display`, so that `unwrap` in a test prints the whole finding.
impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
