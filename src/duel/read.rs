//! Boss files and shop files. One reader takes both, since people keep them in one file too.

use std::collections::HashSet;

use anyhow::Result;
use grimoire_check::words::{count, number, quoted};
use grimoire_duel::{Fighter, Item, Kind, Shop};

use crate::files::Lines;

const STATS: [&str; 3] = ["Hit Points", "Damage", "Armor"];
const COLUMNS: [&str; 3] = ["cost", "damage", "armor"];

/// What a file says. It has a whole boss or none, and a shop with a weapon or none.
#[derive(Debug, Default, PartialEq)]
pub struct Sheet {
    pub boss: Option<Fighter>,
    pub items: Option<Vec<Item>>,
}

#[derive(Default)]
struct Reader {
    stats: [Option<u64>; 3],
    items: Option<Vec<Item>>,
    names: HashSet<String>,
    section: Option<Section>,
}

#[derive(Clone, Copy)]
struct Section {
    kind: Kind,
    /// Where each of `COLUMNS` is.
    places: [usize; 3],
    /// Rows are split as their heading is. Only so can "1,000" be told from two numbers.
    separator: Option<char>,
    /// Where the last column starts, if the heading is aligned with spaces; else 0.
    last_column: usize,
}

impl Sheet {
    pub fn read(mut lines: Lines<'_>) -> Result<Self> {
        let mut reader = Reader::default();
        while lines.advance()? {
            let line =
                str::from_utf8(lines.line()).map_err(|_| lines.error("the text is not UTF-8"))?;
            let line = line.trim_start_matches('\u{feff}').replace('_', " ");
            let line = line.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
            reader.read_line(line).map_err(|cause| lines.error(cause))?;
        }
        let boss = match reader.stats {
            [None, None, None] => None,
            [Some(hit_points), Some(damage), Some(armor)] => {
                Some(Fighter::new(hit_points, damage, armor))
            }
            stats => {
                let missing: Vec<_> =
                    STATS.iter().zip(stats).filter(|s| s.1.is_none()).map(|s| *s.0).collect();
                return Err(
                    lines.file_error(format!("the boss is missing {}", missing.join(" and ")))
                );
            }
        };
        if reader
            .items
            .as_ref()
            .is_some_and(|items| items.iter().all(|item| item.kind != Kind::Weapon))
        {
            return Err(lines.file_error(grimoire_duel::Error::NoWeapon));
        }
        Ok(Self { boss, items: reader.items })
    }
}

/// A name without the differences that people do not mean.
pub fn name_key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

impl Reader {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if let Some(section) = heading(line) {
            self.items.get_or_insert_default();
            self.section = Some(section);
            return Ok(());
        }
        let row = self.section.map(|section| (section, split_row(line, section.separator)));
        let is_item = |(name, cells): &(&str, [&str; 3])| {
            !name.is_empty() && cells.iter().all(|cell| is_digits(cell))
        };
        match (row, stat(line)) {
            // "Ring 2       25     1" has lost its last number, and the 2 is not its cost.
            (Some((section, Some(row))), _)
                if is_item(&row) && stops_short(line, row.0, section) =>
            {
                Err(format!("{} has no number under the last column", quoted(line)))
            }
            (Some((section, Some(row))), None) => self.add_item(section, row),
            (Some((section, Some(row))), Some(_)) if is_item(&row) => self.add_item(section, row),
            (_, Some((at, value))) => {
                let least = u64::from(at == 0);
                self.section = None;
                match self.stats[at].replace(number(value, STATS[at], least, u64::MAX)?) {
                    Some(_) => Err(format!("{} is repeated", STATS[at])),
                    None => Ok(()),
                }
            }
            (Some(_), None) => Err(format!(
                "expected an item's name, cost, damage and armor, found {}",
                quoted(line)
            )),
            (None, None)
                if self.items.is_none()
                    && self.stats == [None; 3]
                    && !ends_in_two_numbers(line) =>
            {
                Ok(())
            }
            (None, None) => Err(format!(
                "expected Hit Points:, Damage:, Armor: or a heading such as \"Weapons: Cost Damage Armor\", found {}",
                quoted(line)
            )),
        }
    }

    fn add_item(
        &mut self,
        section: Section,
        (name, cells): (&str, [&str; 3]),
    ) -> Result<(), String> {
        let [cost, damage, armor] = [0, 1, 2].map(|column| {
            let cell = cells[section.places[column]];
            // The "+1" of "Damage +1" must not stand in for a missing number.
            if cell.starts_with('+') {
                return Err(format!(
                    "{} has too few numbers: cost, damage and armor",
                    quoted(format!("{name} {cell}"))
                ));
            }
            number(cell, &format!("the {} of {}", COLUMNS[column], quoted(name)), 0, Shop::MAX_STAT)
        });
        let (cost, damage, armor, key) = (cost?, damage?, armor?, name_key(name));
        let last_column =
            name.rsplit_once("  ").or(name.rsplit_once(section.separator.unwrap_or('\t')));
        if last_column.is_some_and(|(_, last)| is_digits(last.trim())) {
            return Err("more numbers than cost, damage and armor".to_owned());
        }
        if name.contains(char::is_control) {
            return Err(format!("the name {} has a control character", quoted(name)));
        }
        let is_placeholder = words(name).first().is_some_and(|word| {
            ["no", "none", "nothing"].contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()))
        });
        // Solutions often add a free row to make armor or a ring optional, as it is already.
        if section.kind != Kind::Weapon && [cost, damage, armor] == [0; 3] && is_placeholder {
            return Ok(());
        }
        let items = self.items.get_or_insert_default();
        if items.len() == Shop::MAX_ITEMS {
            return Err(format!("more than the limit of {} items", count(Shop::MAX_ITEMS)));
        }
        if !self.names.insert(key) {
            return Err(format!("the item {} is repeated", quoted(name)));
        }
        items.push(Item::new(section.kind, name, cost, damage, armor));
        Ok(())
    }
}

