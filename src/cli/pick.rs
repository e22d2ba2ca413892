use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use grimoire_common::words::plural;

use super::output::{Status, remark, with_progress};
use super::report::{FILES, publish};
use super::size_flags::SizeFlags;
use super::trace_flags::TraceFlags;
use super::values::{one_of, parse_seconds};
use crate::caches::Registry;
use crate::files::script::read_all;
use crate::files::{Lines, ensure_writable, make_folder};
use crate::heap::Heap;
use crate::pick::field::Field;
use crate::pick::recording::{Question, Recording};
use crate::pick::room::ensure_address_space;
use crate::pick::work::Work;
use crate::pick::{Job, pick};
use crate::report::Report;
use crate::results::{Check, Goal};
use crate::workload::Recipe;
use grimoire_trace::{Capacity, Options};

#[derive(Args)]
pub(super) struct Pick {
    /// Fewer capacities, rounds and checks: seconds, not minutes
    #[arg(long)]
    quick: bool,
    /// The folder for index.html, results.json, summary.md and throughput.svg
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    out: PathBuf,
    /// Measure on a trace, in one file or several: plain, gzip, zstd or xz
    #[arg(long, value_name = "FILE", num_args = 1.., group = "work")]
    trace: Vec<PathBuf>,
    /// Measure on a script
    #[arg(long, value_name = "FILE", group = "work")]
    script: Option<PathBuf>,
    /// Measure on these generated workloads [default: all but scan; for plain caches, hits, ninety, churn and
    /// zipf; with --threads, zipf]
    #[arg(
        long,
        value_name = "NAME,NAME",
        value_delimiter = ',',
        ignore_case = true,
        value_parser = one_of::<Recipe>(),
        group = "work"
    )]
    workload: Vec<Recipe>,
    #[command(flatten)]
    sizes: SizeFlags,
    /// Race the caches that threads can share, on 1 to N threads
    #[arg(long, value_name = "N", conflicts_with = "script", value_parser = parse_threads)]
    threads: Option<usize>,
    /// What a miss costs, on a trace or for plain caches, as in 2ms [default: 100us, with the break-even]
    #[arg(long, value_name = "DURATION", value_parser = parse_miss_cost)]
    miss_cost: Option<Duration>,
    /// How fast a miss fetches its bytes, as in 100MB/s or 1Gbit/s [default: they cost nothing]
    #[arg(long, value_name = "SPEED", requires = "trace", value_parser = parse_bandwidth)]
    bandwidth: Option<f64>,
    /// What to rank by
    #[arg(long, default_value = "throughput", ignore_case = true, value_parser = one_of::<Goal>())]
    goal: Goal,
    /// Only these Grimoires, or these plain caches beside the usual ones [default: those that you entered, or
    /// else the Grimoires]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// For the generated workloads and the swarm scripts
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Cut off a contender that has had this many seconds in one instance and is 8 times slower than the
    /// best [default: 1 for Grimoires on a recording or in a quick run, else 10]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    budget: Option<Duration>,
    #[command(flatten)]
    trace_flags: TraceFlags,
}

impl Pick {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        if cfg!(debug_assertions) {
            remark("warning: this is a debug build, and its timings mean nothing; use --release");
        }
        ensure!(
            self.goal != Goal::Memory || Heap::is_counted(),
            "--goal memory needs grimoire_lab::CountingAllocator as the program's #[global_allocator]"
        );
        let (start, named) = (Instant::now(), registry.find_all(&self.implementations)?);
        make_folder(&self.out)?;
        let inputs = Vec::from_iter(self.trace.iter().chain(&self.script));
        FILES.iter().try_for_each(|name| ensure_writable(&self.out.join(name), &inputs))?;

