//! Shrinking passes that simplify the keys of a failing script.

use indexmap::IndexSet;

use super::shrinker::{Progress, Shrinker};
use crate::script::{Call, Key};

impl Shrinker<'_> {
    /// In order of first appearance.
    pub(super) fn keys(&self) -> IndexSet<Key> {
        self.calls().iter().filter_map(Call::entry).cloned().collect()
    }

    fn attempt_renamed(&mut self, rename: impl Fn(&Key) -> Key) -> Progress<bool> {
        self.attempt_mapped(|_, call| {
            Some(Call { key: call.entry().map_or(Key::NONE, &rename), ..*call })
        })
    }

    /// Tells whether the keys are now the plainest.
    pub(super) fn rename_all(&mut self) -> Progress<bool> {
        let (keys, spelling) = (self.keys(), self.model.keys);
        let plainest = |key: &Key| spelling.plainest(keys.get_index_of(key).unwrap_or(0));
        Ok(keys.iter().all(|key| *key == plainest(key)) || self.attempt_renamed(plainest)?)
    }

    pub(super) fn simplify_keys(&mut self) -> Progress {
        if self.rename_all()? {
            return Ok(());
        }
        let plainness = |key: &Key| (key.to_string().len(), key.to_string());
        for old in &self.keys() {
            let taken = self.keys();
            self.check_time()?;
            let new = (0..).map(|at| self.model.keys.plainest(at)).find(|it| !taken.contains(it));
            if let Some(new) = new.filter(|new| plainness(new) < plainness(old)) {
                self.attempt_renamed(|key| if key == old { &new } else { key }.clone())?;
            }
        }
        // The names that are left matter by their length, or by what they share.
        let longest = self.keys().iter().map(|key| key.name().len()).max().unwrap_or(0);
        for cut in (0..17).rev().map(|power| 1 << power).filter(|&cut| cut < longest) {
            // From the front, the middle and the back.
            for place in [0, 1, 2] {
                let shorten = |key: &Key| match (key.name(), key.name().len().checked_sub(cut)) {
                    (name, Some(kept @ 1..)) if name.is_ascii() => {
                        let start = kept * place / 2;
                        [&name[..start], &name[start + cut..]].concat().as_str().into()
                    }
                    _ => key.clone(),
                };
                while self.attempt_renamed(shorten)? {}
            }
        }
        Ok(())
    }
}
