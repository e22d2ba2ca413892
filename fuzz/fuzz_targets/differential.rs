#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| grimoire_fuzz_bodies::differential(input));
