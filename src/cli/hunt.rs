//! `grimoire hunt`: searches for cliffs, which are patterns of calls that make a cache slow, pause or leak.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use grimoire_check::internals::to_text;
use serde_json::{Value, json};

use super::output::{Status, remark, say, with_progress};
use super::values::{one_of, parse_seconds};
use crate::caches::{Origin, Registry};
use crate::files::{ensure_writable, label, make_folder, replace_file};
use crate::heap::Heap;
use crate::hunt::{Scope, hunt};
use crate::pick::room::ensure_address_space;
use crate::pick::trials;
use crate::report::cliffs;
use crate::results::CliffKind;

#[derive(Args)]
pub(super) struct Hunt {
    /// Search only this cache, or this Grimoire with a deliberate cliff [default: our caches and yours]
    #[arg(long = "impl", value_name = "NAME")]
    implementation: Option<String>,
    /// How many seconds to search each cache
    #[arg(long, value_name = "S", default_value = "30", value_parser = parse_seconds)]
    seconds: Duration,
    /// Stop after this many patterns of calls, even if there is time left
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    patterns: Option<u64>,
    /// Exit with 1 only for these kinds of cliff; other kinds are still shown [default: all]
    #[arg(long, value_name = "KIND,KIND", value_delimiter = ',', ignore_case = true, value_parser = one_of::<CliffKind>())]
    kind: Vec<CliffKind>,
    /// The seed for the random patterns of calls
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// For each cliff found, write a script of calls that shows it into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Print a JSON array, with an object for each cliff
    #[arg(long)]
    json: bool,
}

impl Hunt {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let chosen = match &self.implementation {
            Some(name) => vec![registry.find(name)?],
            None => registry.roster().collect(),
        };
        ensure_address_space(1)?;
        if let Some(folder) = &self.save {
            make_folder(folder)?;
            ensure_writable(&folder.join("script.txt"), &[] as &[PathBuf])?;
        }
        ensure!(
            Heap::is_counted() || !self.kind.contains(&CliffKind::Leak),
            "--kind leak needs grimoire_lab::CountingAllocator as the program's #[global_allocator]"
        );
        if !Heap::is_counted() {
            remark(
                "warning: without grimoire_lab::CountingAllocator as the #[global_allocator], \
                 the hunt cannot find leaks, and may blame the cache for a pause of the allocator",
            );
        }
        let (mut objects, mut untried, mut status) = (Vec::new(), Vec::new(), Status::Fine);
        for entry in chosen {
            let contender = &match entry.origin {
                // Leave out any optional call in which the published crate has a bug.
                Origin::Published => trials::check(entry, false, self.seed, true).1,
                _ => entry.contender.clone(),
            };
            let scope = Scope {
                max_patterns: self.patterns.unwrap_or(u64::MAX),
                ..Scope::timed(&contender.model, self.seed, self.seconds)
            };
            let outcome =
                with_progress(&format!("hunting {}", contender.name()), |_| hunt(contender, scope));
            let (hunt, scripts) = match outcome {
                Ok(outcome) => outcome,
                Err(how) => {
                    remark(format_args!("{} is WRONG: {how}", contender.name()));
                    status = Status::Wrong;
                    continue;
                }
            };
            if hunt.patterns == 0 {
                untried.push(entry.name());
                continue;
            }
            let mut lines = vec![cliffs::headline(&hunt)];
            for ((cliff, calls), number) in hunt.cliffs.iter().zip(scripts).zip(1..) {
                let fails = self.kind.is_empty() || self.kind.contains(&cliff.kind);
                status = if fails { Status::Wrong } else { status };
                let (words, mut object) = (cliffs::words(cliff), json!(cliff));
                object["contender"] = contender.name().into();
                let note = if fails { "" } else { " (not in --kind, so not a failure)" };
                lines.push(format!("  {}{note}: {words}", cliff.kind));
                if let Some(folder) = &self.save {
                    let stem = contender.name().replace(|c: char| !c.is_alphanumeric(), "-");
                    let path = folder.join(format!("{stem}-{number}-{}.txt", cliff.kind));
                    replace_file(&path, &format!("# {words}\n{}", to_text(&calls)))?;
                    lines.push(format!("    The script was saved as {}", label(&path)));
                    object["script"] = path.to_string_lossy().into();
                }
                objects.push(object);
            }
            lines.extend(cliffs::filling(&hunt).map(|note| format!("  {note}")));
            if self.json { remark(&lines[0]) } else { say(lines.join("\n"))? }
        }
        if self.json {
            say(format_args!("{:#}", Value::from(objects)))?;
        }
        if !untried.is_empty() {
            let names = untried.join(", ");
            let why = format!("there was no time to try any pattern on {names}; raise --seconds");
            ensure!(status == Status::Wrong, why);
            remark(why);
        }
        Ok(status)
    }
}
