//! What a report says, as blocks that every format for people renders alike.

use std::time::Duration;

use netwright_model::id::with_ids;
use netwright_model::net::{Net, Transition};
use netwright_verifier::Limits;
use netwright_verifier::matrix::Matrix;

use super::size;
use crate::analysis::{Analysis, Invariants, Standing, Story, Subject};
use crate::diagram::{self, Captions, Scene};
use crate::export::caption;

/// Past these sizes a table or a picture says less than a list.
const WIDEST_TABLE: usize = 20;
const LONGEST_COLUMN_HEAD: usize = 4;
const LARGEST_PICTURE: usize = 150;
const LARGEST_IN_LANES: usize = 400;
const MOST_INVARIANTS: usize = 100;
const TIME_FOR_INVARIANTS: Duration = Duration::from_secs(5);

const ASSUMPTIONS: [&str; 6] = [
    "The node takes one outside input at a time, and only once its agents have settled.",
    "A guard on open data may go either way, so a verdict that something never happens holds for any data.",
    "A running timer may be the next input at any time, so such a verdict also holds for any durations.",
    "“never-stuck”, “no-dead-parts”, “possible” and “always possible” show that a way exists, not that real data or durations will take it.",
    "“leads to” assumes that a command ends, that a timer fires unless it is cancelled or restarted, and that work which is ready again and again gets done. People, devices and open choices owe nothing.",
    "Every command ends as done or failed. A commanded state is what was asked of a device, not what it did.",
];

pub struct Content<'a> {
    pub title: &'a str,
    pub blocks: Vec<Block<'a>>,
}

pub enum Block<'a> {
    Heading(String),
    Subheading(String),
    Paragraph(String),
    Headline(Standing, String),
    Facts(Vec<(&'static str, String)>),
    Table(Table),
    Story(&'a Story),
    /// With the words that stand for it.
    Picture(Scene, String),
    Bullets(Vec<String>),
    /// Short items, to be set in columns.
    Index(Vec<String>),
}

pub struct Table {
    pub kind: TableKind,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub enum TableKind {
    /// Each row's first cell is this verdict.
    Checks(Vec<Standing>),
    /// Every cell but a row's first is a number.
    Matrix,
    Plain,
}

pub const KIND_OF_DOCUMENT: &str = "Verification report";

pub fn mark(standing: Standing) -> &'static str {
    match standing {
        Standing::Holds => "✓",
        Standing::Warning => "!",
        Standing::Unknown => "?",
        Standing::Violated => "✗",
    }
}

pub fn repetition(story: &Story) -> Option<String> {
    story.repeats_from.map(|from| format!("From step {} on, this can be repeated for ever.", from + 1))
}

pub fn content<'a>(subject: &'a Subject, analysis: &'a Analysis) -> Content<'a> {
    let mut blocks = Vec::new();
    let mut facts =
        vec![("Size", size(subject, analysis)), ("Time", format!("{:.3} s", analysis.elapsed.as_secs_f64()))];
    if let Subject::Design { design, program } = subject {
        blocks.extend(paragraph(&design.about));
        facts.push(("Digest", program.digest().to_string()));
    }
    let methods: Vec<_> = analysis.methods.iter().map(|method| method.name()).collect();
    facts.extend((!methods.is_empty()).then(|| ("Method", methods.join(", "))));
    facts.push(("Tool", concat!("Netwright ", env!("CARGO_PKG_VERSION")).to_owned()));
    blocks.extend([Block::Headline(analysis.standing(), analysis.headline()), Block::Facts(facts)]);
    checks(analysis, &mut blocks);
    if let Subject::Design { design, .. } = subject {
        blocks.extend([
            Block::Heading("What the proof assumes".to_owned()),
            Block::Bullets(ASSUMPTIONS.map(str::to_owned).into()),
        ]);
        blocks.push(Block::Heading("The design".to_owned()));
        blocks.push(Block::Picture(
            diagram::system(design, &Captions::new()),
            format!("The agents of {}", design.name),
        ));
        for (id, agent) in with_ids(&design.agents) {
            blocks.push(Block::Subheading(agent.name.clone()));
            blocks.extend(paragraph(&agent.about));
            if !agent.goals.is_empty() {
                blocks
                    .push(Block::Picture(diagram::goals(id, agent), format!("The goals of {}", agent.name)));
            }
            blocks.push(Block::Picture(diagram::machine(id, agent), format!("The states of {}", agent.name)));
        }
    }
    net(subject, &mut blocks);
    invariants(subject.net(), &mut blocks);
    Content {
        title: Some(subject.net().name.as_str()).filter(|name| !name.is_empty()).unwrap_or("Untitled"),
        blocks,
    }
}

fn paragraph(text: &str) -> Option<Block<'static>> {
    (!text.trim().is_empty()).then(|| Block::Paragraph(text.to_owned()))
}

fn checks<'a>(analysis: &'a Analysis, blocks: &mut Vec<Block<'a>>) {
    let findings = &analysis.findings;
    let rows = findings.iter().map(|it| {
        vec![format!("{} {}", mark(it.standing()), it.standing().word()), it.id.clone(), it.claim.clone()]
    });
    let kind = TableKind::Checks(findings.iter().map(|finding| finding.standing()).collect());
    blocks.push(Block::Heading("Checks".to_owned()));
    blocks.push(Block::Table(Table {
        kind,
        head: ["Verdict", "Check", "Claim"].map(str::to_owned).into(),
        rows: rows.collect(),
    }));
    for finding in findings.iter().filter(|finding| !finding.explanation.is_empty()) {
        blocks.push(Block::Subheading(format!("{}: {}", finding.id, finding.explanation)));
        blocks.extend(finding.story.as_ref().map(Block::Story));
    }
}

