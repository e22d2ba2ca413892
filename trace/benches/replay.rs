//! `cargo bench -p grimoire-trace --bench replay [-- REQUESTS...]`: the time and memory of a curve with its headroom.

use std::io::Read;
use std::time::Instant;

use grimoire_check::words::count;
use grimoire_trace::{Curve, Options, Trace};
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;
use rand_pcg::Pcg64Mcg;

/// The most memory that this process has had, where the system tells.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(format!("{} MiB", count(kibibytes >> 10)))
}

fn main() -> anyhow::Result<()> {
    let given: Vec<u64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    println!("| requests | distinct keys | reading | curve | headroom | peak memory |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for requests in if given.is_empty() { vec![1_000_000, 10_000_000] } else { given } {
        let (mut rng, zipf) = (Pcg64Mcg::seed_from_u64(1), Zipf::new(requests as f64, 0.9)?);
        let mut file = std::io::BufWriter::new(tempfile::tempfile()?);
        for _ in 0..requests {
            std::io::Write::write_fmt(&mut file, format_args!("{}\n", rng.sample(zipf) as u64))?;
        }
        let mut file = file.into_inner()?;
        std::io::Seek::rewind(&mut file)?;

        let (quietly, start) = (&|_: &str| {}, Instant::now());
        let trace = Trace::read("zipf", file.by_ref(), &Options::default(), quietly)?;
        let (curve, read) = (Curve::new(&trace, 0, quietly)?, start.elapsed());
        let (mut points, drawn) = (curve.whole()?, start.elapsed());
        curve.add_headroom(&mut points)?;
        println!(
            "| {} | {} | {read:.1?} | {:.1?} | {:.1?} | {} |",
            count(requests),
            count(trace.distinct()),
            drawn - read,
            start.elapsed() - drawn,
            peak_memory().unwrap_or_default()
        );
    }
    Ok(())
}
