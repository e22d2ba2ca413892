//! `grimoire duel`: finds the cheapest winning and the most expensive losing equipment for an RPG fight, or
//! plays one fight.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use grimoire_common::words::{number, plural, quoted};
use grimoire_duel::{Fighter, Frontier, Loadout, Search, Shop, fight};
use serde_json::json;

use super::output::{Status, remark, say};
use crate::duel::{HIT_POINTS, Sheet, name_key};
use crate::files::{Lines, ensure_writable, label, replace_file};
use crate::report::grid::Grid;
use crate::report::{duel_map, printable};

const MAX_NOTES: usize = 5;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Duel {
    /// A file that describes the boss, with the lines Hit Points:, Damage: and Armor:
    boss_file: Option<PathBuf>,
    /// The boss's three numbers, instead of a boss file
    #[arg(long, value_name = "HP,DAMAGE,ARMOR", conflicts_with = "boss_file", allow_hyphen_values = true, value_parser = parse_boss)]
    boss: Option<Fighter>,
    /// A file with the shop's tables of weapons, armor and rings [default: the shop in the boss file, or
    /// else the standard shop]
    #[arg(long, value_name = "FILE")]
    shop: Option<PathBuf>,
    /// The player's hit points
    #[arg(long, value_name = "N", default_value_t = HIT_POINTS, value_parser = |text: &str| number(text, "hit points", 1, u64::MAX))]
    hit_points: u64,
    /// How many rings the player can wear
    #[arg(long, value_name = "N", default_value_t = Shop::STANDARD_RING_SLOTS)]
    ring_slots: usize,
    /// Play one fight in which the player has these items
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', conflicts_with_all = ["damage", "armor"])]
    items: Vec<String>,
    /// Play one fight in which the player has this damage
    #[arg(long, value_name = "N")]
    damage: Option<u64>,
    /// The player's armor in the fight of --damage [default: 0]
    #[arg(long, value_name = "N", requires = "damage")]
    armor: Option<u64>,
    /// Write an SVG map that shows, for each damage and armor, who wins and the lowest price
    #[arg(long, value_name = "FILE", conflicts_with_all = ["items", "damage"])]
    map: Option<PathBuf>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

fn parse_boss(text: &str) -> Result<Fighter, String> {
    let [hit_points, damage, armor] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err("expected three numbers: hit points, damage and armor".to_owned());
    };
    let hit_points = number(hit_points, "hit points", 1, u64::MAX)?;
    let damage = number(damage, "damage", 0, u64::MAX)?;
    Ok(Fighter::new(hit_points, damage, number(armor, "armor", 0, u64::MAX)?))
}

impl Duel {
    pub(super) fn run(self) -> Result<Status> {
        let inputs = Vec::from_iter(self.boss_file.iter().chain(&self.shop));
        self.map.iter().try_for_each(|map| ensure_writable(map, &inputs))?;
        let (boss, shop) = self.read()?;
        let player = |damage, armor| Fighter::new(self.hit_points, damage, armor);
        match (self.damage, &self.items[..]) {
            (Some(damage), _) => self.fight(player(damage, self.armor.unwrap_or(0)), boss, None),
            (None, []) => self.search(&shop, boss),
            (None, names) => {
                let indices = names.iter().map(|name| find_item(&shop, name));
                let loadout = shop.loadout(&indices.collect::<Result<Vec<_>>>()?)?;
                self.fight(player(loadout.damage(), loadout.armor()), boss, Some(loadout.cost()))
            }
        }?;
        Ok(Status::Fine)
    }

    fn read(&self) -> Result<(Fighter, Shop)> {
        let read = |path: &Path| {
            let sheet = Sheet::read(Lines::open(path)?)?;
            for note in sheet.notes.iter().take(MAX_NOTES) {
                remark(format_args!("note: {note}"));
            }
            if let Some(more @ 1..) = sheet.notes.len().checked_sub(MAX_NOTES) {
                remark(format_args!(
                    "note: a number was also read as part of the name in {}",
                    plural(more, "more row")
                ));
            }
            anyhow::Ok(sheet)
        };
        let mut sheet = self.boss_file.as_deref().map(read).transpose()?.unwrap_or_default();
        if let (Some(path), None) = (&self.boss_file, sheet.boss) {
            bail!(
                "{}: there is no boss in it; expected the lines Hit Points:, Damage: and Armor:",
                label(path)
            );
        }
        if let Some(path) = &self.shop {
            let other =
                if self.shop == self.boss_file { std::mem::take(&mut sheet) } else { read(path)? };
            let items = other.items.with_context(|| {
                format!("{}: there is no shop in it; expected a heading such as \"Weapons: Cost Damage Armor\"", label(path))
            })?;
            sheet = Sheet { boss: sheet.boss.or(other.boss), items: Some(items), ..sheet };
        } else if sheet.items.is_some() {
            remark("The boss file has a shop, which is used instead of the standard shop.");
        }
        let boss = self.boss.or(sheet.boss);
        let boss = boss.context("give the boss as a file, or as --boss HP,DAMAGE,ARMOR")?;
        let items = sheet.items.unwrap_or_else(|| Shop::standard().items().to_vec());
        Ok((boss, Shop::new(items, self.ring_slots)?))
    }

