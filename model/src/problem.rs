//! A mistake in a design: which element, where in its text, and what was probably meant.

use std::fmt::Write;
use std::ops::Range;

use crate::design::{Design, Element};
use crate::words::{did_you_mean, printable};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub element: Element,
    pub message: String,
    pub excerpt: Option<Excerpt>,
    /// The near name, to stand in place of the excerpt's span.
    pub suggestion: Option<String>,
}

/// One of the element's texts, such as its label, and the bytes of it that are at fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub span: Range<usize>,
}

/// A problem in a text whose element is not known yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub message: String,
    pub span: Range<usize>,
    pub suggestion: Option<String>,
}

impl Excerpt {
    /// The number and the bytes of the line that a byte is on.
    pub fn line_at(text: &str, byte: usize) -> (usize, Range<usize>) {
        let (before, after) = text.split_at(text.floor_char_boundary(byte));
        let (start, end) =
            (before.rfind('\n').map_or(0, |at| at + 1), after.find('\n').unwrap_or(after.len()));
        (before.matches('\n').count() + 1, start..before.len() + end)
    }
}

impl Mistake {
    pub fn new(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.clone(), suggestion: None }
    }

    pub fn near<'a>(mut self, found: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggestion = nearest(found, known).map(str::to_owned);
        self
    }

    pub fn at(self, element: Element, text: &str) -> Problem {
        let excerpt = Some(Excerpt { text: text.to_owned(), span: self.span });
        Problem { element, message: self.message, excerpt, suggestion: self.suggestion }
    }
}

impl Problem {
    pub fn new(element: Element, message: impl Into<String>) -> Self {
        Self { element, message: message.into(), excerpt: None, suggestion: None }
    }

    /// The message with its suggestion, on one line.
    pub fn sentence(&self) -> String {
        self.message.clone() + &did_you_mean(self.suggestion.as_deref())
    }

    /// The element, the sentence, and the text with carets under the mistake.
    pub fn render(&self, design: &Design) -> String {
        format!("{}: {}", design.describe(self.element), self.pointed())
    }

    /// The same without the element.
    pub fn pointed(&self) -> String {
        let mut text = self.sentence();
        if let Some(Excerpt { text: source, span }) = self.excerpt.as_ref().filter(|it| !it.text.is_empty()) {
            let width = |range: Range<usize>| source.get(range).map_or(0, |part| part.chars().count());
            let (_, at) = Excerpt::line_at(source, span.start);
            let line = printable(&source[at.clone()]);
            let (gap, wrong) = (width(at.start..span.start), width(span.start..span.end.min(at.end)));
            let (gap, carets) = (" ".repeat(gap), "^".repeat(wrong.max(1)));
            let _ = write!(text, "\n    {line}\n    {gap}{carets}");
        }
        text
    }
}

/// The known name that `found` is most likely a slip for.
pub fn nearest<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 200;
    let found = found.to_lowercase();
    let allowed = (found.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.len().max(found.len()) <= LONGEST)
        .map(|name| (strsim::osa_distance(&found, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
