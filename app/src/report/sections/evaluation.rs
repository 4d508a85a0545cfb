//! How the design's behaviours serve its policies.

use netwright_model::design::Design;

use super::{figure, heading, paragraph};
use crate::evaluation::Evaluated;
use crate::evaluation::sheets::Sheet;
use crate::report::Report;
use crate::report::document::{Block, Cell, Table};

pub fn section(report: &Report) -> Vec<Block> {
    let (Some(design), Some(evaluation)) = (report.subject.design(), &report.evaluation) else {
        return Vec::new();
    };
    let mut blocks = vec![heading("Policies and behaviours")];
    blocks.extend(behaviours(design));
    match evaluation {
        Err(reason) => blocks.push(paragraph(format!("The design was not evaluated. {reason}"))),
        Ok(evaluated) => {
            blocks.push(paragraph(format!(
                "{} These figures are measured on simulated days, and are no part of the proof.",
                evaluated.summary()
            )));
            blocks.extend(evaluated.sheets().into_iter().flat_map(sheet));
            blocks.extend(charts(evaluated));
        }
    }
    blocks
}

fn behaviours(design: &Design) -> Option<Block> {
    let all = design.agents.iter().flat_map(|agent| agent.behaviours.iter().map(move |it| (agent, it)));
    let rows = all.map(|(agent, it)| {
        let cells = [agent.name.clone(), it.name.clone(), it.tasks.join(", "), it.resources.join(", ")];
        cells
            .into_iter()
            .chain([it.power, it.per_message].map(|cost| cost.to_string()))
            .map(Cell::from)
            .collect()
    });
    let table = Table::new(["Agent", "Behaviour", "Does", "Uses", "Cost an hour", "Cost a message"], rows);
    (!table.rows.is_empty()).then(|| Block::Table(table.numeric(4..6)))
}

fn sheet(Sheet { title, remark, head, rows }: Sheet) -> Vec<Block> {
    let is_figure = |cell: &String| cell.starts_with(|c: char| c.is_ascii_digit());
    let numeric =
        if rows.iter().flat_map(|(_, cells)| &cells[1..]).any(is_figure) { 1..head.len() } else { 0..0 };
    let table =
        Table::new(head, rows.into_iter().map(|(_, cells)| cells.into_iter().map(Cell::from).collect()));
    let table = (!table.rows.is_empty()).then(|| Block::Table(table.numeric(numeric).dense()));
    [Block::Subheading(title)].into_iter().chain(super::remark(&remark)).chain(table).collect()
}

fn charts(evaluated: &Evaluated) -> Vec<Block> {
    let (featured, mut blocks) = (evaluated.featured(), Vec::new());
    for metric in evaluated.metrics().into_iter().filter(|_| !featured.is_empty()) {
        let (title, strokes) = (metric.title(), "Each vertical stroke is a 95% confidence interval.");
        blocks.push(Block::Subheading(title.to_owned()));
        blocks.extend(figure(
            evaluated.curves(metric, None, &featured),
            format!("{title} by the hour. {strokes}"),
        ));
        blocks.extend(figure(
            evaluated.histogram(metric, None, &featured),
            format!("{title}: the share of days in each range between two grey lines, with the candidates side by side. {strokes}"),
        ));
    }
    blocks
}
