//! A pattern: a fill, then a few short loops of calls, each repeated in proportion to the capacity.

use std::fmt;

use grimoire_check::script::{Dialect, Verb};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

const MAX_PHASES: usize = 3;
const MAX_STEPS: usize = 3;
/// Where a capacity lies between two powers of two, in sixteenths of the upper. A hash table's
/// load follows from it.
const LOADS: [usize; 6] = [14, 14, 16, 12, 10, 9];

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub dialect: Dialect,
    pub load: usize,
    pub names: Names,
    pub fill: Numbers,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub steps: Vec<Step>,
    pub repeats: Repeats,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub verb: Verb,
    pub who: Who,
    /// Only a prepare has use for them.
    pub numbers: Numbers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    pub power: Power,
    pub one_charge: bool,
}

/// An enum whose variants each have a weight for drawing, and words. Those for a plain cache, where
/// they differ, come second and are printed by `{:#}`.
macro_rules! choice {
    ($name:ident { $($variant:ident: $weight:literal, $words:literal $(, $plain:literal)?;)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant),* }

        impl $name {
            fn draw(rng: &mut Pcg64Mcg) -> Self {
                let choices = [$((Self::$variant, $weight)),*];
                choices.choose_weighted(rng, |choice| choice.1).expect("there are weights").0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $($(Self::$variant if f.alternate() => $plain,)? Self::$variant => $words),* })
            }
        }
    };
}

choice!(Who {
    New: 1, "a new name", "a new key";
    Next: 4, "the next spell in turn", "the next key in turn";
    Oldest: 2, "the candidate", "the oldest key";
    Newest: 1, "the newest spell", "the newest key";
    Random: 2, "a random spell", "a random key";
    Forgotten: 2, "the spell just forgotten", "the key just forgotten";
    Bound: 1, "a bound spell", "a new key";
    Same: 1, "the same spell", "the same key";
});
choice!(Power {
    Equal: 6, "";
    Rising: 2, " at rising power";
    Falling: 1, " at falling power";
    Few: 2, " at one of a few powers";
    Scattered: 2, " at a random power";
    BelowAll: 3, " at a power below all others";
});
choice!(Names {
    Short: 6, "";
    Long: 1, "with long names: ", "with large keys in sequence: ";
    SharedPrefix: 1, "with names that share a long prefix: ", "with keys that share their low 32 bits: ";
});
choice!(Repeats {
    Once: 1, "once";
    Half: 3, "n/2 times";
    Each: 6, "n times";
    Thrice: 1, "3n times";
});

impl Repeats {
    pub fn at(self, capacity: usize) -> usize {
        match self {
            Self::Once => 1,
            Self::Half => capacity / 2,
            Self::Each => capacity,
            Self::Thrice => 3 * capacity,
        }
    }
}

impl Numbers {
    pub const PLAIN: Self = Self { power: Power::Equal, one_charge: false };

    fn draw(rng: &mut Pcg64Mcg) -> Self {
        Self { power: Power::draw(rng), one_charge: rng.random_ratio(1, 3) }
    }
}

/// A call that lists, copies or clears every entry is slow by its nature, and is never drawn.
fn weight(verb: Verb) -> u32 {
    match verb {
        Verb::Prepare | Verb::Put => 5,
        Verb::Cast | Verb::Get => 3,
        Verb::Bind | Verb::Remove => 2,
        Verb::Resize => 1,
        _ => u32::from(!verb.is_whole()),
    }
}

impl Step {
    /// Leans to the names with which a verb does something.
    fn draw(rng: &mut Pcg64Mcg, verbs: &[Verb], is_first: bool) -> Self {
        let verb = *verbs.choose_weighted(rng, |&verb| weight(verb)).expect("there are weights");
        let who = match verb {
            _ if !is_first && rng.random_ratio(1, 4) => Who::Same,
            Verb::Prepare | Verb::Put if rng.random_ratio(3, 5) => Who::New,
            Verb::Unbind if rng.random_ratio(1, 2) => Who::Bound,
            _ => Who::draw(rng),
        };
        let numbers = if verb == Verb::Prepare { Numbers::draw(rng) } else { Numbers::PLAIN };
        Self { verb, who, numbers }
    }
}

impl Phase {
    fn draw(rng: &mut Pcg64Mcg, verbs: &[Verb]) -> Self {
        let len = *[1, 1, 1, 2, 2, MAX_STEPS].choose(rng).expect("there are lengths");
        let steps = (0..len).map(|at| Step::draw(rng, verbs, at == 0)).collect();
        Self { steps, repeats: Repeats::draw(rng) }
    }
}

