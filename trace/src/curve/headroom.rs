//! What the best policy would get.

use anyhow::Result;

use super::answers::Curve;
use super::optimum;
use super::point::Point;

impl Curve<'_> {
    /// Adds the optimum, where it is known: for reads at one power, under a capacity in entries.
    ///
    /// The optimum stores every miss. A cache that may decline one can get more hits.
    pub fn add_headroom(&self, points: &mut [Point]) -> Result<()> {
        let points = Vec::from_iter(points.iter_mut().filter(|point| !point.in_bytes));
        if points.is_empty() || !self.is_textbook() {
            return Ok(());
        }
        let next = &self.links()?.next;
        let rules = Vec::from_iter(points.iter().map(|point| self.rules(point.bound())));
        let hits = self.each(&rules, "finding the optimum", 0, |rules| {
            // Where every key fits, or none does, all policies are alike.
            let has_choices = (1..self.trace.distinct as u64).contains(&rules.capacity);
            has_choices.then(|| optimum::hits(next, rules.capacity, rules.warm_up))
        })?;
        for (point, hits) in points.into_iter().zip(hits) {
            point.optimal_hits = hits.or(Some(point.hits));
        }
        Ok(())
    }
}
