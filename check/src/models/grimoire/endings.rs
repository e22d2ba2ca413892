//! Calls for the end of a script, which make a Grimoire's wrong internal state show in its answers.

use super::calls::GrimoireVerb::{Bind, Cast, Held, Unbind};
use super::calls::prepare;
use super::names::name_of;
use crate::judge::mode::View;
use crate::models::writer::ScriptWriter;
use crate::script::Key;

/// `drain` first fills the grimoire, unless that takes more calls than both this and the script's length.
const MAX_FILL: usize = 700;
const FILLERS: [&str; 3] = ["xx", "yy", "zz"];

/// Evicts every spell in turn, so that a wrong order, power or binding shows in the answers.
/// Bound spells are unbound before the others go if `release_first`, and else after.
pub(super) fn drain(script: &mut ScriptWriter, release_first: bool) {
    script.write(Held.bare());
    let room = script.state.capacity() - script.state.count();
    if room > MAX_FILL.max(script.calls.len()) {
        return cast_all(script);
    }
    let mut bound = script.state.keys();
    bound.retain(|name| script.state.peek(name).is_some_and(|spell| spell.bound));
    (0..room).for_each(|_| plug(script, 1));
    if !release_first {
        evict_unbound(script);
    }
    script.write_all(bound.into_iter().map(|name| Unbind.on(name)));
    evict_unbound(script);
    script.write(Held.bare());
}

pub(super) fn spend(script: &mut ScriptWriter, name: Key) {
    if let Some(spell) = script.state.peek(&name) {
        script.write_all([prepare(name.clone(), spell.power, 1), Cast.on(name)]);
    }
}

/// Shows every spell's charges.
pub(super) fn cast_all(script: &mut ScriptWriter) {
    script.write_all(script.state.keys().into_iter().map(|name| Cast.on(name)));
}

/// Unbinds and evicts up to three spells. To save time, it does not update the script's model state.
pub(super) fn evict_a_few(ScriptWriter { state, calls, .. }: &mut ScriptWriter, view: View) {
    calls.push(Held.bare());
    let (mut strongest, first) = (0, calls.len());
    for name in (0..state.count()).filter_map(|at| state.key_at(at)) {
        let spell = state.peek(&name).expect("it is held");
        strongest = strongest.max(spell.power);
        if spell.bound && calls.len() < first + FILLERS.len() {
            calls.push(Unbind.on(name));
        }
    }
    for filler in FILLERS.into_iter().take(state.capacity()) {
        calls.push(prepare(filler, strongest.saturating_add(1), 1));
        // In the other views, a prepare names its victim.
        calls.extend((view == View::Answers).then(|| Held.bare()));
    }
}

fn evict_unbound(script: &mut ScriptWriter) {
    while let Some(power) = script.state.candidate_power() {
        if power > 1 {
            script.write(prepare(filler(script), power - 1, 1));
        }
        plug(script, power);
        let victim = script.forgotten.clone().expect("a full grimoire evicts at equal power");
        script.write(Cast.on(victim));
    }
}

/// Fills one slot with a bound spell, which no later eviction can remove.
fn plug(script: &mut ScriptWriter, power: u64) {
    let name = filler(script);
    script.write_all([prepare(name.clone(), power, 1), Bind.on(name)]);
}

fn filler(script: &ScriptWriter) -> Key {
    script.filler(|number| name_of(number).into())
}
