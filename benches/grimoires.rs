//! `cargo bench`: a group for each workload, charted across capacities.

mod common;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Throughput};
use grimoire_check::internals::{Call, Play, StartPlay};
use grimoire_lab::internals::{CAPACITIES, Recipe, Stream, Workload, built_in};

const SEED: u64 = 1;
const BATCH_STEPS: usize = 1 << 16;

fn main() {
    let mut criterion = common::criterion();
    for recipe in Recipe::standard() {
        let mut group = common::group(&mut criterion, &recipe.to_string());
        for capacity in CAPACITIES {
            // Criterion draws its line charts only if the throughput varies with the parameter.
            // So an iteration is `capacity` calls.
            group.throughput(Throughput::Elements(capacity as u64));
            for entry in built_in().iter().filter(|entry| capacity <= entry.max_capacity) {
                let Some(start) = entry.contender.on_calls.clone() else { continue };
                // Warmed on first use, so that a filter skips the cost.
                let mut warmed = None;
                group.bench_function(BenchmarkId::new(entry.name(), capacity), |bencher| {
                    let (play, stream) =
                        warmed.get_or_insert_with(|| warm(&start, recipe, capacity));
                    bencher.iter_custom(|iterations| {
                        time(play, stream, iterations as usize * capacity)
                    });
                });
            }
        }
        group.finish();
    }
    criterion.final_summary();
}

fn warm(start: &StartPlay<Call>, recipe: Recipe, capacity: usize) -> (Play<Call>, Stream) {
    let workload = Workload::Generated(recipe);
    let (mut play, mut stream) = (start(capacity), workload.stream(capacity, SEED));
    play(&stream.next_batch(workload.warm_up_steps(capacity)));
    (play, stream)
}

/// The time of the stream's next `calls` calls. It never repeats, so there is no loop to learn.
fn time(play: &mut Play<Call>, stream: &mut Stream, calls: usize) -> Duration {
    let (mut played, mut spent) = (0, Duration::ZERO);
    while played < calls {
        let batch = stream.next_batch((calls - played).min(BATCH_STEPS));
        let start = Instant::now();
        black_box(play(&batch));
        spent += start.elapsed();
        played += batch.len();
    }
    // A step can be several calls, so a few more may have been made.
    spent.mul_f64(calls as f64 / played as f64)
}
