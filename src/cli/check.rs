//! `grimoire check`: tests caches against a reference model, and prints each bug as a short script of
//! calls.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use grimoire_check::internals::{
    CacheUnderTest, Call, LEAST_CALLS, Limit, MAX_FOREIGN_NUMBER, Model, Verb, has_threads,
    play_input, replay, shrunk, to_text,
};
use grimoire_check::{Contender, Finding, Plan};
use grimoire_common::words::{count, plural};

use super::output::{Status, remark, say, with_progress};
use super::promises::PlainFlags;
use super::values::parse_seconds;
use crate::caches::Registry;
use crate::exec::{self, ExternalCache};
use crate::files::script::read_all;
use crate::files::{self, Lines, label, replace_file};
use crate::heap::Heap;
use crate::hunt::leak_check::LeakCheck;
use crate::pick::room::ensure_address_space;
use crate::pick::trials::run_checks;

/// The largest fuzzer input that is read. libFuzzer's own default limit is 4096 bytes.
const MAX_ARTIFACT_BYTES: usize = 1 << 20;
/// Shrinking a failing script of this many calls takes all the allowed time, so the failure is announced
/// first.
const LONG_FINDING: usize = 5000;
const TIME_FOR_A_RACE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub(super) struct Check {
    /// Check a program that reads one call per line and flushes each answer, as `grimoire run -` does
    #[arg(long, value_name = "COMMAND", group = "cache", value_parser = parse_command)]
    exec: Option<String>,
    /// Check the `class Grimoire` of a .ts or .js file; needs Node 22.18 or later
    #[arg(long, value_name = "FILE", group = "cache")]
    class: Option<PathBuf>,
    /// Check only this cache, or this deliberately faulty Grimoire [default: our caches and yours]
    #[arg(long = "impl", value_name = "NAME", group = "cache")]
    implementation: Option<String>,
    /// The seed for the random scripts of calls
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many seconds to search for a bug; shrinking a failing script takes extra time
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,
    /// Write the first failing script to this file; for an --artifact that passes, write its script unless
    /// the file exists
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Run only this script; a script with threads is repeated for three seconds, to catch a race condition
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seconds"])]
    script: Option<PathBuf>,
    /// Run only this input file from `cargo fuzz run differential`, or from a fuzz target that calls
    /// fuzz_plain
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seconds", "script", "exec", "class"])]
    artifact: Option<PathBuf>,
    /// Run only multi-threaded scripts [default: a thread-safe cache spends half of the time on them]
    #[arg(long, conflicts_with_all = ["script", "artifact", "exec", "class"])]
    only_threads: bool,
    /// How many seconds to wait for each answer from the program of --exec or --class
    #[arg(long, value_name = "S", default_value = "5", value_parser = parse_timeout)]
    timeout: Duration,
    /// How many seconds to spend on making a failing script shorter
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    shrink_seconds: Duration,
    #[command(flatten)]
    plain: PlainFlags,
}

fn parse_command(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("expected a command") } else { Ok(text.to_owned()) }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let timeout = parse_seconds(text).ok().filter(|timeout| !timeout.is_zero());
    timeout.ok_or("expected a number of seconds above 0, and up to 10000000")
}

enum Job {
    Everything(Plan),
    Threads(Plan),
    Script(Vec<Call>),
    Artifact(Vec<u8>),
}

