//! The cost of a request against the cost of a miss.

use maud::{Markup, html};

use crate::report::chart::{Chart, Point, Series};
use crate::report::figures::framed;
use crate::report::grid::Grid;
use crate::report::units::{duration, round_duration};
use crate::results::Race;
use crate::verdict::choice::{Choice, Offer};

/// The same costs twice. On an axis that spans them all the lines nearly meet, so the second chart
/// shows how far each lies above the lowest.
pub fn costs(race: &Race, choice: &Choice<'_>) -> Markup {
    let marked = choice.miss_cost_ns as u64;
    // The chart spaces them evenly, so they are the marked cost times the powers of ten.
    let unit = if marked == 0 { 1.0 } else { marked as f64 };
    let misses = (-14..=8).map(|power| (unit * 10_f64.powi(power)).round() as u64);
    let misses = Vec::from_iter(
        misses.filter(|&miss| (10.min(marked.max(1))..=marked.max(10_000_000)).contains(&miss)),
    );

    let chart = |y_title, value: &dyn Fn(&Offer<'_>, f64) -> f64| {
        let series = race.contenders.iter().enumerate().filter_map(|(colour, contender)| {
            let offer = choice.offers.iter().find(|offer| offer.name == contender.name)?;
            let points = misses.iter().map(|&miss| Some(Point::exact(value(offer, miss as f64))));
            Some(Series { name: offer.name, colour, points: points.collect() })
        });
        let x_label = |nanos| round_duration(nanos).replace(' ', "");
        Chart {
            x_label,
            marked: Some(marked),
            ..Chart::new("cost of a miss", y_title, misses.clone(), series.collect())
        }
    };
    let least = |miss: f64| {
        choice.offers.iter().map(|offer| offer.cost_ns(miss)).fold(f64::INFINITY, f64::min)
    };
    let whole = chart("cost of a request (ns)", &|offer, miss| offer.cost_ns(miss));
    let excess = chart("% above the cheapest", &|offer, miss| {
        100.0 * (offer.cost_ns(miss) / least(miss) - 1.0)
    });

    let rows = misses.iter().map(|&miss| {
        let costs = choice.offers.iter().map(|offer| duration(offer.cost_ns(miss as f64)));
        [round_duration(miss as f64)].into_iter().chain(costs).collect()
    });
    let table =
        Grid::new(["a miss"].into_iter().chain(choice.offers.iter().map(|it| it.name)), rows);
    html! {
        (framed("Cost of a request", &whole, &table))
        (framed("The same, beside the cheapest", &Chart { logarithmic: false, ..excess }, &table))
    }
}
