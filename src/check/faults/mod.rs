//! Deliberately wrong Grimoires, by which the checker's power is measured.

mod flawed;
mod orders;
mod trial;

use self::flawed::Flawed;
use self::orders::{Heap, Index, List, Order};
pub use self::trial::{CALL_BUDGET, Catches, FaultTable, trial};
use crate::roster::Contender;

macro_rules! faults {
    ($($fault:ident: $slip:literal, $rule:expr;)*) => {
        /// One slip in an otherwise correct Grimoire.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $(#[doc = $slip] $fault,)*
        }

        impl Fault {
            /// Every fault.
            pub const ALL: &[Self] = &[$(Self::$fault),*];

            pub(crate) fn slip(self) -> &'static str {
                match self { $(Self::$fault => $slip),* }
            }

            /// The rule that it breaks.
            pub(super) fn rule(self) -> &'static str {
                match self { $(Self::$fault => $rule),* }
            }
        }
    };
}

const ORDER: &str = "The weakest unbound spell goes first, and the stalest among equals.";
const NEWCOMER: &str = "A newcomer of the candidate's power displaces it; a weaker one does not.";
const AGAIN: &str = "Preparing again replaces power and charges, and leaves the binding.";
const NOT_USES: &str =
    "Binding, unbinding and failed calls are not uses: a spell keeps its old place.";
const READING: &str = "Reading is never a use.";
const NUMBERS: &str = "Powers and charges are exact, however large.";
const NAMES: &str = "Names that differ in any letter are different spells.";
const ROOM: &str = "A grimoire holds as many spells as its capacity, however large.";
const PASSED_OVER: &str = "Bound spells are passed over.";

faults! {
    // The nine behaviours.
    NewestAmongEquals: "among equals, the newest goes first", ORDER;
    CastIsNoUse: "a cast is not a use", "A cast that leaves charges is a use.";
    EqualNewcomerRefused: "an equal newcomer is refused", NEWCOMER;
    WeakerNewcomerAccepted: "a weaker newcomer gets in", NEWCOMER;
    BoundIsEvicted: "bound spells are evicted", PASSED_OVER;
    BoundSurvivesLastCharge: "a bound spell survives its last charge", "The last charge forgets a spell, bound or not.";
    CapacityZeroHoldsOne: "capacity 0 holds a spell", "Capacity 0 holds nothing.";
    PreparingAgainUnbinds: "preparing again unbinds", AGAIN;
    PreparingAgainKeepsPower: "preparing again never lowers the power", AGAIN;
    PreparingAgainIsNoUse: "preparing again is not a use", "Preparing again is a use.";
    BindingIsAUse: "binding is a use", NOT_USES;
    RefusalIsAUse: "a refusal refreshes the candidate", NOT_USES;
    // The traps.
    UnbindingIsAUse: "an unbound spell goes to the recent end", NOT_USES;
    BindingsAreCounted: "two binds need two unbinds", "Binding is a flag: one unbind clears it, however often it was set.";
    ReusedSlotStaysBound: "a reused slot keeps its binding", "A new spell starts unbound.";
    AllBoundPanics: "a prepare panics when all are bound", "A full grimoire with no unbound spell refuses every new one.";
    CapacityOf32Bits: "the capacity is cut to 32 bits", ROOM;
    CapacityOverflows: "the largest capacity overflows", ROOM;
    CloneRestartsClock: "a clone restarts the use clock", "A clone behaves exactly as its original would.";
    PowerAsFloat: "powers compare as 64-bit floats", NUMBERS;
    PowerOf32Bits: "powers are cut to 32 bits", NUMBERS;
    ChargesSigned: "charges stop at 2^63 - 1", NUMBERS;
    ClockOf16Bits: "the use clock wraps at 16 bits", ORDER;
    SlotsLeak: "spent slots are never reused", "Memory levels off under churn.";
    EqualHashIsEqualName: "equal hashes count as equal names", "The hasher changes speed only.";
    HeldIsAUse: "held is a use", READING;
    PeekIsAUse: "a look at a spell is a use", READING;
    // What shows only at some size.
    NamesCutAt32: "names compare by their first 32 letters", NAMES;
    NamesByTheirEnds: "names compare by their first and last 8 letters", NAMES;
    HeldSortsByLength: "held puts short names first", "held lists the names alphabetically.";
    LengthOf8Bits: "the length is counted in 8 bits", ROOM;
    GivesUpAfter32Bound: "eviction gives up after 32 bound spells", PASSED_OVER;
    CleanUpUnbinds: "a clean-up after 500 evictions drops the bindings", PASSED_OVER;
    // Slips in a structure.
    StaleIndexEntry: "a change of power leaves a stale index entry", ORDER;
    MissedUnlink: "unlinking from a list misses the back link", ORDER;
    HeapSiftsOneWay: "a heap is repaired downwards only", ORDER;
}

