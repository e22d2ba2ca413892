//! What a differential fuzz target does with an input.

mod decode;

use std::hash::BuildHasher;
use std::path::PathBuf;

use self::decode::decode;
use crate::compare::compare_all;
use crate::plan::SHRINK_TIME;
use crate::script::Dialect;
use crate::subject::{Failure, Limit, Subject};
use crate::{Contender, Finding, LabHasher};

/// Decodes an input, and holds a subject against the oracle on it.
pub fn play(subject: &mut dyn Subject, input: &[u8]) -> Result<(), Failure> {
    let (calls, mode) = decode(input, subject.dialect());
    let outcome = subject.compare(&calls, mode, Limit::default());
    outcome.map(drop).map_err(|wrong| Failure::new(&calls, mode, wrong, "a fuzzer's input"))
}

/// Panics with the finding if a contender goes wrong on an input.
pub fn follows_the_rules(mut contender: &Contender, input: &[u8]) {
    if let Err(failure) = play(&mut contender, input) {
        let finding = Finding::shrunk(&mut contender, failure, SHRINK_TIME);
        panic!("{} is WRONG. {finding}{}", contender.name(), save(&finding));
    }
}

/// The same for several Grimoires, which share one pass of the oracle.
pub fn agree_with_oracle(contenders: &[Contender], input: &[u8]) {
    let (calls, mode) = decode(input, Dialect::Grimoire);
    let Err(wrong) = compare_all(contenders, &calls, mode, Limit::default()) else { return };
    contenders.iter().for_each(|contender| follows_the_rules(contender, input));
    panic!("a contender is WRONG, but not when played again: {wrong:?}");
}

/// Writes the script where libFuzzer writes the input, and says so. An input means something
/// only to this version's decoder, while a script lasts.
fn save(finding: &Finding) -> String {
    let arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let prefix =
        arguments.rev().find_map(|a| Some(a.strip_prefix("-artifact_prefix=")?.to_owned()));
    let Some(prefix) = prefix else { return String::new() };
    let script = finding.script();
    let digest = LabHasher::default().hash_one(&script);
    let path = PathBuf::from(format!("{prefix}script-{digest:016x}.txt"));
    match std::fs::write(&path, script) {
        Ok(()) => format!("\nThe script is {}", path.display()),
        Err(cause) => format!("\nThe script cannot be written to {}: {cause}", path.display()),
    }
}
