//! Runs one input of a fuzz target: decodes it into a script, and compares each cache with its model.

mod decode;

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::PathBuf;

use self::decode::decode;
use crate::api::contender::Contender;
use crate::api::finding::Finding;
use crate::api::hashers::LabHasher;
use crate::judge::crashes;
use crate::judge::limit::Limit;
use crate::judge::under_test::{CacheUnderTest, offered};
use crate::script::{Call, Verbs};
use crate::shrink::{SHRINK_TIME, shrunk};

const ORIGIN: &str = "a fuzzer's input";

/// Decodes an input, and compares a cache with its model on those calls. Returns the script that passed.
pub fn play_input(cache: &mut dyn CacheUnderTest, input: &[u8]) -> Result<Vec<Call>, Finding> {
    let (calls, mode) = decode(input, &cache.model(), &offered(cache, Limit::default())?);
    cache.compare(&calls, mode, Limit::default()).map_err(|it| it.found_by(ORIGIN))?;
    Ok(calls)
}

/// Panics with the finding if a contender goes wrong on an input. The contenders must all have the
/// same model.
pub fn follow_the_rules(contenders: &[Contender], input: &[u8]) {
    if cfg!(fuzzing) {
        crashes::leave_to_the_fuzzer();
    }
    let model = &contenders[0].model;
    let (calls, mode) = decode(input, model, &verbs_of(&contenders[0]));
    let Err(wrong) = Contender::compare_all(contenders, model, &calls, mode, Limit::default())
    else {
        return;
    };
    // A lone contender is named even if its failure does not repeat.
    let alone = (contenders.len() == 1).then(|| wrong.clone().found_by(ORIGIN));
    for mut contender in contenders {
        if let Some(finding) = alone.clone().or_else(|| play_input(&mut contender, input).err()) {
            accuse(contender, finding);
        }
    }
    panic!("a contender is WRONG, but the failure did not repeat: {wrong:?}");
}

/// The calls that a contender offers. They are found once, since that costs as much as ten inputs.
fn verbs_of(mut contender: &Contender) -> Verbs {
    thread_local!(static BY_NAME: RefCell<HashMap<String, Verbs>> = RefCell::default());
    if let Some(verbs) = BY_NAME.with_borrow(|known| known.get(contender.name()).cloned()) {
        return verbs;
    }
    let verbs =
        offered(&mut contender, Limit::default()).unwrap_or_else(|it| accuse(contender, it));
    BY_NAME.with_borrow_mut(|known| known.insert(contender.name().to_owned(), verbs.clone()));
    verbs
}

fn accuse(mut contender: &Contender, finding: Finding) -> ! {
    eprintln!("{} failed. Shrinking its script, for up to {SHRINK_TIME:?}.", contender.name());
    let finding = shrunk(&mut contender, finding, SHRINK_TIME);
    panic!("{} is WRONG. {finding}{}", contender.name(), save(&finding))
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
        Ok(()) => format!("\nThe script is saved in {}", path.display()),
        Err(cause) => format!("\nThe script cannot be written to {}: {cause}", path.display()),
    }
}
