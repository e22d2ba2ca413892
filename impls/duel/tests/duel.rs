//! Tests the fights and both searches against the rules and published answers of Advent of Code 2015, day 21.

use grimoire_duel::Kind::{Armor, Ring, Weapon};
use grimoire_duel::{
    Error, Exhaustive, Fighter, Frontier, Item, Loadout, Search, Shop, cheapest_for_each_total,
    fight,
};

fn searches(shop: &Shop) -> [Box<dyn Search>; 2] {
    [Box::new(Exhaustive::new(shop).unwrap()), Box::new(Frontier::new(shop).unwrap())]
}

fn names(shop: &Shop, loadout: Option<Loadout>) -> Vec<String> {
    shop.items_of(&loadout.unwrap()).map(|item| item.name.clone()).collect()
}

#[test]
fn the_worked_example_plays_as_published() {
    let (player, boss) = (Fighter::new(8, 5, 5), Fighter::new(12, 7, 2));
    let (outcome, log) = fight::by_blows(player, boss).unwrap();
    let log: Vec<_> = log.iter().map(|round| (round.boss, round.player)).collect();
    assert_eq!(log, [(9, 6), (6, 4), (3, 2), (0, 2)]);
    assert_eq!((outcome.player_wins, outcome.rounds, outcome.hit_points_left), (true, 4, 2));
}

#[test]
fn both_fights_agree_on_every_small_pair_and_at_the_largest_stats() {
    let values = [0, 1, 2, 3, 7, u64::MAX - 1, u64::MAX];
    let fighters = values.map(|h| values.map(|d| values.map(|a| Fighter::new(h, d, a))));
    let fighters = fighters.as_flattened().as_flattened();
    for (&player, &boss) in fighters.iter().flat_map(|p| fighters.iter().map(move |b| (p, b))) {
        let counted = fight::by_counting(player, boss);
        if counted.rounds <= fight::MAX_ROUNDS {
            assert_eq!(fight::by_blows(player, boss).unwrap().0, counted, "{player:?} {boss:?}");
        }
    }
}

#[test]
fn a_blow_takes_at_least_one_and_a_tie_is_the_players() {
    let feeble = Fighter::new(100_000, 0, 9);
    let outcome = fight::by_blows(feeble, feeble).unwrap().0;
    assert_eq!((outcome.player_wins, outcome.rounds, outcome.hit_points_left), (true, 100_000, 1));
    let tougher = Fighter::new(100_001, 0, 9);
    assert!(matches!(
        fight::by_blows(tougher, tougher),
        Err(Error::TooLarge { limit: 100_000, .. })
    ));
}

#[test]
fn both_searches_give_the_published_answers() {
    assert_eq!(Shop::standard().count_loadouts(), 660);
    for search in searches(&Shop::standard()) {
        for ((hit_points, damage, armor), player, costs) in [
            ((103, 9, 2), 100, [Some(121), Some(201)]),
            ((100, 8, 2), 100, [Some(91), Some(158)]),
            ((100, 3, 3), 100, [Some(23), Some(33)]),
            ((12, 7, 2), 10, [Some(65), Some(148)]),
            ((12, 7, 2), 100, [Some(8), None]),
            ((100, 100, 100), 100, [None, Some(356)]),
        ] {
            let answers = search.solve(player, Fighter::new(hit_points, damage, armor));
            assert_eq!(
                [answers.cheapest_win, answers.dearest_loss].map(|l| l.map(|l| l.cost())),
                costs
            );
        }
    }
}

#[test]
fn ties_go_to_fewer_items_and_then_to_the_shops_order() {
    let items = [
        (Ring, "r", 2, 2),
        (Weapon, "x", 1, 1),
        (Weapon, "y", 3, 3),
        (Weapon, "z", 3, 4),
        (Armor, "free", 0, 0),
    ];
    let items = items.map(|(kind, name, cost, damage)| Item::new(kind, name, cost, damage, 0));
    let shop = Shop::new(items.into(), 2).unwrap();
    for search in searches(&shop) {
        assert_eq!(names(&shop, search.solve(1, Fighter::new(3, 1, 0)).cheapest_win), ["y"]);
        assert_eq!(names(&shop, search.solve(1, Fighter::new(99, 1, 0)).dearest_loss), ["y", "r"]);
    }
}

