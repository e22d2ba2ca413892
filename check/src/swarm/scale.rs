//! Long scripts, for the faults behind a counter's width or a threshold.
//!
//! A *crowd* takes a large grimoire through its life. A *streak* repeats one kind of call on a
//! small one, and then looks at what became of it.

use compact_str::CompactString;

use super::Script;
use super::dice::Dice;
use super::generator::Generator;
use super::world::{Numbers, World};
use crate::scribe::Scribe;
use crate::script::Call;
use crate::subject::View;

/// Writes what a streak needs first, and returns the calls that it then repeats. It is given a
/// spell that is held, and a name that is not.
type Streak = fn(&mut Scribe, CompactString, CompactString) -> Vec<Call>;

const STREAKS: [Streak; 11] = [
    |_, held, _| vec![Call::Cast(held)],
    |_, held, _| vec![Call::prepare(held, 2, 3)],
    // Too weak to get in.
    |_, _, absent| vec![Call::prepare(absent, 1, 1)],
    |_, _, absent| vec![Call::Cast(absent)],
    |_, held, _| vec![Call::Bind(held)],
    |_, held, _| vec![Call::Unbind(held)],
    |_, held, _| vec![Call::Bind(held.clone()), Call::Unbind(held)],
    // A last charge.
    |_, _, absent| vec![Call::prepare(absent.clone(), 2, 1), Call::Cast(absent)],
    // Refused, since every spell is bound.
    |scribe, _, absent| {
        scribe.write_all(scribe.oracle.names().into_iter().map(Call::Bind));
        vec![Call::prepare(absent, 9, 1)]
    },
    // Every spell in turn.
    |scribe, _, _| {
        let names = scribe.oracle.names();
        scribe.write_all(names.iter().map(|name| Call::prepare(name.clone(), 2, 1 << 40)));
        names.into_iter().map(Call::Cast).collect()
    },
    |_, _, _| vec![Call::Held],
];

#[derive(Clone, Copy)]
enum Repeated {
    Streak(Streak),
    Evictions,
    /// Phases of several kinds, while one bound spell grows very old.
    Mixed,
}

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
    Past(usize, Repeated),
    /// Of just this length, where a counter that wraps is back at zero.
    Exactly(usize, Repeated),
}

/// What comes in each lap. The cheap kinds come first, so that a slow subject still meets them.
fn lap() -> Vec<Kind> {
    let all = || [Repeated::Evictions].into_iter().chain(STREAKS.map(Repeated::Streak));
    let mut kinds = vec![Kind::Crowd(1 << 16, Powers::Distinct)];
    kinds.extend(all().chain([Repeated::Mixed]).map(|streak| Kind::Past(1 << 16, streak)));
    kinds.extend([Kind::Past(1 << 20, Repeated::Mixed), Kind::Crowd(1 << 17, Powers::Equal)]);
    kinds.extend(all().chain([Repeated::Mixed]).map(|streak| Kind::Exactly(1 << 16, streak)));
    for (at, streak) in all().enumerate() {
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
    let mut generator = match kind {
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
    generator.scribe.drain(generator.dice.one_in(2));
    let is_large = matches!(kind, Kind::Crowd(..));
    Script { calls: generator.scribe.calls, mode: view.at_each_held(), is_large }
}

/// The first lap follows a fixed course, so that it passes every count for certain.
fn crowd(mut dice: Dice, spells: usize, powers: Powers, is_fixed: bool, most: u64) -> Generator {
    let numbers = match powers {
        Powers::Equal => Numbers::from(2, 0, most),
        Powers::Distinct => Numbers::from(2, 1 << 40, most),
        Powers::Few => Numbers::from(2, 1 + dice.size(300) as u64, most),
    };
    let mut world = World::plain(&mut dice, spells, numbers);
    if matches!(powers, Powers::Few) && dice.one_in(2) {
        world = world.with_long_names();
    }
    let mut generator = Generator::new(dice, world);
    generator.fill();
    for phase in 0..8 {
        match if is_fixed { phase } else { generator.dice.below(9) } {
            0 => generator.sweep(Call::Cast),
            1 => generator.churn(spells),
            2 => generator.mix(spells / 8),
            3 => {
                let names = generator.scribe.oracle.names();
                names.into_iter().for_each(|name| generator.scribe.write(Call::Bind(name)));
                generator.churn(10);
            }
            4 => {
                // A few come free among the bound, and are evicted.
                for name in generator.scribe.oracle.names().into_iter().rev().step_by(97) {
                    generator.scribe.write(Call::Unbind(name));
                }
                generator.churn(spells / 50);
            }
            5 => {
                generator.sweep(Call::Unbind);
                generator.churn(spells / 2);
            }
            6 => {
                generator.scribe.write(Call::Held);
                // A grimoire may shrink its storage on the way down, and muddle those still in it.
                generator.empty(20);
                generator.fill();
                generator.churn(60);
            }
            7 => {
                generator.empty(0);
                (0..4).for_each(|_| generator.mix(50));
                generator.fill();
            }
            _ => generator.phase(spells),
        }
    }
    generator
}

fn streak(mut dice: Dice, kind: Repeated, length: usize, most: u64) -> Generator {
    let capacity = 4 + dice.size(12);
    // Only among equal powers does the order of use show.
    let powers = Numbers::from(2, dice.pick(&[0, 0, 1]), most);
    let world = World::plain(&mut dice, capacity, powers);
    let mut generator = Generator::new(dice, world);
    generator.fill();

    // The streak has something to damage: a bound spell, and an order that is not that of arrival.
    let names = generator.scribe.oracle.names();
    for name in names.iter().rev().step_by(2) {
        generator.scribe.write(Call::prepare(name.clone(), 2, most));
    }
    generator.scribe.write(Call::Bind(names[0].clone()));
    let chosen = names[1 + generator.dice.below(capacity - 1)].clone();
    generator.scribe.write(Call::prepare(chosen.clone(), 2, most));
    let absent = generator.fresh_name();
    match kind {
        Repeated::Streak(streak) => {
            let cycle = streak(&mut generator.scribe, chosen, absent);
            // A pair of calls counts as one event.
            let calls = if cycle.len() == 2 { 2 * length } else { length };
            generator.scribe.write_all(cycle.into_iter().cycle().take(calls));
        }
        Repeated::Evictions => {
            for _ in 0..length {
                let call = Call::prepare(generator.fresh_name(), 2, 2);
                generator.scribe.write(call);
            }
        }
        Repeated::Mixed => {
            generator.scribe.write_all([Call::prepare(absent.clone(), 2, 2), Call::Bind(absent)]);
            while generator.scribe.calls.len() < length {
                generator.favour(2000);
                generator.churn(2000);
                generator.mix(100);
            }
        }
    }
    generator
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
