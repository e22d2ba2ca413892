//! `Cache` and `WeightedCache` must agree with a model on every method.

#![no_main]

#[path = "../../impls/grimoire/tests/model/caches/mod.rs"]
mod caches;

libfuzzer_sys::fuzz_target!(|input: &[u8]| caches::agree_with_model(input));
