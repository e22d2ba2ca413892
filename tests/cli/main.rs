//! The `grimoire` command, as its users run it.

mod advice;
mod check;
mod compare;
mod duel;
mod hunt;
mod logs;
mod pasted;
mod pick;
mod plain;
mod run;
mod stored;
mod threads;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const GRIMOIRE: &str = env!("CARGO_BIN_EXE_grimoire");

/// An empty folder to run in.
struct Folder(TempDir);

struct Output {
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    /// With a stored run, named `old`.
    fn with_old(stored: &[u8]) -> Self {
        let folder = Self::new();
        fs::write(folder.0.path().join("old"), stored).unwrap();
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GRIMOIRE);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.0)
            .env("GRIMOIRE", GRIMOIRE);
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{out}\n{err}");
        Output { out, err }
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments, 0).out).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        has(&self.run(arguments, 2).err, cause);
    }
}

#[track_caller]
fn has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
