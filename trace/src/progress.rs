//! The callback through which a long job reports its progress.

/// A long job calls this from time to time, on any thread, with a short progress message.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
