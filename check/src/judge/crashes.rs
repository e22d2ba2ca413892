//! Turns a segmentation fault, an abort or a stack overflow into a finding.
//!
//! Once a cache has crashed, the heap may be damaged, so the process cannot be trusted to shrink anything. The
//! signal handler therefore only restarts the program, with an environment variable set. The second run
//! generates the same scripts and forks for each, so a crash ends only the child process that ran the script.

#![allow(unsafe_code, reason = "signal handlers and fork have no safe form")]

use std::ffi::{CString, OsString, c_char, c_int};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{env, mem, ptr};

use super::choices::Choices;
use super::mode::{Mode, Reach};
use super::panics::{echo, start_echoing};
use super::problem::{Kind, abridged};
use crate::api::finding::Finding;
use crate::script::Call;

/// If this is set, each script runs in its own process. After a crash, its value is the id of this process.
const VARIABLE: &str = "GRIMOIRE_ISOLATE";
/// glibc then overwrites freed memory, so that a use after free shows in a short script.
const OVERWRITING: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0");
/// The other variables that the second run is given, unless the user has set them. With more test threads, a
/// child could wait for ever on a lock that another test held at the fork.
const SETTINGS: [(&str, &str); 2] = [("RUST_TEST_THREADS", "1"), OVERWRITING];
const SIGNALS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGFPE, libc::SIGABRT];
const RESTARTING: &str = "\nA cache crashed during its check. This program now restarts, and runs each test \
    script in a separate process, to find the script that causes the crash.\n";
const NOT_AGAIN: &str = "\nA cache crashed during its check, but after the restart no script crashed it again. \
    If a finding is printed above, that bug may be the cause. A sanitizer or Miri can tell more.";
/// Begins the text of a problem, which is the last thing that a child process writes.
const PROBLEM: &str = "\u{1}problem ";
const MOST_LAST_WORDS: usize = 8;

static GUARDS: AtomicUsize = AtomicUsize::new(0);
static RESTART: OnceLock<Restart> = OnceLock::new();
static HAS_CRASHED_AGAIN: AtomicBool = AtomicBool::new(false);
static IS_ISOLATING: OnceLock<bool> = OnceLock::new();

/// Whether each script runs in its own process. If so, checks must run one at a time, since a child would wait
/// for ever on a lock that another check held at the fork. If not, the first call installs the signal handler.
pub fn is_isolating() -> bool {
    *IS_ISOLATING.get_or_init(|| {
        let value = env::var_os(VARIABLE).filter(|value| !value.is_empty());
        match &value {
            // SAFETY: it is given a plain function.
            Some(id) if *id == *std::process::id().to_string() => {
                _ = unsafe { libc::atexit(never_pass) }
            }
            Some(_) => {}
            None => Restart::prepare(),
        }
        value.is_some()
    })
}

/// A fuzzer has signal handlers of its own, which save the input.
pub(crate) fn leave_to_the_fuzzer() {
    IS_ISOLATING.get_or_init(|| false);
}

/// Notes for a finding, on how this run differs from a normal one.
pub(crate) fn caveats(kind: Kind) -> String {
    let (name, value) = OVERWRITING;
    if kind == Kind::Hung && is_isolating() {
        "The script ran in a forked process, which lacks the threads that other tests have started. If the \
            cache needs such a thread, for example a shared async runtime, run this test alone.\n"
            .into()
    } else if env::var_os(name).is_some_and(|it| it == value) {
        format!(
            "This run had glibc overwrite freed memory. If you cannot reproduce the failure, set {name}={value}\n"
        )
    } else {
        String::new()
    }
}

/// While a guard lives, a crash on any thread is blamed on a cache, since a damaged heap can show anywhere.
pub(crate) struct Guard(());

pub(crate) fn guard() -> Guard {
    is_isolating();
    GUARDS.fetch_add(1, Ordering::Relaxed);
    Guard(())
}

