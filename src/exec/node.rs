//! Runs a JavaScript or TypeScript class under Node.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

const HOST: &str = include_str!("../../impls/typescript/host.mjs");

/// The command that serves the `class Grimoire` of a file. The host itself refuses an old Node.
pub fn class_host(file: &Path) -> Result<Command> {
    let help = Command::new("node").arg("--help").output();
    let help =
        help.context("--class needs Node 22.18 or later, and there is no `node` on the PATH")?;
    // Some versions can also run the TypeScript that is more than types, such as enums.
    let transform = Some("--experimental-transform-types");
    let transform = transform.filter(|flag| String::from_utf8_lossy(&help.stdout).contains(flag));

    let mut command = Command::new("node");
    command.args(transform).args(["--no-warnings", "--input-type=module", "--eval", HOST]);
    command.args(["--", "host.mjs"]).arg(file);
    Ok(command)
}
