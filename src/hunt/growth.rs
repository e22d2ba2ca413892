//! The thresholds that decide whether a call's cost grows fast enough with the capacity to count as a
//! cliff.

/// A cliff's cost grows at least as the capacity to this power. The threshold is this high because CPU
/// cache misses alone make a call up to ten times slower over the whole range of capacities.
const EXPONENT: f64 = 0.62;
/// A cost is measured more carefully if it grows at least as the capacity to this power.
const SUSPECT_EXPONENT: f64 = 0.5;
/// A pause costs at least this many times the mean of the calls from the same step of the pattern.
const PAUSE_OVER_MEAN: f64 = 40.0;

/// A capacity and a cost.
pub type Reading = (u64, f64);

/// Whether a cost that is `growth` times as high, at a capacity `size` times as large, is suspect.
pub fn is_suspect(growth: f64, size: usize) -> bool {
    growth >= (size as f64).powf(SUSPECT_EXPONENT)
}

/// Whether the cost has grown with the capacity from each of the `earlier` points.
pub fn is_steep(earlier: &[Reading], (capacity, cost): Reading) -> bool {
    earlier.iter().all(|&(from, was)| cost / was >= (capacity as f64 / from as f64).powf(EXPONENT))
}

/// Whether one call's cost is a pause, and not the usual cost of a slow step.
pub fn stands_out(cost: u64, mean: Option<f64>, least_pause: u64) -> bool {
    cost >= least_pause && mean.is_none_or(|mean| cost as f64 >= PAUSE_OVER_MEAN * mean)
}

/// The timings were recorded by hunts on a two-core Xeon, in nanoseconds.
#[cfg(test)]
mod tests {
    use super::*;

    fn is_cliff([small, medium, large]: [Reading; 3]) -> bool {
        is_steep(&[small, medium], large)
    }

    #[test]
    fn a_scan_and_a_rehash_are_cliffs() {
        // The mean cast of `Linear`, and the longest prepare of `BTree`.
        assert!(is_cliff([(142, 218.3), (1129, 767.1), (9032, 5742.7)]));
        assert!(is_cliff([(189, 2180.0), (6022, 160_608.0), (96_338, 3_951_832.0)]));
        assert!(is_suspect(160_608.0 / 2180.0, 32));
    }

    #[test]
    fn outgrowing_the_processors_caches_is_not() {
        // The mean and the longest call of `Tournament`.
        assert!(!is_steep(&[(220, 150.4)], (112_395, 290.0)) && !is_suspect(290.0 / 150.4, 512));
        assert!(!is_steep(&[(220, 412.0)], (112_395, 2647.0)) && !is_suspect(2647.0 / 412.0, 512));
    }

    #[test]
    fn a_pause_is_long_and_far_above_its_steps_mean() {
        assert!(stands_out(3_951_832, Some(363.8), 25_000));
        // The longest call of `Linear`, whose every call is slow, and that of `Tournament`.
        assert!(!stands_out(174_980, Some(9341.9), 25_000));
        assert!(!stands_out(2647, Some(290.0), 25_000));
    }
}
