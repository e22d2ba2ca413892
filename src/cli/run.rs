//! `grimoire run`: runs a script of calls on one cache, and prints each answer as a line of JSON.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use grimoire_check::internals::{Gives, Parser, tables};

use super::output::Status;
use crate::caches::{Entry, Origin, Registry};
use crate::files::Lines;
use crate::files::script::next_call;

#[derive(Args)]
pub(super) struct Run {
    /// The cache to run the script on, such as slab or lru [default: tournament, or Cache for a key-value
    /// script]
    #[arg(long = "impl", value_name = "NAME")]
    implementation: Option<String>,
    /// A file with one call per line, starting with `new CAPACITY`. A Grimoire takes prepare NAME POWER
    /// CHARGES, cast NAME, bind NAME, unbind NAME and held. A key-value cache takes put KEY VALUE, get KEY,
    /// remove KEY, len and any optional calls that it offers
    script: PathBuf,
}

impl Run {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let start = |it: &Entry| (it.contender.model, (it.contender.start)());
        let mut caches = Vec::from_iter(self.choices(registry)?.into_iter().map(start));
        let (mut lines, mut out) =
            (Lines::open(&self.script)?, BufWriter::new(io::stdout().lock()));
        let mut parser = Parser::new(&tables());
        // The other end of a pipe may be waiting for an answer before it sends more.
        while let Some(call) = next_call(&mut lines, &mut parser, || Ok(out.flush()?))? {
            if call.verb.is_about_threads() {
                let cause = "`run` has one thread; use `check --script` for a script with threads";
                return Err(lines.error(cause));
            }
            // The first call that answers tells which kind of cache the script is for.
            let refusal = caches[0].0.admits(&call);
            caches.retain(|(model, _)| model.admits(&call).is_ok());
            if caches.is_empty() {
                refusal.map_err(|cause| lines.error(cause))?;
            }
            for answer in caches.iter_mut().map(|(_, cache)| cache.answer(&call)) {
                if call.verb.gives != Gives::Silence {
                    writeln!(out, "{answer}")?;
                }
            }
        }
        out.flush()?;
        Ok(Status::Fine)
    }

    /// The cache that `--impl` names, or else our default Grimoire and our default plain cache.
    fn choices<'a>(&self, registry: &'a Registry) -> Result<Vec<&'a Entry>> {
        match self.implementation.as_ref().filter(|it| !it.eq_ignore_ascii_case("recommended")) {
            Some(name) => Ok(vec![registry.find(name)?]),
            None => {
                let recommended = registry.listed().filter(|it| it.origin == Origin::Recommended);
                Ok(recommended.chain([registry.find("Cache")?]).collect())
            }
        }
    }
}
