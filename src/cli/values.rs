//! Reads the values of flags that several subcommands have.

use std::fmt::Display;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// Reads one of an enum's variants, by its name. Their doc comments are the help.
pub(super) fn one_of<T: VariantArray + EnumMessage + Display + Copy + Send + Sync>()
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

pub(super) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 10000000")
}
