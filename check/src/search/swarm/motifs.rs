//! Lists the *motifs* (short cycles of calls) that long scripts must repeat: every cycle of up to three calls
//! on one entry, and every call alternating with an insert.

use super::step::{Amount, Power, Step, Who};
use crate::script::{Act, Parameter, Verbs};
use crate::search::dice::Dice;

/// The shorter motifs come first. The very first are single calls on new keys, which is where leaks show.
pub(super) fn shuffled(verbs: &Verbs, mut dice: Dice) -> Vec<Vec<Step>> {
    let named = Vec::from_iter(verbs.iter().copied().filter(|verb| verb.takes_a_key()));
    let arrival = Step::sure(verbs.store(), Who::New);
    let mut deck = Vec::new();
    for &verb in &named {
        let [on_one, on_new] = [Who::Favourite, Who::New].map(|who| Step::sure(verb, who));
        deck.extend([vec![on_one], vec![on_new], vec![on_one, arrival]]);
    }
    let unnamed = verbs.iter().filter(|verb| !verb.takes_a_key());
    // The next round may hide such a call's mistake, so each round ends with `len`.
    let count = verbs.doing(Act::Count).map(|verb| Step::sure(verb, Who::Same));
    deck.extend(
        unnamed
            .map(|&verb| [arrival, Step::sure(verb, Who::Same)].into_iter().chain(count).collect()),
    );
    if arrival.verb.takes(Parameter::Power) {
        deck.push(vec![Step { power: Power::JustTooWeak, ..arrival }]);
    }
    // Entries expire, and are found to have.
    if let Some(wait) = verbs.doing(Act::Wait) {
        deck.push(vec![
            arrival,
            Step::sure(wait, Who::Same),
            Step::sure(verbs.fetch(), Who::Newest),
        ]);
    }
    // The entry is soon the oldest, so each insert tests whether its pin holds.
    if let Some((pin, unpin)) = verbs.doing(Act::Pin).zip(verbs.doing(Act::Unpin)) {
        deck.push(vec![
            Step::sure(pin, Who::Favourite),
            arrival,
            Step::sure(unpin, Who::Favourite),
        ]);
    }

    // Of several verbs with the same effect, only the first is used.
    let named =
        Vec::from_iter(named.into_iter().filter(|&verb| verbs.doing(verb.act) == Some(verb)));
    for cycle in [2, 3].into_iter().flat_map(|len| sequences(named.len(), len)) {
        let on = |who| Vec::from_iter(cycle.iter().map(|&at| Step::sure(named[at], who)));
        // Repeated, a cycle and its rotations are the same.
        let rotations = (1..cycle.len()).map(|by| [&cycle[by..], &cycle[..by]].concat());
        if rotations.into_iter().all(|rotation| cycle < rotation) {
            deck.push(on(Who::Favourite));
        }
        let mut on_new = on(Who::Same);
        if on_new[0].verb == arrival.verb {
            on_new[0] = arrival;
            deck.push(on_new.clone());
            let is_fetched = on_new.iter().any(|step| step.verb.act == Act::Fetch);
            if is_fetched && arrival.verb.takes(Parameter::Charges) {
                on_new[0].amount = Amount::One;
                deck.push(on_new);
            }
        }
    }
    dice.shuffle(&mut deck);
    deck.sort_by_key(|motif| (length(motif), !matches!(motif[..], [Step { who: Who::New, .. }])));
    deck
}

/// A few calls on one key, to be made again and again in a small cache.
pub(super) struct Run {
    pub(super) steps: Vec<Step>,
    pub(super) is_held: bool,
}

/// Each call on a held key and on a missing one, and each pair of calls, since any may undo another.
pub(super) fn runs(verbs: &Verbs, mut dice: Dice) -> Vec<Run> {
    let step = |verb| Step { amount: Amount::Endless, ..Step::sure(verb, Who::Favourite) };
    let (named, unnamed): (Vec<_>, Vec<_>) =
        verbs.iter().copied().map(step).partition(|it| it.verb.takes_a_key());
    let store = step(verbs.store());
    let mut held = Vec::from_iter(named.iter().map(|&it| vec![it]));
    let firsts =
        Vec::from_iter(named.iter().filter(|it| verbs.doing(it.verb.act) == Some(it.verb)));
    for (at, &&first) in firsts.iter().enumerate() {
        held.extend(firsts[at + 1..].iter().map(|&&second| vec![first, second]));
    }
    for step in unnamed {
        match step.verb.act {
            Act::Pop | Act::Clear | Act::Wait => held.push(vec![store, step]),
            Act::Resize => held.push(vec![Step { amount: Amount::One, ..step }; 2]),
            _ => {}
        }
    }
    let mut missing = Vec::from_iter(named.into_iter().filter(|it| it.verb.act != Act::Store));
    if store.verb.takes(Parameter::Charges) {
        held.push(vec![Step { amount: Amount::One, ..store }, step(verbs.fetch())]);
        missing.push(Step { power: Power::JustTooWeak, ..store });
    }
    let held = held.into_iter().map(|steps| Run { steps, is_held: true });
    let mut runs = Vec::from_iter(
        held.chain(missing.into_iter().map(|it| Run { steps: vec![it], is_held: false })),
    );
    dice.shuffle(&mut runs);
    runs
}

/// The length of a motif, not counting a step that only tests the other two: a `len`, a lookup after a wait, or
/// an insert in between.
pub(super) fn length(motif: &[Step]) -> usize {
    match motif {
        [_, middle, last] if middle.who == Who::New || last.verb.act == Act::Count => 2,
        [_, middle, _] if middle.verb.act == Act::Wait => 2,
        _ => motif.len(),
    }
}

/// Every list of `len` numbers below `base`.
fn sequences(base: usize, len: u32) -> impl Iterator<Item = Vec<usize>> {
    (0..base.pow(len)).map(move |number| (0..len).map(|at| number / base.pow(at) % base).collect())
}
