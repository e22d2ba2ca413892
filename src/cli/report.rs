use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::{Status, say};
use crate::files::{make_folder, replace_files};
use crate::report::Report;
use crate::results::Results;

#[derive(Args)]
pub(super) struct Redraw {
    /// A results.json, or its folder
    results: PathBuf,
    /// The folder to write to [default: the one that holds the results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Redraw {
    pub(super) fn run(self) -> Result<Status> {
        let results = Results::open(&self.results)?;
        let beside =
            if self.results.is_dir() { Some(&*self.results) } else { self.results.parent() };
        publish(
            &Report::new(&results)?,
            None,
            self.out.as_deref().or(beside).unwrap_or(Path::new("")),
        )?;
        Ok(Status::Fine)
    }
}

/// Prints the verdict, and writes the report's files with `json`, if any, beside them.
pub(super) fn publish(report: &Report<'_>, json: Option<String>, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    let files = report.files().into_iter().chain(json.map(|json| ("results.json", json)));
    let written =
        replace_files(&files.map(|(name, text)| (folder.join(name), text)).collect::<Vec<_>>());
    say(report.terminal())?;
    written?;
    say(format_args!("The report is {}", folder.join("index.html").display()))
}
