//! One workload at one capacity has too few samples to estimate its noise, so similar cells' noise is pooled in.

use crate::results::Cell;
use crate::stats::Estimate;

/// The estimate in one cell, steadied by the same in those of the `cells` that share its workload or
/// its capacity. They are the likeliest to be as noisy.
pub fn steadied<'a>(
    cell: &'a Cell,
    cells: impl Iterator<Item = &'a Cell>,
    estimate_in: impl Fn(&'a Cell) -> Option<Estimate>,
) -> Option<Estimate> {
    let is_neighbour = |other: &&Cell| {
        let shares_a_side = other.workload == cell.workload || other.capacity == cell.capacity;
        shares_a_side && other.threads == cell.threads && !std::ptr::eq(*other, cell)
    };
    let own = estimate_in(cell)?;
    Some(own.steadied_by(&Vec::from_iter(cells.filter(is_neighbour).filter_map(estimate_in))))
}
