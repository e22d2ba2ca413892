//! Motifs that a few long scripts must not leave out: every cycle of up to three calls on one entry,
//! and every call in turn with a new entry.

use super::dice::Dice;
use super::step::{Charges, Power, Step, Who};
use crate::script::{Dialect, Verb};

/// The shorter motifs first, and those of one length in any order.
pub(super) fn shuffled(dialect: Dialect, verbs: &[Verb], mut dice: Dice) -> Vec<Vec<Step>> {
    let named = Vec::from_iter(verbs.iter().copied().filter(|verb| verb.takes_a_name()));
    let arrival = Step::new(dialect.store(), Who::New);
    let mut deck = Vec::new();
    for &verb in &named {
        let [on_one, on_new] = [Who::Favourite, Who::New].map(|who| Step::new(verb, who));
        deck.extend([vec![on_one], vec![on_new], vec![on_one, arrival]]);
    }
    let unnamed = verbs.iter().filter(|verb| !verb.takes_a_name());
    // The next round may hide what such a call did wrong, so each ends with a count.
    let count = dialect.is_plain().then_some(Step::new(Verb::Len, Who::Same));
    deck.extend(
        unnamed
            .map(|&verb| [arrival, Step::new(verb, Who::Same)].into_iter().chain(count).collect()),
    );
    if !dialect.is_plain() {
        deck.push(vec![Step { power: Power::JustTooWeak, ..arrival }]);
    }

    for cycle in [2, 3].into_iter().flat_map(|len| sequences(named.len(), len)) {
        let on = |who| Vec::from_iter(cycle.iter().map(|&at| Step::new(named[at], who)));
        // Repeated, a cycle and its rotations are the same.
        let rotations = (1..cycle.len()).map(|by| [&cycle[by..], &cycle[..by]].concat());
        if rotations.into_iter().all(|rotation| cycle < rotation) {
            deck.push(on(Who::Favourite));
        }
        let mut on_new = on(Who::Same);
        if on_new[0].verb == arrival.verb {
            on_new[0] = arrival;
            deck.push(on_new.clone());
            if on_new.iter().any(|step| step.verb == Verb::Cast) {
                on_new[0].charges = Charges::One;
                deck.push(on_new);
            }
        }
    }
    dice.shuffle(&mut deck);
    deck.sort_by_key(|motif| length(motif));
    deck
}

/// A count in the third place is left out.
pub(super) fn length(motif: &[Step]) -> usize {
    motif.len() - usize::from(motif.get(2).is_some_and(|step| step.verb == Verb::Len))
}

/// Every list of `len` numbers below `base`.
fn sequences(base: usize, len: u32) -> impl Iterator<Item = Vec<usize>> {
    (0..base.pow(len)).map(move |number| (0..len).map(|at| number / base.pow(at) % base).collect())
}
