//! Names the rule that a finding breaks.
//!
//! The wrong answer often comes some calls after its cause. But a shrunk script needs every call
//! that it has, so the most particular thing that happens in it points to the rule.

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
    /// The rules, from the most particular to the most general.
    Topic {
        Sound: "Every call gets one prompt answer, and leaves the grimoire sound.",
        Clones: "A clone behaves exactly as its original would.",
        Hashers: "The hasher changes speed only.",
        Sorted: "held lists the names alphabetically.",
        Arguments: "A bad name, zero power or zero charges is refused, in that order, and changes nothing.",
        Looks: "try_prepare, peek and len tell exactly what the calls have done, and a look changes nothing.",
        Names: "Names that differ in any letter are different spells.",
        Room: "A grimoire holds as many spells as its capacity, however large.",
        Numbers: "Powers and charges are exact, however large.",
        CapacityZero: "Capacity 0 holds nothing.",
        NewIsUnbound: "A new spell starts unbound.",
        LastCharge: "The last charge forgets a spell, bound or not.",
        BindingIsAFlag: "Binding is a flag: one unbind clears it, however often it was set.",
        NotUses: "Binding, unbinding and failed calls are not uses: a spell keeps its old place.",
        Reading: "Reading is never a use.",
        Again: "Preparing again is a use that replaces power and charges, and leaves the binding.",
        CastIsAUse: "A cast that leaves charges is a use. It spends one of them.",
        PassedOver: "Bound spells are passed over; if all are, a prepare is refused.",
        Newcomer: "A newcomer of the candidate's power displaces it; a weaker one does not.",
        Order: "The weakest unbound spell goes first, and the stalest among equals.",
        Held: "A spell is held, as it was prepared, until it is spent or evicted, and every call answers accordingly.",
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
        // Shrinking makes names and numbers plain unless they matter.
        let is_shrunk = calls.len() <= MAX_TELLING_CALLS;
        rules.push(match call.entry() {
            Some(name) if is_shrunk && name.name().len() > 1 => rule.min(Topic::Names),
            Some(_) if is_shrunk && call.largest_number() > 100 => rule.min(Topic::Numbers),
            _ => rule,
        });
    }
    rules
}
