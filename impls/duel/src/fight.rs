//! A fight. The player strikes first, and a blow takes damage less armor, but at least 1.

use crate::error::{Error, within};

/// The longest fight that is played blow by blow.
pub const MAX_ROUNDS: u64 = 100_000;

/// One side of a fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fighter {
    /// A fighter with none falls to the first blow.
    pub hit_points: u64,
    /// What its blows take from a fighter without armor.
    pub damage: u64,
    /// What it keeps off from each blow.
    pub armor: u64,
}

impl Fighter {
    /// A fighter with these stats.
    pub const fn new(hit_points: u64, damage: u64, armor: u64) -> Self {
        Self { hit_points, damage, armor }
    }
}

/// How a fight ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the boss falls first.
    pub player_wins: bool,
    /// How many blows the player strikes.
    pub rounds: u64,
    /// The winner's hit points at the end.
    pub hit_points_left: u64,
}

/// The hit points after a round, never below 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// After the player's blow.
    pub boss: u64,
    /// After the boss's blow, if it lived to strike.
    pub player: u64,
}

/// Plays the fight, and returns its rounds too. O(rounds).
///
/// # Errors
/// If it lasts more than [`MAX_ROUNDS`].
pub fn by_blows(player: Fighter, boss: Fighter) -> Result<(Outcome, Vec<Round>), Error> {
    let strike = |attacker: Fighter, defender: Fighter, hit_points: u64| {
        let harm =
            if attacker.damage > defender.armor { attacker.damage - defender.armor } else { 1 };
        hit_points.saturating_sub(harm)
    };
    let mut now = Round { boss: boss.hit_points, player: player.hit_points };
    let mut log = Vec::new();
    loop {
        now.boss = strike(player, boss, now.boss);
        if now.boss > 0 {
            now.player = strike(boss, player, now.player);
        }
        log.push(now);
        let rounds = log.len() as u64;
        within(rounds, MAX_ROUNDS, "rounds in a fight that is played out")?;
        if now.boss == 0 || now.player == 0 {
            let hit_points_left = now.boss.max(now.player);
            return Ok((Outcome { player_wins: now.boss == 0, rounds, hit_points_left }, log));
        }
    }
}

/// Counts the blows that each side needs. O(1).
///
/// ```
/// use grimoire_duel::{Fighter, fight};
///
/// let outcome = fight::by_counting(Fighter::new(8, 5, 5), Fighter::new(12, 7, 2));
/// assert!(outcome.player_wins && outcome.hit_points_left == 2);
/// ```
#[inline]
pub fn by_counting(player: Fighter, boss: Fighter) -> Outcome {
    let harm = |attacker: Fighter, defender: Fighter| {
        attacker.damage.saturating_sub(defender.armor).max(1)
    };
    let (to_boss, to_player) = (harm(player, boss), harm(boss, player));
    let boss_survives = boss.hit_points.saturating_sub(1) / to_boss;
    // A tie is the player's, who strikes first: the boss strikes only after a blow that it survives.
    let harm_taken = boss_survives.saturating_mul(to_player);
    if harm_taken < player.hit_points.max(1) {
        let hit_points_left = player.hit_points - harm_taken;
        return Outcome { player_wins: true, rounds: boss_survives + 1, hit_points_left };
    }
    let rounds = player.hit_points.saturating_sub(1) / to_player + 1;
    Outcome { player_wins: false, rounds, hit_points_left: boss.hit_points - rounds * to_boss }
}
