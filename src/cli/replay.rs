use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::{Status, parse_capacity, progress, remark, say};
use crate::files::label;
use crate::report::tables;
use crate::trace::{Trace, TraceOptions};
use crate::workload::Workload;

#[derive(Args)]
pub(super) struct Replay {
    /// The trace: plain, gzip or zstd
    trace: PathBuf,
    /// The capacities to replay it at
    #[arg(long, required = true, value_name = "N,N", value_delimiter = ',', value_parser = parse_capacity)]
    capacity: Vec<usize>,
    /// Print a JSON array, with an object for each capacity
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: TraceOptions,
}

impl Replay {
    pub(super) fn run(self) -> Result<Status> {
        let bar = progress("replaying");
        let trace = Trace::open(&self.trace, &self.options)?;
        bar.suspend(|| remark(format_args!("Read {}: {trace}.", label(&self.trace))));
        let (requests, distinct, workload) =
            (trace.requests(), trace.distinct(), Workload::Trace(Arc::new(trace)));
        let rows = self
            .capacity
            .iter()
            .map(|&capacity| (capacity, workload.stream(capacity, 0).shares(requests)));
        let rows: Vec<_> = rows.collect();
        drop(bar);

        if self.json {
            let objects = rows.iter().map(|(capacity, shares)| {
                json!({
                    "capacity": capacity,
                    "requests": requests,
                    "distinct_keys": distinct,
                    "hits": shares.hits,
                    "misses": shares.casts - shares.hits,
                    "evictions": shares.evictions,
                    "refusals": shares.refusals,
                })
            });
            say(format_args!("{:#}", objects.collect::<serde_json::Value>()))?;
        } else {
            say(tables::replays(&rows).terminal())?;
        }
        Ok(Status::Fine)
    }
}
