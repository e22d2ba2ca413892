//! `cargo bench`: has criterion chart the throughput of each cache across capacities, for each workload.

mod summary;

use std::hash::BuildHasher;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use criterion::measurement::WallTime;
use criterion::{
    AxisScale, BenchmarkGroup, BenchmarkId, Criterion, PlotConfiguration, PlottingBackend,
    SamplingMode, Throughput,
};
use grimoire_check::internals::{Access, Play, StartPlay};
use grimoire_check::{Contender, LabHasher};
use strum::VariantArray;

use self::summary::{Measured, Timing};
use crate::caches::{Entry, Origin, Registry};
use crate::pick::field::Roster;
use crate::pick::trials;
use crate::race::calls::CAPACITIES;
use crate::report::printable;
use crate::results::Described;
use crate::workload::{Recipe, Stream, Workload};

const SEED: u64 = 1;
const BATCH_STEPS: usize = 1 << 16;
/// An iteration makes at most this many calls, so that criterion's samples fit in their time.
const MOST_CALLS: usize = 128;
/// What runs when no filter is given. A filter chooses among all workloads and capacities.
const DEFAULT_RECIPES: [Recipe; 4] = [Recipe::Hits, Recipe::Zipf, Recipe::Churn, Recipe::Mixed];
const DEFAULT_CAPACITIES: [usize; 5] = [4, 64, 1024, 6000, 50_000];

/// The body of a criterion benchmark's `main`. It times these contenders across capacities, beside our
/// caches and the published crates. It ends with a table of throughput, and writes a page with a chart
/// for each workload to `target/criterion/throughput.html`.
///
/// A plain cache serves requests for `u64` keys: a `get`, and a `put` on a miss. If a contender is a
/// Grimoire, or if none is given, the built-in Grimoires are timed.
///
/// Criterion's flags work as usual. By default, a few workloads run at five capacities. A filter, such
/// as `zipf/slab` or `.` for everything, chooses among all workloads at nine capacities.
///
/// Each contender is first checked for up to two seconds. If a contender is wrong, or its name
/// is taken, the program says so and exits with 1.
///
/// ```no_run
/// # type Mine = grimoire_cache::Slab;
/// // In `benches/throughput.rs`, with `harness = false`:
/// grimoire_lab::bench_with([grimoire_lab::Contender::new::<Mine>("mine", "how it works")]);
/// ```
pub fn bench_with(contenders: impl IntoIterator<Item = Contender>) {
    let guests = Vec::from_iter(contenders.into_iter().map(|it| Entry::new(Origin::Guest, it)));
    if let Err(error) = bench(&guests) {
        eprintln!("{}", printable(&format!("error: {error:#}")));
        std::process::exit(1);
    }
}

fn bench(guests: &[Entry]) -> Result<()> {
    let (registry, mut criterion) = (Registry::with(guests.to_vec())?, criterion());
    for guest in guests {
        if let Some(finding) = trials::check(guest, false, SEED, true).0.finding {
            bail!("{} is WRONG, so it is not timed. {finding}", guest.name());
        }
    }
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let is_filtered = has_filter(&arguments);
    let capacities: &[usize] = if is_filtered { &CAPACITIES } else { &DEFAULT_CAPACITIES };
    let recipes = if is_filtered { Recipe::VARIANTS } else { &DEFAULT_RECIPES };
    let has_grimoires = guests.is_empty() || guests.iter().any(Entry::plays_workloads);
    let mut measured = Vec::new();
    for &recipe in recipes.iter().filter(|_| has_grimoires) {
        let caches = registry.listed().filter_map(|entry| {
            let as_lru = entry.is_published() && recipe.is_plain_lru();
            let on_one_power = entry.on_one_power.as_ref().filter(|_| as_lru);
            Some((entry, entry.contender.on_calls.as_ref().or(on_one_power)?))
        });
        let workload = recipe.described();
        let group = group(&mut criterion, &workload.name);
        let timings = chart(group, recipe, capacities, caches, Stream::next_batch);
        measured.push(Measured { workload, timings });
    }
    if guests.iter().any(|guest| !guest.plays_workloads()) {
        let candidates =
            Roster { registry: &registry, named: Vec::new() }.candidates(u64::MAX, false, false)?;
        for &recipe in recipes.iter().filter(|it| it.is_plain_lru()) {
            let name = if has_grimoires { format!("plain_{recipe}") } else { recipe.to_string() };
            let caches =
                candidates.iter().filter_map(|it| Some((it, it.contender.on_numbers.as_ref()?)));
            let group = group(&mut criterion, &name);
            let timings = chart(group, recipe, capacities, caches, next_requests);
            let workload = Described { name, ..recipe.described_for_plain_caches() };
            measured.push(Measured { workload, timings });
        }
    }
    criterion.final_summary();
    measured.retain(|it| !it.timings.is_empty());
    // Without `--bench`, or with `--test`, criterion runs each benchmark once and measures nothing.
    let has = |flag| arguments.iter().any(|it| it == flag);
    if measured.is_empty() || !has("--bench") || has("--test") {
        Ok(())
    } else {
        summary::publish(&measured, &output_folder())
    }
}