fn words(line: &str) -> Vec<String> {
    let line = line.to_lowercase().replace("armour", "armor");
    let words = line.split(|c: char| c.is_whitespace() || ":,;|\"".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// A kind of item, alone or before the three columns in any order.
fn heading(line: &str) -> Option<Section> {
    let words = words(line);
    let (first, columns) = words.split_first()?;
    let kind = match first.trim_end_matches('s') {
        "weapon" => Kind::Weapon,
        "armor" => Kind::Armor,
        "ring" => Kind::Ring,
        _ => return None,
    };
    let place = |name: &str| columns.iter().position(|column| column == name);
    let places = match columns.len() {
        0 => [0, 1, 2],
        3 => [place(COLUMNS[0])?, place(COLUMNS[1])?, place(COLUMNS[2])?],
        _ => return None,
    };
    let last_column = line.rsplit_once("  ").map_or(0, |(before, _)| before.chars().count() + 2);
    Some(Section {
        kind,
        places,
        last_column,
        separator: line.chars().find(|c| ",;|".contains(*c)),
    })
}

/// Which of `STATS` the line gives, and the text of its value.
fn stat(line: &str) -> Option<(usize, &str)> {
    let (label, value) = line.split_once([':', '=']).or(line.rsplit_once([' ', '\t', ',', ';']))?;
    let label = words(label).concat();
    let at =
        STATS.iter().position(|stat| name_key(stat) == label).or((label == "hp").then_some(0))?;
    Some((at, value.trim_matches([' ', '\t', ',', ';'])))
}

/// A name, and the last three cells.
fn split_row(line: &str, separator: Option<char>) -> Option<(&str, [&str; 3])> {
    let is_separator = |c: char| separator.map_or(c.is_whitespace(), |separator| c == separator);
    let (mut rest, mut cells) = (line, [""; 3]);
    for cell in cells.iter_mut().rev() {
        let (before, last) = rest.rsplit_once(is_separator)?;
        (rest, *cell) = (before.trim_end(), last.trim().trim_matches('"'));
    }
    Some((rest.trim_matches('"'), cells)).filter(|(name, _)| !name.is_empty())
}

fn stops_short(line: &str, name: &str, section: Section) -> bool {
    let numbers = line.get(name.len() + 1..).unwrap_or_default();
    let wide_gaps = numbers.split("  ").filter(|cell| !cell.is_empty()).count() == 3;
    wide_gaps && !numbers.starts_with(' ') && line.chars().count() <= section.last_column
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// As an item's row does. Such a line is never skipped as a title.
fn ends_in_two_numbers(line: &str) -> bool {
    words(line).last_chunk::<2>().is_some_and(|last| last.iter().all(|word| is_digits(word)))
}

#[cfg(test)]
mod tests {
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
            assert_eq!(
                read(text),
                Ok(Sheet { boss: Some(Fighter::new(12, 7, 2)), items: None }),
                "{text:?}"
            );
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
            "Weapons;Armor;Cost;Damage\nAxe 2;0;8;4\n;;;\nArmor:,Cost,Damage,Armor\nArmor,13,0,1\nRings:\nDamage +1 25 1 0",
        ] {
            assert_eq!(read(text).unwrap().items.as_ref(), Some(&items), "{text:?}");
            let both = read(&format!("{text}\nArmor: 2\nHit Points: 12\nDamage: 7")).unwrap();
            assert_eq!(
                both,
                Sheet { boss: Some(Fighter::new(12, 7, 2)), items: Some(items.clone()) }
            );
        }
    }

    #[test]
    fn only_a_placeholder_is_skipped() {
        let items =
            read("Weapons:\nAxe 1 1 1\nRings:\nNo ring 0 0 0\nNone2 0 0 0\nNoble ring 0 0 0")
                .unwrap()
                .items
                .unwrap();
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
            ("Ringz: Cost Damage Armor\nBand 1 1 1", "line 2: expected Hit Points:"),
            (
                "Weapons:\nAxe 1 1 1\nShields: Cost Damage Armor",
                "line 3: the cost of \"Shields:\" must be",
            ),
            ("Weapons:\nAxe 1,000 1 1", "line 2: the cost of \"Axe\" must be"),
            ("Weapons:\nAxe 1 -1 1", "line 2: the damage of \"Axe\" must be"),
            ("Weapons:\nDamage +1 25 1", "line 2: \"Damage +1\" has too few numbers"),
            (
                "Weapons:    Cost  Damage  Armor\nAxe 2        25     1",
                "line 2: \"Axe 2        25     1\" has no number under",
            ),
            ("Weapons:\nAxe   8  4  0  7", "line 2: more numbers than"),
            ("Weapons:\nAxe 1 1 1\naxe 2 2 2", "line 3: the item \"axe\" is repeated"),
            ("Weapons:\nAxe 1 1 1\n[Boss]", "line 3: expected an item's name"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(cause), "{text:?}: {error}");
        }
    }
}
