//! The sentences that say which contender to ship, and by what margin.

use grimoire_common::words::{count, plural};

use crate::report::units::{interval, times};
use crate::results::Goal;
use crate::verdict::{Outcome, Ranking};

/// `None` if there is a winner.
fn undecided(ranking: &Ranking<'_>) -> Option<String> {
    let (leaders, label) = (ranking.leaders().join(" and "), ranking.ratios.goal.label());
    match ranking.outcome {
        Outcome::Winner => None,
        Outcome::Tie => Some(format!(
            "A tie between {leaders}: in {label}, they differ by less than the noise. Ship either."
        )),
        Outcome::CannotTell => Some(format!(
            "Cannot tell between {leaders}: the timings are too noisy. Stop other work on the machine and run again, with --thorough or with fewer workloads and capacities."
        )),
    }
}

pub fn among_grimoires(ranking: &Ranking<'_>) -> String {
    if let [only] = &ranking.standings[..] {
        return format!("Only {} was ranked, so there is no winner to choose.", only.name);
    }
    undecided(ranking)
        .unwrap_or_else(|| format!("Ship {}: {}.", ranking.best().name, reason(ranking)))
}

fn reason(ranking: &Ranking<'_>) -> String {
    let (runner_up, goal) = (ranking.standings.get(1), ranking.ratios.goal);
    let lead = runner_up.and_then(|other| Some((other.name, times(other.deficit?.value))));
    match lead {
        _ if runner_up.is_some_and(|other| other.skipped > 0) => {
            "every other contender was too slow in some cell".to_owned()
        }
        Some((other, lead)) if goal == Goal::Throughput => {
            format!("it is {lead} as fast as the runner-up, {other}")
        }
        Some((other, lead)) => {
            format!("the runner-up, {other}, has {lead} as much {}", goal.label())
        }
        None => "no other contender was ranked".to_owned(),
    }
}

/// For a trace with priorities. It names one to ship, even of equals.
pub fn for_a_trace(ranking: &Ranking<'_>) -> String {
    let (best, others) = (ranking.best().name, ranking.leaders()[1..].join(" and "));
    let place = match &ranking.cells[..] {
        [only] => format!(" at capacity {}", count(only.cell.capacity)),
        _ => String::new(),
    };
    match ranking.outcome {
        Outcome::Winner => format!("Ship {best}{place}: {}.", reason(ranking)),
        Outcome::Tie => {
            format!("Ship {best}{place}: it is in a tie with {others}, and as good as any.")
        }
        Outcome::CannotTell => format!(
            "Ship {best}{place}: it came first, though the timings are too noisy to tell it from {others}."
        ),
    }
}

/// Below the verdict on a log, which alone says what to ship.
pub fn aside(ranking: &Ranking<'_>) -> String {
    let leaders = ranking.leaders().join(" and ");
    let outcome = match ranking.outcome {
        Outcome::Winner => format!("{leaders} is the best: {}", reason(ranking)),
        Outcome::Tie => format!("there is a tie between {leaders}"),
        Outcome::CannotTell => format!("the timings are too noisy to tell between {leaders}"),
    };
    format!(
        "The Grimoires are ranked apart, since their keys are names of letters and they store no values. Among the Grimoires, {outcome}."
    )
}

pub fn margin(ranking: &Ranking<'_>) -> String {
    let (best, cells) = (ranking.best().name, plural(ranking.cells.len(), "cell"));
    let wins = match ranking.won_and_unclear(best) {
        (wins, 0) => format!("{wins} of them"),
        (wins, unclear) => format!("{wins} of them, and noise leaves {unclear} undecided"),
    };
    let lead = ranking.standings.get(1).and_then(|other| {
        Some(format!(
            " The lead over {} is {} at 99% confidence. That interval holds for one build on one machine: another build or processor can move the lead by far more.",
            other.name,
            interval(other.deficit?)
        ))
    });
    format!(
        "The ranking is a geometric mean over {cells}, where a cell is one workload at one capacity; {best} wins or ties {wins}.{}",
        lead.unwrap_or_default()
    )
}
