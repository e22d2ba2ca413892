//! Which contender to ship, and by what margin.

use grimoire_check::words::plural;

use super::compared;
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
            "Cannot tell between {leaders}: the timings are too noisy. Stop other work on the machine and run again, without --quick or on fewer cells."
        )),
    }
}

pub fn among_grimoires(ranking: &Ranking<'_>) -> String {
    if let Some(words) = undecided(ranking) {
        return words;
    }
    let (runner_up, goal) = (ranking.standings.get(1), ranking.ratios.goal);
    let lead = runner_up.and_then(|other| Some((other.name, times(other.deficit?.value))));
    let reason = match lead {
        _ if runner_up.is_some_and(|other| other.skipped > 0) => {
            "every other contender was too slow in some cell".to_owned()
        }
        Some((other, lead)) if goal == Goal::Throughput => {
            format!("it is {lead} as fast as the runner-up, {other}")
        }
        Some((other, lead)) => format!("the runner-up, {other}, has {lead} its {}", goal.label()),
        None => "no other contender was ranked".to_owned(),
    };
    format!("Ship {}: {reason}.", ranking.best().name)
}

/// If another wins, it is compared with our cache, and else the winner is with the runner-up.
pub fn on_keys(ranking: &Ranking<'_>) -> String {
    if let Some(words) = undecided(ranking) {
        return format!("{words} That is on the trace's own keys.");
    }
    let (best, others) = (ranking.best().name, &ranking.standings[1..]);
    // Ours is the one that runs twice.
    let ours = others.iter().find(|other| other.name == ranking.ratios.benchmark.twin_of);
    let reason = ours.or(others.first()).and_then(|rival| {
        Some(format!(": {}", compared("it", rival.name, rival.deficit?.value, ranking.ratios.goal)))
    });
    format!("For these keys, ship {best}{}.", reason.unwrap_or_default())
}

pub fn margin(ranking: &Ranking<'_>) -> String {
    let (best, cells) = (ranking.best().name, plural(ranking.cells.len(), "cell"));
    let wins = ranking.cells.iter().filter(|ranked| ranked.winners().contains(&best)).count();
    let lead = ranking.standings.get(1).and_then(|other| {
        Some(format!(
            " Its lead over {} is {}, at 99% confidence.",
            other.name,
            interval(other.deficit?)
        ))
    });
    format!(
        "That is the geometric mean over {cells}, each a workload at a capacity; {best} wins or ties {wins}.{}",
        lead.unwrap_or_default()
    )
}
