//! Generates every cache module (`cache.rs`) that `pick` can hand to a user, so that the lab compiles and
//! measures the same text that the user pastes.
//!
//! A module is the template `src/caches/module.rs.in`, with each `$part` filled in from a `module!` block
//! in a cache's source file. A line that ends in `// if FLAGS` is kept only if all of those flags are true.
//! When `// if FLAGS` stands on a line of its own, it applies to the lines up to the next such line or `//
//! end`. A block has these parts:
//!
//! - `alone`, `locked` and `shared` give the cache's name in the registry when it is used by one thread,
//!   shared behind a `Mutex`, or shared without a lock. A block may have any of the three.
//! - `each` lists caches that have the same code. The block is repeated, with each name as `$each`.
//! - `type`, `new`, `get`, `insert` and `remove` are the cache's code, and the other `PARTS` are optional.
//!   A block that uses the flag `bytes` also gets modules whose capacity is in bytes.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;

const TEMPLATE: &str = include_str!("../src/caches/module.rs.in");

/// The only differences between a user's module and the lab's copy. `src/caches/stand_ins.rs` defines the
/// replacements.
const STAND_INS: [(&str, &str); 6] = [
    ("Arc<[u8]>", "Value"),
    ("Instant::now()", "now()"),
    ("CAPACITY", "capacity()"),
    ("MAX_SIZE", "max_size()"),
    ("SHARDS", "shards()"),
    ("TTL", "ttl()"),
];

const PARTS: [&str; 11] = [
    "uses",
    "constants",
    "type",
    "items",
    "fields",
    "new",
    "values",
    "again",
    "get",
    "insert",
    "remove",
];

type Parts<'a> = HashMap<&'a str, String>;

/// The source of a Rust module for each form of each cache, and of the list `MODULES`.
pub fn all() -> String {
    let files = fs::read_dir("src/caches").unwrap().map(|file| file.unwrap().path());
    let has_moka = std::env::var_os("CARGO_FEATURE_MOKA").is_some();
    let mut files = Vec::from_iter(files.filter(|path| has_moka || !path.ends_with("moka.rs")));
    files.sort();
    let (mut code, mut list) = (String::new(), String::new());
    for text in files.iter().map(|path| fs::read_to_string(path).unwrap()) {
        for parts in text.split("\nmodule! {\n").skip(1).map(parts).flat_map(for_each_cache) {
            for sharing in
                ["alone", "locked", "shared"].into_iter().filter(|it| parts.contains_key(it))
            {
                add_forms(&parts, sharing, &mut code, &mut list);
            }
        }
    }
    format!("{code}pub static MODULES: &[Module] = &[{list}];")
}

fn parts(block: &str) -> Parts<'_> {
    let (mut parts, mut name) = (Parts::new(), "");
    for line in block.lines().take_while(|line| *line != "}") {
        let more = line.strip_prefix("        ").or(line.is_empty().then_some(""));
        let text = more.unwrap_or_else(|| {
            let (head, text) = line.split_once(" =>").expect("a part begins with its name");
            name = head.trim();
            text.trim()
        });
        let part = parts.entry(name).or_default();
        *part = if part.is_empty() { text.to_owned() } else { format!("{part}\n{text}") };
    }
    parts
}

fn for_each_cache(parts: Parts<'_>) -> Vec<Parts<'_>> {
    let Some(names) = parts.get("each") else { return vec![parts] };
    let named =
        |name| parts.iter().map(|(&part, text)| (part, text.replace("$each", name))).collect();
    names.split_whitespace().map(named).collect()
}

fn add_forms(parts: &Parts<'_>, sharing: &str, code: &mut String, list: &mut String) {
    let (cache, is_shared) = (&parts[sharing], sharing != "alone");
    let weighs = parts.values().any(|part| part.contains("// if bytes"));
    let forms = [(false, false), (false, true), (true, false), (true, true)];
    for (in_bytes, expires) in forms.into_iter().filter(|&(in_bytes, _)| weighs || !in_bytes) {
        let [source, limited_source] = [in_bytes, true].map(|has_limit| {
            source(parts, &|flag| match flag {
                "bytes" => in_bytes,
                "ttl" => expires,
                "limit" => has_limit,
                "shared" => is_shared,
                "counts" => is_shared && parts.contains_key("fields"),
                "locked" => sharing == "locked",
                _ => panic!("{cache} has the unknown flag {flag}"),
            })
        });
        let is_constant = |line: &&str| {
            line.starts_with("///") || (line.starts_with("const ") && line.contains('{'))
        };
        let lines = limited_source.lines().filter(|line| !is_constant(line));
        let copy = Vec::from_iter(lines).join("\n");
        let copy = STAND_INS.iter().fold(copy, |copy, (real, ours)| copy.replace(real, ours));
        let (id, running) = (code.len(), if is_shared { "shared" } else { "alone" });
        writeln!(code, "mod m{id} {{ use super::*;\n{copy}\nrunning!({running}); }}").unwrap();
        writeln!(
            list,
            "Module {{ cache: {cache:?}, in_bytes: {in_bytes}, expires: {expires}, is_shared: {is_shared},
             source: {source:?}, limited_source: {limited_source:?}, boxed_size: m{id}::BOXED_SIZE, new: m{id}::start }},"
        )
        .unwrap();
    }
}

fn source(parts: &Parts<'_>, holds: &dyn Fn(&str) -> bool) -> String {
    let is_met = |flag: &str| flag.strip_prefix('!').map_or_else(|| holds(flag), |it| !holds(it));
    let kept = |text: &str| {
        let mut section = "";
        let lines = text.lines().filter_map(|line| {
            let (code, flags) = line.rsplit_once("// if ").unwrap_or((line, ""));
            if (code.trim().is_empty() && !flags.is_empty()) || code.trim() == "// end" {
                section = flags;
                return None;
            }
            let mut flags = flags.split_whitespace().chain(section.split_whitespace());
            flags.all(is_met).then_some(code.trim_end())
        });
        Vec::from_iter(lines).join("\n")
    };
    let mut text = kept(TEMPLATE);
    for name in PARTS {
        let usual = if name == "again" { "let held = self.get(key);" } else { "" };
        let (hole, part) =
            (format!("${name}"), kept(parts.get(name).map_or(usual, String::as_str)));
        let Some(line) = text.lines().find(|line| line.contains(&hole)) else { continue };
        let indent = &line[..line.len() - line.trim_start().len()];
        text = text.replace(&hole, &part.replace('\n', &format!("\n{indent}")));
    }
    for (name, flag, with, without) in [
        ("$self", "shared", "&self", "&mut self"),
        ("$entries", "locked", "lock(&self.entries)", "self.entries"),
        ("$Entry", "ttl", "Entry", "Arc<[u8]>"),
        ("$entry", "ttl", "entry", "value"),
        ("$size", "ttl", "entry.0.len()", "value.len()"),
    ] {
        text = text.replace(name, if holds(flag) { with } else { without });
    }
    // Remove the blank lines that omitted parts leave behind.
    let mut lines = Vec::from_iter(text.lines().map(str::trim_end));
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    let is_closed =
        |next: Option<&&str>| next.is_none_or(|line| line.trim_start().starts_with('}'));
    let is_gap = |&at: &usize| {
        lines[at].is_empty() && (lines[at - 1].ends_with('{') || is_closed(lines.get(at + 1)))
    };
    (0..lines.len()).filter(|at| !is_gap(at)).map(|at| format!("{}\n", lines[at])).collect()
}