#[test]
fn the_largest_stats_do_not_overflow() {
    let item = |kind| Item::new(kind, "", Shop::MAX_STAT, Shop::MAX_STAT, Shop::MAX_STAT);
    let shop =
        Shop::new([Weapon, Armor].into_iter().chain([Ring; 16]).map(item).collect(), 99).unwrap();
    for search in searches(&shop) {
        let answers = search.solve(1, Fighter::new(u64::MAX, u64::MAX, u64::MAX));
        assert_eq!(answers.dearest_loss.unwrap().cost(), 18 * Shop::MAX_STAT);
    }
}

#[test]
fn a_shop_past_a_limit_is_refused() {
    let limit = |error| if let Error::TooLarge { limit, .. } = error { limit } else { 0 };
    // Every set of these rings has a different total, and no set dominates another, so nothing is pruned.
    let ring = |bit: u32| Item::new(Ring, "", 1 << bit, 1 << bit, 0);
    let items: Vec<_> = (0..50).map(ring).chain([Item::new(Weapon, "", 1, 1, 1)]).collect();
    let shop = Shop::new(items.clone(), 16).unwrap();
    assert_eq!(limit(Exhaustive::new(&shop).unwrap_err()), 1_000_000_000);
    let weapons = [51, 52].map(|bit| Item::new(Weapon, "", 1 << bit, 1 << bit, 0));
    let varied = Shop::new([&items[..], &weapons].concat(), 4).unwrap();
    assert_eq!(limit(Frontier::new(&varied).unwrap_err()), 500_000);
    let many = (0..9000).map(|at| Item::new(Ring, "", at % 50 + at / 50, at % 50, at / 50));
    let wide = Shop::new(many.chain([items[50].clone()]).collect(), 4).unwrap();
    assert_eq!(limit(Frontier::new(&wide).unwrap_err()), 30_000_000);
    assert_eq!(limit(Shop::new(items, 17).unwrap_err()), 16);
    assert_eq!(limit(Shop::new(vec![ring(60)], 2).unwrap_err()), Shop::MAX_STAT);
    assert_eq!(limit(Shop::new(vec![ring(0); 10_001], 2).unwrap_err()), 10_000);
    assert_eq!(Shop::new(vec![ring(0)], 2), Err(Error::NoWeapon));
}

#[test]
fn an_illegal_loadout_is_named() {
    let shop = Shop::standard();
    let legal = shop.loadout(&[13, 0, 10, 5]).unwrap();
    assert_eq!((legal.cost(), legal.damage(), legal.armor()), (66, 5, 2));
    for (indices, rule) in [
        (&[5][..], "exactly one weapon, but has 0"),
        (&[0, 1], "exactly one weapon, but has 2: [\"Dagger\", \"Shortsword\"]"),
        (&[0, 5, 6], "at most one armor"),
        (&[0, 10, 11, 12], "at most 2 rings"),
        (&[0, 10, 10], "\"Damage +1\" is listed twice"),
        (&[16], "no item 16"),
    ] {
        assert!(shop.loadout(indices).unwrap_err().to_string().contains(rule), "{rule}");
    }
}

#[test]
fn every_total_has_its_lowest_cost() {
    let loadouts = cheapest_for_each_total(&Shop::standard()).unwrap();
    let cost =
        |total| loadouts.iter().find(|it| (it.damage(), it.armor()) == total).map(Loadout::cost);
    assert_eq!([(4, 0), (9, 2), (13, 5), (13, 6)].map(cost), [Some(8), Some(121), Some(326), None]);
}
