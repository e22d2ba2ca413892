use std::time::Duration;

use anyhow::Result;
use clap::Args;
use grimoire_check::faults::{Fault, trial};

use super::{Status, progress, say};
use crate::report::tables;

#[derive(Args)]
pub(super) struct Faults {
    /// How many seeds to try
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(1..=100))]
    seeds: u8,
    /// Only list the faults' names, which --impl accepts
    #[arg(long)]
    list: bool,
}

impl Faults {
    pub(super) fn run(self) -> Result<Status> {
        if self.list {
            Fault::ALL
                .iter()
                .try_for_each(|fault| say(format_args!("{:26}{}", fault.name(), fault.slip())))?;
            return Ok(Status::Fine);
        }
        let bar = progress(None, "hunting seeded faults");
        let table = trial(self.seeds.into(), Duration::from_secs(5));
        drop(bar);
        say(format_args!(
            "{}\n\n{}",
            tables::faults(&table).terminal(),
            tables::faults_summary(&table)
        ))?;
        Ok(if table.rows.iter().all(|row| row.swarm.caught == table.seeds) {
            Status::Fine
        } else {
            Status::Wrong
        })
    }
}
