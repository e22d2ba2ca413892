use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use super::{Status, find};
use crate::files::Lines;
use crate::files::script::next_call;

#[derive(Args)]
pub(super) struct Run {
    /// The implementation: linear, btree, slab or tournament
    #[arg(long = "impl", value_name = "NAME", default_value = "recommended")]
    implementation: String,
    /// A call a line: new CAPACITY, prepare NAME POWER CHARGES, cast NAME, bind NAME, unbind NAME, held
    script: PathBuf,
}

impl Run {
    pub(super) fn run(self, contenders: &[Contender]) -> Result<Status> {
        let recommended = contenders.iter().find(|contender| contender.role() == Role::Recommended);
        let mut player = match recommended {
            Some(contender) if self.implementation.eq_ignore_ascii_case("recommended") => {
                contender.start()
            }
            _ => find(contenders, &self.implementation)?.start(),
        };
        let (mut lines, mut out) =
            (Lines::open(&self.script)?, BufWriter::new(io::stdout().lock()));
        let mut started = false;
        // The other end of a pipe may be waiting for an answer before it sends more.
        while let Some(call) = next_call(&mut lines, started, || Ok(out.flush()?))? {
            started = true;
            if let Call::New(capacity) = call {
                player.renew(capacity);
            } else if let Some(answer) = call.apply(player.grimoire()) {
                writeln!(out, "{answer}")?;
            }
        }
        out.flush()?;
        Ok(Status::Fine)
    }
}
