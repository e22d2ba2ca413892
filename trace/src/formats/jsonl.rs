//! A JSON object a line. The first object's fields are the columns.

use std::borrow::Cow;

use anyhow::Result;
use grimoire_check::words::quoted;
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::columns::Columns;
use crate::Options;
use crate::builder::{Builder, Rejection, Taken};
use crate::files::Lines;

/// Raw values, so that a key keeps all its digits.
type Object<'a> = IndexMap<Cow<'a, str>, &'a RawValue, foldhash::fast::RandomState>;

struct Layout {
    names: Vec<Vec<u8>>,
    columns: Columns,
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
    options: &Options,
) -> Result<()> {
    let mut layout = None;
    builder.each_line(lines, |line, builder| {
        let object: Object<'_> = serde_json::from_slice(line).map_err(|cause| {
            format!(
                "expected a JSON object on one line, found {} (column {})",
                quoted(line),
                cause.column()
            )
        })?;
        let layout = match &mut layout {
            Some(layout) => layout,
            none => none.insert(Layout::new(&object, options, builder).map_err(Rejection::File)?),
        };
        layout.read(&object, builder)
    })
}

impl Layout {
    fn new(
        first: &Object<'_>,
        options: &Options,
        builder: &mut Builder<'_>,
    ) -> Result<Self, String> {
        let mut names: Vec<Vec<u8>> = first.keys().map(|name| name.as_bytes().to_vec()).collect();
        // The first object may lack a field that others have, as a delete lacks a size.
        for name in options.columns().filter(|name| Some(*name) != options.key.as_ref()) {
            if name.parse::<usize>().is_err() && field(first, name.trim().as_bytes()).is_none() {
                names.push(name.trim().as_bytes().to_vec());
            }
        }
        let columns = Columns::choose(&names, options)?;
        columns.announce(Some(&names), builder);
        Ok(Self { names, columns })
    }

    fn read(&self, object: &Object<'_>, builder: &mut Builder<'_>) -> Taken {
        let Self { names, columns } = self;
        for (name, column) in [("power", columns.power), ("charges", columns.charges)] {
            if column.is_none() && field(object, name.as_bytes()).is_some() {
                return Err(Rejection::File(format!(
                    "this object has {name}, and the first has not"
                )));
            }
        }
        let values: Vec<Option<Cow<'_, str>>> =
            names.iter().map(|name| text(field(object, name)?)).collect();
        for at in [columns.key].into_iter().chain(columns.op) {
            if values[at].is_none() {
                return Err(format!(
                    "{} is missing, or is no string or number",
                    quoted(&names[at])
                )
                .into());
            }
        }
        columns.read(|at| values[at].as_deref().unwrap_or("").as_bytes(), builder)
    }
}

fn field<'a>(object: &Object<'a>, name: &[u8]) -> Option<&'a RawValue> {
    let in_any_case =
        || object.iter().find(|(other, _)| other.as_bytes().eq_ignore_ascii_case(name));
    object.get(str::from_utf8(name).ok()?).or_else(|| Some(in_any_case()?.1)).copied()
}

/// A string's text, or a number as it is written.
fn text(value: &RawValue) -> Option<Cow<'_, str>> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get())
            .map(Cow::Borrowed)
            .or_else(|_| serde_json::from_str(value.get()))
            .ok(),
        b'-' | b'0'..=b'9' => Some(value.get().into()),
        _ => None,
    }
}
