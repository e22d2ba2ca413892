//! How long work tells its caller how far it is.

/// Long work calls this now and then, from any thread, with a few words on how far it is.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
