//! Asks the user about fields, such as a host, that may belong in the key or may identify separate
//! caches.

use grimoire_common::words::quoted;

use super::columns::{Columns, Fields, Names};
use super::common_names::{PARTS, Part};
use crate::formats::text::{is_missing, typed};
use crate::rejection::{ReadResult, Rejection};

/// After the first question arises, this many more records are read, to ask all questions in one error.
const RECORDS_TO_WAIT: u32 = 1000;

/// Watches those fields. The user is asked only about a field whose value varies.
#[derive(Default)]
pub(super) struct KeyParts {
    /// The name and first value of each field. The value becomes `None` once the field has varied.
    seen: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    questions: Vec<String>,
    waited: u32,
    has_begun: bool,
}

impl KeyParts {
    pub(super) fn watch<'f>(
        &mut self,
        columns: &Columns,
        names: Names<'_>,
        value: impl Fields<'f>,
        key: &[u8],
        is_web: bool,
    ) -> ReadResult {
        for &(at, part) in &columns.key_parts {
            let may_matter =
                is_web || (columns.outcome.is_some() && matches!(part, Part::Host | Part::Cache));
            // A missing query or range counts as a value too. One that is already in the key counts
            // as missing.
            let is_optional = matches!(part, Part::Query | Part::Range);
            let is_in_key = |it: &[u8]| memchr::memmem::find(key, it).is_some();
            let value = value(at).filter(|it| !(is_missing(it) || (is_optional && is_in_key(it))));
            let Some(value) = value.or(is_optional.then_some(b"")).filter(|_| may_matter) else {
                continue;
            };
            let name = &names.names[at];
            let known =
                self.seen.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                    let first = if is_optional && self.has_begun { b"" } else { value };
                    self.seen.push((name.clone(), Some(first.to_vec())));
                    self.seen.len() - 1
                });
            let first = &mut self.seen[known].1;
            let is_other = |first: &mut Vec<u8>| {
                !first.eq_ignore_ascii_case(value) && (is_optional || !is_in_key(value))
            };
            if let Some(first) = first.take_if(is_other) {
                self.questions.push(question(part, at, [&first, value], columns, names));
            }
        }
        self.has_begun |= is_web;
        self.waited += u32::from(!self.questions.is_empty());
        if self.waited > RECORDS_TO_WAIT { self.finish() } else { Ok(()) }
    }

    pub(super) fn finish(&self) -> ReadResult {
        if self.questions.is_empty() {
            Ok(())
        } else {
            Err(Rejection::fatal(self.questions.join("\n")))
        }
    }
}

fn question(
    part: Part,
    at: usize,
    values: [&[u8]; 2],
    columns: &Columns,
    names: Names<'_>,
) -> String {
    let (name, things) = (names.typed(at), PARTS[part as usize].1);
    let key =
        Vec::from_iter([&at].into_iter().chain(&columns.keys).map(|&at| names.typed(at))).join(",");
    let one = typed([&names.names[at][..], values[0]].join(&b'='));
    let readings = match part {
        Part::Host => format!(
            "If they are different sites, pass --key {key}\nIf they serve the same objects, or are the names of clients, pass --one-site"
        ),
        Part::Cache => format!(
            "To replay only one cache, pass --where {one}\nTo replay all the caches, with their capacities added up, pass --key {key}\n\
             If they share one cache, pass --ignore-field {name}"
        ),
        _ => format!(
            "If the cache stores them as separate entries, pass --key {key}\nIf it does not, pass --ignore-field {name}"
        ),
    };
    let [first, second] = values.map(quoted);
    format!(
        "column {} holds several {things}: {first} and {second}. {readings}",
        quoted(&names.names[at])
    )
}
