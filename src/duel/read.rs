//! Reads the duel's boss files and shop files. One reader handles both, because a file may hold a boss and
//! a shop.

use std::collections::HashSet;

use anyhow::Result;
use grimoire_common::words::{count, number, quoted};
use grimoire_duel::{Fighter, Item, Kind, Shop};

use crate::files::Lines;

const STATS: [&str; 3] = ["Hit Points", "Damage", "Armor"];
const COLUMNS: [&str; 3] = ["cost", "damage", "armor"];

/// The contents of a file. A boss always has all three numbers, and a shop always has a weapon.
#[derive(Debug, Default, PartialEq)]
pub struct Sheet {
    pub boss: Option<Fighter>,
    pub items: Option<Vec<Item>>,
    /// For each row with a number in the item's name, a note that says how the row was read.
    pub notes: Vec<String>,
}

#[derive(Default)]
struct Reader {
    stats: [Option<u64>; 3],
    items: Option<Vec<Item>>,
    names: HashSet<String>,
    section: Option<Section>,
    notes: Vec<String>,
}

#[derive(Clone, Copy)]
struct Section {
    kind: Kind,
    /// Where each of `COLUMNS` is.
    places: [usize; 3],
    /// Rows use the same separator as their heading. Otherwise "1,000" could not be told from two numbers.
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
            let line = line.replace('_', " ");
            let line = line.trim_matches(|c: char| c.is_whitespace() || ",;|".contains(c));
            let noted = reader.notes.len();
            reader.read_line(line).map_err(|cause| lines.error(cause))?;
            for note in &mut reader.notes[noted..] {
                *note = lines.error(&note).to_string();
            }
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
        let has_a_weapon = |items: &[Item]| items.iter().any(|item| item.kind == Kind::Weapon);
        if !reader.items.as_deref().is_none_or(has_a_weapon) {
            return Err(lines.file_error(grimoire_duel::Error::NoWeapon));
        }
        Ok(Self { boss, items: reader.items, notes: reader.notes })
    }
}

/// Normalises a name, so that letter case, spaces and underscores do not matter.
pub fn name_key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

impl Reader {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        // "## Armor" is a heading, and "#1 Sword" an item.
        let unmarked = line.trim_start_matches('#');
        let line = if heading(unmarked).is_some() { unmarked } else { line };
        let is_comment =
            line.starts_with('#') && !unmarked.starts_with(|c: char| c.is_ascii_digit());
        if is_comment || is_rule(line) {
            return Ok(());
        }
        if let Some(section) = heading(line) {
            self.items.get_or_insert_default();
            self.section = Some(section);
            return Ok(());
        }
        if let Some(cause) = flawed_heading(line) {
            return Err(cause);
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
                if self.items.is_none() && self.stats == [None; 3] && could_be_title(line) =>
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
            return Err("the row has more numbers than the cost, damage and armor".to_owned());
        }
        let has_cell =
            |separator| name.split(separator).skip(1).any(|cell| starts_with_digit(cell.trim()));
        if name.contains(" # ") || section.separator.is_some_and(has_cell) {
            return Err(format!(
                "{} has more in it than a name; a row is a name and three numbers",
                quoted(name)
            ));
        }
        if words(name).iter().skip(1).any(|word| starts_with_digit(word)) {
            let padded = cells.iter().find(|cell| cell.len() > 1 && cell.starts_with('0'));
            if let (Some(cell), None) = (padded, section.separator) {
                return Err(format!(
                    "{} looks like part of a number; write each number without spaces",
                    quoted(cell)
                ));
            }
            let name = quoted(name);
            self.notes.push(format!(
                "{name} was read as a name, with cost {cost}, damage {damage} and armor {armor}"
            ));
        }
        if name.contains(char::is_control) {
            return Err(format!("the name {} has a control character", quoted(name)));
        }
        let is_placeholder = words(name).first().is_some_and(|word| {
            ["no", "none", "nothing"].contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()))
        });
        // People often add a free item to make armor or rings optional. They are optional already, so skip
        // it.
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
    let words = line.split(|c: char| c.is_whitespace() || ":,;|\"*".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Parses a heading: a kind of item, optionally followed by the three column names in any order.
fn heading(line: &str) -> Option<Section> {
    let words = words(line);
    let (first, columns) = words.split_first()?;
    let kind = kind(first)?;
    let place = |name: &str| columns.iter().position(|column| column == name);
    let places = match columns.len() {
        0 => [0, 1, 2],
        3 => [place(COLUMNS[0])?, place(COLUMNS[1])?, place(COLUMNS[2])?],
        _ => return None,
    };
    let last_column = line.rsplit_once("  ").map_or(0, |(before, _)| before.chars().count() + 2);
    let separator = line.chars().find(|c| ",;|".contains(*c));
    Some(Section { kind, places, last_column, separator })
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

/// Whether the line can be skipped as a title. A title has no labelled number, and fewer numbers than an
/// item.
fn could_be_title(line: &str) -> bool {
    let words = words(line);
    let numbers: Vec<bool> = words.iter().map(|word| starts_with_digit(word)).collect();
    let is_labelled = line.rsplit_once([':', '=']).is_some_and(|(label, value)| {
        is_digits(value.trim()) && !label.contains(|c: char| c.is_ascii_digit())
    });
    let names_stats = words.iter().filter(|word| COLUMNS.contains(&word.as_str())).count() > 1;
    let has_a_row = numbers.iter().filter(|&&is_number| is_number).count() > 2
        || words.windows(2).any(|pair| pair.iter().all(|word| is_digits(word)));
    !is_labelled && !names_stats && !has_a_row
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// An empty line, or the dashes under a heading.
fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "-=:|+ \t".contains(c))
}

/// The error for a line that names columns but is not a valid heading.
fn flawed_heading(line: &str) -> Option<String> {
    let words = words(line);
    let (first, columns) = words.split_first()?;
    let is_column = |word: &String| COLUMNS.contains(&&**word);
    let names_columns = columns.iter().filter(|word| is_column(word)).count() > 1;
    let has_cost = words.iter().any(|word| word == "cost");
    if !names_columns || !has_cost || words.iter().any(|word| is_digits(word)) {
        return None;
    }
    Some(match (kind(first), columns.iter().find(|word| !is_column(word))) {
        (None, _) => {
            format!("a heading starts with Weapons, Armor or Rings, not {}", quoted(first))
        }
        (_, Some(other)) => format!(
            "the heading has a column {}; a shop has only cost, damage and armor",
            quoted(other)
        ),
        (_, None) => "the heading must name cost, damage and armor, once each".to_owned(),
    })
}

fn kind(word: &str) -> Option<Kind> {
    match word.trim_end_matches('s') {
        "weapon" => Some(Kind::Weapon),
        "armor" => Some(Kind::Armor),
        "ring" => Some(Kind::Ring),
        _ => None,
    }
}

#[cfg(test)]
mod tests;
