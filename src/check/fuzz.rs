//! What the differential fuzz target does with an input.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Finding, Subject, play_script, swarm};

/// libFuzzer's own default is 4096.
const MAX_INPUT_BYTES: usize = 1 << 20;

/// Decodes an input, and holds the subject against the oracle on it.
pub fn play(subject: &mut dyn Subject, input: &[u8], shrink_time: Duration) -> Result<(), Finding> {
    let (calls, mode) = swarm::decode(input);
    play_script(subject, &calls, &[mode], &"a fuzzer's input", shrink_time)
}

/// An input that libFuzzer saved.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut input = Vec::new();
    crate::text::open(path)?.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut input)?;
    ensure!(input.len() <= MAX_INPUT_BYTES, "it is larger than the limit of 1 MiB");
    Ok(input)
}
