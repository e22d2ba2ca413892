#![no_main]

use std::sync::LazyLock;

use grimoire_check::{Contender, fuzzing, roster};

static ROSTER: LazyLock<Vec<Contender>> = LazyLock::new(roster::roster);

libfuzzer_sys::fuzz_target!(|input: &[u8]| fuzzing::agree_with_oracle(&ROSTER, input));
