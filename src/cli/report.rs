//! `grimoire report`, which redraws a report from a saved run, and the writing of a report's files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::output::{Status, say};
use crate::files::{Change, ensure_writable, label, make_folder, read_results, replace_report};
use crate::report::{Report, shows_module};
use crate::results::Results;
use crate::verdict::Verdict;

#[derive(Args)]
pub(super) struct Redraw {
    /// A results.json, or its folder
    results: PathBuf,
    /// The folder to write to [default: the one that holds the results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) const FILES: [&str; 5] =
    ["index.html", "summary.md", "throughput.svg", "cache.rs", "results.json"];

impl Redraw {
    pub(super) fn run(self) -> Result<Status> {
        let results = read_results(&self.results)?;
        let beside =
            if self.results.is_dir() { Some(&*self.results) } else { self.results.parent() };
        let folder = self.out.as_deref().or(beside).unwrap_or(Path::new(""));
        make_folder(folder)?;
        FILES[..4]
            .iter()
            .try_for_each(|name| ensure_writable(&folder.join(name), &[&self.results]))?;
        publish(&results, false, folder)?;
        Ok(Status::Fine)
    }
}

/// Prints the verdict, and writes the report's files. `results.json` is written only if the results
/// `are_new`.
pub(super) fn publish(results: &Results, are_new: bool, folder: &Path) -> Result<()> {
    let verdict = Verdict::new(results)?;
    let (report, module) = (Report::new(&verdict), verdict.module());
    let [page, summary, chart] = report.files().map(Change::Write);
    let source = match module {
        Some(module) => {
            ensure_no_module_of_the_users(folder).map(|()| Change::Write(module.into()))?
        }
        None if has_its_own_module(folder) => Change::Remove,
        None => Change::Keep,
    };
    let json = if are_new { Change::Write(report.json()?) } else { Change::Keep };
    let changes = FILES.into_iter().zip([page, summary, chart, source, json]);
    let written = replace_report(folder, &Vec::from_iter(changes));
    say(report.terminal())?;
    written?;
    let [page, source] = [FILES[0], FILES[3]].map(|name| label(&folder.join(name)));
    let module = module.map(|_| format!(", and the module to paste is {source}"));
    say(format_args!("The report is {page}{}", module.unwrap_or_default()))
}

pub(super) fn ensure_no_module_of_the_users(folder: &Path) -> Result<()> {
    let path = folder.join(FILES[3]);
    ensure!(
        !path.exists() || has_its_own_module(folder),
        "{} differs from the module in the last report, so it may be your own work and will not be overwritten; move it, or pass another --out",
        label(&path)
    );
    Ok(())
}

/// Whether the folder's `cache.rs` is the module of the report in that folder. If not, the user wrote or
/// edited it.
fn has_its_own_module(folder: &Path) -> bool {
    let read = |name| std::fs::read_to_string(folder.join(name)).ok();
    read(FILES[1])
        .zip(read(FILES[3]))
        .is_some_and(|(summary, module)| shows_module(&summary, &module))
}
