//! `cargo bench`: times the duel's searches on shops of several sizes, counted in possible loadouts.

use std::time::Duration;

use criterion::BenchmarkId;
use grimoire_duel::{Frontier, Search};
use grimoire_lab::internals::{
    SEARCHES, bosses, criterion, group, has_filter, random_shop, shops, solve_each,
};

const SEED: u64 = 1;

fn main() {
    let mut criterion = criterion();

    let mut chart = group(&mut criterion, "duel_new_boss");
    for shop in shops(SEED) {
        let bosses: Vec<_> = bosses(&shop, SEED).take(1 << 16).collect();
        for (name, .., prepare) in SEARCHES {
            let (search, mut bosses) =
                (prepare(&shop).expect("it is within the limits"), bosses.chunks(1).cycle());
            chart.bench_function(BenchmarkId::new(name, shop.count_loadouts()), |bencher| {
                bencher.iter(|| bosses.next().map(|boss| solve_each(&*search, boss)));
            });
        }
    }
    chart.finish();

    let mut chart = group(&mut criterion, "duel_prepare");
    for shop in shops(SEED) {
        for (name, .., prepare) in SEARCHES {
            chart.bench_function(BenchmarkId::new(name, shop.count_loadouts()), |bencher| {
                bencher.iter(|| prepare(&shop))
            });
        }
    }
    chart.finish();

    if !has_filter(&Vec::from_iter(std::env::args().skip(1))) {
        return criterion.final_summary();
    }
    // This takes seconds, so only a filter runs it. With 100 items of each kind, stats up to 50
    // and 4 ring slots, the shop has 41 billion loadouts.
    let mut chart = group(&mut criterion, "duel_large_shop");
    chart.measurement_time(Duration::from_secs(10));
    for (prices, noise) in [("loose prices", 500), ("prices set by the stats", 0)] {
        let shop = random_shop(100, 50, 4, noise, SEED);
        let boss: Vec<_> = bosses(&shop, SEED).take(1).collect();
        chart.bench_function(prices, |bencher| {
            bencher.iter(|| {
                solve_each(&Frontier::new(&shop).expect("it is within the limits"), &boss)
            });
        });
    }
    chart.finish();
    criterion.final_summary();
}
