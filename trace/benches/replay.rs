//! `cargo bench -p grimoire-trace --bench replay [-- REQUESTS...]`: the time and memory of a curve with its headroom.

use std::io::{BufWriter, Seek, Write};
use std::time::Instant;

use grimoire_check::words::count;
use grimoire_trace::{Curve, Format, Options, Trace};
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
    let mut file = file.into_inner()?;
    file.rewind()?;
    Ok(file)
}

/// Prints its cell at once, since a row takes minutes.
fn timed<T>(step: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let start = Instant::now();
    let result = step()?;
    print!(" {:.1?} |", start.elapsed());
    std::io::stdout().flush()?;
    Ok(result)
}

fn main() -> anyhow::Result<()> {
    let given: Vec<u64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let (mut options, quietly) = (Options::default(), &|_: &str| {});
    options.format = Some(Format::OracleGeneral);
    println!(
        "| requests | reading | both curves | size limits | headroom | distinct keys | peak memory |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    for requests in if given.is_empty() { vec![10_000_000, 100_000_000] } else { given } {
        let file = write_trace(requests)?;
        print!("| {} |", count(requests));
        let trace = timed(|| Trace::read("zipf", file, &options, quietly))?;
        let curve = Curve::new(&trace, 0, quietly)?;
        let (mut points, in_bytes) = timed(|| Ok((curve.whole()?, curve.whole_in_bytes()?)))?;
        timed(|| curve.best_size_limit(&in_bytes))?;
        timed(|| curve.add_estimated_headroom(&mut points))?;
        println!(" {} | {} |", count(trace.distinct()), peak_memory().unwrap_or_default());
    }
    Ok(())
}
