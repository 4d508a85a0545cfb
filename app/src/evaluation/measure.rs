//! Figures from simulated days, each with its 95% confidence interval.

use netwright_model::design::Priority;
use netwright_runtime::simulator::Tally;
use serde::Serialize;

const UPPER_QUANTILE: f64 = 0.975;

/// One candidate's days, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Days {
    pub hours: Vec<[Tally; 24]>,
    /// Day `n` is of the case `n % cases`.
    pub cases: usize,
    /// A task's, in seconds.
    pub deadline: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metric {
    SuccessRate,
    Quality,
    ResponseTime,
    Messages,
    Cost,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// For each case, a numerator and a denominator for each of its days.
type Sample = Vec<Vec<(f64, f64)>>;

impl Metric {
    pub const ALL: [Self; 5] =
        [Self::SuccessRate, Self::Quality, Self::ResponseTime, Self::Messages, Self::Cost];

    pub fn title(self) -> &'static str {
        match self {
            Self::SuccessRate => "Success rate",
            Self::Quality => "Quality of service",
            Self::ResponseTime => "Response time",
            Self::Messages => "Messages",
            Self::Cost => "Cost",
        }
    }

    pub fn is_share(self) -> bool {
        matches!(self, Self::SuccessRate | Self::Quality)
    }

    /// With its unit, for figures of so long a stretch, such as "a day".
    pub fn heading(self, stretch: &str) -> String {
        match self {
            Self::SuccessRate | Self::Quality => format!("{}, %", self.title()),
            Self::ResponseTime => format!("{}, s", self.title()),
            Self::Messages | Self::Cost => format!("{} {stretch}", self.title()),
        }
    }

    /// What turns a figure into the unit of [`Self::heading`].
    pub fn scale(self) -> f64 {
        if self.is_share() { 100.0 } else { 1.0 }
    }

    fn parts(self, tally: Tally) -> (f64, f64) {
        match self {
            Self::SuccessRate => (tally.successes, tally.tasks),
            Self::Quality => (tally.quality, tally.judged),
            Self::ResponseTime => (tally.waited, tally.tasks),
            Self::Messages => (tally.messages, 1.0),
            Self::Cost => (tally.cost, 1.0),
        }
    }
}

impl Estimate {
    /// The ratio of two sums, by Student's t on the days' residuals. Each case is a stratum of its own,
    /// since the days take the cases in turn and not by chance.
    fn ratio(sample: &Sample) -> Option<Self> {
        let (above, below) = sample.iter().flatten().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let mean = Some(above / below).filter(|mean| mean.is_finite())?;
        let spread = |days: &Vec<(f64, f64)>| {
            let (residuals, count) =
                (days.iter().map(|(above, below)| above - mean * below), days.len() as f64);
            let centre = residuals.clone().sum::<f64>() / count;
            residuals.map(|it| (it - centre).powi(2)).sum::<f64>() * count / (count - 1.0)
        };
        let freedom = sample.iter().map(|days| days.len().saturating_sub(1)).sum::<usize>() as f64;
        let deviation = sample.iter().map(spread).sum::<f64>().sqrt() / below.abs();
        let margin = distrs::StudentsT::ppf(UPPER_QUANTILE, freedom) * deviation;
        Some(Self { mean, low: mean - margin, high: mean + margin })
    }

    /// Wilson's interval, for so many of `all`.
    pub fn share(count: usize, all: usize) -> Self {
        let (z, all) = (distrs::Normal::ppf(UPPER_QUANTILE, 0.0, 1.0), all.max(1) as f64);
        let (mean, pull) = (count as f64 / all, z * z / all);
        let (centre, margin) =
            (mean + pull / 2.0, z * (mean * (1.0 - mean) / all + pull / (4.0 * all)).sqrt());
        Self { mean, low: (centre - margin) / (1.0 + pull), high: (centre + margin) / (1.0 + pull) }
            .within(0.0, 1.0)
    }

    fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.max(least).min(self.mean), high: self.high.min(most).max(self.mean), ..self }
    }
}

impl Days {
    /// Of one case or all, and of one hour or the whole day.
    fn sample(
        &self,
        case: Option<usize>,
        hour: Option<usize>,
        parts: impl Fn(Tally) -> (f64, f64),
    ) -> Sample {
        let tally =
            |hours: &[Tally; 24]| hour.map_or_else(|| hours.iter().copied().sum(), |hour| hours[hour]);
        let cases = (0..self.cases).filter(|&own| case.is_none_or(|case| case == own));
        cases
            .map(|case| self.hours.iter().skip(case).step_by(self.cases).map(tally).map(&parts).collect())
            .collect()
    }

    /// `None` if there was nothing to measure, such as no task.
    pub fn estimate(&self, metric: Metric, case: Option<usize>, hour: Option<usize>) -> Option<Estimate> {
        let estimate = Estimate::ratio(&self.sample(case, hour, |tally| metric.parts(tally)))?;
        // A load may be negative, as when a house sells power.
        let can_be_negative = self.hours.iter().flatten().any(|&tally| metric.parts(tally).0 < 0.0);
        let least = if can_be_negative { f64::NEG_INFINITY } else { 0.0 };
        Some(estimate.within(least, if metric.is_share() { 1.0 } else { f64::INFINITY }))
    }

    /// Each day's figure.
    pub fn daily(&self, metric: Metric, case: Option<usize>) -> Vec<f64> {
        let days = self.sample(case, None, |tally| metric.parts(tally)).into_iter().flatten();
        days.filter(|(_, below)| *below > 0.0).map(|(above, below)| above / below).collect()
    }

    /// From 0 to 1, with its ratio to a day's cost if that is above 0.
    pub fn performance(&self, priority: Priority) -> Option<(Estimate, Option<Estimate>)> {
        let is_judged = self.hours.iter().flatten().any(|tally| tally.judged > 0.0);
        let sample = self.sample(None, None, |tally| match priority {
            Priority::ResponseTime => (tally.tasks - tally.waited / self.deadline, tally.tasks),
            Priority::QualityOfService if is_judged => Metric::Quality.parts(tally),
            Priority::QualityOfService | Priority::EnergyEfficiency => Metric::SuccessRate.parts(tally),
        });
        let performance = Estimate::ratio(&sample)?.within(0.0, 1.0);
        let usual = sample.iter().flatten().map(|(_, below)| below).sum::<f64>() / self.hours.len() as f64;
        // Each day's share in the performance, to the first order.
        let share =
            |(above, below): (f64, f64)| performance.mean + (above - performance.mean * below) / usual;
        let costs = self.sample(None, None, |tally| Metric::Cost.parts(tally));
        let has_cost = Estimate::ratio(&costs).is_some_and(|cost| cost.mean > 0.0);
        let pair = |(days, costs): (Vec<_>, Vec<(f64, f64)>)| {
            days.into_iter().zip(costs).map(|(day, (cost, _))| (share(day), cost)).collect()
        };
        let score = Estimate::ratio(&sample.into_iter().zip(costs).map(pair).collect());
        Some((performance, score.filter(|_| has_cost)))
    }
}

/// Equal bins, with round edges, that hold all of some figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bins {
    pub start: f64,
    pub width: f64,
    pub count: usize,
}

