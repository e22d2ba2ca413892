//! The planted faults: each is one deliberate bug in an otherwise correct Grimoire.

grimoire_common::worded!(Fault {
    // Faults that break a basic rule.
    NewestAmongEquals: "among equal powers, the most recently used entry is evicted",
    CastIsNoUse: "a lookup does not count as a use",
    EqualNewcomerRefused: "a new entry of equal power is refused",
    WeakerNewcomerAccepted: "a new entry of lower power is accepted",
    BoundIsEvicted: "pinned entries are evicted",
    BoundSurvivesLastCharge: "a pinned entry survives its last charge",
    CapacityZeroHoldsOne: "capacity 0 holds an entry",
    PreparingAgainUnbinds: "inserting again unpins",
    PreparingAgainKeepsPower: "inserting again never lowers the power",
    PreparingAgainIsNoUse: "inserting again does not count as a use",
    BindingIsAUse: "pinning counts as a use",
    RefusalIsAUse: "a refused insert counts as a use of the next victim",
    // Mistakes that are easy to make.
    UnbindingIsAUse: "unpinning makes an entry the most recently used",
    BindingsAreCounted: "two pins need two unpins",
    ReusedSlotStaysBound: "a reused slot keeps its pin",
    AllBoundPanics: "an insert panics when all entries are pinned",
    CapacityOf32Bits: "the capacity is cut to 32 bits",
    CapacityOverflows: "the largest capacity overflows",
    CloneRestartsClock: "a clone restarts the use clock",
    PowerAsFloat: "powers compare as 64-bit floats",
    PowerOf32Bits: "powers are cut to 32 bits",
    ChargesSigned: "charges stop at 2^63 - 1",
    ClockOf16Bits: "the use clock wraps at 16 bits",
    EqualHashIsEqualName: "equal hashes count as equal names",
    HeldIsAUse: "listing the entries with `held` counts as a use",
    PeekIsAUse: "a peek counts as a use",
    // Faults that show only from some size on.
    NamesCutAt32: "names compare by their first 32 letters",
    NamesByTheirEnds: "names compare by their first and last 8 letters",
    HeldSortsByLength: "held puts short names first",
    LengthOf8Bits: "the number of entries is counted in 8 bits",
    GivesUpAfter32Bound: "eviction gives up after 32 pinned entries",
    CleanUpUnbinds: "a clean-up after 500 evictions unpins every entry",
    // Bugs in a data structure.
    StaleIndexEntry: "a change of power leaves a stale index entry",
    MissedUnlink: "unlinking from a list misses the back link",
    HeapSiftsOneWay: "a heap is repaired downwards only",
    // Faults of scale, which only long scripts reach.
    NameLengthOf8Bits: "a name's length is counted in 8 bits",
    ClockOf10Bits: "the use clock wraps at 10 bits",
    LengthOf16Bits: "the number of entries is counted in 16 bits",
    BoundSetOf16Bits: "pinning does nothing once 65,535 entries are pinned",
    PowerTableOf16Bits: "after 65,536 different powers, every new power ranks highest",
    HashOf32Bits: "equal 32-bit hashes count as equal names",
    CompactionListsBound: "after 16,384 uses with no eviction, pinned entries can be evicted",
    ShrinksWhenEmptied: "a large grimoire holds one entry fewer once it has been emptied",
    BindsOf16Bits: "pins of one entry are counted in 16 bits",
    RelentsAfterRefusals: "the 100,000th refused insert in a row is accepted",
    ClockOf20Bits: "the use clock wraps at 20 bits",
    CastsOf20Bits: "an entry looked up 2^20 times counts as never used",
    PurgesAfterMisses: "2^20 misses in a row evict an entry",
    MiddleSizeTurnsOver: "at capacities from 5,000 to 7,999, one eviction counts as a use of the next victim",
    FallsPromote: "every 16th drop from 4,096 entries to a quarter counts as a use of the next victim",
    CycleLeavesBound: "4,000 rounds of pin, lookup and unpin leave the entry pinned",
    CycleLosesAPlace: "4,000 rounds of inserting an entry and using it up lower the capacity by one",
    ElderPaysDouble: "an entry that outlived 50,000 evictions pays two charges for a lookup",
    TogglesOf16Bits: "the pin after 65,536 changes of an entry's pin does not protect it",
    TogglesAreAUse: "the 65,536th change of an entry's pin is a use",
    EighthSwingListsBound: "the eighth time that it grows from 8 entries to 1,000, a pinned entry can be evicted",
    TogglesWearASmallBook: "up to capacity 8, the 80,000th change of an entry's pin lowers the capacity by one",
    MissesCostACharge: "a name that was missed 30,000 times in a row is stored with a charge fewer",
});

impl Fault {
    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}
