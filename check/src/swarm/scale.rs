//! Long scripts, for the faults behind a counter's width or a threshold.
//!
//! A *crowd* takes a large grimoire through its life. A *streak* repeats one kind of call on a
//! small one, and then looks at what became of it.

use compact_str::CompactString;

use super::Script;
use super::dice::Dice;
use super::world::{Numbers, World};
use super::writer::Writer;
use crate::script::Call;
use crate::subject::View;

#[derive(Clone, Copy)]
enum Streak {
    CastsOfOne,
    Evictions,
    PreparesOfOne,
    TooWeak,
    Misses,
    Binds,
    Unbinds,
    BindsAndUnbinds,
    LastCharges,
    AllBound,
    CastsOfAll,
    Helds,
    Mixed,
}

const STREAKS: [Streak; 13] = {
    use Streak::*;
    [
        CastsOfOne,
        Evictions,
        PreparesOfOne,
        TooWeak,
        Misses,
        Binds,
        Unbinds,
        BindsAndUnbinds,
        LastCharges,
        AllBound,
        CastsOfAll,
        Helds,
        Mixed,
    ]
};

#[derive(Clone, Copy)]
enum Powers {
    Equal,
    Distinct,
    Few,
}

#[derive(Clone, Copy)]
enum Kind {
    /// With a little over this many spells.
    Crowd(usize, Powers),
    /// A little longer than this.
    Past(usize, Streak),
    /// Of just this length, where a counter that wraps is back at zero.
    Exactly(usize, Streak),
}

/// What comes in each lap. The cheap kinds come first, so that a slow subject still meets them.
fn lap() -> Vec<Kind> {
    let mut kinds = vec![Kind::Crowd(1 << 16, Powers::Distinct)];
    kinds.extend(STREAKS.map(|streak| Kind::Past(1 << 16, streak)));
    kinds.extend([Kind::Past(1 << 20, Streak::Mixed), Kind::Crowd(1 << 17, Powers::Equal)]);
    kinds.extend(STREAKS.map(|streak| Kind::Exactly(1 << 16, streak)));
    for (at, &streak) in STREAKS[..STREAKS.len() - 1].iter().enumerate() {
        kinds.push(Kind::Past(1 << 20, streak));
        // The same threshold in another state may show what the first did not.
        kinds.extend([Kind::Past(1 << 15, streak); 3]);
        match at {
            2 => kinds.push(Kind::Crowd(1 << 16, Powers::Few)),
            5 | 8 => kinds.push(Kind::Crowd(1 << 14, Powers::Few)),
            _ => {}
        }
    }
    kinds
}

pub(super) fn script(mut dice: Dice, turn: usize, max_spells: usize, most: u64) -> Script {
    let kinds = lap();
    let view = dice.pick(&[View::State, View::State, View::Cloned, View::Answers]);
    let mut past = |size: usize| size + 2 + dice.below(size / 16);
    let kind = kinds[turn % kinds.len()];
    let mut writer = match kind {
        Kind::Crowd(spells, powers) => {
            let (spells, is_first_lap) = (past(spells).min(max_spells), turn < kinds.len());
            crowd(dice, spells, powers, is_first_lap, most)
        }
        Kind::Past(length, kind) => {
            let length = past(length);
            streak(dice, kind, length, most)
        }
        Kind::Exactly(length, kind) => streak(dice, kind, length, most),
    };
    writer.scribe.drain(writer.dice.one_in(2));
    let is_large = matches!(kind, Kind::Crowd(..));
    Script { calls: writer.scribe.calls, mode: view.at_each_held(), is_large }
}

/// The first lap follows a fixed course, so that it passes every count for certain.
fn crowd(mut dice: Dice, spells: usize, powers: Powers, is_fixed: bool, most: u64) -> Writer {
    let numbers = match powers {
        Powers::Equal => Numbers::from(2, 0, most),
        Powers::Distinct => Numbers::from(2, 1 << 40, most),
        Powers::Few => Numbers::from(2, 1 + dice.size(300) as u64, most),
    };
    let mut world = World::plain(&mut dice, spells, numbers);
    if matches!(powers, Powers::Few) && dice.one_in(2) {
        world = world.with_long_names();
    }
    let mut writer = Writer::new(dice, world);
    writer.fill();
    for phase in 0..8 {
        match if is_fixed { phase } else { writer.dice.below(9) } {
            0 => writer.sweep(Call::Cast),
            1 => writer.churn(spells),
            2 => writer.mix(spells / 8),
            3 => {
                let names = writer.scribe.oracle.names();
                names.into_iter().for_each(|name| writer.scribe.write(Call::Bind(name)));
                writer.churn(10);
            }
            4 => {
                // A few come free among the bound, and are evicted.
                for name in writer.scribe.oracle.names().into_iter().rev().step_by(97) {
                    writer.scribe.write(Call::Unbind(name));
                }
                writer.churn(spells / 50);
            }
            5 => {
                writer.sweep(Call::Unbind);
                writer.churn(spells / 2);
            }
            6 => {
                writer.scribe.write(Call::Held);
                // A grimoire may shrink its storage on the way down, and muddle those still in it.
                writer.empty(20);
                writer.fill();
                writer.churn(60);
            }
            7 => {
                writer.empty(0);
                (0..4).for_each(|_| writer.mix(50));
                writer.fill();
            }
            _ => writer.phase(spells),
        }
    }
    writer
}

