use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Status, remark, say};
use crate::report::{tables, units};
use crate::results::Results;
use crate::verdict::change::compare;

#[derive(Args)]
pub(super) struct Compare {
    /// The earlier results.json, or its folder
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// A contender that did not change [default: the one whose change is the median]
    #[arg(long, value_name = "NAME")]
    anchor: Option<String>,
}

impl Compare {
    pub(super) fn run(self) -> Result<Status> {
        let (old, new) = (Results::open(&self.old)?, Results::open(&self.new)?);
        let comparison = compare(&old.grimoire, &new.grimoire, self.anchor.as_deref())?;
        let (before, after) = (&old.provenance, &new.provenance);
        if (&before.cpu, before.quick, before.debug_build)
            != (&after.cpu, after.quick, after.debug_build)
        {
            remark("warning: the runs differ in CPU, build or --quick, which can move ratios too");
        }
        say(format_args!(
            "Time for each call over {}, each relative to an anchor. Overall that is {}, whose own time is {} what it was.\n\n{}\n",
            grimoire_check::words::plural(comparison.cells, "shared cell"),
            comparison.anchor,
            units::times(comparison.machine),
            tables::changes(&comparison).terminal(),
        ))?;

        let slower = comparison.changes.iter().filter(|change| change.is_slower());
        let mut slower: Vec<&str> = slower.map(|change| change.contender).collect();
        slower.dedup();
        let failed = new.checks.iter().filter(|check| check.finding.is_some());
        let mut problems: Vec<String> =
            failed.map(|check| format!("{} fails the checks.", check.contender)).collect();
        problems.extend(slower.iter().map(|name| format!("{name} is slower beyond noise.")));
        say(if problems.is_empty() {
            "No slowdown beyond noise.".to_owned()
        } else {
            problems.join("\n")
        })?;
        Ok(if problems.is_empty() { Status::Fine } else { Status::Wrong })
    }
}
