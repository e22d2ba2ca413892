//! Line charts across capacities, as SVG. The page's style sheet recolours them for dark mode.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::grid::Grid;
use super::units::{figure, round_tick, tick};

/// Okabe and Ito's colours, which stay apart under colour blindness, and two more.
const PALETTE: [RGBColor; 10] = [
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x99, 0x99, 0x99),
    RGBColor(0xc0, 0xb4, 0x1e),
    RGBColor(0x88, 0x55, 0x33),
    RGBColor(0x77, 0x55, 0xcc),
];
const INK: RGBColor = RGBColor(0x44, 0x44, 0x44);
const GRID: RGBColor = RGBColor(0xe4, 0xe4, 0xe4);
const LEGEND_WIDTH: i32 = 150;
/// The width of a chart that each character of the labels on its x axis needs.
const PIXELS_PER_CHARACTER: usize = 9;

fn rgb(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

/// The colour of the contender at an index, for CSS.
pub fn colour(index: usize) -> String {
    let RGBColor(red, green, blue) = rgb(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A figure, and the whisker through it.
#[derive(Clone, Copy)]
pub struct Point {
    pub low: f64,
    pub value: f64,
    pub high: f64,
}

impl Point {
    pub fn exact(value: f64) -> Self {
        Self { low: value, value, high: value }
    }
}

pub struct Series<'a> {
    pub name: &'a str,
    pub colour: usize,
    /// One for each size.
    pub points: Vec<Option<Point>>,
}

pub struct Chart<'a> {
    pub x_title: &'a str,
    pub y_title: &'a str,
    /// Ascending. Without a `mark` they are spaced evenly, whatever their values.
    pub sizes: Vec<u64>,
    pub series: Vec<Series<'a>>,
    pub logarithmic: bool,
    pub x_label: fn(f64) -> String,
    pub mark: Option<Mark>,
}

/// A point to draw a ring and a line at. Its size must be read off, so the sizes are on a scale.
pub struct Mark {
    pub size: u64,
    pub value: f64,
    pub label: String,
    /// A value to draw a level line at.
    pub target: Option<f64>,
}

impl<'a> Chart<'a> {
    /// With a logarithmic y axis.
    pub fn new(
        x_title: &'a str,
        y_title: &'a str,
        sizes: Vec<u64>,
        series: Vec<Series<'a>>,
    ) -> Self {
        Self { x_title, y_title, sizes, series, logarithmic: true, x_label: tick, mark: None }
    }
}

impl Chart<'_> {
    /// A row for each series, and a column for each size.
    pub fn table(&self, size: impl Fn(u64) -> String) -> Grid {
        let rows = self.series.iter().map(|Series { name, points, .. }| {
            let values = points.iter().map(|it| it.map_or("–".to_owned(), |it| figure(it.value)));
            [name.to_string()].into_iter().chain(values).collect()
        });
        let sizes = self.sizes.iter().copied().map(size);
        Grid::new([self.y_title.to_owned()].into_iter().chain(sizes), rows)
    }

    /// For the page, which has its own legend.
    pub fn inline(&self) -> String {
        self.svg((400, 250), None)
    }

    /// For a file of its own: with a title, a legend and a background.
    pub fn standalone(&self, title: &str) -> String {
        self.svg((800, 380), Some(title))
    }

    fn svg(&self, size: (u32, u32), title: Option<&str>) -> String {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area(), title)
            .expect("a string takes any drawing");
        svg.replace('\n', "")
    }

    fn draw(
        &self,
        area: &DrawingArea<SVGBackend<'_>, plotters::coord::Shift>,
        title: Option<&str>,
    ) -> anyhow::Result<()> {
        let font = |size| ("sans-serif", size).into_font().color(&INK);
        let mut builder = ChartBuilder::on(area);
        builder.margin(8).margin_right(24);
        if let Some(title) = title {
            area.fill(&WHITE)?;
            builder.caption(title, font(20)).margin_right(LEGEND_WIDTH);
            // Plotters' own legend lies inside the plot, where it would hide a line.
            let left = area.dim_in_pixel().0 as i32 - LEGEND_WIDTH + 12;
            for (series, y) in self.series.iter().zip((44..).step_by(22)) {
                area.draw(&Circle::new((left, y + 5), 5, rgb(series.colour).filled()))?;
                area.draw(&Text::new(series.name, (left + 12, y), font(16)))?;
            }
        }
        let scaled = |size: u64| (size.max(1) as f64).log2();
        let x_of = |at: usize| if self.mark.is_some() { scaled(self.sizes[at]) } else { at as f64 };
        let label = |x: f64| {
            (self.x_label)(if self.mark.is_some() {
                x.exp2()
            } else {
                self.sizes[x as usize] as f64
            })
        };
        let (left, right) = (x_of(0) - 0.5, x_of(self.sizes.len().saturating_sub(1)) + 0.5);
        let ticks = (left.ceil() as u32..=right as u32).map(f64::from);
        let widest = ticks.clone().map(|x| label(x).chars().count()).max().unwrap_or(1);
        let labels = area.dim_in_pixel().0 as usize / PIXELS_PER_CHARACTER / widest.max(1);
        let step = ticks.clone().count().div_ceil(labels.clamp(1, 9));
        let x_axis = Axis {
            range: left..right,
            ticks: ticks.step_by(step.max(1)).collect(),
            logarithmic: false,
        };
        let y_axis = self.y_axis();
        let bottom = y_axis.range.start;
        let mut chart = builder
            .x_label_area_size(40)
            .y_label_area_size(54)
            .build_cartesian_2d(x_axis, y_axis)?;
        (chart.configure_mesh().disable_x_mesh())
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .axis_style(INK)
            .label_style(font(16))
            .x_desc(self.x_title)
            .y_desc(self.y_title)
            .x_label_formatter(&|&x| label(x))
            .y_label_formatter(&|&value| round_tick(value))
            .draw()?;
        if let Some(Mark { size, value, label, target }) = &self.mark {
            let (x, value) = (scaled(*size), *value);
            let level = target.map(|y| [(left, y), (right, y)]);
            let lines = [[(x, bottom), (x, value)]].into_iter().chain(level);
            chart.draw_series(lines.map(|line| PathElement::new(line, INK)))?;
            chart.draw_series([Circle::new((x, value), 7, INK.stroke_width(2))])?;
            // The label goes to the side that has more room.
            let (side, offset) =
                if x > left.midpoint(right) { (HPos::Right, -6) } else { (HPos::Left, 6) };
            let text =
                Text::new(label.clone(), (offset, -6), font(16).pos(Pos::new(side, VPos::Bottom)));
            chart.draw_series([EmptyElement::at((x, bottom)) + text])?;
            let text =
                Text::new("target", (4, -4), font(16).pos(Pos::new(HPos::Left, VPos::Bottom)));
            chart.draw_series(target.map(|y| EmptyElement::at((left, y)) + text))?;
        }

        let mut points = self.series.iter().flat_map(|series| series.points.iter().flatten());
        let spread = if points.any(|point| point.low < point.high) { 0.3 } else { 0.0 };
        for (index, series) in self.series.iter().enumerate() {
            let colour = rgb(series.colour);
            // Side by side, so that whiskers do not hide each other.
            let shift = spread * ((index as f64 + 0.5) / self.series.len() as f64 - 0.5);
            let points = series
                .points
                .iter()
                .enumerate()
                .filter_map(|(at, point)| Some((x_of(at) + shift, (*point)?)));
            let line = LineSeries::new(
                points.clone().map(|(x, point)| (x, point.value)),
                colour.stroke_width(2),
            );
            chart.draw_series(line)?;
            let whisker = |(x, point): (f64, Point)| {
                PathElement::new([(x, point.low), (x, point.high)], colour)
            };
            chart.draw_series(points.clone().map(whisker))?;
            chart.draw_series(
                points.map(|(x, point)| Circle::new((x, point.value), 3, colour.filled())),
            )?;
        }
        Ok(area.present()?)
    }

    fn y_axis(&self) -> Axis {
        let points = self.series.iter().flat_map(|series| series.points.iter().flatten());
        let high = points
            .clone()
            .map(|point| point.high)
            .chain(self.mark.as_ref().and_then(|it| it.target))
            .fold(1e-3, f64::max);
        let low = points.map(|point| point.low).fold(high, f64::min).max(1e-9);
        let decades = (low.log10().floor() as i32 - 1..=high.log10().ceil() as i32)
            .map(|power| 10_f64.powi(power));
        let steps: &[f64] =
            if self.logarithmic && high / low > 500.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let round: Vec<f64> =
            decades.flat_map(|decade| steps.iter().map(move |step| step * decade)).collect();
        let ticks: Vec<f64> = if self.logarithmic {
            let first = round.partition_point(|&value| value <= low).saturating_sub(1);
            let last = round.partition_point(|&value| value <= high).min(round.len() - 1);
            round[first..=last].to_vec()
        } else {
            let step = round.iter().copied().find(|step| 6.0 * step >= high).unwrap_or(high);
            (0..=(high / step).ceil() as u32).map(|at| f64::from(at) * step).collect()
        };
        Axis { range: ticks[0]..ticks[ticks.len() - 1], ticks, logarithmic: self.logarithmic }
    }
}

/// An axis with ticks of our choosing. Plotters' logarithmic one labels only powers of its base.
struct Axis {
    range: Range<f64>,
    ticks: Vec<f64>,
    logarithmic: bool,
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        let [value, start, end] = [value.clamp(start, end), start, end]
            .map(|x| if self.logarithmic { x.ln() } else { x });
        from + (f64::from(to - from) * (value - start) / (end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}
