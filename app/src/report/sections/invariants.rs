//! The invariants, as sentences beside their equations.

use std::time::Duration;

use netwright_model::design::Design;
use netwright_verifier::invariants::Kind;
use netwright_verifier::{Limits, Undecided};

use super::{amount, grouped, heading, paragraph};
use crate::analysis::{Invariant, InvariantList, Invariants, Sentences, Subject};
use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

const MOST_ABOUT_AGENTS: usize = 60;
const MOST_OTHERS: usize = 12;
const MOST_TERMS: usize = 12;
const PATIENCE: Duration = Duration::from_secs(5);
const COMMAND: &str = "“netwright verify --invariants”";

pub fn section(report: &Report) -> Vec<Block> {
    let (subject, limits) = (report.subject, Limits { time: Some(PATIENCE), ..Limits::default() });
    let mut blocks = vec![
        heading("Invariants"),
        paragraph(
            "A place invariant is a weighted sum of tokens that no firing changes. It follows from W and the \
             initial marking alone, so it holds in every run, with no search.",
        ),
    ];
    let is_design = matches!(subject, Subject::Design { .. });
    match Sentences::of(subject, &limits) {
        Ok(sentences) => blocks.extend(of_places(sentences, subject.design())),
        Err(reason) => blocks.push(paragraph(format!("They were not found: {reason}."))),
    }
    if !is_design {
        blocks.extend(of_transitions(Invariants::of_transitions(subject.net(), &limits)));
    }
    blocks
}

fn equation(invariant: &Invariant) -> String {
    let weights: Vec<_> = invariant.weights.iter().take(MOST_TERMS).cloned().collect();
    let more = match invariant.weights.len() - weights.len() {
        0 => String::new(),
        more => format!(" and {}", amount(more, "more term")),
    };
    let total = invariant.total.as_ref().map(|total| format!(" = {total}")).unwrap_or_default();
    format!("{}{more}{total}", Invariant { weights, total: None })
}

fn extent(kind: Kind, shown: usize, found: usize) -> String {
    let what = match kind {
        Kind::Minimal => "minimal ones",
        Kind::Basis => "that form a basis, the minimal ones being too many",
    };
    match (found, shown == found) {
        (0, _) => "There is none without negative weights.".to_owned(),
        (1, _) if kind == Kind::Minimal => "This is the only minimal one.".to_owned(),
        (_, true) => format!("These are all the {found} {what}."),
        (_, false) => {
            format!("These are {shown} of the {} {what}. {COMMAND} lists them all.", grouped(found))
        }
    }
}

fn of_places(
    Sentences { kind, told, technical, of_other_instances }: Sentences,
    design: Option<&Design>,
) -> Vec<Block> {
    let is_design = design.is_some();
    let shown = &told[..told.len().min(if is_design { MOST_ABOUT_AGENTS } else { MOST_OTHERS })];
    let rows =
        shown.iter().map(|(sentence, it)| vec![sentence.into(), Cell::toned(Tone::Faint, equation(it))]);
    let mut blocks =
        Vec::from_iter((!shown.is_empty()).then(|| Block::Table(Table::new(["In words", "As a sum"], rows))));
    blocks.push(Block::Aside(if is_design {
        let groups = [
            (told.len() - shown.len(), "more of this kind"),
            (of_other_instances, "about an agent's other instances"),
            (technical, "that say nothing new about the drawing"),
        ];
        let groups = groups
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}; ", grouped(count)));
        let has_resources = design.is_some_and(|it| !it.resources.is_empty());
        let resources = if has_resources { "the other sums over a resource; " } else { "" };
        format!(
            "Not shown: {}{resources}those that involve the places “ready” and “quiet”, which order the steps; and the \
             transition invariants. {COMMAND} lists them.",
            groups.collect::<String>()
        )
    } else {
        extent(kind, shown.len(), told.len())
    }));
    blocks
}

fn of_transitions(found: Result<InvariantList, Undecided>) -> Vec<Block> {
    let mut blocks = vec![
        Block::Subheading("Transition invariants".to_owned()),
        paragraph("A transition invariant is a set of firings that, taken together, change nothing."),
    ];
    match found {
        Ok(InvariantList { kind, items }) => {
            let shown: Vec<_> = items.iter().take(MOST_OTHERS).map(equation).collect();
            let extent = Block::Aside(extent(kind, shown.len(), items.len()));
            blocks.extend((!shown.is_empty()).then_some(Block::Bullets(shown)).into_iter().chain([extent]));
        }
        Err(reason) => blocks.push(paragraph(format!("They were not found: {reason}."))),
    }
    blocks
}
