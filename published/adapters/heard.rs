//! Where an adapter's listener writes.

use std::sync::{Arc, Mutex};

use grimoire_check::{NotOffered, Tracked};

#[derive(Clone, Default)]
pub struct Heard(Arc<Mutex<Vec<(u64, u64)>>>);

impl Heard {
    pub fn note(&self, key: &Tracked, value: &Tracked) {
        self.0.lock().unwrap().push((key.get(), value.get()));
    }

    pub fn take(&self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Ok(std::mem::take(&mut self.0.lock().unwrap()))
    }
}
