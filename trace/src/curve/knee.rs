//! Finds the knee of a hit ratio curve: the capacity beyond which more memory gains little.

use anyhow::Result;

use super::point::Point;
use super::queries::Curve;

/// The capacities between two points of a curve are tried in this many steps.
const STEPS: u64 = 5;

impl Curve<'_> {
    /// About the smallest capacity whose hit ratio is within one percentage point of an unlimited
    /// cache's. `curve` comes from `whole` or `whole_in_bytes`. Returns `None` if the log is too
    /// short to tell.
    pub fn knee(&self, curve: &[Point]) -> Result<Option<Point>> {
        let Some(ceiling) = curve.last().filter(|last| !last.is_too_short) else { return Ok(None) };
        let is_near = |it: &Point| {
            100 * ceiling.hits.saturating_sub(it.hits_of(ceiling.requests)) <= ceiling.requests
        };
        let at = curve.iter().position(is_near).expect("the ceiling is near itself");
        let (low, high) = (curve[at.saturating_sub(1)].capacity, curve[at].capacity);
        let between = (1..STEPS).map(|step| ceiling.in_its_unit(low + (high - low) / STEPS * step));
        Ok(self.at(&Vec::from_iter(between))?.into_iter().chain([curve[at]]).find(is_near))
    }
}
