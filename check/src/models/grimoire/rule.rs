//! Guesses which rule of a Grimoire a finding breaks.
//!
//! The wrong answer often comes some calls after its cause. But a shrunk script needs every one of its calls,
//! so the most specific thing that happens in the script points to the rule.

use grimoire_cache::Refusal;
use grimoire_common::worded;

use super::calls::GrimoireVerb;
use super::oracle::{Effect, Oracle};
use crate::api::finding::{Finding, MAX_TELLING_CALLS};
use crate::judge::mode::View;
use crate::judge::problem::Kind;
use crate::models::state::State;
use crate::script::Call;

worded!(
    /// The rules, from the most specific to the most general.
    Topic {
        Sound: "Every call returns one answer promptly, and keeps the grimoire's invariants.",
        Clones: "A clone behaves exactly as its original would.",
        Hashers: "The choice of hasher affects only speed, never an answer.",
        Sorted: "`held` lists the names in alphabetical order.",
        Arguments: "A prepare with a bad name, zero power or zero charges is refused and changes nothing. The \
            three are checked in that order.",
        Looks: "try_prepare, peek and len report exactly what the calls have done, and peek and len change nothing.",
        Names: "Names that differ in any letter are different spells.",
        Room: "A grimoire holds as many spells as its capacity, however large.",
        Numbers: "Powers and charges are stored and compared exactly, however large they are.",
        CapacityZero: "A grimoire of capacity 0 holds nothing.",
        NewIsUnbound: "A new spell starts unbound.",
        LastCharge: "Casting a spell's last charge removes the spell, even if it is bound.",
        BindingIsAFlag: "Binding is a flag: one unbind clears it, however often it was set.",
        NotUses: "Binding, unbinding and failed calls are not uses: they do not change the eviction order.",
        Reading: "Listing the spells does not change the eviction order.",
        Again: "Preparing a held spell again replaces its power and charges, counts as a use, and keeps its binding.",
        CastIsAUse: "A cast spends one charge. If charges remain, the spell becomes the most recently used.",
        PassedOver: "A bound spell is never evicted. If the grimoire is full of bound spells, a new spell is refused.",
        Newcomer: "In a full grimoire, a new spell evicts the weakest unbound spell, unless the new spell is \
            weaker still.",
        Order: "The unbound spell of lowest power is evicted first, and among equal powers the least recently used.",
        Held: "A spell stays in the grimoire, as it was prepared, until its charges are spent or it is evicted.",
    }
);

impl Topic {
    pub(crate) fn broken_by(finding: &Finding) -> Self {
        let is_short = finding.calls.len() <= MAX_TELLING_CALLS;
        match (finding.problem.kind, finding.mode.view) {
            (Kind::Broke | Kind::Crashed, _) => Self::Sound,
            (_, View::Cloned) if is_short => Self::Clones,
            (_, View::Colliding) => Self::Hashers,
            (Kind::Answer { is_reordered: true, .. }, _) if is_short => Self::Sorted,
            _ => {
                let rules = at_stake(&finding.calls);
                let telling = if is_short { &rules[..] } else { &rules[rules.len() - 1..] };
                let rule = telling.iter().copied().min().unwrap_or(Self::Held);
                let is_hidden_from_answers = is_short && finding.mode.view == View::State;
                if is_hidden_from_answers { rule.min(Self::Looks) } else { rule }
            }
        }
    }
}

/// For each call, the rule that decides what it does.
fn at_stake(calls: &[Call]) -> Vec<Topic> {
    let (mut oracle, mut rules) = (Oracle::default(), Vec::new());
    let mut spent_while_bound = false;
    for (at, call) in calls.iter().enumerate() {
        let is_last = at + 1 == calls.len();
        let before = call.entry().and_then(|name| oracle.peek(name));
        let (verb, [first, second]) = (GrimoireVerb::of(call), call.numbers);
        let is_bound = before.is_some_and(|spell| spell.bound);
        let rule = match (verb, before) {
            (GrimoireVerb::Prepare, _) => match oracle.prepare(call.key.name(), first, second) {
                Ok(Effect::Stored) if spent_while_bound => Topic::NewIsUnbound,
                Ok(Effect::Stored) if is_last => Topic::Room,
                Ok(Effect::Stored) => Topic::Held,
                Ok(Effect::Replaced) => Topic::Again,
                Ok(Effect::Evicted(..)) if oracle.capacity() > 1 => Topic::Order,
                Ok(Effect::Evicted(..)) => Topic::Newcomer,
                Err(Refusal::TooWeak | Refusal::AllBound) if !is_last => Topic::NotUses,
                Err(Refusal::TooWeak) => Topic::Newcomer,
                Err(Refusal::AllBound) => Topic::PassedOver,
                Err(_) => Topic::Arguments,
            },
            (GrimoireVerb::New, _) if first == 0 => Topic::CapacityZero,
            (GrimoireVerb::New, _) if first >= 256 => Topic::Room,
            (GrimoireVerb::Cast, Some(spell)) if spell.charges > 1 => Topic::CastIsAUse,
            (GrimoireVerb::Cast, Some(_)) if is_bound || !is_last => Topic::LastCharge,
            (GrimoireVerb::Bind, Some(_)) if is_bound => Topic::BindingIsAFlag,
            (GrimoireVerb::Bind, Some(_)) => Topic::PassedOver,
            (GrimoireVerb::Unbind, Some(_)) => Topic::NotUses,
            (GrimoireVerb::Held, _) if !is_last => Topic::Reading,
            _ => Topic::Held,
        };
        spent_while_bound |= is_bound && rule == Topic::LastCharge;
        if !matches!(verb, GrimoireVerb::Prepare | GrimoireVerb::Held) {
            oracle.step(call);
        }
        // Shrinking simplifies names and numbers, so a long name or a large number that remains must matter.
        let is_shrunk = calls.len() <= MAX_TELLING_CALLS;
        rules.push(match call.entry() {
            Some(name) if is_shrunk && name.name().len() > 1 => rule.min(Topic::Names),
            Some(_) if is_shrunk && call.largest_number() > 100 => rule.min(Topic::Numbers),
            _ => rule,
        });
    }
    rules
}