/// Whether criterion's arguments hold a filter, or ask for the list that a filter chooses from.
/// Criterion does not tell.
pub fn has_filter(arguments: &[String]) -> bool {
    const TAKE_NO_VALUE: &str = "--bench --test --exact --quick --quiet --verbose -v --noplot -n \
        --discard-baseline --ignored --include-ignored --nocapture --show-output";
    let takes_a_value = |flag: &str| {
        let is_bare = flag.starts_with("--") && !flag.contains('=') || flag.len() == 2;
        flag.starts_with('-') && is_bare && TAKE_NO_VALUE.split(' ').all(|it| it != flag)
    };
    let previous = [""].into_iter().chain(arguments.iter().map(String::as_str));
    let mut pairs = previous.zip(arguments);
    pairs.any(|(previous, it)| it == "--list" || !(it.starts_with('-') || takes_a_value(previous)))
}

/// Criterion with short timings, which its own flags override.
pub fn criterion() -> Criterion {
    (Criterion::default().plotting_backend(PlottingBackend::Plotters))
        .output_directory(&output_folder())
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(40))
        .measurement_time(Duration::from_millis(200))
        .configure_from_args()
}

/// Criterion does not tell where it writes, so it is given the folder that it would choose.
fn output_folder() -> PathBuf {
    let program = std::env::current_exe().unwrap_or_default();
    // The program is in target/release/deps.
    let beside_the_build = || program.ancestors().nth(3).unwrap_or(&program).join("criterion");
    std::env::var_os("CRITERION_HOME").map_or_else(beside_the_build, PathBuf::from)
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.plot_config(PlotConfiguration::default().summary_scale(AxisScale::Logarithmic));
    group
}

/// Makes the calls or requests of so many further steps.
type Next<T> = fn(&mut Stream, usize) -> Vec<T>;

fn next_requests(stream: &mut Stream, steps: usize) -> Vec<Access<u64>> {
    let keys = stream.next_keys(steps).into_iter();
    keys.map(|key| Access::read(LabHasher::default().hash_one(key))).collect()
}

fn chart<'a, T: 'a>(
    mut group: BenchmarkGroup<'_, WallTime>,
    recipe: Recipe,
    capacities: &[usize],
    caches: impl Iterator<Item = (&'a Entry, &'a StartPlay<T>)>,
    next: Next<T>,
) -> Vec<Timing> {
    let mut timings = Vec::new();
    for (entry, start) in caches {
        for &capacity in capacities.iter().filter(|&&it| it >= entry.least_capacity()) {
            // Criterion takes a chart's x axis from this number, so an iteration stands for `capacity` calls.
            group.throughput(Throughput::Elements(capacity as u64));
            // Warmed on first use, so that a filter skips the cost.
            let mut warmed = None;
            group.bench_function(BenchmarkId::new(entry.name(), capacity), |bencher| {
                let run = warmed.get_or_insert_with(|| Run::warmed(start, recipe, capacity, next));
                bencher.iter_custom(|iterations| {
                    let call = run.sample(iterations as usize * capacity.min(MOST_CALLS));
                    Duration::from_secs_f64(call * iterations as f64 * capacity as f64)
                });
            });
            let Some(seconds) = warmed.and_then(|run| run.mean_call()) else { continue };
            let timing = Timing { cache: entry.name().to_owned(), capacity, seconds };
            if timings.push_mut(timing).is_too_slow() {
                break;
            }
        }
    }
    group.finish();
    timings
}

/// One cache on a stream that never repeats, so there is no loop for the processor to learn.
struct Run<T> {
    play: Play<T>,
    stream: Stream,
    next: Next<T>,
    /// The number of calls in each sample so far, and the mean seconds of a call in it.
    samples: Vec<(usize, f64)>,
}

impl<T> Run<T> {
    fn warmed(start: &StartPlay<T>, recipe: Recipe, capacity: usize, next: Next<T>) -> Self {
        let workload = Workload::Generated(recipe);
        let (mut play, mut stream) = (start(capacity), workload.stream(capacity, SEED));
        play(&next(&mut stream, workload.warm_up_steps(capacity)));
        Self { play, stream, next, samples: Vec::new() }
    }

    /// Makes at least so many calls, and returns the mean seconds of a call.
    fn sample(&mut self, calls: usize) -> f64 {
        let (mut played, mut spent) = (0, Duration::ZERO);
        while played < calls {
            let batch = (self.next)(&mut self.stream, (calls - played).min(BATCH_STEPS));
            let start = Instant::now();
            black_box((self.play)(&batch));
            spent += start.elapsed();
            played += batch.len();
        }
        self.samples.push_mut((calls, spent.as_secs_f64() / played as f64)).1
    }

    /// Criterion's own estimate: the mean of its samples. They come after the warm-up, and are all of
    /// one size. With `--quick` the sizes differ, and this is the last and largest sample.
    fn mean_call(&self) -> Option<f64> {
        let samples = self.samples.chunk_by(|a, b| a.0 == b.0).last()?;
        Some(samples.iter().map(|it| it.1).sum::<f64>() / samples.len() as f64)
    }
}

#[test]
fn a_filter_is_told_from_the_value_of_a_flag() {
    let has = |line: &str| has_filter(&Vec::from_iter(line.split(' ').map(str::to_owned)));
    assert!(
        ["zipf --bench", "--noplot .", "-s old 4", "--color=never a", "--list"].map(has)
            == [true; 5]
    );
    assert!(["--bench", "--sample-size 20 --bench", "-b old --quick"].map(has) == [false; 3]);
}
