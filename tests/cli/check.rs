//! Tests of `grimoire check`, on built-in caches and on external programs.

use crate::{Folder, has};

#[test]
fn a_saved_finding_runs_and_fails_only_the_faulty_contender() {
    let folder = Folder::new();
    let output = folder.run("check --impl UnbindingIsAUse --save found", 1);
    has(&output.out, "Rule: Binding, unbinding and failed calls are not uses");
    let faulty = folder.run("run --impl UnbindingIsAUse found", 0).out;
    assert_ne!(folder.run("run found", 0).out, faulty);
    folder.run("check --script found", 0);
    folder.run("check --script found --impl UnbindingIsAUse", 1);
}

#[test]
fn an_artifact_is_shrunk_like_any_finding() {
    let folder = Folder::new().with("crash", "000;00");
    let out = folder.run("check --artifact crash --impl EqualNewcomerRefused", 1).out;
    has(&out, "shrunk to 3 calls");
    folder.run("check --artifact crash", 0);

    // A sanitizer may have seen what the lab cannot.
    folder.run("check --artifact crash --impl slab --save played", 0);
    folder.run("check --script played --impl EqualNewcomerRefused", 1);
}

#[test]
fn memory_that_outlives_a_cache_is_a_finding_with_a_script() {
    let folder = Folder::new().with("leak", "100;00");
    let out = folder.run("check --artifact leak --impl ForgetsABlock --save found", 1).out;
    has(&out, "left 40 bytes allocated\nRule: Once a cache is dropped");
    folder.run("check --script found --impl ForgetsABlock", 1);
    // moka frees its garbage in batches, and a pool levels off.
    for cache in ["btreemap", "moka", "KeepsAPool"] {
        folder.run(&format!("check --artifact leak --impl {cache} --save found"), 0);
    }
    assert_eq!(folder.read("found"), "new 3\n");
}

#[test]
fn the_search_for_a_large_leak_does_not_use_up_the_memory() {
    let folder = Folder::new().with("script", "new 3\nprepare a 1 1\ncast a\nheld");
    has(&folder.run("check --script script --impl ForgetsATable", 1).out, "script left 33,55");
}

#[cfg(unix)]
mod foreign {
    use super::*;

    fn check(program: &str, status: i32) -> (Folder, String) {
        let folder = Folder::new().with("program", program);
        let output =
            folder.run("check --exec 'sh program' --seconds 0.2 --timeout 3 --save found", status);
        (folder, output.out + &output.err)
    }

    #[test]
    fn a_correct_program_passes_in_one_process() {
        let (folder, output) = check("echo started >> log; exec \"$GRIMOIRE\" run -", 0);
        has(&output, "named cases");
        assert_eq!(folder.read("log"), "started\n");
    }

    #[test]
    fn a_wrong_program_gets_a_shrunk_script() {
        let (folder, output) = check("exec \"$GRIMOIRE\" run --impl WeakerNewcomerAccepted -", 1);
        has(&output, "expected: false\n  actual:   true");
        assert_eq!(folder.read("found"), "new 1\nprepare a 2 1\nprepare b 1 1\n");
    }

    #[test]
    fn a_program_that_misbehaves_is_described() {
        for (program, description) in [
            ("echo oops >&2; exit 3", "(exit status: 3)\nThe end of its standard error:\n  | oops"),
            ("yes hello", "program wrote \"hello\", which is not an answer"),
            ("yes | tr -d '\\n'", "flooded its output"),
        ] {
            has(&check(program, 1).1, description);
        }
        has(&check("no-such-program", 2).1, "could not be run");
    }

    /// A folder with a named pipe, which is read for as long as a child holds it open.
    fn with_pipe() -> (Folder, std::thread::JoinHandle<String>) {
        let folder = Folder::new();
        let pipe = folder.0.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        (folder, std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap()))
    }

    #[test]
    fn a_program_that_hangs_is_killed_with_its_children() {
        let (folder, reader) = with_pipe();
        let program = "(sleep 60; echo survived) > pipe & wait";
        has(&folder.run(&format!("check --exec '{program}' --timeout 1"), 1).out, "timed out");
        assert_eq!(reader.join().unwrap(), "");
    }

    #[test]
    fn a_hang_is_reported_with_the_time_that_the_user_allows() {
        let program =
            "while read -r verb _; do case $verb in put) echo null;; get) sleep 60;; esac; done";
        let folder = Folder::new().with("program", program).with("s", "new 1\nput 1 1\nget 1");
        let check = "check --plain --exec 'sh program' --script s --timeout 1.5";
        has(&folder.run(check, 1).out, "no answer in 1.5s");
        let unshrunk = folder.run(&format!("{check} --shrink-seconds 0.01"), 1).out;
        has(&unshrunk, "at or before the last call: the program timed out");
    }

    #[test]
    fn a_signal_that_ends_the_check_ends_the_program_too() {
        for (signal, number) in
            [("INT", libc::SIGINT), ("QUIT", libc::SIGQUIT), ("TERM", libc::SIGTERM)]
        {
            // A background job ignores the first two, and so would its children, but for a handler.
            let always = std::sync::Arc::new(true.into());
            signal_hook::flag::register_conditional_default(number, always).unwrap();
            // The signal races the program's start, so one try says little.
            for _ in 0..20 {
                let (folder, reader) = with_pipe();
                let program =
                    format!("(kill -{signal} $PPID; sleep 60; echo survived) > pipe & wait");
                let output = folder.run(&format!("check --exec '{program}' --timeout 50"), 130);
                assert_eq!(reader.join().unwrap(), "");
                assert_eq!(output.out, "");
            }
        }
    }

    #[test]
    fn no_command_no_time_to_answer_and_a_number_too_large_are_usage_errors() {
        let folder = Folder::new().with("s", "new 1\nprepare a 1 9007199254740992");
        folder.refuses("check --exec ' '", "expected a command");
        folder.refuses("check --exec cat --timeout 0", "above 0");
        folder.refuses("check --exec cat --script s", "above 2^53 - 1");
    }

    #[test]
    fn a_fault_that_outlives_new_is_found_with_its_history() {
        let program = "while read -r line; do case $line in new*) [ $seen ] && continue; seen=1;; esac; \
                       echo \"$line\"; done | \"$GRIMOIRE\" run -";
        let (folder, _) = check(program, 1);
        assert_eq!(folder.read("found").matches("new").count(), 2);
    }

    #[test]
    fn the_time_covers_the_whole_check_and_the_output_says_how_far_it_got() {
        let (_, output) =
            check("\"$GRIMOIRE\" run - | while read -r a; do sleep 0.01; echo \"$a\"; done", 2);
        has(&output, "got through only");
    }

    #[test]
    fn an_ignored_hang_up_stays_ignored() {
        let folder = Folder::new().with("program", "kill -HUP $CHECKER; exec \"$GRIMOIRE\" run -");
        let line =
            "trap '' HUP; CHECKER=$$ exec \"$GRIMOIRE\" check --exec 'sh program' --seconds 0.3";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", line]).current_dir(&folder.0).env("GRIMOIRE", crate::GRIMOIRE);
        assert_eq!(shell.output().unwrap().status.code(), Some(0));
    }

    #[test]
    fn a_missing_node_is_named() {
        let output = Folder::new().command("check --class a.ts").env("PATH", "").output().unwrap();
        has(&String::from_utf8_lossy(&output.stderr), "needs Node 22.18 or later");
        assert_eq!(output.status.code(), Some(2));
    }
}
