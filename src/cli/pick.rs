use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::roster::Role;

use super::one_of;
use super::report::{FILES, publish};
use super::trace_flags::TraceFlags;
use super::{Status, find_all, parse_capacity, parse_seconds, remark, with_progress};
use crate::files::script::read_all;
use crate::files::{Lines, ensure_writable, make_folder};
use crate::heap::Heap;
use crate::pick::work::Work;
use crate::pick::{Job, pick};
use crate::report::Report;
use crate::results::Goal;
use crate::workload::Recipe;
use grimoire_trace::Options;

#[derive(Args)]
pub(super) struct Pick {
    /// Fewer capacities, rounds and checks: seconds, not minutes
    #[arg(long)]
    quick: bool,
    /// The folder for index.html, results.json, summary.md and throughput.svg
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    out: PathBuf,
    /// Measure on a trace: plain, gzip, zstd or xz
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
        value_parser = one_of::<Recipe>(),
        group = "work"
    )]
    workload: Vec<Recipe>,
    /// [default: 4 to 200000; for a trace, from its hit ratios; for a script, its own]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = parse_capacity)]
    capacity: Vec<usize>,
    /// What to rank by
    #[arg(long, default_value = "throughput", ignore_case = true, value_parser = one_of::<Goal>())]
    goal: Goal,
    /// Only these implementations [default: the whole roster]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// For the generated workloads and the swarm scripts
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Cut off a contender that has had this many seconds in one instance and is 8 times slower than the
    /// best [default: 1 for a recording or a quick run, else 10]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    budget: Option<Duration>,
    #[command(flatten)]
    trace_flags: TraceFlags,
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
            self.trace.is_some() || self.trace_flags.options() == Options::default(),
            "the options for reading a trace need --trace"
        );
        let (start, contenders) = (Instant::now(), self.contenders(roster)?);
        make_folder(&self.out)?;
        let inputs = Vec::from_iter(self.trace.iter().chain(&self.script));
        FILES.iter().try_for_each(|name| ensure_writable(&self.out.join(name), &inputs))?;

        let Self { quick, goal, seed, .. } = self;
        let is_patient = inputs.is_empty() && !quick;
        let budget = self.budget.unwrap_or(Duration::from_secs(if is_patient { 10 } else { 1 }));
        let job =
            Job { work: self.work(&contenders)?, contenders, quick, goal, seed, budget, start };
        let outcome = with_progress("", |progress| pick(&job, progress));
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
        if results.keys.is_none() {
            for plain in job.contenders.iter().filter(|contender| contender.dialect().is_plain()) {
                remark(format_args!(
                    "note: {} was not raced: the trace has powers or charges, or no capacity suits it",
                    plain.name()
                ));
            }
        }
        let report = Report::new(&results)?;
        publish(&report, Some(report.json()?), &self.out)?;
        Ok(if findings.count() == 0 { Status::Fine } else { Status::Wrong })
    }

    fn contenders(&self, roster: &[Contender]) -> Result<Vec<Contender>> {
        let is_plain = |contender: &Contender| contender.dialect().is_plain();
        let mut chosen = find_all(roster, &self.implementations, |it| {
            !is_plain(it) || it.role() == Role::Guest
        })?;
        if self.trace.is_none() {
            for plain in chosen.extract_if(.., |contender| is_plain(contender)) {
                let why =
                    format!("{} is a plain cache, which is raced only with --trace", plain.name());
                ensure!(self.implementations.is_empty(), why);
                remark(format_args!("note: {why}"));
            }
        }
        // A report always ranks a Grimoire.
        if chosen.iter().all(is_plain) {
            chosen.extend(
                roster.iter().find(|contender| contender.role() == Role::Recommended).cloned(),
            );
        }
        Ok(chosen)
    }

    fn work(&self, contenders: &[Contender]) -> Result<Work> {
        if let Some(path) = &self.trace {
            let (work, account) = with_progress("reading", |progress| {
                Work::trace(path, self.trace_flags.options(), &self.capacity, self.quick, progress)
            })?;
            remark(account);
            Ok(work)
        } else if let Some(path) = &self.script {
            Work::script(path, read_all(Lines::open(path)?)?, &self.capacity)
        } else {
            Work::generated(&self.workload, &self.capacity, contenders, self.quick)
        }
    }
}
