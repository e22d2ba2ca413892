use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_check::script::Parser;

use super::{Status, find};
use crate::files::Lines;
use crate::files::script::next_call;
use crate::peers;

#[derive(Args)]
pub(super) struct Run {
    /// The implementation, such as slab or lru [default: tournament, or Cache for a plain script]
    #[arg(long = "impl", value_name = "NAME")]
    implementation: Option<String>,
    /// A call a line: new CAPACITY, and then prepare NAME POWER CHARGES, cast NAME, bind NAME, unbind
    /// NAME and held; or put KEY VALUE, get KEY, remove KEY, len and the optional calls of a plain cache
    script: PathBuf,
}

impl Run {
    pub(super) fn run(self, contenders: &[Contender]) -> Result<Status> {
        let mut players =
            Vec::from_iter(self.choices(contenders)?.iter().map(|it| (it.dialect(), it.start())));
        let (mut lines, mut out) =
            (Lines::open(&self.script)?, BufWriter::new(io::stdout().lock()));
        let mut parser = Parser::default();
        // The other end of a pipe may be waiting for an answer before it sends more.
        while let Some(call) = next_call(&mut lines, &mut parser, || Ok(out.flush()?))? {
            // The first call that answers tells which kind of cache the script is for.
            let refusal = players[0].0.admits(&call);
            players.retain(|(dialect, _)| dialect.admits(&call).is_ok());
            if players.is_empty() {
                refusal.map_err(|cause| lines.error(cause))?;
            }
            for answer in players.iter_mut().filter_map(|(_, player)| player.answer(&call)) {
                writeln!(out, "{answer}")?;
            }
        }
        out.flush()?;
        Ok(Status::Fine)
    }

    /// The one that was named, or else a Grimoire and a plain cache.
    fn choices(&self, contenders: &[Contender]) -> Result<Vec<Contender>> {
        if let Some(name) =
            self.implementation.as_ref().filter(|name| !name.eq_ignore_ascii_case("recommended"))
        {
            return Ok(vec![find(contenders, name)?]);
        }
        let recommended = contenders.iter().find(|contender| contender.role() == Role::Recommended);
        let [cache, _] = peers::ours();
        Ok(recommended.cloned().into_iter().chain([cache]).collect())
    }
}
