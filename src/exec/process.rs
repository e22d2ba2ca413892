//! Runs a child process so that it cannot block the lab, fill the lab's memory, or keep running after the
//! lab exits.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// This exceeds the longest correct answer, which is a `held` list of over a hundred thousand long names.
pub(super) const MAX_LINE_BYTES: usize = 32 << 20;
const STDERR_TAIL_BYTES: usize = 2000;
const GRACE: Duration = Duration::from_millis(500);

type Child = Mutex<Box<dyn ChildWrapper>>;

/// The most recent child. The lock is held while a child starts, and `kill_running_and_exit` never releases
/// it.
static RUNNING: Mutex<Weak<Child>> = Mutex::new(Weak::new());

/// A child process. Each of its three pipes has its own thread, so that one pipe cannot block another.
pub(super) struct Process {
    child: Arc<Child>,
    input: Option<Sender<String>>,
    output: BufReader<Output>,
    line: Vec<u8>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

/// Why there is no next line.
pub(super) enum NoLine {
    Closed,
    TimedOut,
    TooLong,
}

/// The child's standard output, as a reader that gives up at a deadline.
struct Output {
    chunks: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
    deadline: Instant,
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let left = self.deadline.saturating_duration_since(Instant::now());
            match self.chunks.recv_timeout(left) {
                Ok(chunk) => self.unread = chunk.into(),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.unread.read(buffer)
    }
}

impl Process {
    pub(super) fn spawn(command: &mut CommandWrap) -> io::Result<Self> {
        command.command_mut().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut running = locked(&RUNNING);
        let mut child = command.spawn()?;

        let mut stdin = child.stdin().take().expect("it is piped");
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));

        let stdout = child.stdout().take().expect("it is piped");
        let (sender, chunks) = mpsc::sync_channel(64);
        thread::spawn(move || each_chunk(stdout, |chunk| sender.send(chunk.to_vec()).is_ok()));
        let output = Output { chunks, unread: VecDeque::new(), deadline: Instant::now() };

        let pipe = child.stderr().take().expect("it is piped");
        let stderr = Arc::<Mutex<VecDeque<u8>>>::default();
        let tail = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || keep_tail(pipe, &tail));

        let child = Arc::new(Mutex::new(child));
        *running = Arc::downgrade(&child);
        let (input, output) = (Some(input), BufReader::new(output));
        Ok(Self { child, input, output, line: Vec::new(), stderr, stderr_reader })
    }

    /// Queues input without blocking. If the child has exited, the next read reports that.
    pub(super) fn send(&self, text: String) {
        if let Some(input) = &self.input {
            let _ = input.send(text);
        }
    }

    pub(super) fn next_line(&mut self, timeout: Duration) -> Result<&[u8], NoLine> {
        self.output.get_mut().deadline = Instant::now() + timeout;
        self.line.clear();
        let mut bounded = (&mut self.output).take(MAX_LINE_BYTES as u64);
        match bounded.read_until(b'\n', &mut self.line) {
            Err(_) => Err(NoLine::TimedOut),
            Ok(_) if self.line.ends_with(b"\n") => Ok(self.line.trim_ascii_end()),
            Ok(MAX_LINE_BYTES) => Err(NoLine::TooLong),
            Ok(_) => Err(NoLine::Closed),
        }
    }

    /// Ends the input, and gives the child a moment to exit by itself.
    pub(super) fn finish(&mut self) -> Option<ExitStatus> {
        self.input = None;
        wait_briefly(|| locked(&self.child).try_wait().ok().flatten())
    }

    /// Kills the child, and returns the end of its standard error.
    pub(super) fn kill_and_read_stderr(self) -> String {
        kill(&self.child);
        wait_briefly(|| self.stderr_reader.is_finished().then_some(()));
        String::from_utf8_lossy(locked(&self.stderr).make_contiguous()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill(&self.child);
        let _ = locked(&self.child).wait();
        // If a signal handler killed the child in order to exit, block here, so that its death is not
        // reported as a bug.
        drop(locked(&RUNNING));
    }
}

/// Kills the running child and all that it started. No other child starts before we exit.
#[cfg(unix)]
pub(super) fn kill_running_and_exit(status: i32) -> ! {
    let running = locked(&RUNNING);
    if let Some(child) = running.upgrade() {
        kill(&child);
    }
    std::process::exit(status)
}

fn kill(child: &Child) {
    // It fails only if the child is gone already.
    let _ = locked(child).start_kill();
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

fn keep_tail(pipe: impl Read, tail: &Mutex<VecDeque<u8>>) {
    each_chunk(pipe, |chunk| {
        let mut tail = locked(tail);
        tail.extend(chunk);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
        true
    });
}

/// Reads until the pipe closes or `take` returns false.
fn each_chunk(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; 1 << 16];
    while pipe.read(&mut buffer).is_ok_and(|read| read > 0 && take(&buffer[..read])) {}
}

fn wait_briefly<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match poll() {
            None if start.elapsed() < GRACE => thread::sleep(Duration::from_millis(1)),
            outcome => return outcome,
        }
    }
}
