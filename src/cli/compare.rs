//! `grimoire compare`: fails if a later run of `pick` is worse than an earlier run.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output::{Status, remark, say};
use crate::files::read_results;
use crate::report::changes::Changes;
use crate::verdict::change::{Thresholds, compare};

#[derive(Args)]
pub(super) struct Compare {
    /// The earlier results.json, or its folder
    old: PathBuf,
    /// The later results.json, or its folder
    new: PathBuf,
    /// The baseline: a contender whose code did not change between the runs [default: the published crates]
    #[arg(long, value_name = "NAME")]
    anchor: Option<String>,
    /// The overall slowdown that still passes. One workload may slow by 1.5 times this, one capacity by 3
    /// times, and one workload at one capacity by 6 times
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = parse_share)]
    time_threshold: f64,
    /// The overall rise in p99.9 latency that still passes, with the same multiples
    #[arg(long, value_name = "PERCENT", default_value = "75", value_parser = parse_share)]
    latency_threshold: f64,
    /// The growth in memory that still passes, in any workload and at any capacity
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = parse_share)]
    memory_threshold: f64,
    /// Pass even if something that the earlier run measured is gone
    #[arg(long)]
    allow_missing: bool,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Print a JSON object
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|p| (0.0..=1e6).contains(p));
    percent.map(|percent: f64| percent / 100.0).ok_or("expected a percentage of 0 or more")
}

impl Compare {
    pub(super) fn run(self) -> Result<Status> {
        let (old, new) = (read_results(&self.old)?, read_results(&self.new)?);
        let thresholds = Thresholds {
            time: self.time_threshold,
            latency: self.latency_threshold,
            memory: self.memory_threshold,
        };
        let comparison = compare(&old, &new, self.anchor.as_deref(), thresholds)?;
        if old.provenance.quick || new.provenance.quick {
            remark(
                "warning: a quick run has few capacities and wide intervals, so it can miss a change",
            );
        } else if old.provenance.stops_when_settled || new.provenance.stops_when_settled {
            remark("note: for narrower intervals and fewer doubts, make both runs with --thorough");
        }
        if old.provenance.compiler != new.provenance.compiler {
            remark(
                "warning: the runs are from different compilers, which can change the baseline crates' speed too",
            );
        }
        let changes = Changes::new(comparison, self.allow_missing);
        say(match (self.json, self.markdown) {
            (true, _) => format!("{:#}", changes.json()),
            (_, true) => changes.markdown(),
            _ => changes.terminal(),
        })?;
        Ok(match (changes.failures.is_empty(), changes.doubts.is_empty()) {
            (false, _) => Status::Wrong,
            (_, false) => Status::InDoubt,
            _ => Status::Fine,
        })
    }
}
