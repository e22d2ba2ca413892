use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::{Status, find, parse_seconds, progress, say};
use crate::check::exec::{self, Foreign};
use crate::check::{self, Finding, Plan, SmallWorld, Subject};
use crate::report::replace_files;
use crate::roster::Contender;
use crate::script::{Call, read_all};
use crate::text::{Lines, count};

#[derive(Args)]
pub(super) struct Check {
    /// Check a program that reads calls and flushes answers, as `grimoire run -` does
    #[arg(long, value_name = "COMMAND", group = "subject")]
    exec: Option<String>,
    /// Check the `class Grimoire` of a .ts or .js file; needs Node 22.18 or later
    #[arg(long, value_name = "FILE", group = "subject")]
    class: Option<PathBuf>,
    /// Check one implementation, or one seeded fault [default: the whole roster]
    #[arg(long = "impl", value_name = "NAME", group = "subject")]
    implementation: Option<String>,
    /// Where the swarm scripts start
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How long to play swarm scripts
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,
    /// Write the first finding's script to a file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Play only this script
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seconds"])]
    script: Option<PathBuf>,
    /// Play only this input of `cargo fuzz run differential`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seconds", "script", "exec", "class"])]
    artifact: Option<PathBuf>,
    /// How long to wait for each answer of a program
    #[arg(long, value_name = "S", default_value = "5", value_parser = parse_seconds)]
    timeout: Duration,
    /// How long to shrink a finding
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    shrink_seconds: Duration,
}

enum Job {
    Everything(Plan),
    Script(Vec<Call>),
    Artifact(Vec<u8>),
}

/// What was passed, or the finding.
type Outcome = Result<String, Finding>;

impl Check {
    pub(super) fn run(self, contenders: &[Contender]) -> Result<Status> {
        let bar = progress(None, "checking");
        let outcomes = self.outcomes(contenders)?;
        drop(bar);

        for (name, outcome) in &outcomes {
            match outcome {
                Ok(passed) => {
                    say(format_args!("{name} passed\n  {}", passed.replace('\n', "\n  ")))?
                }
                Err(finding) => say(format_args!("{name} is WRONG. {finding}"))?,
            }
        }
        let Some(finding) = outcomes.iter().find_map(|(_, outcome)| outcome.as_ref().err()) else {
            say("Nothing found. That is no proof: a contender's hidden state is not enumerated.")?;
            return Ok(Status::Fine);
        };
        if self.save.is_some() && !finding.has_valid_arguments() {
            say("No script is saved, since a script cannot hold a bad argument.")?;
        } else if let Some(path) = &self.save {
            replace_files(&[(path, finding.script())])?;
            say(format_args!("The script is {}", path.display()))?;
        }
        Ok(Status::Wrong)
    }

    fn outcomes(&self, contenders: &[Contender]) -> Result<Vec<(String, Outcome)>> {
        let foreign = match (&self.exec, &self.class) {
            (Some(line), _) => Some((format!("`{line}`"), exec::shell(line))),
            (_, Some(file)) => Some((file.display().to_string(), exec::class_host(file)?)),
            _ => None,
        };
        let job =
            self.job(if foreign.is_some() { SmallWorld::REDUCED } else { SmallWorld::FULL })?;
        if let Some((name, command)) = foreign {
            if let Job::Script(calls) = &job
                && let Some(call) =
                    calls.iter().find(|call| call.largest_number() > exec::MAX_NUMBER)
            {
                bail!("`{call}` has a number above 2^53 - 1, the limit for a program");
            }
            ctrlc::set_handler(|| {
                exec::kill_running();
                std::process::exit(130);
            })?;
            let mut program = Foreign::new(command, self.timeout);
            let outcome = self.work(&mut program, &job);
            if let Some(why) = &program.unusable {
                bail!("{name}: {why}");
            }
            return Ok(vec![(name, outcome)]);
        }
        let chosen = match &self.implementation {
            Some(name) => &[find(contenders, name)?],
            None => contenders,
        };
        Ok(check::in_parallel(chosen, |mut contender| {
            (contender.name.clone(), self.work(&mut contender, &job))
        }))
    }

    fn job(&self, world: SmallWorld) -> Result<Job> {
        Ok(match (&self.script, &self.artifact) {
            (Some(path), _) => Job::Script(read_all(Lines::open(path)?)?),
            (_, Some(path)) => Job::Artifact(
                check::fuzz::read(path)
                    .with_context(|| format!("cannot read {}", path.display()))?,
            ),
            _ => Job::Everything(Plan {
                seed: self.seed,
                world,
                swarm_time: self.seconds,
                swarm_calls: 0,
                shrink_time: self.shrink_seconds,
            }),
        })
    }

    fn work(&self, subject: &mut dyn Subject, job: &Job) -> Outcome {
        match job {
            Job::Everything(plan) => check::run(subject, plan).map(|coverage| coverage.to_string()),
            Job::Script(calls) => check::replay(subject, calls, self.shrink_seconds)
                .map(|()| format!("the script's {} calls", count(calls.len()))),
            Job::Artifact(input) => check::fuzz::play(subject, input, self.shrink_seconds)
                .map(|()| "the artifact".to_owned()),
        }
    }
}
