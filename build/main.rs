//! The build script. It generates the cache modules that `pick` hands to users, and records the compiler
//! version and the commit for reports.

mod modules;

use std::path::Path;
use std::process::Command;

/// The sources of the `grimoire` command. An uncommitted change in any of them is noted in reports.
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

/// A packaged crate has its commit in a file. Otherwise git is asked, but only if this folder is itself a
/// checkout, because git would also answer for any enclosing repository.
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
