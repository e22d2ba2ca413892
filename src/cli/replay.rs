//! `grimoire replay`: shows a log's hit ratio at each capacity, or finds the capacity that reaches a
//! target.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use grimoire_common::words::plural;
use grimoire_trace::{Options, Trace};
use serde_json::{Value, json};

use super::answering::{Detail, ReplayJob};
use super::output::{Status, remark, say, with_progress};
use super::size_flags::SizeFlags;
use super::values::READING;
use crate::caches::{Entry, Origin, Registry};
use crate::files::{
    ensure_writable, file_name, label, label_all, make_folder, read_log, replace_file,
};
use crate::report::answer::Answer;

#[derive(Args)]
pub(super) struct Replay {
    /// The log of requests, in one file or several: uncompressed, gzip, zstd or xz
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sizes: SizeFlags,
    /// Show all counts, the optimal (Belady) hit ratio, and the hit ratios of policies other than LRU
    #[arg(long)]
    headroom: bool,
    /// Also show the hit ratios of these key-value caches [default: any that you added to the lab with
    /// run_with]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// Print a JSON array, with an object for each capacity
    #[arg(long)]
    json: bool,
    /// Also chart the hit ratio by capacity, as index.html in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten, next_help_heading = READING)]
    options: Options,
}

impl Replay {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let mut named = registry.find_all(&self.implementations)?;
        if named.is_empty() {
            let is_usual = |it: &&Entry| it.origin == Origin::Guest && it.takes(false);
            named.extend(registry.listed().filter(is_usual).cloned());
        }
        if let Some(name) = named.iter().find(|it| !it.takes(false)).map(Entry::name) {
            bail!(
                "--impl takes plain caches, and {name} is a Grimoire; every Grimoire gets the hit ratio that replay shows by default"
            );
        }
        if let Some(folder) = &self.out {
            let cause =
                "holds a report of pick, whose index.html would be overwritten; pass another --out";
            ensure!(!folder.join("results.json").exists(), "{} {cause}", label(folder));
            make_folder(folder)?;
            ensure_writable(&folder.join("index.html"), &self.files)?;
        }
        let (question, mut options) = (self.sizes.question(&self.options), self.options.clone());
        // The LRU curve needs only numbered keys, but the other caches need the text of every key.
        let needs_modules = self.headroom || !named.is_empty() || question.capacities.is_empty();
        options.enough = needs_modules.then_some(usize::MAX);
        let trace = with_progress("reading", |progress| {
            read_log(&self.files, &options, progress).map(Arc::new)
        })?;
        let account = trace.account(&label_all(&self.files, label));
        let is_brief = question.is_open() && !self.headroom && !self.json;
        if !is_brief {
            remark(&account);
        }
        let detail = match (is_brief, &self.out) {
            (true, None) => Detail::ShortTable,
            (true, Some(_)) => Detail::ShortTableAndPage,
            (false, _) => Detail::Whole,
        };
        let (question, named, headroom) = (&question, &named, self.headroom);
        let answering = ReplayJob { question, trace: &trace, named, registry, headroom, detail };
        let answer = match with_progress("replaying", |progress| answering.answer(progress))? {
            Ok(answer) => answer,
            Err(broken_guest) => {
                remark(broken_guest);
                return Ok(Status::Wrong);
            }
        };
        let (requests, keys) =
            (plural(trace.requests(), "request"), plural(trace.distinct(), "key"));
        let files = label_all(&self.files, file_name);
        let about = format!("{files}: {requests} for {keys}, {}", trace.length());
        match (self.json, is_brief) {
            (true, _) => print_json(&answer, &trace, headroom || question.is_open()),
            (_, true) => say(answer.brief(&about, &account)),
            _ => say(answer.terminal()),
        }?;
        if let Some(folder) = self.out.filter(|_| !answer.points.is_empty()) {
            let page = folder.join("index.html");
            replace_file(&page, &answer.page(&about, &account))?;
            remark(format_args!("The charts are in {}.", label(&page)));
        }
        Ok(if answer.points.is_empty() { Status::Wrong } else { Status::Fine })
    }
}

fn print_json(answer: &Answer, trace: &Trace, has_optimum: bool) -> Result<()> {
    let sentences = answer.sentences();
    let objects = answer.points.iter().map(|point| {
        let mut object = json!(point);
        object["misses"] = (point.requests - point.hits).into();
        object["distinct_keys"] = trace.distinct().into();
        object["notes"] = [&sentences, trace.notes()].concat().into();
        object["left_out"] = json!(trace.left_out());
        if has_optimum {
            object["optimal_hits"] = point.optimal_hits.into();
        }
        if let Some(bytes) = answer.memory_bytes {
            object["memory_bytes"] = bytes.into();
        }
        if answer.warning.is_some() {
            object["disagrees"] = true.into();
        }
        object
    });
    sentences.iter().for_each(remark);
    say(format_args!("{:#}", objects.collect::<Value>()))
}