enum Outcome {
    /// Holds a description of what was tested.
    Passed(String),
    /// The cache passed a single script. Holds what to call the script in messages, and its calls.
    PassedScript(&'static str, Vec<Call>),
    /// Holds the reason.
    NotChecked(String),
    Wrong(Finding),
}

impl Job {
    /// Fails if the job is for another kind of cache than this model describes.
    fn suits(&self, model: &Model) -> Result<(), String> {
        match self {
            Self::Script(calls) => model.admits_all(calls),
            Self::Threads(_) if model.promises.sharing.is_none() => {
                Err("--only-threads is for a cache that threads share".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// Never returns `Outcome::Wrong`. A bug is returned as the error, and has yet to be shrunk.
    fn play(&self, cache: &mut dyn CacheUnderTest) -> Result<Outcome, Finding> {
        Ok(match self {
            Self::Everything(plan) => match plan.search(cache)? {
                coverage if coverage.calls() >= LEAST_CALLS => {
                    Outcome::Passed(coverage.to_string())
                }
                coverage => Outcome::NotChecked(format!(
                    "it answers so slowly that it got through only {} of the random scripts, and a pass needs {LEAST_CALLS} calls; raise --seconds to allow more time",
                    plural(coverage.calls(), "call")
                )),
            },
            Self::Threads(plan) => Outcome::Passed(plan.search_on_threads(cache)?.to_string()),
            Self::Script(calls) => match replay_until_a_race_shows(cache, calls)? {
                Some(verb) => Outcome::NotChecked(format!(
                    "the script calls {verb}, which this cache does not offer"
                )),
                None => Outcome::PassedScript("the script", calls.clone()),
            },
            Self::Artifact(input) => {
                Outcome::PassedScript("the artifact", play_input(cache, input)?)
            }
        })
    }
}

impl Check {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let inputs =
            Vec::from_iter([&self.script, &self.artifact, &self.class].into_iter().flatten());
        self.save.iter().try_for_each(|path| files::ensure_writable(path, &inputs))?;
        let outcomes = with_progress("checking", |_| self.outcomes(registry))?;

        let (mut first_finding, mut first_unchecked) = (None, None);
        for (name, outcome) in &outcomes {
            match outcome {
                Outcome::Passed(what) => {
                    say(format_args!("{name} passed\n  {}", what.replace('\n', "\n  ")))
                }
                Outcome::PassedScript(what, calls) => {
                    say(format_args!("{name} passed\n  {what}'s {}", plural(calls.len(), "call")))
                }
                Outcome::NotChecked(why) => {
                    first_unchecked.get_or_insert(name);
                    say(format_args!("{name} was not checked: {why}"))
                }
                Outcome::Wrong(finding) => {
                    first_finding.get_or_insert(finding);
                    say(format_args!("{name} is WRONG. {finding}"))
                }
            }?;
        }
        if let Some(finding) = first_finding {
            self.save(finding.calls())?;
            return Ok(Status::Wrong);
        }
        if let Some(name) = first_unchecked {
            bail!("{name} was not checked");
        }
        say("No bug was found. A bug may still exist, because the check cannot try every state.")?;
        // The user's own contenders come last.
        if self.artifact.is_some()
            && let Some((name, Outcome::PassedScript(_, calls))) = outcomes.last()
        {
            say(format_args!(
                "This build has no sanitizer, so if a sanitizer stopped the fuzzer, trust the sanitizer's report. To get the script that {name} ran, pass --save with the name of a new file."
            ))?;
            // An existing file may hold the script of a bug that has since been fixed, so it is kept.
            if self.save.as_ref().is_some_and(|path| !path.exists()) {
                self.save(calls)?;
            }
        }
        Ok(Status::Fine)
    }

    fn save(&self, calls: &[Call]) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        if calls.iter().all(Call::is_well_formed) {
            replace_file(path, &to_text(calls))?;
            say(format_args!("The script was saved as {}", label(path)))?;
        } else {
            say(
                "No script was saved, because the failing calls have an invalid argument, which a script file cannot express.",
            )?;
        }
        Ok(())
    }

    fn outcomes(&self, registry: &Registry) -> Result<Vec<(String, Outcome)>> {
        let foreign = match (&self.exec, &self.class) {
            (Some(line), _) => Some((format!("`{line}`"), exec::shell(line))),
            (_, Some(file)) => Some((label(file), exec::class_host(file)?)),
            _ => None,
        };
        let job = self.job(foreign.is_some())?;
        if let Some((name, command)) = foreign {
            if let Job::Script(calls) = &job {
                ensure!(
                    !calls.iter().all(Call::is_new),
                    "the script has only `new` calls, so the program would have nothing to answer"
                );
                if let Some(call) = calls.iter().find(|it| it.largest_number() > MAX_FOREIGN_NUMBER)
                {
                    bail!(
                        "`{call}` has a number above 2^53 - 1, the largest that an external program is expected to handle"
                    );
                }
            }
            let mut program = ExternalCache::new(command, self.plain.model(), self.timeout)?;
            job.suits(&program.model()).map_err(|cause| anyhow!("{name}: {cause}"))?;
            let outcome = self.work(&name, &mut program, &job);
            if let Some(why) = &program.unusable {
                bail!("{name}: {why}");
            }
            return Ok(vec![(name, outcome)]);
        }
        let mut chosen = match &self.implementation {
            Some(name) => vec![&registry.find(name)?.contender],
            None => registry.roster().map(|entry| &entry.contender).collect(),
        };
        let refusal =
            job.suits(&chosen[0].model).map_err(|it| anyhow!("{}: {it}", chosen[0].name()));
        chosen.retain(|contender| job.suits(&contender.model).is_ok());
        if chosen.is_empty() {
            refusal?;
        }
        ensure_address_space(chosen.len())?;
        let outcomes = run_checks(&chosen, |&(mut contender)| {
            self.work(contender.name(), &mut contender, &job)
        });
        let named =
            |(it, outcome): (&Contender, _)| (it.name().into(), self.with_leaks(it, outcome));
        Ok(chosen.into_iter().zip(outcomes).map(named).collect())
    }

    /// Looks for a memory leak in a script that passed. A fuzzer's sanitizer may have saved the input for
    /// that reason.
    fn with_leaks(&self, contender: &Contender, outcome: Outcome) -> Outcome {
        let Outcome::PassedScript(what, calls) = &outcome else { return outcome };
        if self.artifact.is_some() && !Heap::is_counted() {
            return Outcome::NotChecked(
                "its answers are right, but the search for leaks needs grimoire_lab::CountingAllocator as the #[global_allocator]".to_owned(),
            );
        }
        let cache = &mut LeakCheck::new(contender);
        match (!has_threads(calls)).then(|| replay(cache, calls, Limit::default())) {
            Some(Err(finding)) => {
                Outcome::Wrong(shrunk(cache, finding.found_by(what), self.shrink_seconds))
            }
            _ => outcome,
        }
    }

    fn job(&self, is_foreign: bool) -> Result<Job> {
        let plan = Plan::new().seed(self.seed).time(self.seconds);
        Ok(match (&self.script, &self.artifact) {
            (Some(path), _) => Job::Script(read_all(Lines::open(path)?)?),
            (_, Some(path)) => Job::Artifact(
                read_artifact(path).with_context(|| format!("cannot read {}", label(path)))?,
            ),
            _ if self.only_threads => Job::Threads(plan),
            _ if is_foreign => Job::Everything(plan.smaller_world()),
            _ => Job::Everything(plan),
        })
    }

    fn work(&self, name: &str, cache: &mut dyn CacheUnderTest, job: &Job) -> Outcome {
        job.play(cache).unwrap_or_else(|finding| {
            if finding.calls().len() >= LONG_FINDING {
                let (at, time) = (count(finding.calls().len()), self.shrink_seconds);
                remark(format_args!(
                    "{name} fails at call {at} of {}. Looking for a shorter failing script, for up to {time:?}.",
                    finding.origin
                ));
            }
            Outcome::Wrong(shrunk(cache, finding, self.shrink_seconds))
        })
    }
}

/// Repeats a script that has threads, because a race condition shows only in some runs.
fn replay_until_a_race_shows(
    cache: &mut dyn CacheUnderTest,
    calls: &[Call],
) -> Result<Option<&'static Verb>, Finding> {
    let start = Instant::now();
    loop {
        let declined = replay(cache, calls, Limit::default())?;
        if declined.is_some() || !has_threads(calls) || start.elapsed() > TIME_FOR_A_RACE {
            return Ok(declined);
        }
    }
}

fn read_artifact(path: &Path) -> Result<Vec<u8>> {
    let mut input = Vec::new();
    files::open(path)?.take(MAX_ARTIFACT_BYTES as u64 + 1).read_to_end(&mut input)?;
    ensure!(input.len() <= MAX_ARTIFACT_BYTES, "it is larger than the limit of 1 MiB");
    Ok(input)
}
