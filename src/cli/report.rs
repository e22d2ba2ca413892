use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::output::{Status, say};
use crate::files::read_results;
use crate::files::{ensure_writable, label, make_folder, replace_files};
use crate::report::Report;

#[derive(Args)]
pub(super) struct Redraw {
    /// A results.json, or its folder
    results: PathBuf,
    /// The folder to write to [default: the one that holds the results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) const FILES: [&str; 4] = ["index.html", "summary.md", "throughput.svg", "results.json"];

impl Redraw {
    pub(super) fn run(self) -> Result<Status> {
        let results = read_results(&self.results)?;
        let beside =
            if self.results.is_dir() { Some(&*self.results) } else { self.results.parent() };
        let folder = self.out.as_deref().or(beside).unwrap_or(Path::new(""));
        make_folder(folder)?;
        FILES[..3]
            .iter()
            .try_for_each(|name| ensure_writable(&folder.join(name), &[&self.results]))?;
        publish(&Report::new(&results)?, None, folder)?;
        Ok(Status::Fine)
    }
}

/// Prints the verdict, and writes the report's files with `json`, if any, beside them.
pub(super) fn publish(report: &Report<'_>, json: Option<String>, folder: &Path) -> Result<()> {
    let files = FILES.into_iter().zip(report.files().into_iter().chain(json));
    let written =
        replace_files(&files.map(|(name, text)| (folder.join(name), text)).collect::<Vec<_>>());
    say(report.terminal())?;
    written?;
    say(format_args!("The report is {}", label(&folder.join(FILES[0]))))
}
