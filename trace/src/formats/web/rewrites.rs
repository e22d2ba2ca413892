//! nginx's `$uri` is the path after rewrites. Behind a front controller, every page has the same.

use grimoire_common::words::{count, quoted};

use crate::rejection::{Rejection, Taken};
use crate::tally::{MAX_KIND_CHARS, Tally};

const LEAST_REQUESTS: u64 = 3;

pub(super) struct Rewrites {
    /// The place of nginx's cache status.
    status: Option<usize>,
    lines: u64,
    requests: Tally,
    /// Those for which nginx had no file. An entry that has expired is no MISS.
    misses: Tally,
}

impl Rewrites {
    pub(super) fn new(status: Option<usize>) -> Self {
        Self { status, lines: 0, requests: Tally::default(), misses: Tally::default() }
    }

    pub(super) fn add<'l>(&mut self, key: &[u8], variable: impl Fn(usize) -> Option<&'l [u8]>) {
        self.lines += 1;
        // A script has a short path, and a tally would take long ones that begin alike for one.
        let Some(key) = str::from_utf8(key).ok().filter(|key| key.len() < MAX_KIND_CHARS) else {
            return;
        };
        self.requests.add(key, 1);
        if self.status.and_then(variable) == Some(b"MISS") {
            self.misses.add(key, 1);
        }
    }

    /// Fails if one key has a quarter of the requests, and yet keeps missing. If the log has no cache
    /// status, it is enough that the key names a script.
    pub(super) fn ensure_none(&self) -> Taken {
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
            "$uri is the path after rewrites, and {} requests have {}, which may be many pages. Log \
             $request_uri. If it is one object, pass --key key",
            count(requests),
            quoted(key)
        )))
    }
}
