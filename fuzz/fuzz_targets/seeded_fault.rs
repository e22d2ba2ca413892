//! `differential`, aimed at the seeded fault that `FAULT` names. It is meant to fail.

#![no_main]

mod tuning;

use std::sync::LazyLock;

use grimoire_check::Contender;
use grimoire_check::internals::{Fault, follow_the_rules};

static FAULTY: LazyLock<[Contender; 1]> = LazyLock::new(|| {
    let name = std::env::var("FAULT").unwrap_or_default();
    let fault = Fault::ALL.iter().find(|fault| fault.name() == name);
    [fault.expect("FAULT is a name from `grimoire faults --list`").contender()]
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| follow_the_rules(&*FAULTY, input));
