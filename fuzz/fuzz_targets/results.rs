#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| grimoire_lab::fuzz_targets::results(input));