impl Drop for Guard {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Everything that the signal handler needs, prepared in advance since the handler must not allocate.
struct Restart {
    program: CString,
    /// Each holds the addresses of C strings that are never freed, and then a 0.
    arguments: Vec<usize>,
    environment: Vec<usize>,
    earlier_actions: [libc::sigaction; SIGNALS.len()],
}

impl Restart {
    fn prepare() {
        let c_string = |text: OsString| CString::new(text.into_vec()).unwrap_or_default();
        let list = |texts: Vec<OsString>| {
            let addresses = texts.into_iter().map(|it| c_string(it).into_raw().expose_provenance());
            addresses.chain([0]).collect()
        };
        let Ok(program) = env::current_exe() else { return };
        let settings = SETTINGS.into_iter().filter(|(name, _)| env::var_os(name).is_none());
        let settings = settings.map(|(name, value)| (name.into(), value.into()));
        let id = (VARIABLE.into(), std::process::id().to_string().into());
        let variables =
            env::vars_os().filter(|(name, _)| name != VARIABLE).chain(settings).chain([id]);
        // SAFETY: a `sigaction` may be all zeros, and the handler calls only what a handler may.
        let earlier_actions = SIGNALS.map(|signal| unsafe {
            let [mut action, mut earlier]: [libc::sigaction; 2] = mem::zeroed();
            action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
            // A full stack has no room for the handler, and a blocked signal would stay so in the second run.
            action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
            libc::sigaction(signal, &action, &mut earlier);
            earlier
        });
        RESTART.get_or_init(|| Self {
            program: c_string(program.into()),
            arguments: list(env::args_os().collect()),
            environment: list(
                variables.map(|(name, value)| [name, value].join("=".as_ref())).collect(),
            ),
            earlier_actions,
        });
    }
}

extern "C" fn on_crash(signal: c_int) {
    let Some(Restart { program, arguments, environment, earlier_actions }) = RESTART.get() else {
        return;
    };
    let [arguments, environment] =
        [arguments, environment].map(|it| it.as_ptr().cast::<*const c_char>());
    // SAFETY: a signal handler may make these calls, and all that they read lives for ever.
    unsafe {
        if GUARDS.load(Ordering::Relaxed) > 0 {
            libc::write(libc::STDERR_FILENO, RESTARTING.as_ptr().cast(), RESTARTING.len());
            libc::execve(program.as_ptr(), arguments, environment);
        }
        // When the handler returns, the crash happens again, and the earlier handler deals with it.
        if let Some(at) = SIGNALS.iter().position(|&it| it == signal) {
            libc::sigaction(signal, &earlier_actions[at], ptr::null_mut());
        }
    }
}

/// Fails the run that follows a crash, if that run did not reproduce the crash.
extern "C" fn never_pass() {
    if !HAS_CRASHED_AGAIN.load(Ordering::Relaxed) {
        _ = io::Write::write_all(&mut io::stderr(), format!("{NOT_AGAIN}\n").as_bytes());
        // SAFETY: the program is ending anyway.
        unsafe { libc::_exit(1) }
    }
}

/// What a child leaves in shared memory: how far it got, or the length of its finding and what is wrong.
/// It points only at what the parent had before the fork.
type Outcome = Option<Result<Reach, (usize, Kind)>>;

/// Runs a script with `play`, and returns a finding even if the cache crashes.
pub(crate) fn survive(
    (calls, mode, choices): (&[Call], Mode, &Choices),
    play: impl FnOnce() -> Result<Reach, Finding>,
) -> Result<Reach, Finding> {
    let _guard = guard();
    if !is_isolating() {
        return play();
    }
    let (outcome, output, status) = in_a_child(play).expect("the system can start a process");
    let (output, text) = output.split_once(PROBLEM).unwrap_or((&output, ""));
    let lines =
        Vec::from_iter(output.lines().filter(|it| !choices.take_line(it) && !it.is_empty()));
    match outcome {
        Some(Ok(reach)) => Ok(reach),
        Some(Err((length, kind))) => {
            let text = text.strip_suffix('\n').unwrap_or(text);
            Err(Finding::new(&calls[..length], mode, kind.saying(text)))
        }
        None => {
            HAS_CRASHED_AGAIN.store(true, Ordering::Relaxed);
            let last_words = lines[lines.len().saturating_sub(MOST_LAST_WORDS)..].iter();
            let last_words =
                String::from_iter(last_words.map(|it| format!("\n  | {}", abridged(it))));
            let how = format!("it crashed its process ({status}){last_words}");
            Err(Finding::new(calls, mode, Kind::Crashed.saying(how)))
        }
    }
}

/// Also returns what the child wrote to its standard error, and how it ended.
fn in_a_child(
    play: impl FnOnce() -> Result<Reach, Finding>,
) -> io::Result<(Outcome, String, ExitStatus)> {
    let (mut reader, writer) = io::pipe()?;
    let (size, sharing) = (size_of::<Outcome>(), libc::MAP_SHARED | libc::MAP_ANON);
    // SAFETY: the page is new, and is read only after the child, its one other user, has ended. The
    // child never returns, so it runs none of the parent's destructors.
    unsafe {
        let page =
            libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, sharing, -1, 0);
        if page == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let shared = page.cast::<Outcome>();
        shared.write(None);
        let child = libc::fork();
        if child == 0 {
            libc::dup2(writer.as_raw_fd(), libc::STDERR_FILENO);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            start_echoing();
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(play));
            shared.write(outcome.ok().map(|outcome| {
                outcome.map_err(|Finding { calls, problem, .. }| {
                    echo(format_args!("{PROBLEM}{}", problem.text));
                    (calls.len(), problem.kind)
                })
            }));
            libc::_exit(0);
        } else if child < 0 {
            return Err(io::Error::last_os_error());
        }
        drop(writer);
        let (mut output, mut status) = (Vec::new(), 0);
        reader.read_to_end(&mut output)?;
        while libc::waitpid(child, &mut status, 0) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        let outcome = shared.read();
        libc::munmap(page, size);
        Ok((outcome, String::from_utf8_lossy(&output).into_owned(), ExitStatus::from_raw(status)))
    }
}
