//! The seeded faults: each is one slip in an otherwise correct Grimoire.

grimoire_common::worded!(Fault {
    // The nine behaviours.
    NewestAmongEquals: "among equals, the newest goes first",
    CastIsNoUse: "a cast is not a use",
    EqualNewcomerRefused: "an equal newcomer is refused",
    WeakerNewcomerAccepted: "a weaker newcomer gets in",
    BoundIsEvicted: "bound spells are evicted",
    BoundSurvivesLastCharge: "a bound spell survives its last charge",
    CapacityZeroHoldsOne: "capacity 0 holds a spell",
    PreparingAgainUnbinds: "preparing again unbinds",
    PreparingAgainKeepsPower: "preparing again never lowers the power",
    PreparingAgainIsNoUse: "preparing again is not a use",
    BindingIsAUse: "binding is a use",
    RefusalIsAUse: "a refusal refreshes the candidate",
    // The traps.
    UnbindingIsAUse: "an unbound spell goes to the recent end",
    BindingsAreCounted: "two binds need two unbinds",
    ReusedSlotStaysBound: "a reused slot keeps its binding",
    AllBoundPanics: "a prepare panics when all are bound",
    CapacityOf32Bits: "the capacity is cut to 32 bits",
    CapacityOverflows: "the largest capacity overflows",
    CloneRestartsClock: "a clone restarts the use clock",
    PowerAsFloat: "powers compare as 64-bit floats",
    PowerOf32Bits: "powers are cut to 32 bits",
    ChargesSigned: "charges stop at 2^63 - 1",
    ClockOf16Bits: "the use clock wraps at 16 bits",
    EqualHashIsEqualName: "equal hashes count as equal names",
    HeldIsAUse: "held is a use",
    PeekIsAUse: "a look at a spell is a use",
    // What shows only at some size.
    NamesCutAt32: "names compare by their first 32 letters",
    NamesByTheirEnds: "names compare by their first and last 8 letters",
    HeldSortsByLength: "held puts short names first",
    LengthOf8Bits: "the length is counted in 8 bits",
    GivesUpAfter32Bound: "eviction gives up after 32 bound spells",
    CleanUpUnbinds: "a clean-up after 500 evictions drops the bindings",
    // Slips in a structure.
    StaleIndexEntry: "a change of power leaves a stale index entry",
    MissedUnlink: "unlinking from a list misses the back link",
    HeapSiftsOneWay: "a heap is repaired downwards only",
    // Faults of scale, which only long scripts reach.
    NameLengthOf8Bits: "a name's length is counted in 8 bits",
    ClockOf10Bits: "the use clock wraps at 10 bits",
    LengthOf16Bits: "the length is counted in 16 bits",
    BoundSetOf16Bits: "binding does nothing once 65,535 are bound",
    PowerTableOf16Bits: "powers beyond 65,536 different ones rank last",
    HashOf32Bits: "equal 32-bit hashes count as equal names",
    CompactionListsBound: "compacting 16,384 stale entries lists the bound spells",
    ShrinksWhenEmptied: "a large grimoire loses a place once it has emptied",
    BindsOf16Bits: "binds of one spell are counted in 16 bits",
    RelentsAfterRefusals: "the 100,000th refusal in a row gets in",
    ClockOf20Bits: "the use clock wraps at 20 bits",
    CastsOf20Bits: "a spell cast 2^20 times counts as never used",
    PurgesAfterMisses: "2^20 misses in a row forget the candidate",
    MiddleSizeTurnsOver: "at capacities from 5,000 to 7,999, a full turnover refreshes the candidate",
    FallsPromote: "every 16th fall from 4,096 spells to a quarter refreshes the candidate",
    CycleLeavesBound: "4,000 rounds of bind, cast and unbind leave the spell bound",
    CycleLosesAPlace: "4,000 rounds of a new spell and its last charge lose a place",
    ElderPaysDouble: "a spell that outlived 50,000 evictions pays two charges for a cast",
    TogglesOf16Bits: "the bind after 65,536 changes of a spell's binding does not protect it",
    TogglesAreAUse: "the 65,536th change of a spell's binding is a use",
    EighthSwingListsBound: "on the eighth swing from 8 spells to 1,000, a bound spell can be evicted",
    TogglesWearASmallBook: "up to capacity 8, the 80,000th change of a spell's binding loses a place",
    MissesCostACharge: "a name that was missed 30,000 times in a row is stored with a charge fewer",
});

impl Fault {
    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}
