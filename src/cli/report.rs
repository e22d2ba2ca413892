use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::output::{Status, say};
use crate::files::read_results;
use crate::files::{ensure_writable, label, make_folder, replace_report};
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

/// Prints the verdict, and writes the report's files. The results are among those if they `are_new`.
pub(super) fn publish(results: &Results, are_new: bool, folder: &Path) -> Result<()> {
    let verdict = Verdict::new(results)?;
    let (report, module) = (Report::new(&verdict), verdict.module());
    let texts = report.files().map(Some).into_iter();
    let texts =
        texts.chain([module.map(str::to_owned), are_new.then(|| report.json()).transpose()?]);
    let files =
        Vec::from_iter(FILES.into_iter().zip(texts).filter_map(|(name, text)| Some((name, text?))));
    let is_outdated = module.is_none() && has_its_own_module(folder);
    let written = replace_report(folder, &files, is_outdated.then_some(FILES[3]));
    say(report.terminal())?;
    written?;
    let [page, source] = [FILES[0], FILES[3]].map(|name| label(&folder.join(name)));
    let module = module.map(|_| format!(", and the module to paste is {source}"));
    say(format_args!("The report is {page}{}", module.unwrap_or_default()))
}

/// Whether the folder's `cache.rs` is that of the report there. Any other is the user's own.
fn has_its_own_module(folder: &Path) -> bool {
    let read = |name| std::fs::read_to_string(folder.join(name)).ok();
    read(FILES[1])
        .zip(read(FILES[3]))
        .is_some_and(|(summary, module)| shows_module(&summary, &module))
}