    fn search(&self, shop: &Shop, boss: Fighter) -> Result<()> {
        let answers = Frontier::new(shop)?.solve(self.hit_points, boss);
        if let Some(path) = &self.map {
            replace_file(path, &printable(&duel_map::draw(shop, self.hit_points, boss, answers)?))?;
        }
        let names =
            |loadout: &Loadout| shop.items_of(loadout).map(|item| &*item.name).collect::<Vec<_>>();
        if self.json {
            let [cheapest_win, dearest_loss] = [answers.cheapest_win, answers.dearest_loss].map(|answer| {
                answer.map(|loadout| json!({ "cost": loadout.cost(), "damage": loadout.damage(), "armor": loadout.armor(), "items": names(&loadout) }))
            });
            let answers = json!({ "cheapest_win": cheapest_win, "dearest_loss": dearest_loss, "loadouts": shop.count_loadouts() });
            return say(format_args!("{answers:#}"));
        }
        let loadouts = match shop.count_loadouts() {
            u64::MAX => "over 10^19 loadouts".to_owned(),
            loadouts => plural(loadouts, "loadout"),
        };
        let (boss, player) = (stats(boss), plural(self.hit_points, "hit point"));
        say(format_args!("Boss: {boss}.\nPlayer: {player}, with a choice of {loadouts}."))?;
        for (label, answer, otherwise) in [
            ("Cheapest win", answers.cheapest_win, "no loadout wins"),
            ("Dearest loss", answers.dearest_loss, "no loadout loses"),
        ] {
            match answer {
                Some(loadout) => say(format_args!(
                    "{label}: {}, with {} (damage {}, armor {}).",
                    loadout.cost(),
                    names(&loadout).join(", "),
                    loadout.damage(),
                    loadout.armor()
                )),
                None => say(format_args!("{label}: none; {otherwise}.")),
            }?;
        }
        Ok(())
    }

    fn fight(&self, player: Fighter, boss: Fighter, cost: Option<u64>) -> Result<()> {
        let (outcome, log) = fight::by_blows(player, boss)?;
        let winner = if outcome.player_wins { "player" } else { "boss" };
        if self.json {
            let rounds = log.iter().map(|it| json!({ "boss": it.boss, "player": it.player }));
            let rounds = Vec::from_iter(rounds);
            let fight = json!({ "winner": winner, "hit_points_left": outcome.hit_points_left, "cost": cost, "rounds": rounds });
            return say(format_args!("{fight:#}"));
        }
        let rows = log.iter().zip(1..).map(|(round, number)| {
            [number, round.boss, round.player].map(|n| n.to_string()).into()
        });
        say(format_args!(
            "Boss: {}.\nPlayer: {}{}.\n\n{}\n\nThe {winner} wins in {}, with {} left.",
            stats(boss),
            stats(player),
            cost.map(|cost| format!(", at a cost of {cost}")).unwrap_or_default(),
            Grid::new(["round", "boss", "player"], rows).terminal(),
            plural(log.len(), "round"),
            plural(outcome.hit_points_left as usize, "hit point"),
        ))
    }
}

fn stats(Fighter { hit_points, damage, armor, .. }: Fighter) -> String {
    format!("{}, damage {damage}, armor {armor}", plural(hit_points, "hit point"))
}

fn find_item(shop: &Shop, name: &str) -> Result<usize> {
    let key = name_key(name);
    let distances =
        shop.items().iter().map(|item| strsim::damerau_levenshtein(&name_key(&item.name), &key));
    match distances.zip(0..).min() {
        Some((0, index)) => Ok(index),
        Some((1..=3, index)) => {
            let similar = quoted(&shop.items()[index].name);
            bail!("the shop has no item {}; did you mean {similar}?", quoted(name))
        }
        _ => bail!("the shop has no item {}", quoted(name)),
    }
}
