//! Builds the Node command with which `check --class` runs a JavaScript or TypeScript class.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

const HOST: &str = include_str!("../../impls/typescript/host.mjs");

/// The command that runs a file's `class Grimoire`. The host script itself reports a Node that is too old.
pub fn class_host(file: &Path) -> Result<Command> {
    let help = Command::new("node").arg("--help").output();
    let help =
        help.context("--class needs Node 22.18 or later, and there is no `node` on the PATH")?;
    // With this flag, some versions of Node also run TypeScript features that generate code, such as enums.
    let transform = Some("--experimental-transform-types");
    let transform = transform.filter(|flag| String::from_utf8_lossy(&help.stdout).contains(flag));

    let mut command = Command::new("node");
    command.args(transform).args(["--no-warnings", "--input-type=module", "--eval", HOST]);
    command.args(["--", "host.mjs"]).arg(file);
    Ok(command)
}
