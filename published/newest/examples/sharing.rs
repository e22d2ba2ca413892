//! What it costs to share `Cache` behind a lock, beside caches that are built for threads.
//!
//! Nine requests in ten hit, and a miss stores its key.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use grimoire_cache::Cache;

const CAPACITY: u64 = 50_000;
const REQUESTS: u64 = 500_000;
const ROUNDS: usize = 7;
const TTL: Duration = Duration::from_secs(3600);

type Request = Box<dyn Fn(u64) + Sync>;

fn with_lock() -> Request {
    let cache = Mutex::new(Cache::new(CAPACITY as usize));
    Box::new(move |key| _ = cache.lock().unwrap().get_or_insert_with(key, 0, || key))
}

fn with_lock_and_deadline() -> Request {
    let cache = Mutex::new(Cache::new(CAPACITY as usize));
    Box::new(move |key| {
        let (now, mut cache) = (Instant::now(), cache.lock().unwrap());
        if cache.get(&key).is_none_or(|&(_, deadline)| deadline <= now) {
            cache.put(key, (key, now + TTL));
        }
    })
}

fn quick_cache() -> Request {
    let cache = quick_cache::sync::Cache::new(CAPACITY as usize);
    Box::new(move |key| cache.get(&key).map_or_else(|| cache.insert(key, key), drop))
}

fn moka_with_ttl() -> Request {
    let cache = moka::sync::Cache::builder().max_capacity(CAPACITY).time_to_live(TTL).build();
    Box::new(move |key| cache.get(&key).map_or_else(|| cache.insert(key, key), drop))
}

/// Millions of requests a second, from all the threads together.
fn rate(request: &Request, threads: u64, round: u64) -> f64 {
    let start = Instant::now();
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let first = (round * threads + thread) * REQUESTS;
            let scattered = (first..first + REQUESTS)
                .map(|at| at.wrapping_mul(at ^ 0x9e37_79b9_7f4a_7c15) >> 20);
            scope.spawn(move || scattered.for_each(|it| request(it % (CAPACITY * 10 / 9))));
        }
    });
    (threads * REQUESTS) as f64 / start.elapsed().as_secs_f64() / 1e6
}

fn main() {
    let caches = [
        ("`Mutex<Cache>`", with_lock()),
        ("`Mutex<Cache>`, with deadlines", with_lock_and_deadline()),
        ("quick_cache, `sync`", quick_cache()),
        ("moka, `sync`, with a TTL", moka_with_ttl()),
    ];
    let rounds: [_; ROUNDS] = std::array::from_fn(|round| {
        [1, 2].map(|threads| {
            caches.each_ref().map(|(_, request)| rate(request, threads, round as u64))
        })
    });
    println!("| million requests a second | one thread | two threads |\n|---|--:|--:|");
    for (at, (name, _)) in caches.iter().enumerate() {
        let [one, two] = [0, 1].map(|column| {
            let mut rates = rounds.map(|round| round[column][at]);
            rates.sort_by(f64::total_cmp);
            rates[ROUNDS / 2]
        });
        println!("| {name} | {one:.1} | {two:.1} |");
    }
}
