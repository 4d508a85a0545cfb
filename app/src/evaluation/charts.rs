//! An evaluation's curves and histograms.

use super::measure::Bins;
use super::{Estimate, Evaluated, Metric};
use crate::diagram::Scene;
use crate::diagram::plot::{Axis, Plot, Sample, Series, Style};

pub use crate::diagram::plot::MOST_SERIES;

const MOST_BINS: usize = 10;
const MOST_TICKS: usize = 5;

fn axis(title: String, bins: Bins) -> Axis {
    Axis { title, ticks: (0..=bins.count).map(|at| bins.edge(at)).collect() }
}

fn sample(x: f64, Estimate { mean, low, high }: Estimate, scale: f64) -> Sample {
    Sample { x, y: mean * scale, low: low * scale, high: high * scale }
}

impl Evaluated {
    fn plot(&self, style: Style, x: Axis, y: String, series: Vec<(usize, Vec<Sample>)>) -> Scene {
        let heights =
            series.iter().flat_map(|(_, samples)| samples).flat_map(|it| [it.low, it.high]).chain([0.0]);
        let y = axis(y, Bins::spanning(heights, MOST_TICKS));
        let series = series
            .into_iter()
            .map(|(at, samples)| Series { name: self.candidates[at].name.clone(), samples });
        Plot { style, x, y, series: series.collect() }.scene()
    }

    /// A metric by the hour of the day, over the days of one case or all.
    pub fn curves(&self, metric: Metric, case: Option<usize>, candidates: &[usize]) -> Scene {
        let series = candidates.iter().filter_map(|&at| {
            let days = self.measured(at)?;
            let hour = |hour| {
                Some(sample(hour as f64 + 0.5, days.estimate(metric, case, Some(hour))?, metric.scale()))
            };
            Some((at, (0..24).filter_map(hour).collect()))
        });
        let x = axis("Hour of the day".to_owned(), Bins { start: 0.0, width: 3.0, count: 8 });
        self.plot(Style::Curves { step: 1.0 }, x, metric.heading("an hour"), series.collect())
    }

    /// How a metric's daily figures are spread.
    pub fn histogram(&self, metric: Metric, case: Option<usize>, candidates: &[usize]) -> Scene {
        let scaled =
            |figures: Vec<f64>| figures.into_iter().map(|it| it * metric.scale()).collect::<Vec<_>>();
        let daily: Vec<_> = candidates
            .iter()
            .filter_map(|&at| Some((at, scaled(self.measured(at)?.daily(metric, case)))))
            .collect();
        let bins = Bins::spanning(daily.iter().flat_map(|(_, figures)| figures).copied(), MOST_BINS);
        let series = daily.iter().map(|(at, figures)| {
            let shares = bins.shares(figures).into_iter().enumerate().filter(|(_, share)| share.mean > 0.0);
            (
                *at,
                shares.map(|(bin, share)| sample(bins.edge(bin) + bins.width / 2.0, share, 100.0)).collect(),
            )
        });
        let style = Style::Bars { width: bins.width };
        self.plot(style, axis(metric.heading("a day"), bins), "Days, %".to_owned(), series.collect())
    }
}
