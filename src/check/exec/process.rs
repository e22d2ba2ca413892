//! A child process that cannot block us, fill our memory, or outlive us.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Above the longest right answer, a `held` of thousands of long names.
pub(super) const MAX_LINE_BYTES: usize = 32 << 20;
const STDERR_TAIL_BYTES: usize = 2000;
const GRACE: Duration = Duration::from_millis(500);

/// The running child, or 0. It leads a process group, which a terminal's signals do not reach.
static RUNNING: AtomicU32 = AtomicU32::new(0);

pub(super) struct Process {
    child: Child,
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    /// Output received, of which the first `taken` bytes have been handed out as lines.
    pending: Vec<u8>,
    taken: usize,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

/// Why there is no next line.
pub(super) enum NoLine {
    Closed,
    TimedOut,
    TooLong,
}

impl Process {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        RUNNING.store(child.id(), Ordering::SeqCst);

        let (mut stdin, (input, batches)) =
            (child.stdin.take().expect("piped"), mpsc::channel::<String>());
        thread::spawn(move || {
            batches.iter().try_for_each(|batch| stdin.write_all(batch.as_bytes()))
        });

        let (stdout, (chunks, output)) =
            (child.stdout.take().expect("piped"), mpsc::sync_channel(64));
        thread::spawn(move || each_chunk(stdout, |chunk| chunks.send(chunk.to_vec()).is_ok()));

        let (pipe, stderr) =
            (child.stderr.take().expect("piped"), Arc::<Mutex<VecDeque<u8>>>::default());
        let tail = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || {
            each_chunk(pipe, |chunk| {
                let mut tail = tail.lock().expect("no holder panics");
                tail.extend(chunk);
                let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
                tail.drain(..excess);
                true
            });
        });
        Ok(Self {
            child,
            input: Some(input),
            output,
            pending: Vec::new(),
            taken: 0,
            stderr,
            stderr_reader,
        })
    }

    /// Never blocks. If the child has gone, reading tells.
    pub(super) fn send(&self, text: String) {
        self.input.iter().zip([text]).for_each(|(input, text)| drop(input.send(text)));
    }

    pub(super) fn next_line(&mut self, timeout: Duration) -> Result<&[u8], NoLine> {
        let (mut searched, mut waiting_since) = (self.taken, None);
        loop {
            if let Some(offset) = memchr::memchr(b'\n', &self.pending[searched..]) {
                let start = std::mem::replace(&mut self.taken, searched + offset + 1);
                return Ok(&self.pending[start..searched + offset]);
            }
            self.pending.drain(..std::mem::take(&mut self.taken));
            searched = self.pending.len();
            if searched > MAX_LINE_BYTES {
                return Err(NoLine::TooLong);
            }
            let waited = waiting_since.get_or_insert_with(Instant::now).elapsed();
            match self.output.recv_timeout(timeout.checked_sub(waited).ok_or(NoLine::TimedOut)?) {
                Ok(chunk) => self.pending.extend(chunk),
                Err(RecvTimeoutError::Timeout) => return Err(NoLine::TimedOut),
                Err(RecvTimeoutError::Disconnected) => return Err(NoLine::Closed),
            }
        }
    }

    /// Ends the input, and gives the child a moment to exit by itself.
    pub(super) fn finish(&mut self) -> Option<ExitStatus> {
        self.input = None;
        wait_briefly(|| self.child.try_wait().ok().flatten())
    }

    /// Kills it, and returns the end of its standard error.
    pub(super) fn last_words(mut self) -> String {
        self.kill();
        wait_briefly(|| self.stderr_reader.is_finished().then_some(()));
        let mut tail = self.stderr.lock().expect("no holder panics");
        String::from_utf8_lossy(tail.make_contiguous()).into_owned()
    }

    fn kill(&mut self) {
        kill_group(self.child.id());
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        RUNNING.store(0, Ordering::SeqCst);
        let _ = self.child.wait();
    }
}

/// For a signal handler: kills the running child, and all that it started.
pub fn kill_running() {
    kill_group(RUNNING.load(Ordering::SeqCst));
}

fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(leader as i32) {
        // It fails only if the group is gone already.
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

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
