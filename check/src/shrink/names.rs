//! Plainer names.

use std::collections::{HashMap, HashSet};

use super::{Shrinker, Step};
use crate::script::Call;

impl Shrinker<'_> {
    /// In order of first appearance.
    pub(super) fn names(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.calls()
            .iter()
            .filter_map(Call::name)
            .filter(|name| seen.insert(*name))
            .map(Into::into)
            .collect()
    }

    fn attempt_renamed(&mut self, rename: impl Fn(&str) -> String) -> Step<bool> {
        self.attempt_mapped(|_, call| Some(call.renamed(&rename(call.name().unwrap_or_default()))))
    }

    /// Tells whether the names are now a, b, c and so on, or the keys 1, 2, 3.
    pub(super) fn rename_all(&mut self) -> Step<bool> {
        let plain: HashMap<String, String> =
            self.names().into_iter().zip((0..).map(|at| self.dialect.name(at).into())).collect();
        Ok(plain.iter().all(|(old, new)| old == new)
            || self.attempt_renamed(|name| plain.get(name).cloned().unwrap_or_default())?)
    }

    pub(super) fn simplify_names(&mut self) -> Step {
        if self.rename_all()? {
            return Ok(());
        }
        let names = self.names();
        for old in &names {
            let taken: HashSet<String> = self.names().into_iter().collect();
            self.check_time()?;
            let new =
                (0..).map(|at| self.dialect.name(at).to_string()).find(|new| !taken.contains(new));
            if let Some(new) = new.filter(|new| (new.len(), new) < (old.len(), old)) {
                self.attempt_renamed(|name| if name == old { &new } else { name }.to_owned())?;
            }
        }
        if self.dialect.is_plain() {
            return Ok(());
        }
        // The names that are left matter by their length, or by what they share.
        for cut in (0..17).rev().map(|power| 1 << power) {
            // From the front, the middle and the back.
            for place in [0, 1, 2] {
                let shorten = |name: &str| match name.len().checked_sub(cut) {
                    Some(kept @ 1..) if name.is_ascii() => {
                        let start = kept * place / 2;
                        [&name[..start], &name[start + cut..]].concat()
                    }
                    _ => name.to_owned(),
                };
                while self.attempt_renamed(shorten)? {}
            }
        }
        Ok(())
    }
}
