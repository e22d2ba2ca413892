use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::script::Call;
use grimoire_check::words::count;

use super::report::publish;
use super::{Status, find, parse_capacity, parse_seconds, progress, remark};
use crate::files::script::read_all;
use crate::files::{Lines, label, make_folder};
use crate::measure::heap::Heap;
use crate::measure::{CAPACITIES, QUICK_CAPACITIES};
use crate::pick::{Job, Workloads, pick};
use crate::report::Report;
use crate::results::{Described, Goal};
use crate::workload::trace::{Trace, TraceOptions};
use crate::workload::{Pattern, Workload};

/// A generated workload fills the grimoire, in every contender at once.
const MAX_GENERATED_CAPACITY: usize = 1 << 24;
const MAX_CAPACITIES: usize = 64;

#[derive(Args)]
pub(super) struct Pick {
    /// Fewer capacities, rounds and checks: seconds, not minutes
    #[arg(long)]
    quick: bool,
    /// The folder for index.html, results.json, summary.md and throughput.svg
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    out: PathBuf,
    /// Measure on a trace: plain, gzip or zstd
    #[arg(long, value_name = "FILE", group = "work")]
    trace: Option<PathBuf>,
    /// Measure on a script
    #[arg(long, value_name = "FILE", group = "work")]
    script: Option<PathBuf>,
    /// Measure on these generated workloads [default: all but scan]
    #[arg(
        long,
        value_name = "NAME,NAME",
        value_delimiter = ',',
        ignore_case = true,
        group = "work"
    )]
    workload: Vec<Pattern>,
    /// [default: 4 to 262144; for a trace, up to its distinct keys; for a script, its own]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = parse_capacity)]
    capacity: Vec<usize>,
    /// What to rank by
    #[arg(long, default_value = "throughput", ignore_case = true)]
    goal: Goal,
    /// Only these implementations [default: the whole roster]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// For the generated workloads and the swarm scripts
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Cut off a contender that has had this many seconds of a pass and is 8 times slower than the
    /// best [default: 1 for a recording or a quick run, else 10]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    budget: Option<Duration>,
    #[command(flatten)]
    trace_options: TraceOptions,
}

impl Pick {
    pub(super) fn run(self, roster: &[Contender]) -> Result<Status> {
        if cfg!(debug_assertions) {
            remark("warning: this is a debug build, and its timings mean nothing; use --release");
        }
        ensure!(
            self.goal != Goal::Memory || Heap::is_counted(),
            "--goal memory needs grimoire_lab::CountingAllocator as the program's #[global_allocator]"
        );
        ensure!(
            self.trace.is_some() || self.trace_options == TraceOptions::default(),
            "the options for reading a trace need --trace"
        );
        ensure!(
            self.capacity.len() <= MAX_CAPACITIES,
            "more than the limit of {MAX_CAPACITIES} capacities"
        );
        let (workloads, usual_capacities) = self.workloads()?;
        let mut capacities =
            if self.capacity.is_empty() { usual_capacities } else { self.capacity.clone() };
        capacities.sort_unstable();
        capacities.dedup();
        let contenders = self.contenders(roster)?;
        let is_generated = self.trace.is_none() && self.script.is_none();
        if is_generated {
            capacities
                .retain(|&capacity| contenders.iter().any(|contender| contender.runs_at(capacity)));
            ensure!(
                !capacities.is_empty(),
                "every chosen contender is too slow for these capacities"
            );
        }
        let Self { quick, goal, seed, .. } = self;
        let budget =
            self.budget.unwrap_or(Duration::from_secs(if is_generated && !quick { 10 } else { 1 }));
        let job = Job {
            contenders,
            workloads,
            capacities,
            quick,
            goal,
            seed,
            budget,
            command: self.command(),
        };
        make_folder(&self.out)?;

        let outcome = pick(&job, &progress(Some(0), ""));
        let results = match outcome {
            Ok(results) => results,
            Err(wrong) => {
                remark(format_args!("No verdict: {wrong}"));
                return Ok(Status::Wrong);
            }
        };
        let findings = results
            .checks
            .iter()
            .filter_map(|check| Some((&check.contender, check.finding.as_ref()?)));
        findings
            .clone()
            .for_each(|(name, finding)| remark(format_args!("{name} is WRONG. {finding}")));
        let report = Report::new(&results)?;
        publish(&report, Some(report.json()?), &self.out)?;
        Ok(if findings.count() == 0 { Status::Fine } else { Status::Wrong })
    }

