//! A failure, shrunk and put into words.

use std::fmt::{self, Write};
use std::time::{Duration, Instant};

use grimoire_cache::{Linear, Refusal};

use super::scribe::Scribe;
use super::shrink::{Failure, shrink};
use super::{Mode, Problem, Subject, rule};
use crate::script::{Answer, Call, to_text};
use crate::text::count;

/// The most lines of a script that are printed; `--save` writes all.
const MAX_LINES: usize = 80;

/// A script on which a contender goes wrong. It prints with the expected and the actual answer,
/// the rule that was broken, and a test to paste.
pub struct Finding(Box<Details>);

struct Details {
    failure: Failure,
    /// Found beforehand: the search plays faults that panic, which would abort a `panic!` that
    /// is printing the finding.
    rule: &'static str,
    source: String,
    type_path: Option<String>,
    shrinking: Shrinking,
}

#[derive(Clone, Copy, PartialEq)]
enum Shrinking {
    Minimal,
    OutOfTime,
    DidNotRecur,
}

impl Finding {
    pub(super) fn shrunk(
        subject: &mut dyn Subject,
        mut failure: Failure,
        source: String,
        time: Duration,
    ) -> Self {
        let type_path = subject.type_path().map(str::to_owned);
        // A program that cannot answer its first call leaves nothing to learn by waiting again.
        let stillborn = type_path.is_none()
            && failure.calls.len() <= 2
            && matches!(failure.divergence.problem, Problem::Broke(_));
        let shrinking =
            if stillborn { Shrinking::Minimal } else { reduce(subject, &mut failure, time) };
        let rule = rule::broken_by(&failure);
        Self(Box::new(Details { failure, rule, source, type_path, shrinking }))
    }

    /// The script, in the form that `grimoire run` reads. Its last call is the one that fails.
    pub fn script(&self) -> String {
        to_text(self.calls())
    }

    pub(crate) fn calls(&self) -> &[Call] {
        &self.0.failure.calls
    }

    /// If not, only Rust can make these calls.
    pub(crate) fn has_valid_arguments(&self) -> bool {
        self.calls().iter().all(has_valid_arguments)
    }

    pub(crate) fn is_minimal(&self) -> bool {
        self.0.shrinking == Shrinking::Minimal
    }
}

fn reduce(subject: &mut dyn Subject, failure: &mut Failure, time: Duration) -> Shrinking {
    let history = subject.restart();
    let finished = |done| if done { Shrinking::Minimal } else { Shrinking::OutOfTime };
    if let Some(mut plain) = plainest(subject, failure) {
        let mode = plain.mode;
        let done =
            shrink(&mut plain, Instant::now() + time, &mut |calls| subject.compare(calls, mode));
        subject.restart();
        if let Some(divergence) = subject.compare(&plain.calls, mode) {
            *failure = Failure::new(plain.calls, mode, divergence);
            return finished(done);
        }
    }
    // Something outlives `new`. Take the earlier scripts along, and start afresh each time.
    let mut afresh = |calls: &[Call]| {
        subject.restart();
        subject.compare(calls, Mode::Answers)
    };
    let Some(divergence) = afresh(&history) else { return Shrinking::DidNotRecur };
    *failure = Failure::new(history, Mode::Answers, divergence);
    finished(shrink(failure, Instant::now() + time, &mut afresh))
}