fn net(subject: &Subject, blocks: &mut Vec<Block>) {
    let (net, words) = (subject.net(), format!("The net of {}", subject.net().name));
    let size = net.places.len() + net.transitions.len();
    blocks.push(Block::Heading("The net".to_owned()));
    blocks.push(match subject {
        Subject::Design { program, .. } if size <= LARGEST_IN_LANES => {
            Block::Picture(diagram::program(program, false), words)
        }
        Subject::Net(net) if size <= LARGEST_PICTURE => Block::Picture(diagram::net(net), words),
        _ => Block::Paragraph(
            "The net is too large for one legible picture. Its places and all its arcs are listed below."
                .to_owned(),
        ),
    });
    let marked = net
        .places
        .iter()
        .filter(|place| place.initial > 0)
        .map(|place| weighted(place.initial.into(), &place.id));
    blocks.push(Block::Paragraph(format!("Initial marking: {}", marked.collect::<Vec<_>>().join(", "))));
    if net.places.len() <= WIDEST_TABLE
        && net.places.iter().all(|place| place.id.chars().count() <= LONGEST_COLUMN_HEAD)
    {
        for matrix in Matrix::ALL {
            let definition = if matrix == Matrix::Incidence { " = OUT − IN" } else { "" };
            let head =
                [String::new()].into_iter().chain(net.places.iter().map(|place| place.id.clone())).collect();
            let rows = by_transition(net, |transition| {
                matrix.row(net, transition).iter().map(i128::to_string).collect()
            });
            blocks.extend([
                Block::Subheading(format!("{}{definition}", matrix.symbol())),
                Block::Table(Table { kind: TableKind::Matrix, head, rows }),
            ]);
        }
    } else {
        let head =
            ["Transition"].into_iter().chain(Matrix::ALL.map(Matrix::symbol)).map(str::to_owned).collect();
        let entries = |row: Vec<_>| {
            row.into_iter()
                .map(|(place, entry)| weighted(entry, &net.place(place).id))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let rows = by_transition(net, |transition| {
            Matrix::ALL.map(|matrix| entries(matrix.sparse_row(transition))).into()
        });
        blocks.push(Block::Subheading("IN, OUT and W = OUT − IN, without their zeros".to_owned()));
        blocks.push(Block::Table(Table { kind: TableKind::Plain, head, rows }));
    }
    if net.places.iter().any(|place| place.name != place.id) {
        let names = net.places.iter().map(|place| caption(&place.id, &place.name)).collect();
        blocks.extend([Block::Subheading("Places".to_owned()), Block::Index(names)]);
    }
}

fn invariants(net: &Net, blocks: &mut Vec<Block>) {
    blocks.push(Block::Subheading("Invariants".to_owned()));
    let limits = Limits { time: Some(TIME_FOR_INVARIANTS), ..Limits::default() };
    for (sentence, mut lines) in Invariants::of(net, &limits).told() {
        let more = lines.len().saturating_sub(MOST_INVARIANTS);
        lines.truncate(MOST_INVARIANTS);
        lines.extend(
            (more > 0).then(|| format!("And {more} more, which “netwright verify --invariants” lists.")),
        );
        blocks.push(Block::Paragraph(sentence));
        blocks.extend((!lines.is_empty()).then_some(Block::Bullets(lines)));
    }
}

fn by_transition(net: &Net, cells: impl Fn(&Transition) -> Vec<String>) -> Vec<Vec<String>> {
    net.transitions
        .iter()
        .map(|it| [caption(&it.id, &it.name)].into_iter().chain(cells(it)).collect())
        .collect()
}

fn weighted(weight: i128, id: &str) -> String {
    match weight {
        1 => id.to_owned(),
        -1 => format!("−{id}"),
        ..=-2 => format!("−{}·{id}", -weight),
        _ => format!("{weight}·{id}"),
    }
}