impl Fault {
    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    /// A Grimoire with this fault and no other.
    pub fn contender(self) -> Contender {
        match self {
            Self::MissedUnlink => contender::<List>(Some(self)),
            Self::HeapSiftsOneWay => contender::<Heap>(Some(self)),
            _ => contender::<Index>(Some(self)),
        }
    }
}

fn contender<O: Order>(fault: Option<Fault>) -> Contender {
    let make = move |colliding| move |capacity| Flawed::<O>::with(fault, colliding, capacity);
    let (name, slip) = fault.map(|fault| (fault.name(), fault.slip())).unwrap_or_default();
    let contender = Contender::made_by(&name, slip, make(false)).with_colliding_made_by(make(true));
    // Its own type is private, and a finding's test should compile.
    contender.adopted_as("grimoire_cache::Recommended")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::check::{Mode, Plan, SmallWorld, Subject, run};

    const PLAN: Plan = Plan {
        seed: 1,
        world: SmallWorld::REDUCED,
        swarm_time: Duration::ZERO,
        swarm_calls: CALL_BUDGET,
        shrink_time: Duration::from_secs(3600),
    };

    #[test]
    fn without_its_fault_each_structure_is_correct() {
        let sound = [contender::<Index>(None), contender::<List>(None), contender::<Heap>(None)];
        for mut contender in &sound {
            run(&mut contender, &Plan { swarm_calls: 100_000, ..PLAN }).unwrap();
        }
    }

    #[test]
    fn every_fault_is_caught_and_shrunk_until_no_call_can_be_dropped() {
        for fault in Fault::ALL {
            let mut contender = &fault.contender();
            // Each attempt on this one replays over 65,536 calls, so it is not shrunk to the end.
            let is_slow = *fault == Fault::ClockOf16Bits;
            let shrink_time = if is_slow { Duration::from_secs(2) } else { PLAN.shrink_time };
            let finding =
                run(&mut contender, &Plan { shrink_time, ..PLAN }).expect_err(fault.slip());
            let calls = finding.calls();
            let mode = Mode::ALL.into_iter().find(|&mode| contender.compare(calls, mode).is_some());
            let kind =
                |divergence: crate::check::Divergence| std::mem::discriminant(&divergence.problem);
            let mut fails = |calls: &[_]| contender.compare(calls, mode.unwrap()).map(kind);
            let failure = fails(calls);
            assert!(failure.is_some() && (is_slow || finding.is_minimal()), "{fault:?}");
            for at in (1..calls.len()).filter(|_| !is_slow) {
                let shorter = [&calls[..at], &calls[at + 1..]].concat();
                assert_ne!(fails(&shorter), failure, "{fault:?} without call {at}: {finding}");
            }
        }
    }

    #[test]
    fn a_finding_reads_as_script_answers_rule_and_test() {
        let finding = run(&mut &Fault::CastIsNoUse.contender(), &PLAN).unwrap_err().to_string();
        let script = "new 2\n    prepare a 1 2\n    prepare b 1 1\n    cast a\n    prepare c 1 1\n";
        for part in [
            script,
            "expected: [\"a\",\"c\"]\n  actual:   [\"b\",\"c\"]",
            "Rule: A cast that leaves charges is a use.",
            "assert_eq!(book.cast(\"a\"), Some(1));",
        ] {
            assert!(finding.contains(part), "{part}\n{finding}");
        }
    }
}
