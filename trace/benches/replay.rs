//! `cargo bench -p grimoire-trace --bench replay [-- REQUESTS...]`: the time and memory of a curve with
//! its headroom, and the time of a search for a target beside that of one replay.

use std::io::{BufWriter, Seek, Write};
use std::time::{Duration, Instant};

use grimoire_common::words::count;
use grimoire_trace::{Capacity, Curve, Format, Options, Trace};
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;
use rand_pcg::Pcg64Mcg;

/// The most memory that this process has had, where the system tells.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(format!("{} MiB", count(kibibytes >> 10)))
}

/// Records of `oracle-general`, with a key for every ten. Each key comes once in turn, so that there
/// are that many, and the other requests follow Zipf's law.
fn write_trace(requests: u64) -> anyhow::Result<std::fs::File> {
    let (mut rng, zipf) = (Pcg64Mcg::seed_from_u64(1), Zipf::new((requests / 10) as f64, 0.9)?);
    let mut file = BufWriter::new(tempfile::tempfile()?);
    for at in 0..requests {
        let rank = if at % 10 == 0 { at / 10 + 1 } else { rng.sample(zipf) as u64 };
        let key = rank.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let size = 100_u32 << (key >> 61);
        for field in [
            &((at / 1000) as u32).to_le_bytes()[..],
            &key.to_le_bytes(),
            &size.to_le_bytes(),
            &[0; 8],
        ] {
            file.write_all(field)?;
        }
    }
    Ok(file.into_inner()?)
}

/// Prints its cell at once, since a row takes minutes.
fn timed<T>(step: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let start = Instant::now();
    let result = step()?;
    print!(" {:.1?} |", start.elapsed());
    std::io::stdout().flush()?;
    Ok(result)
}

const QUIETLY: grimoire_trace::Progress<'static> = &|_| {};
const SEARCH_REQUESTS: u64 = 10_000_000;
/// In millionths.
const TARGETS: [u64; 4] = [200_000, 500_000, 800_000, 950_000];

fn read(mut file: &std::fs::File, ttl: Option<Duration>) -> anyhow::Result<Trace> {
    let mut options = Options::default();
    (options.format, options.ttl) = (Some(Format::OracleGeneral), ttl);
    file.rewind()?;
    Trace::read("zipf", file, &options, QUIETLY)
}

fn curves(lengths: &[u64]) -> anyhow::Result<()> {
    println!(
        "| requests | reading | both curves | size limits | optimum | distinct keys | peak memory |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for &requests in lengths {
        let file = write_trace(requests)?;
        print!("| {} |", count(requests));
        let trace = timed(|| read(&file, None))?;
        let curve = Curve::new(&trace, 0, QUIETLY)?;
        let (mut points, in_bytes) = timed(|| Ok((curve.whole()?, curve.whole_in_bytes()?)))?;
        timed(|| curve.best_size_limit(&in_bytes))?;
        timed(|| curve.add_headroom(&mut points))?;
        println!(" {} | {} |", count(trace.distinct()), peak_memory().unwrap_or_default());
    }
    Ok(())
}

/// Each figure is for all that the command does, reading included. The replay is of the plain trace
/// at one capacity in entries, just before the search.
fn searches(requests: u64) -> anyhow::Result<()> {
    let file = write_trace(requests)?;
    let seconds = |ttl, ask: &dyn Fn(&Curve<'_>) -> anyhow::Result<()>| -> anyhow::Result<f64> {
        let start = Instant::now();
        ask(&Curve::new(&read(&file, ttl)?, 0, QUIETLY)?)?;
        Ok(start.elapsed().as_secs_f64())
    };
    println!("| target | one replay | `--in-bytes` | `--ttl 1h` |\n|--:|--:|--:|--:|");
    for target in TARGETS {
        let replay =
            seconds(None, &|curve| curve.at(&[Capacity::Entries(requests / 100)]).map(drop))?;
        let in_bytes = seconds(None, &|curve| {
            curve.best_size_limit(&[curve.reaching_in_bytes(target)?.point]).map(drop)
        })?;
        let with_ttl =
            seconds(Some(Duration::from_secs(3600)), &|curve| curve.reaching(target).map(drop))?;
        let [in_bytes, with_ttl] =
            [in_bytes, with_ttl].map(|it| format!("{it:.1} s, {:.1}×", it / replay));
        println!("| {}% | {replay:.1} s | {in_bytes} | {with_ttl} |", target / 10_000);
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let given: Vec<u64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    curves(if given.is_empty() { &[10_000_000, 100_000_000] } else { &given })?;
    println!();
    searches(given.first().copied().unwrap_or(SEARCH_REQUESTS))
}
