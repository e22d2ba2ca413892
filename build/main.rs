//! Writes the modules to paste, and records the compiler and the commit for a report's provenance.

mod modules;

use std::path::Path;
use std::process::Command;

/// All that the command is built from.
const SOURCES: [&str; 9] = [
    "build",
    "src",
    "check/src",
    "common/src",
    "trace/src",
    "impls/grimoire/src",
    "impls/duel/src",
    "Cargo.toml",
    "Cargo.lock",
];

fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A package carries its commit in a file. Git is asked only of our own checkout, since it would
/// answer for any repository around us.
fn commit() -> Option<String> {
    if let Ok(info) = std::fs::read_to_string(".cargo_vcs_info.json") {
        return Some(
            info.split('"').skip_while(|word| *word != "sha1").nth(2)?.get(..12)?.to_owned(),
        );
    }
    Path::new(".git").exists().then_some(())?;
    let log = output("git", &["rev-parse", "--git-path", "logs/HEAD"])?;
    for path in SOURCES.into_iter().chain([&*log]) {
        if Path::new(path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    let changes = output("git", &[&["status", "--porcelain", "--"][..], &SOURCES].concat())?;
    let suffix = if changes.is_empty() { "" } else { ", with changes" };
    Some(output("git", &["rev-parse", "--short=12", "HEAD"])? + suffix)
}

fn main() {
    let rustc = std::env::var("RUSTC").ok().and_then(|rustc| output(&rustc, &["--version"]));
    let out = std::env::var_os("OUT_DIR").expect("cargo sets it");
    std::fs::write(Path::new(&out).join("modules.rs"), modules::all()).unwrap();
    println!("cargo::rerun-if-changed=src/caches");
    println!("cargo::rustc-env=GRIMOIRE_COMPILER={}", rustc.as_deref().unwrap_or("unknown"));
    println!("cargo::rustc-env=GRIMOIRE_COMMIT={}", commit().as_deref().unwrap_or("unknown"));
}
