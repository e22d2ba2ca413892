//! Criterion's settings. Its own flags override them.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    AxisScale, BenchmarkGroup, Criterion, PlotConfiguration, PlottingBackend, SamplingMode,
};

/// Short enough for some 230 benchmarks to finish within ten minutes.
pub fn criterion() -> Criterion {
    (Criterion::default().plotting_backend(PlottingBackend::Plotters))
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(700))
        .configure_from_args()
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.plot_config(PlotConfiguration::default().summary_scale(AxisScale::Logarithmic));
    group
}
