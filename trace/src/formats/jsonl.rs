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

/// How far an error lists the fields that there are.
const LISTED_DEPTH: usize = 2;
const LISTED_FIELDS: usize = 40;

struct Layout {
    names: Vec<Vec<u8>>,
    columns: Columns,
    /// The error for a TTL field that no object has had so far. Many objects may lack it.
    unseen_ttl: Option<String>,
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
            none => none.insert(Layout::new(&object, options, builder)?),
        };
        layout.read(&object, builder)
    })?;
    match layout.and_then(|layout| layout.unseen_ttl) {
        Some(cause) if !builder.has_enough() => Err(builder.file_error(cause.into())),
        _ => Ok(()),
    }
}

impl Layout {
    /// An object that lacks the key is a bad line, and the next is tried.
    fn new(
        first: &Object<'_>,
        options: &Options,
        builder: &mut Builder<'_>,
    ) -> Result<Self, String> {
        let is_name = |column: &&str| column.parse::<usize>().is_err();
        if let Some(key) = options.key.as_deref().map(str::trim).filter(is_name)
            && field(first, key.as_bytes()).is_none()
        {
            return Err(lacks(first, key.as_bytes()));
        }
        let mut names: Vec<Vec<u8>> = first.keys().map(|name| name.as_bytes().to_vec()).collect();
        // A field may be nested, or missing from the first object as a size is from a delete.
        for name in options.columns().map(str::trim).filter(is_name) {
            if !names.iter().any(|known| known.eq_ignore_ascii_case(name.as_bytes())) {
                names.push(name.into());
            }
        }
        let columns = Columns::choose(&names, options)?;
        columns.announce(Some(&names), builder);
        let unseen_ttl = columns.ttl.map(|at| lacks(first, &names[at]));
        Ok(Self { names, columns, unseen_ttl })
    }

    fn read(&mut self, object: &Object<'_>, builder: &mut Builder<'_>) -> Taken {
        let Self { names, columns, unseen_ttl } = self;
        unseen_ttl.take_if(|_| columns.ttl.is_some_and(|at| field(object, &names[at]).is_some()));
        // The only field of the first object is the key, unless that object was a stray.
        if names.len() == 1 && field(object, &names[0]).is_none() && field(object, b"key").is_some()
        {
            return Err(Rejection::File(
                "this object has key, and the first has not; choose with --key".to_owned(),
            ));
        }
        for (name, column) in [("power", columns.power), ("charges", columns.charges)] {
            if column.is_none() && field(object, name.as_bytes()).is_some() {
                return Err(Rejection::File(format!(
                    "this object has {name}, and the first has not"
                )));
            }
        }
        let values: Vec<Option<Cow<'_, str>>> =
            names.iter().map(|name| text(field(object, name)?)).collect();
        let read =
            columns.read(|at| values[at].as_deref().unwrap_or("").trim_ascii().as_bytes(), builder);
        let mut needed = columns.in_use().map(|(_, at)| at).filter(|&at| Some(at) != columns.ttl);
        match (read, needed.find(|&at| values[at].is_none())) {
            (Err(Rejection::Line(_)), Some(missing)) => Err(lacks(object, &names[missing]).into()),
            (read, _) => read,
        }
    }
}

/// The field with this name or, if there is none, the nested one that its dots lead to.
fn field<'a>(object: &Object<'a>, name: &[u8]) -> Option<&'a RawValue> {
    let own = |name: &[u8]| {
        let in_any_case =
            || object.iter().find(|(other, _)| other.as_bytes().eq_ignore_ascii_case(name));
        object.get(str::from_utf8(name).ok()?).or_else(|| Some(in_any_case()?.1)).copied()
    };
    own(name).or_else(|| {
        memchr::memchr_iter(b'.', name)
            .find_map(|dot| field(&nested(own(&name[..dot])?)?, &name[dot + 1..]))
    })
}

fn nested(value: &RawValue) -> Option<Object<'_>> {
    serde_json::from_str(value.get()).ok()
}

fn lacks(object: &Object<'_>, name: &[u8]) -> String {
    let paths = Vec::from_iter(paths(object, LISTED_DEPTH).iter().take(LISTED_FIELDS).map(quoted));
    format!(
        "{} is missing, or is no string or number; the fields are {}",
        quoted(name),
        paths.join(", ")
    )
}

/// The names of its fields, with those of nested objects after a dot.
fn paths(object: &Object<'_>, depth: usize) -> Vec<String> {
    let of_field =
        |(name, value): (&Cow<'_, str>, &&RawValue)| match nested(value).filter(|_| depth > 0) {
            Some(inner) => {
                paths(&inner, depth - 1).iter().map(|path| format!("{name}.{path}")).collect()
            }
            None => vec![name.to_string()],
        };
    object.iter().take(LISTED_FIELDS).flat_map(of_field).collect()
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
