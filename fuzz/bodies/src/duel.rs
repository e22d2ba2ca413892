//! Holds each clever solver against its plain twin, on fighters and shops decoded from bytes.

use arbitrary::{Result, Unstructured};
use grimoire_duel::{Exhaustive, Fighter, Frontier, Item, Kind, Search, Shop, fight};

/// The two fights agree, the two searches agree, and each answer is what it claims to be.
pub fn duel(input: &[u8]) {
    compare(&mut Unstructured::new(input)).expect("spent input yields zeros, not errors");
}

fn compare(input: &mut Unstructured<'_>) -> Result<()> {
    let (player, boss) = (fighter(input)?, fighter(input)?);
    let counted = fight::by_counting(player, boss);
    // Playing out the longest fights would take most of the fuzzer's time.
    if counted.rounds < 2000 || input.ratio(1, 50)? {
        let played = fight::by_blows(player, boss).ok().map(|(outcome, _)| outcome);
        assert_eq!(
            played,
            (counted.rounds <= fight::MAX_ROUNDS).then_some(counted),
            "{player:?} {boss:?}"
        );
    }

    let mut items = Vec::new();
    for (kind, sizes) in [(Kind::Weapon, 1..=4), (Kind::Armor, 0..=4), (Kind::Ring, 0..=9)] {
        for _ in 0..input.int_in_range(sizes)? {
            let [cost, damage, armor] = [(); 3].map(|()| stat(input, Shop::MAX_STAT));
            items.push(Item::new(kind, items.len().to_string(), cost?, damage?, armor?));
        }
    }
    let shop = Shop::new(items, input.int_in_range(0..=5)?).expect("it is within the limits");
    let (plain, fast) =
        (Exhaustive::new(&shop).expect("it is small"), Frontier::new(&shop).expect("it is small"));
    for boss in [boss, fighter(input)?, fighter(input)?] {
        let answers = fast.solve(player.hit_points, boss);
        assert_eq!(answers, plain.solve(player.hit_points, boss), "{shop:?} {player:?} {boss:?}");
        for (loadout, wins) in [(answers.cheapest_win, true), (answers.dearest_loss, false)] {
            let Some(loadout) = loadout else { continue };
            let indices: Vec<usize> =
                shop.items_of(&loadout).flat_map(|item| item.name.parse()).collect();
            assert_eq!(shop.loadout(&indices), Ok(loadout));
            let player = Fighter::new(player.hit_points, loadout.damage(), loadout.armor());
            assert_eq!(fight::by_counting(player, boss).player_wins, wins);
        }
    }
    Ok(())
}

fn fighter(input: &mut Unstructured<'_>) -> Result<Fighter> {
    let hit_points = stat(input, u64::MAX)?.saturating_add(input.int_in_range(0..=40)?);
    Ok(Fighter::new(hit_points, stat(input, u64::MAX)?, stat(input, u64::MAX)?))
}

/// Mostly small, so that ties are common.
fn stat(input: &mut Unstructured<'_>, most: u64) -> Result<u64> {
    Ok(match input.arbitrary::<u8>()? {
        byte @ 0..160 => u64::from(byte % 4),
        byte @ 160..240 => u64::from(byte % 20),
        byte @ 240..248 => most - u64::from(byte % 4),
        _ => input.int_in_range(0..=most)? >> input.int_in_range(0..=63)?,
    })
}
