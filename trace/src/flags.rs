//! Parsers for the values of the command-line flags in `Options`.

use std::fmt::Display;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use grimoire_common::words::number;
use strum::{EnumMessage, VariantArray};

/// Parses an enum's variant from its name. The variants' doc comments become the `--help` text.
pub fn one_of<T: VariantArray + EnumMessage + Display + Copy + Send + Sync>()
-> impl TypedValueParser<Value = T> {
    let values = T::VARIANTS.iter().map(|it| {
        it.get_documentation()
            .into_iter()
            .fold(PossibleValue::new(it.to_string()), PossibleValue::help)
    });
    PossibleValuesParser::new(values).map(|name| {
        let is_named = |it: &&T| it.to_string().eq_ignore_ascii_case(&name);
        *T::VARIANTS.iter().find(is_named).expect("clap has checked the name")
    })
}

pub(crate) fn filter(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) =
        text.split_once('=').ok_or("expected COLUMN=VALUE, as in target=cache")?;
    Ok((column.to_owned(), value.to_owned()))
}

pub(crate) fn status(text: &str) -> Result<u16, String> {
    number(text.trim(), "a status", 100, 999).map(|status| status as u16)
}

pub(crate) fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character, \"tab\" or \"space\""),
    }
}
