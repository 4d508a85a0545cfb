//! An evaluation as tables of text, which the terminal, the studio and the report all show.

use netwright_model::design::Priority;
use netwright_model::words::counted;

use super::{Days, Estimate, Evaluated, Metric, Ranking};

pub struct Sheet {
    pub title: String,
    /// What to know before reading it; may be empty.
    pub remark: String,
    pub head: Vec<String>,
    /// Each with the candidate that it is about.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// To three significant digits or so, with half the interval's width, or its ends if it is lopsided.
pub fn figure(estimate: Option<Estimate>, scale: f64) -> String {
    let Some(Estimate { mean, low, high }) = estimate else { return "–".to_owned() };
    let [mean, low, high] = [mean, low, high].map(|it| it * scale);
    let decimals = if mean == 0.0 { 0.0 } else { 2.0 - mean.abs().log10().floor() }.clamp(0.0, 9.0) as usize;
    match [high - mean, mean - low].map(|margin| format!("{margin:.decimals$}")) {
        [above, below] if above == below => format!("{mean:.decimals$} ± {above}"),
        _ => format!("{mean:.decimals$} ({low:.decimals$}–{high:.decimals$})"),
    }
}

impl Evaluated {
    pub fn summary(&self) -> String {
        let measured = self.candidates.iter().filter(|it| it.outcome.is_ok()).count();
        format!(
            "{} verified, out of {} of behaviours. {measured} had no conflict, and ran the same {} from seed {}. \
             Each ± or range is a 95% confidence interval.",
            counted(self.candidates.len(), "candidate"),
            counted(self.combinations, "combination"),
            counted(self.days, "day"),
            self.seed
        )
    }

    /// Those that something was measured for.
    pub fn metrics(&self) -> Vec<Metric> {
        let all = || self.candidates.iter().filter_map(|it| it.outcome.as_ref().ok());
        Metric::ALL
            .into_iter()
            .filter(|&it| all().any(|days| days.estimate(it, None, None).is_some()))
            .collect()
    }

    pub fn ranking(&self, ranking: &Ranking) -> Sheet {
        let (policy, name) = (&ranking.policy, |at: usize| self.candidates[at].name.clone());
        let rows = ranking.places.iter().enumerate().map(|(rank, place)| {
            let cost =
                self.measured(place.candidate).and_then(|days| days.estimate(Metric::Cost, None, None));
            let name = format!("{}. {}", rank + 1, name(place.candidate));
            (
                place.candidate,
                vec![name, figure(place.performance, 100.0), figure(cost, 1.0), figure(place.score, 100.0)],
            )
        });
        let rank = ranking.places.iter().position(|place| place.candidate == ranking.adopted);
        let standing = match (&ranking.misfit, rank) {
            (Some(misfit), _) => format!("does not fit it: {misfit}"),
            (None, None) => "has conflicts".to_owned(),
            (None, Some(0)) => "is the best".to_owned(),
            (None, Some(rank)) => format!("is number {}", rank + 1),
        };
        let performance = match policy.priority {
            Priority::ResponseTime => "the share of a task's deadline that is left",
            Priority::QualityOfService if self.metrics().contains(&Metric::Quality) => {
                "the quality of service"
            }
            Priority::QualityOfService | Priority::EnergyEfficiency => "the success rate",
        };
        let none =
            if ranking.places.is_empty() { "No candidate without conflicts fits this policy. " } else { "" };
        let has_free = ranking.places.iter().any(|it| it.performance.is_some() && it.score.is_none());
        let free =
            if has_free { " A cost of 0 or less gives no ratio, and ranks above any other." } else { "" };
        Sheet {
            title: format!("Policy {}, for {}", policy.name, policy.priority.words()),
            remark: format!(
                "{none}Performance is {performance}, and the ranking is by its ratio to cost.{free} The design adopts {}, which {standing}.",
                name(ranking.adopted)
            ),
            head: ["Candidate", "Performance, %", "Cost a day", "Performance to cost"]
                .map(str::to_owned)
                .into(),
            rows: rows.collect(),
        }
    }

    /// The figures of some candidates, over the days of one case or all.
    pub fn figures(&self, candidates: impl IntoIterator<Item = usize>, case: Option<usize>) -> Sheet {
        let metrics = self.metrics();
        let row = |(at, days): (usize, &Days)| {
            let figures = metrics.iter().map(|&it| figure(days.estimate(it, case, None), it.scale()));
            (at, [self.candidates[at].name.clone()].into_iter().chain(figures).collect())
        };
        Sheet {
            title: case
                .and_then(|case| self.cases.get(case))
                .map_or("All days".to_owned(), |it| format!("Case: {it}")),
            remark: case.map_or_else(String::new, |case| {
                format!(
                    "Over {}.",
                    counted((self.days as usize - case).div_ceil(self.cases.len().max(1)), "day")
                )
            }),
            head: ["Candidate".to_owned()]
                .into_iter()
                .chain(metrics.iter().map(|it| it.heading("a day")))
                .collect(),
            rows: candidates.into_iter().filter_map(|at| Some((at, self.measured(at)?))).map(row).collect(),
        }
    }

    pub fn discarded(&self) -> Option<Sheet> {
        let rows = self.candidates.iter().enumerate().filter_map(|(at, candidate)| {
            let first = candidate.outcome.as_ref().err()?.iter().rev().max_by_key(|it| it.standing)?;
            let check = format!("{}: {}", first.check, first.standing.word());
            Some((at, vec![candidate.name.clone(), check, first.explanation.clone()]))
        });
        let sheet = Sheet {
            title: "Discarded for conflicts".to_owned(),
            remark: String::new(),
            head: ["Candidate", "Check", "Why"].map(str::to_owned).into(),
            rows: rows.collect(),
        };
        Some(sheet).filter(|sheet| !sheet.rows.is_empty())
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        let cases = (0..self.cases.len()).map(|case| self.figures(self.featured(), Some(case)));
        let figures = [self.figures(0..self.candidates.len(), None)].into_iter().chain(cases);
        (self.rankings.iter().map(|ranking| self.ranking(ranking)))
            .chain(self.discarded())
            .chain(figures.filter(|sheet| !sheet.rows.is_empty()))
            .collect()
    }
}
