#![no_main]

#[path = "../../tests/adapter/mod.rs"]
mod adapter;

use adapter::Mine;
use grimoire_check::{Tracked, fuzz_plain};

libfuzzer_sys::fuzz_target!(|data: &[u8]| fuzz_plain::<Mine<Tracked>>(data));
