//! The error that a reader returns for a bad line, or for a file that it cannot read at all.

pub(crate) struct Rejection {
    pub(crate) cause: String,
    /// The line at fault. `None` means the line that is being read, if there is one.
    pub(crate) line: Option<u64>,
    /// Whether the error is about a limit or the whole file. `--skip-bad-lines` skips only other errors.
    pub(crate) is_fatal: bool,
}

pub(crate) type ReadResult<T = ()> = Result<T, Rejection>;

impl Rejection {
    pub(crate) fn fatal(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), line: None, is_fatal: true }
    }

    pub(crate) fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        Self { cause, line: None, is_fatal: false }
    }
}
