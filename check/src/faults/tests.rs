use std::mem::discriminant;
use std::time::Duration;

use super::fault::Fault::{self, *};
use super::faulty::contender;
use super::orders::{Heap, Index, List};
use super::table;
use crate::api::plan::Plan;
use crate::judge::limit::Limit;
use crate::judge::under_test::CacheUnderTest;
use crate::models::grimoire::rule::Topic;

const PLAN: Plan = Plan::new().smaller_world().shrink_time(Duration::from_secs(3600));

/// The faults whose scripts have tens of thousands of calls, and are too slow to shrink fully.
fn needs_long_script(fault: &Fault) -> bool {
    *fault == ClockOf16Bits || *fault as usize > NameLengthOf8Bits as usize
}

#[test]
fn without_its_fault_each_structure_is_correct() {
    for sound in [contender::<Index>(None), contender::<List>(None), contender::<Heap>(None)] {
        PLAN.calls(80_000).check_contender(&sound).unwrap();
    }
}

#[test]
fn the_swarm_scripts_alone_catch_every_fault() {
    for (fault, catch) in Fault::ALL.iter().zip(table::with_swarm(11, Fault::ALL)) {
        assert!(catch.is_some(), "{fault:?}");
    }
}

#[test]
fn a_finding_is_shrunk_until_no_call_can_be_dropped() {
    for fault in Fault::ALL.iter().filter(|fault| !needs_long_script(fault)) {
        let mut contender = &fault.contender();
        let finding = PLAN.check_contender(contender).expect_err(fault.words());
        let (calls, mode) = (finding.calls(), finding.mode);
        let mut fails = |calls: &[_]| {
            let wrong = contender.compare(calls, mode, Limit::default()).err();
            wrong.map(|wrong| discriminant(&wrong.problem.kind))
        };
        let kind = fails(calls);
        assert!(kind.is_some() && finding.is_minimal(), "{fault:?}");
        for at in 1..calls.len() {
            let shorter = [&calls[..at], &calls[at + 1..]].concat();
            assert_ne!(fails(&shorter), kind, "{fault:?} without call {at}: {finding}");
        }
    }
}

#[test]
fn a_wrapping_clock_shrinks_to_little_more_than_its_period() {
    for seed in 1..=5 {
        let finding = PLAN.seed(seed).check_contender(&ClockOf10Bits.contender()).unwrap_err();
        assert!((1024..1040).contains(&finding.calls().len()), "{finding}");
    }
}

#[test]
fn a_finding_names_the_rule_that_its_fault_breaks() {
    for (fault, rule) in [
        (NewestAmongEquals, Topic::Order),
        (CastIsNoUse, Topic::CastIsAUse),
        (EqualNewcomerRefused, Topic::Newcomer),
        (WeakerNewcomerAccepted, Topic::Newcomer),
        (BoundIsEvicted, Topic::PassedOver),
        (BoundSurvivesLastCharge, Topic::LastCharge),
        (CapacityZeroHoldsOne, Topic::CapacityZero),
        (PreparingAgainUnbinds, Topic::Again),
        (PreparingAgainKeepsPower, Topic::Again),
        (PreparingAgainIsNoUse, Topic::Again),
        (BindingIsAUse, Topic::NotUses),
        (RefusalIsAUse, Topic::NotUses),
        (UnbindingIsAUse, Topic::NotUses),
        (BindingsAreCounted, Topic::BindingIsAFlag),
        (ReusedSlotStaysBound, Topic::NewIsUnbound),
        (AllBoundPanics, Topic::Sound),
        (CapacityOf32Bits, Topic::Room),
        (CloneRestartsClock, Topic::Clones),
        (PowerAsFloat, Topic::Numbers),
        (ChargesSigned, Topic::Numbers),
        (EqualHashIsEqualName, Topic::Hashers),
        (HeldIsAUse, Topic::Reading),
        (PeekIsAUse, Topic::Looks),
        (NamesCutAt32, Topic::Names),
        (HeldSortsByLength, Topic::Sorted),
    ] {
        let finding = PLAN.check_contender(&fault.contender()).unwrap_err();
        assert_eq!(Topic::broken_by(&finding), rule, "{fault:?}: {finding}");
    }
}

#[test]
fn a_finding_reads_as_script_answers_rule_and_test() {
    let finding = PLAN.check_contender(&CastIsNoUse.contender()).unwrap_err().to_string();
    for part in [
        "new 2\n    prepare a 1 2\n    prepare b 1 1\n    cast a\n    prepare c 1 1\n",
        "expected: [\"a\",\"c\"]\n  actual:   [\"b\",\"c\"]",
        "Rule: A cast spends one charge.",
        "assert_eq!(book.cast(\"a\"), Some(1));",
    ] {
        assert!(finding.contains(part), "{part}\n{finding}");
    }
}

#[test]
fn a_long_finding_names_its_seed_and_is_not_printed_in_full() {
    let plan = PLAN.seed(5).shrink_time(Duration::ZERO);
    let finding = plan.check_contender(&LengthOf16Bits.contender()).unwrap_err();
    let text = finding.to_string();
    assert!(finding.script().lines().count() > 1 << 16 && text.lines().count() < 60);
    assert!(text.contains("of seed 5") && text.contains("ran out of time"), "{text}");
}
