//! The PDF's fonts: what they can show, and how wide it is.

use krilla::text::Font;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::{FontRef, MetadataProvider};

const FILES: [&[u8]; 3] = [
    include_bytes!("../../../../assets/fonts/Inter-Regular.otf"),
    include_bytes!("../../../../assets/fonts/Inter-SemiBold.otf"),
    epaint_default_fonts::HACK_REGULAR,
];

#[derive(Clone, Copy)]
pub enum Face {
    Regular,
    Bold,
    Code,
}

pub struct Fonts(Vec<(Font, Charmap<'static>, GlyphMetrics<'static>)>);

impl Fonts {
    pub fn load() -> Option<Self> {
        let load = |file: &'static [u8]| {
            let font = FontRef::new(file).ok()?;
            Some((
                Font::new(file.into(), 0)?,
                font.charmap(),
                font.glyph_metrics(Size::new(1.0), LocationRef::default()),
            ))
        };
        FILES.into_iter().map(load).collect::<Option<_>>().map(Self)
    }

    pub fn font(&self, face: Face) -> Font {
        self.0[face as usize].0.clone()
    }

    /// A character that the face lacks is spelt out as its code, so that nothing is dropped unseen.
    pub fn showable(&self, face: Face, text: &str) -> String {
        let shown = |c: char| match self.0[face as usize].1.map(c) {
            _ if c.is_control() => " ".to_owned(),
            Some(_) => c.to_string(),
            None => format!("[U+{:04X}]", u32::from(c)),
        };
        text.chars().map(shown).collect()
    }

    /// In ems.
    pub fn width(&self, face: Face, text: &str) -> f32 {
        let (_, charmap, metrics) = &self.0[face as usize];
        text.chars().filter_map(|c| metrics.advance_width(charmap.map(c)?)).sum()
    }

    /// Breaks at spaces, and within a word only if it is wider than a line.
    pub fn wrap(&self, face: Face, text: &str, ems: f32) -> Vec<String> {
        let (text, mut lines) = (self.showable(face, text), Vec::new());
        let (mut line, mut used) = (String::new(), 0.0);
        for word in text.split_inclusive(' ') {
            let fits_a_line = self.width(face, word.trim_end()) <= ems;
            let pieces: Vec<&str> =
                if fits_a_line { vec![word] } else { word.split_inclusive(|_| true).collect() };
            for piece in pieces {
                if !line.is_empty() && used + self.width(face, piece.trim_end()) > ems {
                    lines.push(std::mem::take(&mut line));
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
