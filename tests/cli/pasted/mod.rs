//! Pastes each candidate's module into a program of its own, and tests that it gets the hit ratio and the
//! memory that the verdict claims. The logs are designed to expose wrong estimates.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use grimoire_common::threads::on_all_cores;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

use crate::{Folder, has};

/// An operation, a key and a size, from the row's place and a popular number.
type Row = fn(u64, u64) -> (&'static str, u64, u64);

const CASES: [(&str, Row); 6] = [
    // Pages, and a rare download that would push most of them out.
    ("--capacity 5MB", |at, key| match at % 4000 {
        3999 => ("get", at + (1 << 20), 3_000_000),
        _ => ("get", key, 4096),
    }),
    // Values of a few bytes, beside which keys and bookkeeping are all that counts.
    ("--target 50% --in-bytes --threads 1", |_, key| ("get", key, 1 + key % 7)),
    // One hot, large object among small ones.
    ("--target 70%", |at, key| if at % 2 == 0 { ("get", 0, 200_000) } else { ("get", key, 50) }),
    // Keys that recur soon, which a cache hits if it holds more than it should.
    ("--capacity 20 --threads 1", |at, key| ("get", at / 8 + key % 40, 100)),
    // Expiry, a size limit, writes and deletes.
    ("--capacity 1500 --ttl 4000s --max-size 1KiB --threads 1", |at, key| {
        (["set", "del"].get(at as usize % 19).unwrap_or(&"get"), key, 1 << (key % 13))
    }),
    // Sizes that grow under their keys, and empty values.
    ("--capacity 1MB --ttl 6000s", |at, key| ("get", key, (key + at / 3000) % 9 * 200)),
];

/// How often each program is run.
const STARTS: usize = 15;

fn log(row: Row) -> String {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let rows = (0..16_000).map(|at| {
        let (op, key, size) = row(at, rng.random_range(1..120) * rng.random_range(1..120));
        format!("{at},{op},/pages/{key},{size}\n")
    });
    "time_s,op,key,size\n".to_owned() + &String::from_iter(rows)
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_pasted_module_gets_the_figures_of_its_verdict() {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pasted");
    _ = fs::remove_dir_all(package.join("src"));
    let (mut claims, mut to_add) = (Vec::new(), BTreeSet::new());
    let folders = on_all_cores(&CASES, |&(flags, row)| {
        let folder = Folder::new().with("t.csv", &log(row));
        let out =
            folder.run(&format!("pick --quick --out . --trace t.csv --key key {flags}"), 0).out;
        (folder, out)
    });
    for (case, (folder, _)) in folders.iter().enumerate() {
        let results: Value = serde_json::from_str(&folder.read("results.json")).unwrap();
        let point = &results["races"][0]["cells"].as_array().unwrap().last().unwrap()["replay"];
        let module_of =
            |name: &Value| point["candidates"][name.as_str().unwrap()]["module"].as_str().unwrap();
        assert_eq!(folder.read("cache.rs"), module_of(&results["verdict"]["ship"]));
        for candidate in results["verdict"]["candidates"].as_array().unwrap() {
            let name =
                format!("case{case}-{}", candidate["contender"].as_str().unwrap().to_lowercase());
            let (module, source) =
                (module_of(&candidate["contender"]), package.join("src/bin").join(&name));
            let is_shared = CASES[case].0.contains("--threads");
            let shared =
                if is_shared { include_str!("shared.rs") } else { "fn threads_share_it() {}" };
            fs::create_dir_all(&source).unwrap();
            fs::write(source.join("cache.rs"), module).unwrap();
            fs::write(source.join("main.rs"), include_str!("serve.rs").to_owned() + shared)
                .unwrap();
            to_add.extend(
                module.lines().filter_map(|it| it.strip_prefix("// cargo ")).map(str::to_owned),
            );
            claims.push((name, folder, candidate.clone(), point["requests"].as_f64().unwrap()));
        }
    }

    let manifest =
        "[package]\nname = 'pasted'\nedition = '2021'\n[profile.dev]\ndebug = false\n[workspace]\n";
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy("Cargo.lock", package.join("Cargo.lock")).unwrap();
    for arguments in to_add.iter().map(|it| &**it).chain(["build --target-dir target"]) {
        let arguments = shlex::split(arguments).unwrap();
        run(Command::new(env!("CARGO")).args(arguments).arg("--offline").current_dir(&package));
    }
    on_all_cores(&claims, |(name, folder, claim, requests)| {
        let mut program = Command::new(package.join("target/debug").join(name));
        program.arg(folder.0.path().join("t.csv"));
        // Hashers have random seeds. As in the verdict, the hits are a mean and the memory is the most.
        let starts =
            (0..STARTS).map(|_| serde_json::from_str::<(u32, u32)>(&run(&mut program)).unwrap());
        let (hits, memory): (Vec<_>, Vec<_>) = starts.unzip();
        let hits = f64::from(hits.iter().sum::<u32>()) / STARTS as f64;
        let memory = f64::from(memory.into_iter().max().unwrap());
        let points = 100.0 * (hits / requests - claim["hit_ratio"].as_f64().unwrap());
        let factor = memory / claim["memory_bytes"].as_f64().unwrap();
        eprintln!("{name}: {points:+.2} points, {factor:.3} times the memory");
        assert!(points.abs() <= 0.5 && (0.9..=1.1).contains(&factor), "{name}");
    });

    has(&folders[0].1, "Ship LearningCache");
    has(&folders[3].1, "moka is left out: it holds more than the capacity of 20");
    has(&folders[4].1, "const TTL: Duration = Duration::from_secs(4_000);");
    has(&folders[5].1, "some keys change their size");
}
