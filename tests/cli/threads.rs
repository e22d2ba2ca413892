//! Tests of checking and benchmarking caches that several threads share.

use crate::{Folder, has};

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

#[test]
fn what_cannot_be_raced_on_threads_is_refused_with_the_cause() {
    let folder = Folder::new().with("s", "new 1\nthread\nput 1 1\nthread\nget 1\njoin");
    folder.refuses(&format!("pick --threads {}", cores() + 1), "would time the scheduler");
    folder.refuses("pick --threads 0", "a whole number from 1");
    folder.refuses("pick --threads 1 --workload bound", "needs a Grimoire");
    folder.refuses("pick --threads 1 --impl lru", "lru is for one thread");
    folder.refuses("pick --threads 1 --capacity 9000000", "the sum of the capacities");
    folder.refuses("check --impl lru --only-threads", "a cache that threads share");
    folder.refuses("check --impl lru --script s", "a cache that threads share");
    folder.refuses("run --impl moka s", "line 2: `run` has one thread");
    let out = folder.run("check --impl lru-mutex --only-threads --seconds 0", 0).out;
    has(&out, "for 2 to 4 threads");
}

#[test]
fn threads_share_a_log_and_the_verdict_is_for_them() {
    let log = String::from_iter((0..3000).map(|at| format!("k{}\n", at * at % 211)));
    let (folder, threads) = (Folder::new().with("t", &log), cores().min(2));
    let pick = format!("pick --quick --trace t --capacity 50,500 --threads {threads} --out new");
    let out = folder.run(&pick, 0).out;
    for part in
        ["Cache-mutex", "lru-mutex", "quick_cache-sync", "moka", "original order", "1 thread"]
    {
        has(&out, part);
    }
    assert!(!out.contains("for one thread") && !out.contains("&mut self"), "{out}");
    has(&folder.read("new/throughput.svg"), "threads");
    assert_eq!(folder.run("report new", 0).out, out);

    let results: serde_json::Value =
        serde_json::from_str(&folder.read("new/results.json")).unwrap();
    assert_eq!(results["verdict"]["threads"], threads);
    let cells = results["races"][0]["cells"].as_array().unwrap();
    assert_eq!(cells.len(), 1 + threads);
    // There is room for all 106 keys.
    assert_eq!(cells[threads]["replay"]["candidates"]["Cache-mutex"]["hits"][0], 3000 - 106);
}
