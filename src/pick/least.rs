//! The search for the least capacity at which a candidate reaches a target.

/// The answer is right to one part in this many.
const PARTS: u64 = 300;
/// A candidate that falls short at so many times the first guess does not reach the target.
const MOST_GROWTH: u64 = 64;

/// Hits are taken to rise with the capacity. If they do not, the answer still reaches the target.
pub fn least_capacity<E>(
    least: u64,
    guess: u64,
    mut reaches: impl FnMut(u64) -> Result<bool, E>,
) -> Result<Option<u64>, E> {
    let (mut short, mut enough) = (least - 1, guess.max(least));
    while !reaches(enough)? {
        if enough >= guess.max(least).saturating_mul(MOST_GROWTH) {
            return Ok(None);
        }
        (short, enough) = (enough, enough.saturating_mul(2));
    }
    while enough - short > (enough / PARTS).max(1) {
        let middle = short.midpoint(enough);
        *if reaches(middle)? { &mut enough } else { &mut short } = middle;
    }
    Ok(Some(enough))
}

#[test]
fn it_finds_the_edge_from_any_guess() {
    let search = |edge: u64, guess| least_capacity(1, guess, |it| Ok::<_, ()>(it >= edge)).unwrap();
    for (edge, guess) in
        [(1, 1), (1, 900), (37, 2), (150, 100_000), (15_050, 30_083), (1 << 40, u64::MAX)]
    {
        assert!((edge..=edge + edge / 290).contains(&search(edge, guess).unwrap()), "{edge}");
    }
    assert_eq!(search(1000, 2), None);
}