        let Self { threads, quick, goal, seed, miss_cost, .. } = self;
        // Reading a log takes threads too, and about as many as eight contenders.
        ensure_address_space(8, 0)?;
        let mut log = self.log()?;
        // The bytes of a sample depend too much on which large objects it has.
        log.iter_mut()
            .filter(|_| self.bandwidth.is_some())
            .for_each(|log| log.events_for_a_candidate = None);
        if self.sizes.question().target.is_some()
            && (miss_cost.is_some() || self.bandwidth.is_some())
        {
            remark(
                "note: with --target the least memory wins, so --miss-cost and --bandwidth do not change the verdict",
            );
        }
        ensure!(
            self.bandwidth.is_none() || log.as_ref().is_some_and(|log| log.trace.has_sizes()),
            "--bandwidth needs sizes: pass --size COLUMN, or a format that has them"
        );
        let mut field = match threads {
            Some(_) => Field::shared(registry, &named, log.as_ref()),
            None if inputs.is_empty() => Field::generated(registry, named),
            None => Field::new(registry, named, log.as_ref()),
        }?;
        ensure!(
            miss_cost.is_none() || log.is_some() || !field.on_keys.is_empty(),
            "--miss-cost needs --trace, --threads or a plain cache"
        );
        let work = log.map_or_else(|| self.work(&field), |log| Ok(Work::log(log)))?;
        field.add_alternatives(registry, work.has_one_power());
        let [on_calls, on_keys] = [&field.on_calls, &field.on_keys].map(|it| work.race_bytes(it));
        ensure_address_space(field.everyone().count(), on_calls.max(on_keys))?;
        let needs = match (threads, &work.log) {
            (Some(_), _) => "Contender::shared",
            (_, Some(_)) => "a --trace with no powers or charges",
            _ => "a run of its own, with --impl and no --script",
        };
        for name in &field.left_out {
            remark(format_args!(
                "note: {name} is not raced: that takes {needs}, and a capacity in entries that it accepts"
            ));
        }
        let is_patient = (inputs.is_empty() && !quick) || !field.on_keys.is_empty();
        let budget = self.budget.unwrap_or(Duration::from_secs(if is_patient { 10 } else { 1 }));
        let job = Job {
            field,
            work,
            threads,
            quick,
            goal,
            seed,
            miss_cost,
            bytes_per_second: self.bandwidth,
            budget,
            start,
        };
        let outcome = with_progress("", |progress| pick(job, progress));
        let results = match outcome {
            Ok(results) => results,
            Err(wrong) => {
                remark(format_args!("No verdict: {wrong}"));
                return Ok(Status::Wrong);
            }
        };
        let mut status = Status::Fine;
        for Check { contender, finding, .. } in &results.checks {
            if let Some(finding) = finding {
                remark(format_args!("{contender} is WRONG. {finding}"));
                status = Status::Wrong;
            }
        }
        let report = Report::new(&results)?;
        publish(&report, Some(report.json()?), &self.out)?;
        Ok(status)
    }

    fn log(&self) -> Result<Option<Recording>> {
        if self.trace.is_empty() {
            return Ok(None);
        }
        let (options, question) = (self.trace_flags.options(), self.sizes.question());
        let log = with_progress("reading", |progress| {
            Recording::open(&self.trace, options, question, self.quick, progress)
        })?;
        remark(&log.account);
        Ok(Some(log))
    }

    /// For a run with no log.
    fn work(&self, field: &Field) -> Result<Work> {
        let question = self.sizes.question();
        let in_entries = |capacity: &Capacity| match *capacity {
            Capacity::Entries(entries) => Ok(entries as usize),
            Capacity::Bytes(_) => Err(anyhow!("a capacity in bytes needs --trace")),
        };
        let capacities = question.capacities.iter().map(in_entries).collect::<Result<Vec<_>>>()?;
        ensure!(
            self.trace_flags.options() == Options::default()
                && Question { capacities: Vec::new(), ..question } == Question::default(),
            "the options for reading a trace need --trace"
        );
        match &self.script {
            Some(path) => Work::script(path, read_all(Lines::open(path)?)?, &capacities),
            None if !field.on_keys.is_empty() => {
                let shared = self.threads.is_some();
                Work::plain(&self.workload, &capacities, &field.on_keys, shared, self.quick)
            }
            None => Work::generated(&self.workload, &capacities, &field.on_calls, self.quick),
        }
    }
}

fn parse_threads(text: &str) -> Result<usize, String> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match text.parse() {
        Ok(0) | Err(_) => Err("expected a whole number from 1".to_owned()),
        Ok(threads) if threads <= cores => Ok(threads),
        Ok(_) => Err(format!(
            "this machine gives the lab {}, and more threads than cores would time the scheduler",
            plural(cores, "core")
        )),
    }
}

/// In bytes a second.
fn parse_bandwidth(text: &str) -> Result<f64, &'static str> {
    let text = text.trim();
    let in_bits =
        ["bit/s", "bps"].iter().find_map(|unit| text.strip_suffix(unit)).map(|it| (it, 8.0));
    let in_bytes = text.strip_suffix("B/s").map(|amount| (amount, 1.0));
    let speed = in_bits.or(in_bytes).and_then(|(amount, in_a_byte)| {
        Some(format!("{amount}B").parse::<bytesize::ByteSize>().ok()?.as_u64() as f64 / in_a_byte)
    });
    let speed = speed.filter(|speed| (1.0..1e15).contains(speed));
    speed.ok_or("expected bytes a second as in 100MB/s, or bits as in 800Mbit/s")
}

fn parse_miss_cost(text: &str) -> Result<Duration, String> {
    let cost = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let is_possible = cost <= Duration::from_secs(86_400);
    is_possible.then_some(cost).ok_or("expected a day at most".to_owned())
}

#[test]
fn a_bandwidth_says_whether_it_is_in_bytes_or_in_bits() {
    let speeds = ["100MB/s", "100 MB/s", "800Mbit/s", "0.8Gbps", "1KiB/s"].map(parse_bandwidth);
    assert_eq!(speeds, [Ok(1e8), Ok(1e8), Ok(1e8), Ok(1e8), Ok(1024.0)]);
    assert!(
        ["100", "100MB", "100mb/s", "0B/s", "-1MB/s"].iter().all(|it| parse_bandwidth(it).is_err())
    );
}
