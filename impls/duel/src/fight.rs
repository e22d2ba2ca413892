//! Decides a fight between the player and a boss. They take turns, and the player strikes first. Each
//! blow costs the defender the attacker's damage minus the defender's armor, but at least 1 hit point.

use crate::error::{Error, check_limit};

/// The maximum number of rounds that [`by_blows`] simulates.
pub const MAX_ROUNDS: u64 = 100_000;

/// The stats of the player or of the boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fighter {
    /// The fighter's hit points. A fighter that starts with 0 loses at the first blow that it receives.
    pub hit_points: u64,
    /// The hit points that each of this fighter's blows takes from an opponent without armor.
    pub damage: u64,
    /// The amount that is subtracted from the damage of each blow that this fighter receives.
    pub armor: u64,
}

impl Fighter {
    /// Creates a fighter with these stats.
    pub const fn new(hit_points: u64, damage: u64, armor: u64) -> Self {
        Self { hit_points, damage, armor }
    }
}

/// How a fight ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the player wins the fight.
    pub player_wins: bool,
    /// How many blows the player strikes.
    pub rounds: u64,
    /// The winner's hit points at the end.
    pub hit_points_left: u64,
}

/// Both fighters' hit points after one round. They never go below 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// The boss's hit points after the player's blow.
    pub boss: u64,
    /// The player's hit points after the boss's blow. A boss that has just lost does not strike.
    pub player: u64,
}

/// Simulates the fight blow by blow, and returns the outcome and every round. O(rounds).
///
/// # Errors
/// Fails if the fight lasts more than [`MAX_ROUNDS`] rounds.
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
        check_limit(rounds, MAX_ROUNDS, "rounds in a fight that is simulated blow by blow")?;
        if now.boss == 0 || now.player == 0 {
            let hit_points_left = now.boss.max(now.player);
            return Ok((Outcome { player_wins: now.boss == 0, rounds, hit_points_left }, log));
        }
    }
}

/// Computes the outcome from the number of blows that each fighter needs to win. O(1).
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
    // The player strikes first and so wins a tie: the boss strikes once for each blow that it survives.
    let harm_taken = boss_survives.saturating_mul(to_player);
    if harm_taken < player.hit_points.max(1) {
        let hit_points_left = player.hit_points - harm_taken;
        return Outcome { player_wins: true, rounds: boss_survives + 1, hit_points_left };
    }
    let rounds = player.hit_points.saturating_sub(1) / to_player + 1;
    Outcome { player_wins: false, rounds, hit_points_left: boss.hit_points - rounds * to_boss }
}
