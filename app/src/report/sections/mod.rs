//! What a report says. Each section is a function from the report to its blocks, the first of which
//! is its heading; one with nothing to say gives none.

mod assumptions;
mod design;
mod equation;
mod evaluation;
mod front;
mod invariants;
mod matrices;
mod methods;
mod net;
mod scenarios;
mod violations;

use netwright_model::net::Net;
use netwright_model::words::{UNTITLED, counted, joined};

pub use assumptions::assumptions;

use super::Report;
use super::document::{Block, Document};
use crate::analysis::names;
use crate::diagram::Scene;

const SECTIONS: [fn(&Report) -> Vec<Block>; 11] = [
    front::section,
    design::section,
    violations::section,
    net::section,
    matrices::section,
    invariants::section,
    equation::section,
    methods::section,
    scenarios::section,
    evaluation::section,
    assumptions::section,
];

impl Report<'_> {
    pub fn document(&self) -> Document {
        let title = Some(self.subject.net().name.as_str()).filter(|it| !it.is_empty()).unwrap_or(UNTITLED);
        Document {
            title: title.to_owned(),
            footer: format!("{} · {title}", self.digest.short()),
            blocks: SECTIONS.iter().flat_map(|section| section(self)).collect(),
        }
    }
}

fn heading(text: &str) -> Block {
    Block::Heading(text.to_owned())
}

fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph(text.into())
}

/// What the designer wrote, if anything.
fn remark(text: &str) -> Option<Block> {
    (!text.trim().is_empty()).then(|| paragraph(text))
}

fn figure(scene: Scene, caption: impl Into<String>) -> Option<Block> {
    (!scene.items.is_empty()).then(|| Block::Figure(scene.on_paper(), caption.into()))
}

/// As in "a, b and c", however many they are.
fn in_full(items: Vec<String>) -> String {
    joined(items, usize::MAX, "and")
}

/// With a colon, since a name may look like an id itself.
fn labelled(id: &str, name: &str) -> String {
    names::after_id(id, ": ", name)
}

fn place_caption(net: &Net, at: usize) -> String {
    labelled(&net.places[at].id, &net.places[at].name)
}

/// A count for people: with commas, or to two figures if it is astronomical.
fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    if let Some(lead) = digits.get(..3).and_then(|it| it.parse::<usize>().ok()).filter(|_| digits.len() > 15)
    {
        let rounded = ((lead + 5) / 10).to_string();
        return format!("about {}.{}·10^{}", &rounded[..1], &rounded[1..2], digits.len() + rounded.len() - 3);
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(super) fn amount(count: impl ToString, noun: &str) -> String {
    counted(grouped(count), noun)
}

fn signed(number: i128) -> String {
    number.to_string().replace('-', "−")
}

/// A sum of named terms, such as `p1 − 2·p4`. A long one counts the rest.
fn sum<'a>(terms: impl IntoIterator<Item = (&'a str, i128)>, most: usize) -> String {
    let (mut text, mut terms) = (String::new(), terms.into_iter());
    for (id, weight) in terms.by_ref().take(most) {
        text += [["", "−"], [" +\u{a0}", " −\u{a0}"]][usize::from(!text.is_empty())][usize::from(weight < 0)];
        if weight.abs() != 1 {
            text += &format!("{}·", weight.abs());
        }
        text += id;
    }
    match terms.count() {
        0 if text.is_empty() => "0".to_owned(),
        0 => text,
        more => format!("{text} and {} more", grouped(more)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_or_rounded() {
        let counts = [999, 1040, 7_055_000_000_000_000, 9_960_000_000_000_000_u64];
        assert_eq!(counts.map(grouped), ["999", "1,040", "about 7.1·10^15", "about 1.0·10^16"]);
    }
}
