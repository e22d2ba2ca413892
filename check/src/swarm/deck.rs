//! Every motif of up to three calls on one entry, so that a few long scripts leave none out.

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
    deck.sort_by_key(Vec::len);
    deck
}

/// Every list of `len` numbers below `base`.
fn sequences(base: usize, len: u32) -> impl Iterator<Item = Vec<usize>> {
    (0..base.pow(len)).map(move |number| (0..len).map(|at| number / base.pow(at) % base).collect())
}
