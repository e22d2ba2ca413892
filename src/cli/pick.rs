//! `grimoire pick`: reads the flags, chooses the work and writes the report.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use grimoire_common::words::plural;

use super::output::{Status, remark, with_progress};
use super::report::{FILES, ensure_no_module_of_the_users, publish};
use super::size_flags::SizeFlags;
use super::values::{READING, one_of, parse_seconds};
use crate::caches::{Origin, Registry};
use crate::files::script::read_all;
use crate::files::{Lines, ensure_writable, make_folder};
use crate::heap::Heap;
use crate::pick::field::{Field, Roster};
use crate::pick::question::Question;
use crate::pick::recording::Recording;
use crate::pick::room::ensure_address_space;
use crate::pick::trials::Effort;
use crate::pick::work::{Cells, Work};
use crate::pick::{Job, pick};
use crate::race::{CutOff, SLOWEST_CALL};
use crate::results::{Check, Goal};
use crate::workload::Recipe;
use grimoire_trace::{Capacity, Options};

#[derive(Args)]
pub(super) struct Pick {
    /// Try fewer capacities, with shorter checks: a rough verdict within half a minute
    #[arg(long)]
    quick: bool,
    /// Go on measuring after the winner is clear, for up to three minutes, and time the Grimoires at capacity
    /// 200,000 too. Use this for runs that you will `compare`
    #[arg(long, conflicts_with = "quick")]
    thorough: bool,
    /// The folder for index.html, results.json, summary.md, throughput.svg and cache.rs
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    out: PathBuf,
    /// Measure on a log of requests, in one file or several. Files may be compressed with gzip, zstd or xz
    #[arg(long, value_name = "FILE", num_args = 1.., group = "work")]
    trace: Vec<PathBuf>,
    /// Measure on a script of calls to a Grimoire
    #[arg(long, value_name = "FILE", group = "work")]
    script: Option<PathBuf>,
    /// Measure on these generated workloads [default: all but scan; for key-value caches, hits, ninety, churn and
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
    /// Benchmark the thread-safe caches, on 1 to N threads
    #[arg(long, value_name = "N", conflicts_with = "script", value_parser = parse_threads)]
    threads: Option<usize>,
    /// The time that one miss costs your service, as in 2ms. It is used to rank key-value caches [default: 100us]
    #[arg(long, value_name = "DURATION", value_parser = parse_miss_cost)]
    miss_cost: Option<Duration>,
    /// How fast a miss downloads its object, as in 100MB/s or 1Gbit/s [default: size adds no cost]
    #[arg(long, value_name = "SPEED", requires = "trace", value_parser = parse_bandwidth)]
    bandwidth: Option<f64>,
    /// What to rank by
    #[arg(long, default_value = "throughput", ignore_case = true, value_parser = one_of::<Goal>())]
    goal: Goal,
    /// Rank only these Grimoires, or rank these key-value caches beside the built-in ones. Published crates
    /// are always timed too, as a baseline [default: any that you added with run_with, or else all Grimoires]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// The seed for the generated workloads and the random test scripts
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop timing a contender that is 8 times slower than the best once one sample has taken this many seconds.
    /// The default is 10 for key-value caches, and 1 for Grimoires on a log or a script. On generated workloads,
    /// such a Grimoire is stopped by default once its calls take 5 µs
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    budget: Option<Duration>,
    #[command(flatten, next_help_heading = READING)]
    options: Options,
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
        let start = Instant::now();
        let roster = Roster { registry, named: registry.find_all(&self.implementations)? };
        make_folder(&self.out)?;
        let inputs = Vec::from_iter(self.trace.iter().chain(&self.script));
        FILES.iter().try_for_each(|name| ensure_writable(&self.out.join(name), &inputs))?;

