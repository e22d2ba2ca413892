//! `cargo bench`: criterion's charts of throughput across capacities, a group for each workload.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use criterion::measurement::WallTime;
use criterion::{
    AxisScale, BenchmarkGroup, BenchmarkId, Criterion, PlotConfiguration, PlottingBackend,
    SamplingMode, Throughput,
};
use grimoire_check::internals::{Access, Play, StartPlay};
use grimoire_check::{Contender, LabHasher};

use crate::caches::{Entry, Origin, Registry};
use crate::pick::field::Roster;
use crate::pick::trials;
use crate::race::calls::CAPACITIES;
use crate::report::printable;
use crate::workload::{Recipe, Stream, Workload};

const SEED: u64 = 1;
const BATCH_STEPS: usize = 1 << 16;
/// A cache whose calls take this long is left out at larger capacities, where it would take many minutes.
const TOO_SLOW: Duration = Duration::from_micros(10);

/// The body of a criterion benchmark's `main`. It charts the throughput of these contenders across
/// capacities, beside our caches and the published ones, in `target/criterion/report/index.html`.
///
/// A plain cache serves requests for `u64` keys: a `get`, and a `put` on a miss. With a Grimoire, or with
/// no contender, the Grimoires are charted. Criterion's flags and filters work as usual.
///
/// Each contender is first checked for up to two seconds. If one is wrong, or has another's name, the
/// program says so and exits with 1.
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
    let has_grimoires = guests.is_empty() || guests.iter().any(Entry::plays_workloads);
    for recipe in Recipe::standard().filter(|_| has_grimoires) {
        let lanes = registry.listed().filter_map(|entry| {
            let as_lru = entry.is_published() && recipe.is_plain_lru();
            let on_one_power = entry.on_one_power.as_ref().filter(|_| as_lru);
            Some((entry, entry.contender.on_calls.as_ref().or(on_one_power)?))
        });
        chart(group(&mut criterion, &recipe.to_string()), recipe, lanes, Stream::next_batch);
    }
    if guests.iter().any(|guest| !guest.plays_workloads()) {
        let candidates =
            Roster { registry: &registry, named: Vec::new() }.candidates(u64::MAX, false, false)?;
        for recipe in Recipe::PLAIN {
            let name = if has_grimoires { format!("plain_{recipe}") } else { recipe.to_string() };
            let lanes =
                candidates.iter().filter_map(|it| Some((it, it.contender.on_numbers.as_ref()?)));
            chart(group(&mut criterion, &name), recipe, lanes, next_requests);
        }
    }
    criterion.final_summary();
    Ok(())
}

/// Its settings are short enough for some 500 benchmarks to finish in ten minutes. Its own flags override them.
pub fn criterion() -> Criterion {
    (Criterion::default().plotting_backend(PlottingBackend::Plotters))
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(150))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args()
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.plot_config(PlotConfiguration::default().summary_scale(AxisScale::Logarithmic));
    group
}

/// The items of so many further steps.
type Next<T> = fn(&mut Stream, usize) -> Vec<T>;

fn next_requests(stream: &mut Stream, steps: usize) -> Vec<Access<u64>> {
    let keys = stream.next_keys(steps).into_iter();
    keys.map(|key| Access::read(LabHasher::default().hash_one(key))).collect()
}

fn chart<'a, T: 'a>(
    mut group: BenchmarkGroup<'_, WallTime>,
    recipe: Recipe,
    lanes: impl Iterator<Item = (&'a Entry, &'a StartPlay<T>)>,
    next: Next<T>,
) {
    for (entry, start) in lanes {
        let range = entry.least_capacity()..=entry.max_capacity;
        for capacity in CAPACITIES.into_iter().filter(|capacity| range.contains(capacity)) {
            // Criterion draws its line charts only if the throughput varies with the parameter.
            // So an iteration is `capacity` calls.
            group.throughput(Throughput::Elements(capacity as u64));
            // Warmed on first use, so that a filter skips the cost.
            let mut warmed = None;
            group.bench_function(BenchmarkId::new(entry.name(), capacity), |bencher| {
                let run = warmed.get_or_insert_with(|| Run::warmed(start, recipe, capacity, next));
                bencher.iter_custom(|iterations| run.time(iterations as usize * capacity));
            });
            if warmed.is_some_and(|run| run.fastest_call.is_some_and(|it| it > TOO_SLOW)) {
                let name = entry.name();
                eprintln!("{name} takes over {TOO_SLOW:?} a call, and gets no larger capacity.\n");
                break;
            }
        }
    }
    group.finish();
}

/// One cache on a stream that never repeats, so there is no loop for the processor to learn.
struct Run<T> {
    play: Play<T>,
    stream: Stream,
    next: Next<T>,
    /// The mean of the fastest sample.
    fastest_call: Option<Duration>,
}

impl<T> Run<T> {
    fn warmed(start: &StartPlay<T>, recipe: Recipe, capacity: usize, next: Next<T>) -> Self {
        let workload = Workload::Generated(recipe);
        let (mut play, mut stream) = (start(capacity), workload.stream(capacity, SEED));
        play(&next(&mut stream, workload.warm_up_steps(capacity)));
        Self { play, stream, next, fastest_call: None }
    }

    fn time(&mut self, calls: usize) -> Duration {
        let (mut played, mut spent) = (0, Duration::ZERO);
        while played < calls {
            let batch = (self.next)(&mut self.stream, (calls - played).min(BATCH_STEPS));
            let start = Instant::now();
            black_box((self.play)(&batch));
            spent += start.elapsed();
            played += batch.len();
        }
        let call = spent.div_f64(played as f64);
        self.fastest_call = Some(self.fastest_call.map_or(call, |before| before.min(call)));
        // A step can be several calls, so a few more may have been made.
        spent.mul_f64(calls as f64 / played as f64)
    }
}
