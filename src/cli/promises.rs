//! The flags of `check --exec` that describe how a key-value cache in another language is meant to behave.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use grimoire_check::internals::{GRIMOIRE, Model, POLICIES, Promises, plain_model};
use grimoire_check::{Expiry, Policy};

#[derive(Args)]
#[command(next_help_heading = "A plain (key-value) cache in another language")]
pub(super) struct PlainFlags {
    /// The program of --exec is a key-value cache with the calls put, get, remove and len, and not a
    /// Grimoire
    #[arg(long, requires = "exec")]
    plain: bool,
    /// The eviction policy that the cache must follow [default: lru]
    #[arg(long, requires = "plain", ignore_case = true, value_parser = policy_parser())]
    policy: Option<Policy>,
    /// The smallest capacity to test the cache with [default: 1]
    #[arg(long, value_name = "N", requires = "plain")]
    least_capacity: Option<u16>,
    /// The most that the cache may hold at capacity n, such as n+7 or 2n [default: n]
    #[arg(long, value_name = "BOUND", requires = "plain", value_parser = parse_bound)]
    most_held: Option<Bound>,
    /// The capacity limits the total weight of the entries, and an entry's weight is its value modulo 2^32
    #[arg(long, requires = "plain")]
    weighted: bool,
    /// By design, a get does not protect a new entry from eviction, as in FIFO, random eviction and the
    /// original 2Q
    #[arg(long, requires = "plain")]
    ignores_uses: bool,
    /// An entry expires this long after it was stored, such as 50ms
    #[arg(long, value_name = "TIME", requires = "plain", value_parser = humantime::parse_duration)]
    expire_after_write: Option<Duration>,
    /// An entry expires this long after it was last stored or read
    #[arg(long, value_name = "TIME", requires = "plain", conflicts_with = "expire_after_write")]
    #[arg(value_parser = humantime::parse_duration)]
    expire_after_use: Option<Duration>,
}

/// `Bound(a, b)` is `a` times the capacity, plus `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bound(usize, usize);

fn parse_bound(text: &str) -> Result<Bound, &'static str> {
    let read = || {
        let text = text.to_lowercase().replace([' ', '*'], "");
        let (times, more) = text.split_once('n')?;
        let times = if times.is_empty() { 1 } else { times.parse().ok()? };
        let more = if more.is_empty() { 0 } else { more.strip_prefix('+')?.parse().ok()? };
        (times > 0).then_some(Bound(times, more))
    };
    read().ok_or(
        "expected a multiple of the capacity n, plus an optional constant, such as n+7, 2n or 2n+1",
    )
}

fn policy_parser() -> impl TypedValueParser<Value = Policy> {
    PossibleValuesParser::new(POLICIES.iter().map(|&(word, _)| word)).map(|typed| {
        let found = POLICIES.iter().find(|(word, _)| word.eq_ignore_ascii_case(&typed));
        found.expect("clap has checked the word").1
    })
}

impl PlainFlags {
    pub(super) fn model(&self) -> Model {
        if !self.plain {
            return GRIMOIRE;
        }
        let Bound(times, more) = self.most_held.unwrap_or(Bound(1, 0));
        let most_held = move |capacity: usize| capacity.saturating_mul(times).saturating_add(more);
        let expiry = self.expire_after_write.map(Expiry::AfterWrite);
        let promises = Promises {
            is_weighted: self.weighted,
            expiry: expiry.or(self.expire_after_use.map(Expiry::AfterUse)).unwrap_or(Expiry::Never),
            most_held: Box::leak(Box::new(most_held)),
            uses_count: !self.ignores_uses,
            ..Promises::NONE
        };
        let least_capacity = self.least_capacity.map_or(1, usize::from);
        plain_model(self.policy.unwrap_or(Policy::Lru), least_capacity, promises)
    }
}

#[test]
fn a_bound_reads_as_people_write_it() {
    let bounds = ["n", "n+7", "2n", "2 * N + 1"].map(|text| parse_bound(text).unwrap());
    assert_eq!(bounds, [Bound(1, 0), Bound(1, 7), Bound(2, 0), Bound(2, 1)]);
    assert!(["", "8", "0n", "n-1", "n7", "1.5n", "nn"].iter().all(|it| parse_bound(it).is_err()));
}
