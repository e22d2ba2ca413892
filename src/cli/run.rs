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
    /// The implementation, such as slab or lru [default: tournament, or Cache for a plain script]
    #[arg(long = "impl", value_name = "NAME")]
    implementation: Option<String>,
    /// A call a line: new CAPACITY, and then prepare NAME POWER CHARGES, cast NAME, bind NAME, unbind
    /// NAME and held; or put KEY VALUE, get KEY, remove KEY, len and the optional calls of a plain cache
    script: PathBuf,
}

impl Run {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let mut caches = Vec::from_iter(
            self.choices(registry)?
                .into_iter()
                .map(|it| (it.contender.model, (it.contender.start)())),
        );
        let (mut lines, mut out) =
            (Lines::open(&self.script)?, BufWriter::new(io::stdout().lock()));
        let mut parser = Parser::new(&tables());
        // The other end of a pipe may be waiting for an answer before it sends more.
        while let Some(call) = next_call(&mut lines, &mut parser, || Ok(out.flush()?))? {
            if call.verb.is_about_threads() {
                return Err(lines
                    .error("`run` has one thread; `check --script` plays a script with several"));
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

    /// The one that was named, or else one of ours for each table of calls.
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