fn streak(mut dice: Dice, kind: Streak, length: usize, most: u64) -> Writer {
    let capacity = 4 + dice.size(if matches!(kind, Streak::Helds) { 1 } else { 12 });
    // Only among equal powers does the order of use show.
    let powers = Numbers::from(2, dice.pick(&[0, 0, 1]), most);
    let world = World::plain(&mut dice, capacity, powers);
    let mut writer = Writer::new(dice, world);
    writer.fill();

    // The streak has something to damage: a bound spell, and an order that is not that of arrival.
    let names = writer.scribe.oracle.names();
    for name in names.iter().rev().step_by(2) {
        writer.scribe.write(Call::prepare(name.clone(), 2, most));
    }
    writer.scribe.write(Call::Bind(names[0].clone()));
    let chosen = names[1 + writer.dice.below(capacity - 1)].clone();
    writer.scribe.write(Call::prepare(chosen.clone(), 2, most));
    write_streak(&mut writer, kind, length, &chosen, &names);
    writer
}

fn write_streak(
    writer: &mut Writer,
    kind: Streak,
    length: usize,
    chosen: &CompactString,
    names: &[CompactString],
) {
    let (absent, most) = (writer.fresh_name(), writer.world.powers.most);
    let cycle = match kind {
        Streak::CastsOfOne => vec![Call::Cast(chosen.clone())],
        Streak::PreparesOfOne => vec![Call::prepare(chosen.clone(), 2, 3)],
        Streak::TooWeak => vec![Call::prepare(absent, 1, 1)],
        Streak::Misses => vec![Call::Cast(absent)],
        Streak::Binds => vec![Call::Bind(chosen.clone())],
        Streak::Unbinds => vec![Call::Unbind(chosen.clone())],
        Streak::BindsAndUnbinds => vec![Call::Bind(chosen.clone()), Call::Unbind(chosen.clone())],
        Streak::LastCharges => vec![Call::prepare(absent.clone(), 2, 1), Call::Cast(absent)],
        Streak::Helds => vec![Call::Held],
        Streak::AllBound => {
            names.iter().for_each(|name| writer.scribe.write(Call::Bind(name.clone())));
            vec![Call::prepare(absent, 9, 1)]
        }
        Streak::CastsOfAll => {
            names.iter().for_each(|name| writer.scribe.write(Call::prepare(name.clone(), 2, most)));
            names.iter().cloned().map(Call::Cast).collect()
        }
        Streak::Evictions => {
            for _ in 0..length {
                let call = Call::prepare(writer.fresh_name(), 2, 2);
                writer.scribe.write(call);
            }
            return;
        }
        Streak::Mixed => {
            // One bound spell stays untouched throughout, so its last use grows very old.
            let elder = writer.fresh_name();
            writer.scribe.write(Call::prepare(elder.clone(), 2, 2));
            writer.scribe.write(Call::Bind(elder));
            while writer.scribe.calls.len() < length {
                writer.favour(2000);
                writer.churn(2000);
                writer.mix(100);
            }
            return;
        }
    };
    // A pair of calls counts as one event.
    let calls = if cycle.len() == 2 { 2 * length } else { length };
    cycle.iter().cycle().take(calls).for_each(|call| writer.scribe.write(call.clone()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::swarm::{LAP, Swarm};

    #[test]
    fn the_default_budget_covers_a_lap() {
        let mut swarm = Swarm::new(1, u64::MAX);
        while swarm.long.scripts < lap().len() {
            swarm.next_script();
        }
        let calls = (swarm.long.calls + swarm.short.calls) as u64;
        assert!((LAP * 9 / 10..LAP).contains(&calls), "{calls}");
    }
}