    fn contenders(&self, roster: &[Contender]) -> Result<Vec<Contender>> {
        let mut chosen: Vec<Contender> = Vec::new();
        for name in &self.implementations {
            let contender = find(roster, name)?;
            ensure!(
                chosen.iter().all(|other| other.name() != contender.name()),
                "--impl names {name} twice"
            );
            chosen.push(contender);
        }
        Ok(if chosen.is_empty() { roster.to_vec() } else { chosen })
    }

    /// The workloads, and the capacities that suit them.
    fn workloads(&self) -> Result<(Workloads, Vec<usize>)> {
        let described = |name: String, about: String| Described { name, about, type_path: None };
        if let Some(path) = &self.trace {
            let trace = Trace::open(path, &self.trace_options)?;
            remark(format_args!("Read {}: {trace}.", label(path)));
            // With room for every key, nothing would ever be evicted.
            let below = CAPACITIES
                .iter()
                .copied()
                .filter(|&capacity| capacity == 4 || capacity < trace.distinct());
            let capacities = below
                .rev()
                .step_by(if self.quick { 2 } else { 1 })
                .take(if self.quick { 3 } else { 4 })
                .collect();
            let described = described(file_name(path), format!("A trace: {trace}."));
            return Ok((vec![(described, Workload::Trace(Arc::new(trace)))], capacities));
        }
        if let Some(path) = &self.script {
            let calls = read_all(Lines::open(path)?)?;
            let largest = calls
                .iter()
                .filter_map(
                    |call| if let Call::New(capacity) = call { Some(*capacity) } else { None },
                )
                .max();
            let described =
                described(file_name(path), format!("A script of {} calls.", count(calls.len())));
            let script =
                Workload::Script { calls: calls.into(), resize: !self.capacity.is_empty() };
            return Ok((vec![(described, script)], largest.into_iter().collect()));
        }
        if let Some(capacity) =
            self.capacity.iter().find(|capacity| !(1..=MAX_GENERATED_CAPACITY).contains(capacity))
        {
            bail!(
                "the generated workloads take a capacity from 1 to the limit of {MAX_GENERATED_CAPACITY}, not {capacity}"
            );
        }
        let wanted = |pattern: &Pattern| {
            if self.workload.is_empty() {
                *pattern != Pattern::Scan
            } else {
                self.workload.contains(pattern)
            }
        };
        let patterns = Pattern::STANDARD.into_iter().chain([Pattern::Scan]).filter(wanted);
        let workloads = patterns.map(|pattern| {
            (described(pattern.name(), pattern.about().to_owned()), Workload::Generated(pattern))
        });
        Ok((
            workloads.collect(),
            if self.quick { QUICK_CAPACITIES.into() } else { CAPACITIES.into() },
        ))
    }

    /// The command line, quoted for a shell. Where the report went is no part of the measurement.
    fn command(&self) -> String {
        let mut typed = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let mut words = Vec::from_iter(typed.next().map(|program| file_name(Path::new(&program))));
        while let Some(word) = typed.next() {
            match word.as_str() {
                "--out" => drop(typed.next()),
                _ if word.starts_with("--out=") => {}
                _ => words.push(word),
            }
        }
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument has no zero byte")
    }
}

fn file_name(path: &Path) -> String {
    label(path.file_name().map_or(path, Path::new))
}
