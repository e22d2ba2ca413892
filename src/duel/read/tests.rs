//! Tests of the layouts that boss and shop files may have, and of the errors for malformed files.

use super::*;

fn read(text: &str) -> Result<Sheet, String> {
    Sheet::read(Lines::new("f", text.as_bytes())).map_err(|error| error.to_string())
}

#[test]
fn a_boss_reads_the_same_however_it_is_typed() {
    for text in [
        "Hit Points: 12\nDamage: 7\nArmor: 2\n",
        "\u{feff}Day 21\r\n\r\nhit_points:12\r\nARMOUR : 2\r\ndamage = 7",
        "HP\t12\nDamage,7,\nArmor 2\n\n",
    ] {
        let sheet = Sheet { boss: Some(Fighter::new(12, 7, 2)), ..Sheet::default() };
        assert_eq!(read(text), Ok(sheet), "{text:?}");
    }
}

#[test]
fn a_shop_reads_the_same_however_it_is_typed() {
    let items = vec![
        Item::new(Kind::Weapon, "Axe 2", 8, 4, 0),
        Item::new(Kind::Armor, "Armor", 13, 0, 1),
        Item::new(Kind::Ring, "Damage +1", 25, 1, 0),
    ];
    for text in [
        "Weapons: Cost Damage Armor\nAxe 2  8 4 0\n\nArmor: Cost Damage Armor\nArmor 13 0 1\nRings:\nDamage +1 25 1 0",
        "My shop\r\nWEAPONS\r\nAxe_2\t8\t4\t0\r\nArmor:\r\nNone 0 0 0\r\nArmor 13 0 1\r\nRing\r\nDamage_+1 25 1 0\r\n",
        "| **Weapons** | Cost | Damage | Armor |\n|:--|--:|---|---|\n| Axe 2 | 8 | 4 | 0 |\n\n## Armor\n------\nArmor 13 0 1\nRings|Cost|Damage|Armor\n-|-|-|-\nDamage +1|25|1|0",
        "Weapons;Armor;Cost;Damage\nAxe 2;0;8;4\n;;;\nArmor:,Cost,Damage,Armor\nArmor,13,0,1\nRings:\nDamage +1 25 1 0",
    ] {
        assert_eq!(read(text).unwrap().items.as_ref(), Some(&items), "{text:?}");
        let both = read(&format!("{text}\nArmor: 2\nHit Points: 12\nDamage: 7")).unwrap();
        assert_eq!((both.boss, both.items.as_ref()), (Some(Fighter::new(12, 7, 2)), Some(&items)));
        assert_eq!(both.notes.len(), 1);
        assert!(both.notes[0].contains("\"Axe 2\" was read as a name, with cost 8"));
    }
}

#[test]
fn only_a_placeholder_is_skipped() {
    let text = "Weapons:\nAxe 1 1 1\nRings:\nNo ring 0 0 0\nNone2 0 0 0\nNoble ring 0 0 0";
    let items = read(text).unwrap().items.unwrap();
    assert_eq!(items.iter().map(|item| &item.name).collect::<Vec<_>>(), ["Axe", "Noble ring"]);
}

#[test]
fn what_is_wrong_is_named() {
    for (text, cause) in [
        ("Hit Points: 1\nDamage: 1", "f: the boss is missing Armor"),
        ("Hit Points: 1\nDamage: 1\nDamage: 2", "line 3: Damage is repeated"),
        ("Hit Points: 1\nArmor: -1", "line 2: Armor must be a whole number from 0"),
        ("Hit Points: 0", "line 1: Hit Points must be a whole number from 1"),
        ("Hit Points: 1 000", "line 1: Hit Points must be"),
        ("Hit Points: 1\nMana: 3", "line 2: expected Hit Points:"),
        ("Rings:\nBand 1 1 1", "f: the shop has no weapon"),
        ("Ringz: Cost Damage Armor\nBand 1 1 1", "line 1: a heading starts with Weapons"),
        (
            "Weapons,Cost,Damage,Armor,Notes\nSword,40,9,0,nice",
            "line 1: the heading has a column \"notes\"",
        ),
        ("Weapons: Cost Damage\nSword 40 9", "line 1: the heading must name"),
        ("Sword,40,9,0,nice\nHit Points: 1", "line 1: expected Hit Points:"),
        ("Weapons,Price,Damage,Armor\nSword,40.0,9.0,0.0\nHP: 1", "line 1: expected Hit Points:"),
        ("My shop\nSword: cost 40, damage 9, armor 0\nHP: 1", "line 2: expected Hit Points:"),
        ("Weapons:\nSword 40 9 0 # was 50 8 0", "has more in it than a name"),
        ("Weapons,Cost,Damage,Armor\nSword,40.5,9,0,1", "has more in it than a name"),
        ("Mana: 3\nHit Points: 1", "line 1: expected Hit Points:"),
        (
            "Weapons: Cost Damage Armor\nSword 1 000 9 0",
            "line 2: \"000\" looks like part of a number",
        ),
        (
            "Weapons:\nAxe 1 1 1\nShields: Cost Damage Armor",
            "line 3: a heading starts with Weapons",
        ),
        ("Weapons:\nAxe 1,000 1 1", "line 2: the cost of \"Axe\" must be"),
        ("Weapons:\nAxe 1 -1 1", "line 2: the damage of \"Axe\" must be"),
        ("Weapons:\nDamage +1 25 1", "line 2: \"Damage +1\" has too few numbers"),
        (
            "Weapons:    Cost  Damage  Armor\nAxe 2        25     1",
            "line 2: \"Axe 2        25     1\" has no number under",
        ),
        ("Weapons:\nAxe   8  4  0  7", "line 2: the row has more numbers than"),
        ("Weapons:\nAxe 1 1 1\naxe 2 2 2", "line 3: the item \"axe\" is repeated"),
        ("Weapons:\nAxe 1 1 1\n[Boss]", "line 3: expected an item's name"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}
