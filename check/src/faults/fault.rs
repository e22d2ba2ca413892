//! The planted faults: each is one deliberate bug in an otherwise correct Grimoire.

grimoire_common::worded!(Fault {
    // Faults that break a basic rule.
    NewestAmongEquals: "among equal powers, the most recently used spell is evicted",
    CastIsNoUse: "a cast does not count as a use",
    EqualNewcomerRefused: "a new spell of equal power is refused",
    WeakerNewcomerAccepted: "a new spell of lower power is accepted",
    BoundIsEvicted: "bound spells are evicted",
    BoundSurvivesLastCharge: "a bound spell survives its last charge",
    CapacityZeroHoldsOne: "capacity 0 holds a spell",
    PreparingAgainUnbinds: "preparing again unbinds",
    PreparingAgainKeepsPower: "preparing again never lowers the power",
    PreparingAgainIsNoUse: "preparing again does not count as a use",
    BindingIsAUse: "binding counts as a use",
    RefusalIsAUse: "a refused insert counts as a use of the next victim",
    // Mistakes that are easy to make.
    UnbindingIsAUse: "unbinding makes a spell the most recently used",
    BindingsAreCounted: "two binds need two unbinds",
    ReusedSlotStaysBound: "a reused slot keeps its binding",
    AllBoundPanics: "an insert panics when all entries are pinned",
    CapacityOf32Bits: "the capacity is cut to 32 bits",
    CapacityOverflows: "the largest capacity overflows",
    CloneRestartsClock: "a clone restarts the use clock",
    PowerAsFloat: "powers compare as 64-bit floats",
    PowerOf32Bits: "powers are cut to 32 bits",
    ChargesSigned: "charges stop at 2^63 - 1",
    ClockOf16Bits: "the use clock wraps at 16 bits",
    EqualHashIsEqualName: "equal hashes count as equal names",
    HeldIsAUse: "listing the spells with `held` counts as a use",
    PeekIsAUse: "a peek counts as a use",
    // Faults that show only from some size on.
    NamesCutAt32: "names compare by their first 32 letters",
    NamesByTheirEnds: "names compare by their first and last 8 letters",
    HeldSortsByLength: "held puts short names first",
    LengthOf8Bits: "the number of spells is counted in 8 bits",
    GivesUpAfter32Bound: "eviction gives up after 32 bound spells",
    CleanUpUnbinds: "a clean-up after 500 evictions drops the bindings",
    // Bugs in a data structure.
    StaleIndexEntry: "a change of power leaves a stale index entry",
    MissedUnlink: "unlinking from a list misses the back link",
    HeapSiftsOneWay: "a heap is repaired downwards only",
    // Faults of scale, which only long scripts reach.
    NameLengthOf8Bits: "a name's length is counted in 8 bits",
    ClockOf10Bits: "the use clock wraps at 10 bits",
    LengthOf16Bits: "the number of spells is counted in 16 bits",
    BoundSetOf16Bits: "binding does nothing once 65,535 spells are bound",
    PowerTableOf16Bits: "after 65,536 different powers, every new power ranks highest",
    HashOf32Bits: "equal 32-bit hashes count as equal names",
    CompactionListsBound: "after 16,384 uses with no eviction, bound spells can be evicted",
    ShrinksWhenEmptied: "a large grimoire holds one spell fewer once it has been emptied",
    BindsOf16Bits: "binds of one spell are counted in 16 bits",
    RelentsAfterRefusals: "the 100,000th refused insert in a row is accepted",
    ClockOf20Bits: "the use clock wraps at 20 bits",
    CastsOf20Bits: "a spell cast 2^20 times counts as never used",
    PurgesAfterMisses: "2^20 misses in a row evict a spell",
    MiddleSizeTurnsOver: "at capacities from 5,000 to 7,999, one eviction counts as a use of the next victim",
    FallsPromote: "every 16th drop from 4,096 spells to a quarter counts as a use of the next victim",
    CycleLeavesBound: "4,000 rounds of bind, cast and unbind leave the spell bound",
    CycleLosesAPlace: "4,000 rounds of preparing a spell and using it up lower the capacity by one",
    ElderPaysDouble: "a spell that outlived 50,000 evictions pays two charges for a cast",
    TogglesOf16Bits: "the bind after 65,536 changes of a spell's binding does not protect it",
    TogglesAreAUse: "the 65,536th change of a spell's binding is a use",
    EighthSwingListsBound: "the eighth time that it grows from 8 spells to 1,000, a bound spell can be evicted",
    TogglesWearASmallBook: "up to capacity 8, the 80,000th change of a spell's binding lowers the capacity by one",
    MissesCostACharge: "a name that was missed 30,000 times in a row is stored with a charge fewer",
});

impl Fault {
    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}