        let Self { threads, goal, seed, miss_cost, .. } = self;
        // Reading a log takes threads too, and about as many as eight contenders.
        ensure_address_space(8)?;
        let log = self.log()?;
        if log.as_ref().is_some_and(|log| log.points.is_empty()) {
            return Ok(Status::Wrong);
        }
        if self.sizes.question(&self.options).target.is_some()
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
        let (field, work) = match log {
            Some(log) => self.on_a_log(&roster, log),
            None => self.with_no_log(&roster),
        }?;
        ensure_address_space(field.everyone().count())?;
        if matches!(work, Work::Plain(_) | Work::PlainLog(_)) {
            ensure_no_module_of_the_users(&self.out)?;
        }
        let needs = match (threads, &work) {
            (Some(_), _) => "to enter it with Contender::shared",
            (_, Work::PlainLog(_) | Work::LogWithPowers(_)) => {
                "a --trace with no powers or charges"
            }
            _ => "a run of its own, with --impl and no --script",
        };
        for name in roster.wanted().into_iter().map(|it| it.name()) {
            if field.everyone().all(|it| it.name() != name) {
                remark(format_args!(
                    "note: {name} is not raced. To race it, you need {needs}, and a capacity in entries that it accepts"
                ));
            }
        }
        let cut_off = self.budget.map(CutOff::AfterTotal).unwrap_or(match work {
            Work::Generated(_) => CutOff::AfterSlowCalls(SLOWEST_CALL),
            Work::Script(_) | Work::LogWithPowers(_) => CutOff::AfterTotal(Duration::from_secs(1)),
            Work::Plain(_) | Work::PlainLog(_) => CutOff::AfterTotal(Duration::from_secs(10)),
        });
        let job = Job {
            field,
            work,
            threads,
            effort: self.effort(),
            goal,
            seed,
            miss_cost,
            bytes_per_second: self.bandwidth,
            cut_off,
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
                // A crate that the user did not ask for is only left out of the verdict.
                let is_wanted = roster.wanted().iter().any(|it| it.name() == contender);
                if is_wanted || registry.find(contender)?.origin != Origin::Published {
                    status = Status::Wrong;
                }
            }
        }
        publish(&results, true, &self.out)?;
        Ok(status)
    }

    fn effort(&self) -> Effort {
        match (self.quick, self.thorough) {
            (true, _) => Effort::Quick,
            (_, true) => Effort::Thorough,
            _ => Effort::UntilSettled,
        }
    }

    fn log(&self) -> Result<Option<Recording>> {
        if self.trace.is_empty() {
            return Ok(None);
        }
        let (options, question) = (self.options.clone(), self.sizes.question(&self.options));
        let log = with_progress("reading", |progress| {
            Recording::open(&self.trace, options, question, self.quick, progress)
        })?;
        remark(&log.account);
        Ok(Some(log))
    }

    fn on_a_log(&self, roster: &Roster<'_>, log: Recording) -> Result<(Field, Work)> {
        let (one_power, on_threads) = (Cells::log(&log).has_one_power(), self.threads.is_some());
        if !log.trace.is_plain_lru() {
            ensure!(
                !on_threads,
                "--threads cannot be used on this trace, since no thread-safe cache here takes powers or charges"
            );
            return Ok((roster.grimoires(one_power), Work::LogWithPowers(log)));
        }
        let largest = log.points.last().map_or(0, |point| point.capacity);
        let candidates = roster.candidates(largest, log.in_bytes, on_threads)?;
        let has_an_aside = !on_threads && roster.wanted().iter().any(|it| it.plays_workloads());
        let aside = if has_an_aside { roster.grimoires(one_power) } else { Field::default() };
        Ok((Field { candidates, ..aside }, Work::PlainLog(log)))
    }

    /// Plain caches are raced on threads, or if the user wants no other kind. Else the Grimoires are.
    fn with_no_log(&self, roster: &Roster<'_>) -> Result<(Field, Work)> {
        let question = self.sizes.question(&self.options);
        let in_entries = |capacity: &Capacity| match *capacity {
            Capacity::Entries(entries) => Ok(entries as usize),
            Capacity::Bytes(_) => Err(anyhow!("a capacity in bytes needs --trace")),
        };
        let capacities = question.capacities.iter().map(in_entries).collect::<Result<Vec<_>>>()?;
        ensure!(
            self.options == Options::default()
                && Question { capacities: Vec::new(), ..question } == Question::default(),
            "--target and the other options for a log need --trace FILE"
        );
        let (wanted, on_threads) = (roster.wanted(), self.threads.is_some());
        let wants_plain = !wanted.is_empty() && wanted.iter().all(|it| !it.plays_workloads());
        if on_threads || (wants_plain && self.script.is_none()) {
            let candidates = roster.candidates(u64::MAX, false, on_threads)?;
            let cells =
                Cells::plain(&self.workload, &capacities, &candidates, on_threads, self.quick)?;
            return Ok((Field { candidates, ..Field::default() }, Work::Plain(cells)));
        }
        if let Some(name) = roster.named.iter().find(|it| !it.plays_workloads()).map(|it| it.name())
        {
            bail!(
                "{name} is a plain cache, which cannot be raced on a --script or beside a Grimoire; name it alone, or pass --trace"
            );
        }
        ensure!(self.miss_cost.is_none(), "--miss-cost needs --trace, --threads or a plain cache");
        let (cells, kind): (_, fn(Cells) -> Work) = match &self.script {
            Some(path) => {
                (Cells::script(path, read_all(Lines::open(path)?)?, &capacities)?, Work::Script)
            }
            None => {
                let contenders = roster.grimoires(false).grimoires;
                (
                    Cells::generated(&self.workload, &capacities, &contenders, self.effort())?,
                    Work::Generated,
                )
            }
        };
        Ok((roster.grimoires(cells.has_one_power()), kind(cells)))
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
    is_possible.then_some(cost).ok_or("a miss can cost one day at most".to_owned())
}

#[test]
fn a_bandwidth_says_whether_it_is_in_bytes_or_in_bits() {
    let speeds = ["100MB/s", "100 MB/s", "800Mbit/s", "0.8Gbps", "1KiB/s"].map(parse_bandwidth);
    assert_eq!(speeds, [Ok(1e8), Ok(1e8), Ok(1e8), Ok(1e8), Ok(1024.0)]);
    assert!(
        ["100", "100MB", "100mb/s", "0B/s", "-1MB/s"].iter().all(|it| parse_bandwidth(it).is_err())
    );
}
