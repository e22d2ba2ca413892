//! The cost of a request against the cost of a miss.

use maud::Markup;

use crate::report::chart::{Chart, Point, Series};
use crate::report::figures::framed;
use crate::report::grid::Grid;
use crate::report::units::{duration, round_duration};
use crate::results::Race;
use crate::verdict::choice::Choice;

/// How far each cost lies above the lowest. The costs themselves would lie on top of each other.
pub fn costs(race: &Race, choice: &Choice<'_>) -> Markup {
    let marked = choice.miss_cost_ns as u64;
    // The chart spaces them evenly, so they are the marked cost times the powers of ten.
    let unit = if marked == 0 { 1.0 } else { marked as f64 };
    let misses = (-14..=8).map(|power| (unit * 10_f64.powi(power)).round() as u64);
    let misses = Vec::from_iter(
        misses.filter(|&miss| (10.min(marked.max(1))..=marked.max(10_000_000)).contains(&miss)),
    );

    let least = |miss: f64| {
        choice.offers.iter().map(|offer| offer.cost_ns(miss)).fold(f64::INFINITY, f64::min)
    };
    let series = race.contenders.iter().enumerate().filter_map(|(colour, contender)| {
        let offer = choice.offers.iter().find(|offer| offer.name == contender.name)?;
        let excess = |miss: f64| 100.0 * (offer.cost_ns(miss) / least(miss) - 1.0);
        let points = misses.iter().map(|&miss| Some(Point::exact(excess(miss as f64))));
        Some(Series { name: offer.name, colour, points: points.collect() })
    });
    let chart = Chart {
        x_label: |nanos| round_duration(nanos).replace(' ', ""),
        marked: Some(marked),
        logarithmic: false,
        ..Chart::new("cost of a miss", "% above the cheapest", misses.clone(), series.collect())
    };

    let rows = misses.iter().map(|&miss| {
        let costs = choice.offers.iter().map(|offer| duration(offer.cost_ns(miss as f64)));
        [round_duration(miss as f64)].into_iter().chain(costs).collect()
    });
    let table =
        Grid::new(["a miss"].into_iter().chain(choice.offers.iter().map(|it| it.name)), rows);
    framed("Cost of a request, beside the cheapest", &chart, &table)
}