impl Pattern {
    /// `verbs` are those that the contender takes.
    pub fn draw(rng: &mut Pcg64Mcg, dialect: Dialect, verbs: &[Verb]) -> Self {
        Self {
            dialect,
            load: *LOADS.choose(rng).expect("there are loads"),
            names: Names::draw(rng),
            fill: if dialect.is_plain() { Numbers::PLAIN } else { Numbers::draw(rng) },
            phases: (0..rng.random_range(1..=MAX_PHASES))
                .map(|_| Phase::draw(rng, verbs))
                .collect(),
        }
    }

    /// The same pattern with one part drawn anew.
    pub fn mutated(&self, rng: &mut Pcg64Mcg, verbs: &[Verb]) -> Self {
        let (mut new, other) = (self.clone(), Self::draw(rng, self.dialect, verbs));
        let at = rng.random_range(0..new.phases.len());
        match rng.random_range(0..6) {
            0 => (new.load, new.fill) = (other.load, other.fill),
            1 => new.phases[at].repeats = Repeats::Thrice,
            2 | 3 => {
                new.phases.insert(at + rng.random_range(0..2), Phase::draw(rng, verbs));
                new.phases.truncate(MAX_PHASES);
            }
            _ => {
                let steps = &mut new.phases[at].steps;
                let at = rng.random_range(0..=steps.len());
                steps.insert(at, Step::draw(rng, verbs, at == 0));
                steps.truncate(MAX_STEPS);
            }
        }
        new
    }

    /// Without the phases after that of a step, which cannot be what made it dear.
    pub fn up_to(&self, step: usize) -> Self {
        let mut pattern = self.clone();
        while pattern
            .phases
            .last()
            .is_some_and(|last| pattern.steps().len() - last.steps.len() > step)
        {
            pattern.phases.pop();
        }
        pattern
    }

    /// Every pattern that is plainer in one way, the most drastic first.
    pub fn plainer(&self) -> Vec<Self> {
        let mut all = Vec::new();
        let mut with = |change: &dyn Fn(&mut Self)| {
            let mut pattern = self.clone();
            change(&mut pattern);
            pattern.phases.retain(|phase| !phase.steps.is_empty());
            all.extend((pattern != *self).then_some(pattern));
        };
        let phases = || self.phases.iter().enumerate().rev();
        let steps = || phases().flat_map(|(p, phase)| (0..phase.steps.len()).map(move |s| (p, s)));
        phases().for_each(|(p, _)| with(&|it| it.phases[p].steps.clear()));
        steps().for_each(|(p, s)| with(&|it| _ = it.phases[p].steps.remove(s)));
        with(&|it| it.names = Names::Short);
        with(&|it| it.fill.power = Power::Equal);
        with(&|it| it.fill.one_charge = false);
        for (p, s) in steps() {
            with(&|it| it.phases[p].steps[s].numbers.power = Power::Equal);
            with(&|it| it.phases[p].steps[s].numbers.one_charge = false);
        }
        for (p, _) in phases().filter(|(_, phase)| phase.repeats == Repeats::Thrice) {
            with(&|it| it.phases[p].repeats = Repeats::Each);
        }
        all
    }

    /// The fill, as a step, and then every step of every phase.
    pub fn steps(&self) -> Vec<Step> {
        let fill = Step { verb: self.dialect.store(), who: Who::New, numbers: self.fill };
        [fill].into_iter().chain(self.phases.iter().flat_map(|phase| phase.steps.clone())).collect()
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.power, if self.one_charge { " with one charge" } else { "" })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verb {
            Verb::Resize => write!(f, "resize by one"),
            verb if !verb.takes_a_name() => write!(f, "{verb}"),
            verb if verb.is_plain() => write!(f, "{verb} {:#}", self.who),
            verb => write!(f, "{verb} {}{}", self.who, self.numbers),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dialect {
            Dialect::Grimoire => write!(f, "{}fill{}", self.names, self.fill),
            Dialect::Plain { .. } => write!(f, "{:#}fill", self.names),
        }?;
        self.phases.iter().try_for_each(|Phase { steps, repeats }| {
            let steps: Vec<String> = steps.iter().map(Step::to_string).collect();
            write!(f, "; {}, {repeats}", steps.join(" and "))
        })
    }
}
