//! A report for people, as a plain list of blocks that HTML, PDF and Markdown all render.

use crate::analysis::Standing;
use crate::diagram::Scene;

pub const KIND_OF_DOCUMENT: &str = "Verification report";

pub struct Document {
    pub title: String,
    /// Said at the foot of every page, to tie it to what was checked.
    pub footer: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    /// Starts a section, which is numbered and listed in the contents.
    Heading(String),
    Subheading(String),
    Paragraph(String),
    /// Small print.
    Aside(String),
    Banner(Standing, String),
    Facts(Vec<(String, String)>),
    Table(Table),
    /// With its caption.
    Figure(Scene, String),
    Steps(Vec<Step>),
    Bullets(Vec<String>),
    /// Short items, to be set in columns.
    Index(Vec<String>),
    /// The list of sections, which ends the first page.
    Contents,
}

pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// The columns that hold numbers.
    pub numeric: std::ops::Range<usize>,
    /// Whether it is for looking things up, and may be set small.
    pub is_dense: bool,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    /// A second, fainter line.
    pub detail: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Strong,
    Verdict(Standing),
}

pub struct Step {
    pub number: usize,
    pub title: String,
    pub details: Vec<String>,
    pub caveats: Vec<String>,
    /// Whether it is in the part that can go on for ever.
    pub repeats: bool,
}

impl Document {
    /// The headings, with their numbers.
    pub fn sections(&self) -> impl Iterator<Item = (usize, &str)> {
        let headings = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(text.as_str()),
            _ => None,
        });
        (1..).zip(headings)
    }

    /// Each block with the number of the last heading or figure, whichever it is itself.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Block)> {
        self.blocks.iter().scan([0; 2], |counts, block| {
            let count = &mut counts[usize::from(matches!(block, Block::Figure(..)))];
            *count += usize::from(matches!(block, Block::Heading(_) | Block::Figure(..)));
            Some((*count, block))
        })
    }
}

impl Table {
    pub fn new(
        head: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let head = head.into_iter().map(Into::into).collect();
        Self { head, rows: rows.into_iter().collect(), numeric: 0..0, is_dense: false }
    }

    pub fn numeric(self, numeric: std::ops::Range<usize>) -> Self {
        Self { numeric, ..self }
    }

    pub fn dense(self) -> Self {
        Self { is_dense: true, ..self }
    }
}

impl Cell {
    pub fn toned(tone: Tone, text: impl Into<String>) -> Self {
        Self { text: text.into(), tone, detail: String::new() }
    }

    pub fn verdict(standing: Standing, word: &str) -> Self {
        Self::toned(Tone::Verdict(standing), format!("{} {word}", mark(standing)))
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::toned(Tone::Plain, text)
    }
}

/// So that a verdict does not depend on its colour.
pub fn mark(standing: Standing) -> &'static str {
    match standing {
        Standing::Holds => "✓",
        Standing::Warning => "!",
        Standing::Unknown => "?",
        Standing::Violated => "✗",
    }
}
