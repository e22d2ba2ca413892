//! Detects a log whose keys hide rewrites. nginx's `$uri` is the path after rewrites, so behind a
//! front controller such as `index.php`, every page has the same `$uri`.

use grimoire_common::words::{count, quoted};

use crate::rejection::{ReadResult, Rejection};
use crate::tally::{MAX_KIND_CHARS, Tally};

const LEAST_REQUESTS: u64 = 3;

pub(super) struct Rewrites {
    /// The index of the field with nginx's cache status.
    status: Option<usize>,
    lines: u64,
    requests: Tally,
    /// The requests with the status MISS. nginx logs an expired entry as EXPIRED, so it is not counted.
    misses: Tally,
}

impl Rewrites {
    pub(super) fn new(status: Option<usize>) -> Self {
        Self { status, lines: 0, requests: Tally::default(), misses: Tally::default() }
    }

    pub(super) fn add<'l>(&mut self, key: &[u8], variable: impl Fn(usize) -> Option<&'l [u8]>) {
        self.lines += 1;
        // Skip long paths. A script's path is short, and `Tally` merges long paths with the same prefix.
        let Some(key) = str::from_utf8(key).ok().filter(|key| key.len() < MAX_KIND_CHARS) else {
            return;
        };
        self.requests.add(key, 1);
        if self.status.and_then(variable) == Some(b"MISS") {
            self.misses.add(key, 1);
        }
    }

    /// Fails if one key has a quarter of the requests and yet keeps missing. If the log has no cache
    /// status, it is enough that the key looks like a script.
    pub(super) fn ensure_none(&self) -> ReadResult {
        let Some(&(key, requests)) = self.requests.kinds().first() else { return Ok(()) };
        let misses = self.misses.kinds().iter().find(|it| it.0 == key).map_or(0, |it| it.1);
        let is_many_pages = match self.status {
            Some(_) => misses >= LEAST_REQUESTS.max(requests / 50),
            None => key.ends_with(".php") || key.ends_with("cgi") || key.contains("/index."),
        };
        if !is_many_pages || requests < LEAST_REQUESTS.max(self.lines / 4) {
            return Ok(());
        }
        Err(Rejection::fatal(format!(
            "$uri is the path after rewrites, and {} requests have the path {}, which may stand for many \
             pages. Log $request_uri instead. If that path really is one object, pass --key key",
            count(requests),
            quoted(key)
        )))
    }
}