impl Bins {
    /// At most `most + 1` of them.
    pub fn spanning(figures: impl Iterator<Item = f64> + Clone, most: usize) -> Self {
        let least = figures.clone().reduce(f64::min).unwrap_or(0.0);
        let greatest = figures.reduce(f64::max).unwrap_or(0.0);
        let span = Some(greatest - least).filter(|span| *span > 1e-9 * greatest.abs());
        let rough = span.or(Some(greatest.abs()).filter(|it| *it > 0.0)).unwrap_or(1.0) / most as f64;
        let power = 10f64.powf(rough.log10().floor());
        let width = power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough).unwrap_or(10.0);
        let first = (least / width + 1e-9).floor();
        Self {
            start: first * width,
            width,
            count: ((greatest / width - 1e-9).ceil() - first).max(1.0) as usize,
        }
    }

    pub fn edge(self, at: usize) -> f64 {
        self.start + self.width * at as f64
    }

    /// The share of the figures in each bin. The last one holds its upper edge too.
    pub fn shares(self, figures: &[f64]) -> Vec<Estimate> {
        let mut counts = vec![0; self.count];
        for figure in figures {
            counts[(((figure - self.start) / self.width + 1e-9) as usize).min(self.count - 1)] += 1;
        }
        counts.into_iter().map(|count| Estimate::share(count, figures.len())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(costs: &[f64], cases: usize) -> Days {
        let day = |&cost| {
            std::array::from_fn(|hour| Tally { cost: if hour == 0 { cost } else { 0.0 }, ..Tally::default() })
        };
        Days { hours: costs.iter().map(day).collect(), cases, deadline: 1.0 }
    }

    #[test]
    fn intervals_are_the_textbooks() {
        // Deviation 1.5811, and t = 2.7764 with four degrees of freedom.
        let cost = days(&[1.0, 2.0, 3.0, 4.0, 5.0], 1).estimate(Metric::Cost, None, None).unwrap();
        assert!(cost.mean == 3.0 && (cost.high - 4.9632).abs() < 1e-3, "{cost:?}");
        let share = Estimate::share(8, 10);
        assert!((share.low - 0.4902).abs() < 1e-3 && (share.high - 0.9433).abs() < 1e-3, "{share:?}");
    }

    #[test]
    fn a_negative_cost_has_its_whole_interval() {
        let cost = days(&[-1.0, -2.0, -3.0, -4.0, -5.0], 1).estimate(Metric::Cost, None, None).unwrap();
        assert!((cost.low + 4.9632).abs() < 1e-3 && (cost.high + 1.0368).abs() < 1e-3, "{cost:?}");
    }

    #[test]
    fn what_cases_differ_by_is_no_uncertainty() {
        let days = days(&[1.0, 9.0, 1.0, 9.0], 2);
        assert_eq!(
            days.estimate(Metric::Cost, None, None),
            Some(Estimate { mean: 5.0, low: 5.0, high: 5.0 })
        );
        assert_eq!(days.estimate(Metric::Cost, Some(1), None).unwrap().mean, 9.0);
        assert_eq!(days.estimate(Metric::SuccessRate, None, None), None);
    }

    #[test]
    fn an_interval_holds_the_true_rate_nineteen_times_in_twenty() {
        let mut chance = fastrand::Rng::with_seed(1);
        let mut is_held = || {
            let mut day = || {
                let tasks = chance.u32(1..20);
                let successes = (0..tasks).filter(|_| chance.f64() < 0.7).count() as f64;
                let tally = Tally { tasks: tasks.into(), successes, ..Tally::default() };
                std::array::from_fn(|hour| if hour == 0 { tally } else { Tally::default() })
            };
            let days = Days { hours: (0..40).map(|_| day()).collect(), cases: 2, deadline: 1.0 };
            let rate = days.estimate(Metric::SuccessRate, None, None).unwrap();
            (rate.low..=rate.high).contains(&0.7)
        };
        let held = (0..1000).filter(|_| is_held()).count();
        assert!((925..=975).contains(&held), "{held}");
    }

    #[test]
    fn bins_have_round_edges_and_hold_every_figure() {
        let figures = [0.31, 0.5, 1.0];
        let bins = Bins::spanning(figures.into_iter(), 8);
        assert_eq!((bins.width, bins.count), (0.1, 7));
        let filled: Vec<_> = bins.shares(&figures).iter().map(|it| it.mean > 0.0).collect();
        assert_eq!(filled, [true, false, true, false, false, false, true]);
        assert_eq!(Bins::spanning([0.0, 0.0].into_iter(), 8).count, 1);
    }
}
