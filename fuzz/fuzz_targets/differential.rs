//! Every Grimoire must agree with the reference model.

#![no_main]

mod tuning;

use std::sync::LazyLock;

use grimoire_check::Contender;
use grimoire_check::internals::follow_the_rules;

static GRIMOIRES: LazyLock<Vec<Contender>> = LazyLock::new(grimoire_contenders::grimoires);

libfuzzer_sys::fuzz_target!(|input: &[u8]| follow_the_rules(&GRIMOIRES, input));
