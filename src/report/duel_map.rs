//! Draws the duel's map: for each total of damage and armor, whether the player wins, and the lowest price.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use grimoire_duel::{Answers, Fighter, Loadout, Shop, cheapest_for_each_total, fight};
use maud::html;

const MAX_TOTALS: usize = 400;
const WIN: &str = "#b5dcf5";
const LOSS: &str = "#fbe0b3";
const ROW: usize = 30;
const TOP: usize = 140;

/// Each axis has the totals that the shop allows, evenly spaced.
pub fn draw(shop: &Shop, hit_points: u64, boss: Fighter, answers: Answers) -> Result<String> {
    let loadouts = cheapest_for_each_total(shop)?;
    let axis = |total: fn(&Loadout) -> u64| {
        Vec::from_iter(loadouts.iter().map(total).collect::<BTreeSet<_>>())
    };
    let (damages, armors) = (axis(Loadout::damage), axis(Loadout::armor));
    ensure!(
        damages.len().max(armors.len()) <= MAX_TOTALS,
        "the map would be too large: it can show at most {MAX_TOTALS} different totals of damage, and as many of armor"
    );

    let largest = loadouts
        .iter()
        .map(|loadout| loadout.cost().max(loadout.damage()).max(loadout.armor()))
        .max()
        .unwrap_or(0);
    let column = 26 + 8 * largest.to_string().len();
    let left = 20 + column;
    let x = |damage| left + column * damages.partition_point(|&other| other < damage);
    let y = |armor| TOP + ROW * (armors.len() - armors.partition_point(|&other| other <= armor));
    let (right, bottom) = (left + column * damages.len(), TOP + ROW * armors.len());
    let (width, height) = ((right + 20).max(640), bottom + 60);

    let wins = |damage, armor| {
        fight::by_counting(Fighter::new(hit_points, damage, armor), boss).player_wins
    };
    let marks = [
        ("Cheapest win", answers.cheapest_win, "#005a8f", "none"),
        ("Dearest loss", answers.dearest_loss, "#a84400", "5 3"),
    ];
    let map = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="sans-serif" font-size="13" fill="#1d2126" {
            rect width="100%" height="100%" fill="#fff" {}
            text x="20" y="28" font-size="16" font-weight="bold" {
                (grimoire_common::words::plural(hit_points, "hit point")) " against a boss with " (boss.hit_points) " hit points, damage " (boss.damage) ", armor " (boss.armor)
            }
            @for (at, (label, fill)) in [("wins", WIN), ("loses", LOSS)].into_iter().enumerate() {
                rect x=(20 + 80 * at) y="44" width="20" height="14" fill=(fill) {}
                text x=(46 + 80 * at) y="56" { (label) }
            }
            text x="180" y="56" { "Each cell shows its lowest price. A blank cell cannot be bought." }
            @for &damage in &damages {
                // More armor never turns a win into a loss, so each column has its wins above its losses.
                @let winning = ROW * armors.iter().filter(|&&armor| wins(damage, armor)).count();
                rect x=(x(damage)) y=(TOP) width=(column - 1) height=(winning) fill=(WIN) {}
                rect x=(x(damage)) y=(TOP + winning) width=(column - 1) height=(bottom - TOP - winning) fill=(LOSS) {}
                text x=(x(damage) + column / 2) y=(bottom + 20) text-anchor="middle" { (damage) }
            }
            @for &armor in &armors {
                rect x=(left) y=(y(armor) + ROW - 1) width=(right - left) height="1" fill="#fff" {}
                text x=(left - 8) y=(y(armor) + 19) text-anchor="end" { (armor) }
            }
            g text-anchor="middle" {
                @for loadout in &loadouts { text x=(x(loadout.damage()) + column / 2) y=(y(loadout.armor()) + 19) { (loadout.cost()) } }
                text x=((left + right) / 2) y=(bottom + 44) font-weight="bold" { "damage" }
                text transform={ "translate(24 " ((TOP + bottom) / 2) ") rotate(-90)" } font-weight="bold" { "armor" }
            }
            @for (at, (label, loadout, stroke, dashes)) in marks.into_iter().enumerate() {
                g fill="none" stroke=(stroke) stroke-width="3" stroke-dasharray=(dashes) {
                    rect x="20" y=(72 + 26 * at) width="20" height="14" {}
                    @if let Some(loadout) = loadout { rect x=(x(loadout.damage())) y=(y(loadout.armor())) width=(column - 1) height=(ROW - 1) {} }
                }
                text x="48" y=(84 + 26 * at) {
                    (label) ": "
                    @match loadout {
                        Some(loadout) => { (loadout.cost()) ", with " (shop.items_of(&loadout).map(|item| &*item.name).collect::<Vec<_>>().join(", ")) },
                        None => "none",
                    }
                }
            }
        }
    };
    Ok(map.into_string())
}