/// The failure again, if possible in answers alone: a few more calls may bring a wrong state out.
fn plainest(subject: &mut dyn Subject, failure: &Failure) -> Option<Failure> {
    let endings: [fn(&mut Scribe); 4] =
        [|_| (), Scribe::cast_all, |scribe| scribe.drain(false), |scribe| scribe.drain(true)];
    Mode::open_to(subject).iter().find_map(|&mode| {
        endings.iter().find_map(|ending| {
            let mut scribe = Scribe::after(&failure.calls);
            ending(&mut scribe);
            let divergence = subject.compare(&scribe.calls, mode)?;
            Some(Failure::new(scribe.calls, mode, divergence))
        })
    })
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { failure, rule, source, shrinking, .. } = &*self.0;
        let calls = count(failure.calls.len());
        match shrinking {
            Shrinking::Minimal => writeln!(f, "Found by {source}; shrunk to {calls} calls:"),
            Shrinking::OutOfTime => {
                writeln!(f, "Found by {source}; {calls} calls when shrinking ran out of time:")
            }
            Shrinking::DidNotRecur => writeln!(
                f,
                "Found by {source}; it did not recur, so these {calls} calls are not shrunk:"
            ),
        }?;
        writeln!(f, "\n{}", listing(&failure.calls))?;
        match failure.mode {
            Mode::Cloned => {
                writeln!(f, "With the grimoire replaced by its clone before each call.")?
            }
            Mode::Colliding => writeln!(f, "With a hasher that sends every name to one value.")?,
            _ => {}
        }
        match &failure.divergence.problem {
            Problem::Answer { expected, actual } => {
                writeln!(f, "At the last call\n  expected: {}", abridged(expected))?;
                writeln!(f, "  actual:   {}", abridged(actual))
            }
            Problem::State { what, expected, actual } => {
                writeln!(
                    f,
                    "At the last call, {what}\n  expected: {expected}\n  actual:   {actual}"
                )
            }
            Problem::Broke(how) => writeln!(f, "At the last call {how}"),
        }?;
        writeln!(f, "Rule: {rule}")?;
        if failure.calls.chunk_by(PartialEq::eq).count() <= MAX_LINES {
            write!(f, "\nAs a Rust test:\n\n{}", self.rust_test()?)?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` in a test prints the whole finding.
impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Finding {}

fn listing(calls: &[Call]) -> String {
    let mut lines = Vec::new();
    for run in calls.chunk_by(PartialEq::eq) {
        match run.len() {
            ..=5 => lines.extend(run.iter().map(|call| format!("    {call}\n"))),
            times => lines.push(format!("    {}  # {} times\n", run[0], count(times))),
        }
    }
    if lines.len() > MAX_LINES {
        let gap = format!(
            "    # {} more lines; --save writes them all\n",
            count(lines.len() - MAX_LINES)
        );
        lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2, [gap]);
    }
    lines.concat()
}

fn abridged(answer: &Answer) -> String {
    let text = answer.to_string();
    match text.char_indices().nth(2000) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

impl Finding {
    fn rust_test(&self) -> Result<String, fmt::Error> {
        let Details { failure: Failure { calls, mode, .. }, type_path, .. } = &*self.0;
        let subject = match type_path.as_deref().unwrap_or("grimoire_cache::Recommended") {
            ours if ours.starts_with("grimoire_cache::") => ours,
            // A crate cannot name itself, and the type is in scope where it is checked.
            path => {
                &path[path[..path.find('<').unwrap_or(path.len())]
                    .rfind(':')
                    .map_or(0, |colon| colon + 1)..]
            }
        };
        let mut test = String::from("#[test]\nfn follows_the_rules() {\n");
        if *mode == Mode::Answers {
            writeln!(test, "    use grimoire_cache::Grimoire;")?;
            let mut oracle = Linear::new(0);
            let lines = calls.iter().map(|call| statement(call, call.play(&mut oracle), subject));
            for run in lines.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
                match run.len() {
                    1 => writeln!(test, "    {}", run[0]),
                    times => writeln!(test, "    for _ in 0..{times} {{ {} }}", run[0]),
                }?;
            }
        } else if self.has_valid_arguments() {
            let hasher = if *mode == Mode::Colliding { "<grimoire_lab::Colliding>" } else { "" };
            writeln!(test, "    let script = {:?};", self.script())?;
            writeln!(
                test,
                "    grimoire_lab::check_script::<{subject}{hasher}>(script).unwrap();"
            )?;
        } else {
            writeln!(test, "    grimoire_lab::check::<{subject}>().unwrap();")?;
        }
        Ok(test + "}\n")
    }
}

fn has_valid_arguments(call: &Call) -> bool {
    match call {
        Call::Prepare { name, power, charges } => {
            Refusal::check_arguments(name, *power, *charges).is_ok()
        }
        _ => call.name().is_none_or(|name| Refusal::check_arguments(name, 1, 1).is_ok()),
    }
}

fn statement(call: &Call, answer: Option<Answer>, subject: &str) -> String {
    let expression = match call {
        Call::New(capacity) => {
            return format!("let mut book = <{subject} as Grimoire>::new({capacity});");
        }
        Call::Prepare { name, power, charges } => {
            format!("book.prepare({name:?}, {power}, {charges})")
        }
        Call::Cast(name) => format!("book.cast({name:?})"),
        Call::Bind(name) => format!("book.bind({name:?})"),
        Call::Unbind(name) => format!("book.unbind({name:?})"),
        Call::Held => "book.held()".to_owned(),
    };
    match answer {
        Some(Answer::Flag(false)) => format!("assert!(!{expression});"),
        Some(Answer::Charges(left)) => format!("assert_eq!({expression}, {left:?});"),
        Some(Answer::Names(names)) if names.is_empty() => {
            format!("assert!({expression}.is_empty());")
        }
        Some(Answer::Names(names)) => format!("assert_eq!({expression}, {names:?});"),
        _ => format!("assert!({expression});"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Divergence, SHRINK_TIME, catching_panics, replay};
    use crate::script::read_all;
    use crate::text::Lines;

    /// Wrong on one script, in a way that no seeded fault is.
    struct WrongOn(Vec<Call>);

    impl Subject for WrongOn {
        fn compare(&mut self, calls: &[Call], _: Mode) -> Option<Divergence> {
            let (expected, actual) = (Answer::Flag(false), Answer::Charges(None));
            let problem = Problem::Answer { expected, actual };
            (calls == self.0).then(|| Divergence { at: calls.len() - 1, problem })
        }
    }

    #[test]
    fn a_finding_can_be_the_message_of_a_panic() {
        // `AllBoundPanics` panics on this script.
        let script = "new 1\nprepare a 1 1\nbind a\nprepare b 1 1\n";
        let calls = read_all(Lines::new("", script.as_bytes())).unwrap();
        let finding = replay(&mut WrongOn(calls.clone()), &calls, SHRINK_TIME).unwrap_err();
        let message = catching_panics(|| panic!("{finding}")).unwrap_err();
        assert!(message.contains("Rule: A full grimoire with no unbound spell"), "{message}");
    }
}
