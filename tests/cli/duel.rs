//! Tests of `grimoire duel`.

use serde_json::json;

use crate::{Folder, has};

const BOSS: &str = "Hit Points: 100\nDamage: 8\nArmor: 2\n";
const SHOP: &str = "Weapons: Cost Damage Armor\n<b>& 5 11 7\nRings:\nOne 1 0 0\nTwo 2 0 0\n";

#[test]
fn both_answers_come_with_their_items() {
    let folder = Folder::new().with("boss", BOSS);
    let answers = folder.json("duel boss --json");
    assert_eq!(
        answers["cheapest_win"],
        json!({ "cost": 91, "damage": 7, "armor": 3, "items": ["Longsword", "Chainmail", "Defense +1"] })
    );
    assert_eq!(answers["dearest_loss"]["cost"], 158);
    assert_eq!(answers["loadouts"], 660);
    assert_eq!(folder.json("duel --boss 12,7,2 --json")["dearest_loss"], json!(null));
    has(&folder.run("duel --boss 100,100,100", 0).out, "no loadout wins");
}

#[test]
fn a_shop_comes_from_its_file_or_the_bosss() {
    let folder = Folder::new().with("shop", SHOP).with("both", &format!("{SHOP}{BOSS}"));
    for arguments in ["--boss 100,8,2 --shop shop", "both", "--shop both", "both --shop both"] {
        assert_eq!(folder.json(&format!("duel {arguments} --json"))["cheapest_win"]["cost"], 5);
    }
    let answers = folder.json("duel --boss 999,999,999 --shop shop --ring-slots 1 --json");
    assert_eq!(answers["dearest_loss"]["cost"], 7);
    folder.run("duel both --map map.svg", 0);
    has(&folder.read("map.svg"), "Cheapest win: 5, with &lt;b&gt;&amp;");
    folder.refuses("duel shop", "there is no boss in it");
    folder.refuses("duel --shop shop", "give the boss");
}

#[test]
fn a_fight_is_played_round_by_round() {
    let folder = Folder::new();
    for player in ["--damage 5 --armor 5", "--items 'shortsword, Platemail'"] {
        let fight = folder.json(&format!("duel --boss 12,7,2 --hit-points 8 {player} --json"));
        assert_eq!(fight["rounds"][2], json!({ "boss": 3, "player": 2 }));
        assert_eq!((&fight["winner"], &fight["hit_points_left"]), (&json!("player"), &json!(2)));
    }
    folder
        .refuses("duel --boss 12,7,2 --items Dager", "no item \"Dager\"; did you mean \"Dagger\"?");
    folder.refuses("duel --boss 12,7,2 --items Leather", "exactly one weapon");
    folder.refuses("duel --boss 12,-7,2", "damage must be a whole number");
    folder.refuses(
        "duel --boss 999999999,1,1 --hit-points 999999999 --damage 1",
        "limit is 100000 rounds",
    );
}

#[test]
fn the_map_overwrites_no_input_and_is_well_formed() {
    let shop = "Weapons:\nAxe\u{ffff} 5 11 7\n";
    let folder = Folder::new().with("shop", shop);
    folder.refuses("duel --boss 9,1,1 --shop shop --map ./shop", "would overwrite the input");
    assert_eq!(folder.read("shop"), shop);
    has(
        &folder.run("duel --boss 1,1,1 --shop shop --map map.svg", 0).out,
        "a choice of 1 loadout.",
    );
    has(&folder.read("map.svg"), "Axe\u{fffd}");
}
