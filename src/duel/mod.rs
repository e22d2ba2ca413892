//! Support for the duel, an RPG fight with a shop: reads its input files, and generates shops and bosses on
//! which to benchmark its searches.

mod read;

use grimoire_check::internals::fold;
use grimoire_duel::{Error, Exhaustive, Fighter, Frontier, Item, Kind, Search, Shop};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub use self::read::{Sheet, name_key};

/// The player's hit points unless the user says otherwise.
pub const HIT_POINTS: u64 = 100;

/// Prepares a search for a shop.
pub type Prepare = fn(&Shop) -> Result<Box<dyn Search>, Error>;

/// Each search's name, description and constructor.
pub const SEARCHES: [(&str, &str, Prepare); 2] = [
    (
        "exhaustive",
        "tries every set of equipment, and computes each fight's outcome by a formula",
        boxed::<Exhaustive>,
    ),
    ("frontier", "tries only the loadouts that can be the answer for some boss", boxed::<Frontier>),
];

fn boxed<S: Search + 'static>(shop: &Shop) -> Result<Box<dyn Search>, Error> {
    Ok(Box::new(S::new(shop)?))
}

/// The standard shop, followed by larger random shops with similar items.
pub fn shops(seed: u64) -> Vec<Shop> {
    let larger = [10, 20, 40].map(|each| random_shop(each, 8, 2, 20, seed));
    [Shop::standard()].into_iter().chain(larger).collect()
}

/// A shop with `each` items of every kind. An item costs ten times its damage plus armor, plus up to
/// `price_noise`. With less noise, a search can rule out fewer loadouts.
pub fn random_shop(
    each: usize,
    most_stat: u64,
    ring_slots: usize,
    price_noise: u64,
    seed: u64,
) -> Shop {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let kinds =
        [Kind::Weapon, Kind::Armor, Kind::Ring].into_iter().flat_map(|kind| vec![kind; each]);
    let items = kinds.enumerate().map(|(at, kind)| {
        let (damage, armor) = (rng.random_range(0..=most_stat), rng.random_range(0..=most_stat));
        let cost = 10 * (damage + armor) + rng.random_range(0..=price_noise);
        Item::new(kind, format!("item {at}"), cost, damage, armor)
    });
    Shop::new(items.collect(), ring_slots).expect("it is within the limits")
}

/// An endless series of bosses, scaled to the shop so that most have both a winning and a losing loadout.
pub fn bosses(shop: &Shop, seed: u64) -> impl Iterator<Item = Fighter> + use<> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let most = shop.items().iter().map(|item| item.damage).max().unwrap_or(0);
    std::iter::repeat_with(move || {
        Fighter::new(
            rng.random_range(90..=110),
            rng.random_range(most / 2..=2 * most),
            rng.random_range(0..=most / 2),
        )
    })
}

/// Solves for each boss, and returns a checksum of the answers.
pub fn solve_each(search: &dyn Search, bosses: &[Fighter]) -> u64 {
    let answers = bosses.iter().map(|&boss| search.solve(HIT_POINTS, boss));
    let loadouts = answers.flat_map(|answers| [answers.cheapest_win, answers.dearest_loss]);
    loadouts
        .map(|loadout| loadout.map_or(u64::MAX, |l| fold(fold(l.cost(), l.damage()), l.armor())))
        .fold(0, fold)
}
