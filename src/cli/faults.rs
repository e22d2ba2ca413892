//! `grimoire faults`: measures how well the check and the hunt find faults that were planted on purpose.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use grimoire_check::internals::{Fault, fault_table};

use super::output::{Status, say, with_progress};
use crate::hunt::seeded::SeededCliff;
use crate::report::tables;

#[derive(Args)]
pub(super) struct Faults {
    /// How many seeds to try
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(1..=100))]
    seeds: u8,
    /// Only list the planted faults. --impl accepts these names in other commands
    #[arg(long)]
    list: bool,
    /// Search for planted slow calls, pauses and leaks instead of wrong answers, for up to 30 seconds each
    #[arg(long)]
    cliffs: bool,
}

impl Faults {
    pub(super) fn run(self) -> Result<Status> {
        if self.cliffs {
            return self.run_cliffs();
        }
        if self.list {
            Fault::ALL
                .iter()
                .try_for_each(|fault| say(format_args!("{:26}{}", fault.name(), fault.words())))?;
            return Ok(Status::Fine);
        }
        let table = with_progress("searching for planted faults", |_| {
            fault_table(self.seeds.into(), Duration::from_secs(5))
        });
        say([tables::faults(&table).terminal(), tables::faults_summary(&table)].join("\n\n"))?;
        let are_all_caught = table.rows.iter().all(|row| row.swarm.caught == table.seeds);
        Ok(if are_all_caught { Status::Fine } else { Status::Wrong })
    }

    fn run_cliffs(self) -> Result<Status> {
        let mut status = Status::Fine;
        for cliff in SeededCliff::ALL {
            let (name, kind) = (format!("{cliff:?}"), cliff.kind().to_string());
            let mut line = format!("{name:24}{kind:7}{:52}", cliff.words());
            if !self.list {
                let mut times = with_progress(&format!("hunting {cliff:?}"), |_| {
                    cliff.times_to_find(self.seeds.into(), Duration::from_secs(30))
                });
                times.sort();
                line += &format!("found {}/{}", times.len(), self.seeds);
                if let (Some(median), Some(most)) = (times.get(times.len() / 2), times.last()) {
                    line += &format!(", in {median:.1?} (at most {most:.1?})");
                }
                if times.len() < self.seeds.into() {
                    status = Status::Wrong;
                }
            }
            say(line.trim_end())?;
        }
        Ok(status)
    }
}
