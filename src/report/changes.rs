//! Shows a comparison of two runs as text, as Markdown for a pull request, or as JSON.

use grimoire_common::words::{count, plural};
use serde_json::{Value, json};

use super::blocks::Block;
use super::grid::{Grid, markdown};
use super::units::times;
use crate::results::Goal;
use crate::verdict::change::{Change, Comparison, Trend};

pub struct Changes<'a> {
    comparison: Comparison<'a>,
    /// Why the new run does not pass.
    pub failures: Vec<String>,
    /// Why it does not pass yet, each with what to run again.
    pub doubts: Vec<String>,
    /// What is let pass.
    notes: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn new(comparison: Comparison<'a>, allow_missing: bool) -> Self {
        let worse = comparison.changes.iter().filter(|change| change.verdict == Trend::Worse);
        let mut failures: Vec<String> = worse
            .map(|change| match change.goal {
                Goal::Throughput => format!("{} is slower beyond noise.", change.contender),
                goal => format!("{} is worse in {} beyond noise.", change.contender, goal.label()),
            })
            .collect();
        failures.dedup();
        failures.extend(comparison.breakages.iter().cloned());
        let in_doubt = Vec::from_iter(comparison.changes.iter().filter(|it| it.is_in_doubt));
        // The widest scope comes first.
        let in_doubt = in_doubt.chunk_by(|a, b| (a.contender, a.goal) == (b.contender, b.goal));
        let doubts = in_doubt
            .map(|changes| doubt(changes[0], comparison.is_on_a_log))
            .chain(comparison.doubts.iter().cloned())
            .collect();
        let mut notes = comparison.excused.clone();
        match allow_missing {
            true => notes.extend(comparison.missing.iter().cloned()),
            false => failures.extend(
                comparison
                    .missing
                    .iter()
                    .map(|m| format!("{m} Pass --allow-missing to accept that.")),
            ),
        }
        Self { comparison, failures, doubts, notes }
    }

    fn has_passed(&self) -> bool {
        self.failures.is_empty() && self.doubts.is_empty()
    }

    fn method(&self) -> String {
        let Comparison { anchors, machine, .. } = &self.comparison;
        format!(
            "To cancel out the machine's speed, times are relative to {}, which took {} as long as before. The 99% intervals are corrected for multiple comparisons. A single workload or capacity is listed only if it changed.",
            anchors.join(", "),
            times(*machine),
        )
    }

    fn grid(&self) -> Grid {
        let changes = &self.comparison.changes;
        let is_whole = |change: &Change<'_>| change.workload.is_none() && change.capacity.is_none();
        let is_cell = |change: &Change<'_>| change.workload.is_some() && change.capacity.is_some();
        // A part is no news where something wider that holds it has changed the same way.
        let is_news = |part: &Change<'_>| {
            part.verdict != Trend::Same
                && !changes.iter().any(|wider| {
                    let holds_it = is_whole(wider)
                        || (is_cell(part)
                            && !is_cell(wider)
                            && (wider.workload == part.workload
                                || wider.capacity == part.capacity));
                    holds_it
                        && (wider.contender, wider.goal, wider.verdict)
                            == (part.contender, part.goal, part.verdict)
                })
        };
        let rows = changes
            .iter()
            .filter(|change| is_whole(change) || is_news(change) || change.is_in_doubt)
            .map(|change| {
                let verdict = match (change.verdict, change.goal) {
                    (Trend::Worse, _) => "WORSE",
                    (Trend::Better, Goal::Throughput) => "faster",
                    (Trend::Better, _) => "better",
                    _ if change.is_in_doubt => "in doubt",
                    (Trend::Same, _) => "",
                };
                vec![
                    change.contender.to_owned(),
                    change.goal.label().to_owned(),
                    change.workload.unwrap_or("all").to_owned(),
                    change.capacity.map_or("all".to_owned(), count),
                    percent(change.ratio.value),
                    format!("{} to {}", percent(change.ratio.low), percent(change.ratio.high)),
                    verdict.to_owned(),
                ]
            });
        Grid::new(["contender", "figure", "workload", "capacity", "change", "interval", ""], rows)
    }

    fn conclusions(&self) -> Vec<String> {
        let all_well = self.has_passed().then(|| "No slowdown beyond noise.".to_owned());
        self.notes
            .iter()
            .chain(&self.doubts)
            .chain(&self.failures)
            .cloned()
            .chain(all_well)
            .collect()
    }

    /// The last line, so that a pass on few figures does not look like one on all.
    fn tally(&self) -> String {
        let Comparison { figures, cells, .. } = self.comparison;
        format!("Compared {} in {}.", plural(figures, "figure"), plural(cells, "cell"))
    }

    pub fn terminal(&self) -> String {
        let ending = format!("{}\n{}", self.conclusions().join("\n"), self.tally());
        let has_figures = self.comparison.cells > 0;
        let figures = [self.method(), self.grid().terminal()].into_iter().filter(|_| has_figures);
        Vec::from_iter(figures.chain([ending])).join("\n\n")
    }

    pub fn markdown(&self) -> String {
        let title = match (self.has_passed(), self.failures.is_empty()) {
            (true, _) => "passed",
            (_, true) => "cannot tell",
            _ => "failed",
        };
        let blocks = [Block::Points(self.conclusions()), Block::Table(self.grid())];
        let blocks = Vec::from_iter(blocks.iter().filter_map(Block::markdown)).join("\n");
        let (method, tally) = (markdown(&self.method()), self.tally());
        format!("**The comparison {title}.**\n\n{blocks}\n{method}\n\n{tally}")
    }

    pub fn json(&self) -> Value {
        let Comparison { anchors, machine, figures, changes, missing, .. } = &self.comparison;
        json!({
            "passed": self.has_passed(),
            "doubts": self.doubts,
            "failures": self.failures,
            "missing": missing,
            "notes": self.notes,
            "figures_compared": figures,
            "anchors": anchors,
            "machine": machine,
            "changes": changes,
        })
    }
}

fn percent(factor: f64) -> String {
    format!("{:+.1}%", 100.0 * (factor - 1.0)).replace("-0.0%", "+0.0%")
}

fn doubt(
    Change { contender, goal, workload, capacity, .. }: &Change<'_>,
    is_on_a_log: bool,
) -> String {
    let on = workload.map(|it| format!(" on {it}")).into_iter();
    let place =
        String::from_iter(on.chain(capacity.map(|it| format!(" at capacity {}", count(it)))));
    let flags = workload.map(|it| format!(" --workload {it}")).into_iter();
    let flags = String::from_iter(flags.chain(capacity.map(|it| format!(" --capacity {it}"))));
    let narrower =
        if flags.is_empty() || is_on_a_log { String::new() } else { format!(", with{flags}") };
    format!(
        "{contender} may be worse in {}{place}, but the runs are too noisy to tell. Run `pick --thorough` again for both, on a quiet machine{narrower}.",
        goal.label()
    )
}

#[test]
fn a_change_that_rounds_to_nothing_has_no_minus() {
    assert_eq!([0.9999, 0.999, 1.462].map(percent), ["+0.0%", "-0.1%", "+46.2%"]);
}
