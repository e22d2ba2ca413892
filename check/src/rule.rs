//! What a finding says of the rule that was broken.

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub words: &'static str,
    pub bridges: Vec<Bridge>,
}

/// What to do if a cache means to differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bridge {
    /// It follows "If".
    pub when: &'static str,
    pub in_rust: &'static str,
    pub for_a_program: &'static str,
}

impl Rule {
    pub(crate) fn plain(words: &'static str) -> Self {
        Self { words, bridges: Vec::new() }
    }
}

impl Bridge {
    pub(crate) const fn alike(when: &'static str, remedy: &'static str) -> Self {
        Self { when, in_rust: remedy, for_a_program: remedy }
    }
}
