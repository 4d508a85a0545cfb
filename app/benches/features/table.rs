//! The two rules, and the figures as Markdown.

use std::time::Duration;

use crate::figures::{Ending, Figures};

pub const HEAD: &str = "| Job | Usual | 10× | 100× | Sample | Growth | Unexplained wait | Breaks a rule |\n\
                        |---|---|---|---|---|---|---|---|";
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// How much faster than its job a cost may seem to grow, for sorting, caches and noise. A square grows 10 times faster.
const SLACK: f64 = 2.0;
/// Shorter times are mostly noise.
const LEAST_CPU: Duration = Duration::from_millis(5);

pub struct Row {
    pub interface: &'static str,
    pub group: &'static str,
    pub name: String,
    /// In the order of `Size::ALL`.
    pub sizes: [Result<Figures, String>; 4],
}

impl Row {
    pub fn failures(&self) -> impl Iterator<Item = &String> {
        self.sizes.iter().filter_map(|it| it.as_ref().err())
    }

    /// From one size to the next: how the processor time, the memory and the job grow.
    fn growth(&self, from: usize) -> Option<[f64; 3]> {
        let [Ok(small), Ok(large)] = &self.sizes[from..from + 2] else { return None };
        Some([
            large.cpu.div_duration_f64(small.cpu.max(LEAST_CPU)),
            large.peak_bytes as f64 / small.peak_bytes as f64,
            (large.written as f64 / small.written.max(1) as f64).max(10.0),
        ])
    }

    /// On the usual design or the sample.
    fn longest_wait(&self) -> Duration {
        let usual = [&self.sizes[0], &self.sizes[3]].into_iter().flatten();
        usual.map(|it| it.unexplained.max(it.frozen.unwrap_or_default())).max().unwrap_or_default()
    }

    fn broken_rules(&self) -> Vec<&'static str> {
        let outgrows =
            |cost: usize| (0..2).filter_map(|at| self.growth(at)).any(|it| it[cost] > SLACK * it[2]);
        let rules =
            [(outgrows(0), "time"), (outgrows(1), "memory"), (self.longest_wait() > LONGEST_WAIT, "wait")];
        rules.into_iter().filter(|(is_broken, _)| *is_broken).map(|(_, rule)| rule).collect()
    }
}

/// A line for each group and interface.
pub fn by_group(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().collect();
    let groups = rows.chunk_by(|a, b| (a.interface, a.group) == (b.interface, b.group)).map(|group| {
        let count = if group.len() > 1 { format!(" ({})", group.len()) } else { String::new() };
        line(&format!("{}: {}{count}", group[0].interface, group[0].group), group)
    });
    [HEAD.to_owned()].into_iter().chain(groups).collect::<Vec<_>>().join("\n")
}

/// Each figure is the worst among the rows.
pub fn line(title: &str, rows: &[&Row]) -> String {
    let sizes = [0, 1, 2, 3].map(|size| cell(rows.iter().map(|row| &row.sizes[size]))).join(" | ");
    let growth = [0, 1].map(|from| {
        let most = rows.iter().filter_map(|row| Some(row.growth(from)?[0])).reduce(f64::max);
        most.map_or("–".to_owned(), |it| format!("{it:.0}×"))
    });
    let wait = rows.iter().map(|row| row.longest_wait()).max().unwrap_or_default();
    let broken =
        rows.iter().map(|row| (&row.name, row.broken_rules())).filter(|(_, rules)| !rules.is_empty());
    let broken: Vec<_> = broken.map(|(name, rules)| format!("{name}: {}", rules.join(", "))).collect();
    format!("| {title} | {sizes} | {} | {} | {} |", growth.join(", "), wait.as_millis(), broken.join("; "))
}

fn cell<'a>(all: impl Iterator<Item = &'a Result<Figures, String>>) -> String {
    let Ok(all) = all.map(Result::as_ref).collect::<Result<Vec<_>, _>>() else { return "FAILED".to_owned() };
    let millis = |time: fn(&Figures) -> Option<Duration>| {
        all.iter().filter_map(|it| time(it)).max().map(|it| it.as_millis())
    };
    let megabytes = all.iter().map(|it| u128::from(it.peak_bytes >> 20)).max();
    let figures = [millis(|it| Some(it.wall)), millis(|it| Some(it.cpu)), megabytes, millis(|it| it.frozen)];
    let figures: Vec<_> = figures.iter().flatten().map(u128::to_string).collect();
    let endings = [(Ending::Unknown, "unknown"), (Ending::Refused, "refused")].map(|(ending, word)| {
        match (all.iter().filter(|it| it.ending == ending).count(), all.len()) {
            (0, _) => String::new(),
            (_, 1) => format!(", {word}"),
            (count, _) => format!(", {count} {word}"),
        }
    });
    figures.join("/") + &endings.concat()
}
