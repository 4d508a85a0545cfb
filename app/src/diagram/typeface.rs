//! The fonts that go into a PDF or a PNG: what they can show, and how wide it is.

use std::cell::RefCell;
use std::collections::BTreeSet;

use netwright_model::words::joined;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider, OutlineGlyphCollection};
use unicode_normalization::UnicodeNormalization;

/// What a picture shows for a character that the fonts lack. Its code would not fit there.
pub const STAND_IN: char = '□';
/// A text in another script lacks hundreds.
const MOST_CODES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Face {
    Regular,
    Bold,
    Code,
}

impl Face {
    pub const ALL: [Self; 3] = [Self::Regular, Self::Bold, Self::Code];

    pub fn file(self) -> &'static [u8] {
        match self {
            Self::Regular => include_bytes!("../../../assets/fonts/Inter-Regular.otf"),
            Self::Bold => include_bytes!("../../../assets/fonts/Inter-SemiBold.otf"),
            Self::Code => epaint_default_fonts::HACK_REGULAR,
        }
    }
}

pub struct Typefaces {
    faces: Vec<(Charmap<'static>, GlyphMetrics<'static>, OutlineGlyphCollection<'static>)>,
    lacking: RefCell<BTreeSet<char>>,
}

fn code(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

impl Typefaces {
    pub fn load() -> Option<Self> {
        let load = |face: Face| {
            let font = FontRef::new(face.file()).ok()?;
            let metrics = font.glyph_metrics(Size::new(1.0), LocationRef::default());
            Some((font.charmap(), metrics, font.outline_glyphs()))
        };
        Some(Self {
            faces: Face::ALL.into_iter().map(load).collect::<Option<_>>()?,
            lacking: RefCell::default(),
        })
    }

    pub fn has(&self, face: Face, c: char) -> bool {
        self.faces[face as usize].0.map(c).is_some()
    }

    fn replaced(&self, face: Face, text: &str, stand_in: fn(char) -> String) -> String {
        let mut shown = String::new();
        // The fonts have accented letters, but no loose accents.
        for c in text.nfc() {
            match c {
                _ if c.is_control() => shown.push(' '),
                _ if self.has(face, c) => shown.push(c),
                _ => {
                    self.lacking.borrow_mut().insert(c);
                    shown += &stand_in(c);
                }
            }
        }
        shown
    }

    /// A character that the face lacks is spelt out as its code, so that nothing is dropped unseen.
    pub fn spelt_out(&self, face: Face, text: &str) -> String {
        self.replaced(face, text, |c| format!("[{}]", code(c)))
    }

    pub fn with_stand_ins(&self, face: Face, text: &str) -> String {
        self.replaced(face, text, |_| STAND_IN.to_string())
    }

    /// The codes of the characters that had to be replaced so far, if any.
    pub fn lacking(&self) -> Option<String> {
        let codes: Vec<_> = self.lacking.borrow().iter().copied().map(code).collect();
        (!codes.is_empty()).then(|| joined(codes, MOST_CODES, "and"))
    }

    /// In ems.
    pub fn width(&self, face: Face, text: &str) -> f32 {
        text.chars().map(|c| self.advance(face, c)).sum()
    }

    pub fn advance(&self, face: Face, c: char) -> f32 {
        let (charmap, metrics, _) = &self.faces[face as usize];
        charmap.map(c).and_then(|glyph| metrics.advance_width(glyph)).unwrap_or(0.0)
    }

    /// With the baseline at 0, and `y` growing upwards.
    pub fn trace(&self, face: Face, c: char, size: f32, pen: &mut impl OutlinePen) -> Option<()> {
        let (charmap, _, outlines) = &self.faces[face as usize];
        outlines.get(charmap.map(c)?)?.draw(Size::new(size), pen).ok().map(drop)
    }

    /// Breaks at spaces, and within a word only if it is wider than a line.
    pub fn wrap(&self, face: Face, text: &str, ems: f32) -> Vec<String> {
        let (text, mut lines) = (self.spelt_out(face, text), Vec::new());
        let (mut line, mut used) = (String::new(), 0.0);
        for word in text.split_inclusive(' ') {
            let fits_a_line = self.width(face, word.trim_end()) <= ems;
            let pieces: Vec<&str> =
                if fits_a_line { vec![word] } else { word.split_inclusive(|_| true).collect() };
            for piece in pieces {
                if !line.is_empty() && used + self.width(face, piece.trim_end()) > ems {
                    lines.push(std::mem::take(&mut line).trim_end().to_owned());
                    used = 0.0;
                }
                line.push_str(piece);
                used += self.width(face, piece);
            }
        }
        lines.push(line);
        lines
    }
}
