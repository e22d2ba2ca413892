//! Why a line, or a whole file, was not taken.

pub(crate) struct Rejection {
    pub(crate) cause: String,
    /// `None` for the line that is being read, if there is one.
    pub(crate) line: Option<u64>,
    /// Whether a limit is reached or the whole file is in doubt. `--skip-bad-lines` passes over the rest.
    pub(crate) is_fatal: bool,
}

pub(crate) type Taken = Result<(), Rejection>;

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
