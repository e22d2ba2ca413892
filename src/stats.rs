//! Medians, geometric means, and robust means with confidence intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The middle value, or the mean of the middle two. `None` of no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

/// `None` of no values.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0), |(sum, n), value| (sum + value.ln(), n + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}

/// A mean of independent samples, or a sum of such means.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub mean: f64,
    /// Of the mean.
    variance: f64,
    /// Each part's variance squared over its degrees of freedom, for Welch's approximation.
    spread: f64,
    /// How many samples it rests on. A sum has none of its own.
    samples: f64,
}

/// The median of three normal samples has this many times the variance of their mean, and that of four this many.
const MEDIAN_OF_THREE: f64 = 1.346;
const MEDIAN_OF_FOUR: f64 = 1.193;
/// Other cells are not quite alike, so together they count for no more degrees of freedom than this.
const MOST_BORROWED_FREEDOM: f64 = 30.0;

impl Estimate {
    /// The mean without the highest and the lowest fifth, with Yuen's variance, so that one wild
    /// sample neither moves it nor hides a difference. A lone sample counts as exact.
    ///
    /// Under five samples, a fifth is none. The mean is then the median, which a wild sample does not
    /// move either, with the variance that a median has.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let kept = &sorted[sorted.len() / 5..sorted.len() - sorted.len() / 5];
        let (low, high, count) = (*kept.first()?, *kept.last()?, kept.len() as f64);
        let clamped = sorted.iter().map(|sample| sample.clamp(low, high));
        let centre = clamped.clone().sum::<f64>() / sorted.len() as f64;
        let freedom = (count - 1.0).max(1.0);
        let variance = clamped.map(|x| (x - centre).powi(2)).sum::<f64>() / freedom / count;
        let is_trimmed = kept.len() < sorted.len();
        let mean = if is_trimmed { kept.iter().sum::<f64>() / count } else { median(sorted)? };
        let variance = match samples.len() {
            3 => MEDIAN_OF_THREE * variance,
            4 => MEDIAN_OF_FOUR * variance,
            _ => variance,
        };
        Some(Self { mean, variance, spread: variance.powi(2) / freedom, samples: count })
    }

    /// With a variance between its own and that which is usual among its `peers`, weighted by their
    /// degrees of freedom (as in Smyth, 2004). All must be means of samples.
    pub fn steadied_by(self, peers: &[Self]) -> Self {
        let peers = peers.iter().filter(|peer| peer.samples > 1.0);
        // A median, which one wild peer does not move. That of a variance lies below its mean by
        // Wilson and Hilferty's factor, and it rests on about half of the freedom.
        let for_one =
            |it: &Self| it.variance * it.samples / (1.0 - 2.0 / (9.0 * (it.samples - 1.0))).powi(3);
        let Some(usual) = median(peers.clone().map(for_one)).filter(|_| self.samples > 1.0) else {
            return self;
        };
        let borrowed =
            (peers.map(|it| it.samples - 1.0).sum::<f64>() / 2.0).min(MOST_BORROWED_FREEDOM);
        let own = self.samples - 1.0;
        let variance = (own * self.variance + borrowed * usual / self.samples) / (own + borrowed);
        Self { variance, spread: variance.powi(2) / (own + borrowed), ..self }
    }

    /// With equal weights. `None` of no parts.
    pub fn average(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let parts: Vec<Self> = parts.into_iter().collect();
        let share = 1.0 / parts.len() as f64;
        parts.into_iter().map(|part| part.times(share)).reduce(Self::plus)
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(-1.0))
    }

    fn plus(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
            spread: self.spread + other.spread,
            samples: 0.0,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            mean: self.mean * factor,
            variance: self.variance * factor.powi(2),
            spread: self.spread * factor.powi(4),
            samples: 0.0,
        }
    }

    /// Half the width of the interval that misses the truth with this probability.
    pub fn margin(self, risk: f64) -> f64 {
        if self.variance < 1e-18 {
            return 0.0;
        }
        let freedom = (self.variance.powi(2) / self.spread).clamp(1.0, 1000.0);
        let student = StudentsT::new(0.0, 1.0, freedom).expect("there is a degree of freedom");
        student.inverse_cdf(1.0 - risk / 2.0) * self.variance.sqrt()
    }
}

#[test]
fn margins_are_those_of_students_table() {
    let one = Estimate::of(&[1.0, 1.0, 1.0, 5.0]).unwrap().times(MEDIAN_OF_FOUR.sqrt().recip());
    assert!((one.margin(0.01) - 5.841).abs() < 1e-3);
    // Two like parts have six degrees of freedom between them.
    assert!((one.minus(one).margin(0.01) / 2_f64.sqrt() - 3.707).abs() < 1e-3);
    assert!(
        (Estimate::average([one, one]).unwrap().margin(0.01) * 2_f64.sqrt() - 3.707).abs() < 1e-3
    );
}

#[test]
fn an_interval_misses_the_truth_about_as_often_as_it_says() {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    for (samples, peers) in [(3, 0), (4, 0), (3, 16), (4, 16), (8, 16)] {
        let mut draw = || {
            let samples =
                Vec::from_iter((0..samples).map(|_| rng.sample(rand_distr::StandardNormal)));
            Estimate::of(&samples).unwrap()
        };
        let misses = (0..4000).filter(|_| {
            let estimate = draw().steadied_by(&Vec::from_iter((0..peers).map(|_| draw())));
            estimate.mean.abs() > estimate.margin(0.05)
        });
        let misses = misses.count();
        assert!(
            (100..=260).contains(&misses),
            "{misses} of 4,000, with {samples} samples and {peers} peers"
        );
    }
}

#[test]
fn a_wild_sample_changes_nothing() {
    let [tame, wild] = [5.0, 500.0].map(|last| Estimate::of(&[1.0, 2.0, 3.0, 4.0, last]).unwrap());
    assert_eq!((wild.mean, wild.margin(0.01)), (3.0, tame.margin(0.01)));
}

#[test]
fn among_three_or_four_samples_a_wild_one_only_widens_the_interval() {
    for tame in [&[1.0, 2.0, 3.0][..], &[1.0, 2.0, 2.0, 3.0]] {
        let wild = [&tame[..tame.len() - 1], &[500.0]].concat();
        let [tame, wild] = [tame, &wild].map(|samples| Estimate::of(samples).unwrap());
        assert!(wild.mean == tame.mean && wild.margin(0.01) > tame.margin(0.01));
    }
}
