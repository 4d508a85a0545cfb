//! A document as a PDF, with vector pictures and text that can be selected.

mod flow;
mod pages;
mod table;

use egui::emath::{Pos2, Rect};
use krilla::color::rgb;
use krilla::destination::XyzDestination;
use krilla::geom::{Path, PathBuilder, Point, Transform};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla::paint::{Fill, FillRule, LineJoin, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};
use pages::{Mark, PAGE, Pages};

use super::document::{Document, KIND_OF_DOCUMENT};
use crate::diagram::Ink;
use crate::diagram::pen::{DASHES, LINE_WIDTH, Pen, Style};
use crate::diagram::typeface::{Face, Typefaces};
use crate::output::{OutputError, Rendered};

pub fn pdf(document: &Document) -> Result<Rendered, OutputError> {
    let typefaces = Typefaces::load().ok_or(OutputError::Fonts)?;
    let fonts = Face::ALL.into_iter().map(|face| Font::new(face.file().into(), 0));
    let fonts: Vec<_> = fonts.collect::<Option<_>>().ok_or(OutputError::Fonts)?;
    let pages = Pages::of(&typefaces, document);
    let (mut file, mut outline) = (krilla::Document::new(), Outline::new());
    let title = format!("{}: {KIND_OF_DOCUMENT}", document.title);
    file.set_metadata(Metadata::new().title(title).language("en".to_owned()));
    for ((number, title), &(page, y)) in document.sections().zip(&pages.sections) {
        let destination = XyzDestination::new(page, Point::from_xy(0.0, y));
        outline.push_child(OutlineNode::new(format!("{number} {title}"), destination));
    }
    file.set_outline(outline);
    for marks in &pages.pages {
        let mut page = file.start_page_with(PageSettings::from_wh(PAGE.x, PAGE.y).unwrap_or_default());
        let mut paper = Paper { surface: page.surface(), fonts: &fonts };
        marks.iter().for_each(|mark| paper.mark(&typefaces, mark));
    }
    let bytes = file.finish().map_err(|error| OutputError::Pdf(format!("{error:?}")))?;
    Ok(Rendered { bytes, lacking: typefaces.lacking() })
}

struct Paper<'a> {
    surface: Surface<'a>,
    fonts: &'a [Font],
}

fn colour(ink: Ink) -> krilla::paint::Paint {
    let [red, green, blue] = ink.rgb(false);
    rgb::Color::new(red, green, blue).into()
}

fn path(points: &[Pos2]) -> Option<Path> {
    let (mut path, mut points) = (PathBuilder::new(), points.iter());
    points.next().map(|at| path.move_to(at.x, at.y))?;
    points.for_each(|at| path.line_to(at.x, at.y));
    path.finish()
}

fn corners(rect: Rect) -> [Pos2; 4] {
    [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()]
}

impl Paper<'_> {
    fn fill_with(&mut self, ink: Ink) {
        self.surface.set_fill(Some(Fill { paint: colour(ink), ..Fill::default() }));
        self.surface.set_stroke(None);
    }

    fn mark(&mut self, typefaces: &Typefaces, mark: &Mark) {
        match mark {
            Mark::Text(at, style, text) => self.write(*at, *style, text),
            Mark::Patch(rect, ink) => self.fill(&corners(*rect), *ink),
            Mark::Picture { scene, window, to, scale } => {
                let Some(clip) = path(&corners(*window)) else { return };
                let shift = to.to_vec2() - window.min.to_vec2() * *scale;
                self.surface.push_transform(&Transform::from_row(*scale, 0.0, 0.0, *scale, shift.x, shift.y));
                self.surface.push_clip_path(&clip, &FillRule::NonZero);
                scene.within(*window).for_each(|shape| self.shape(typefaces, shape));
                self.surface.pop();
                self.surface.pop();
            }
        }
    }
}

impl Pen for Paper<'_> {
    fn fill(&mut self, outline: &[Pos2], ink: Ink) {
        self.fill_with(ink);
        path(outline).iter().for_each(|path| self.surface.draw_path(path));
    }

    fn stroke(&mut self, points: &[Pos2], ink: Ink, is_dashed: bool) {
        let dash = is_dashed.then(|| StrokeDash { array: DASHES.into(), offset: 0.0 });
        let (paint, line_join) = (colour(ink), LineJoin::Round);
        self.surface.set_fill(None);
        self.surface.set_stroke(Some(Stroke {
            paint,
            width: LINE_WIDTH,
            dash,
            line_join,
            ..Stroke::default()
        }));
        path(points).iter().for_each(|path| self.surface.draw_path(path));
    }

    fn write(&mut self, at: Pos2, Style { face, size, ink }: Style, text: &str) {
        if !text.is_empty() {
            self.fill_with(ink);
            let (at, font) = (Point::from_xy(at.x, at.y), self.fonts[face as usize].clone());
            self.surface.draw_text(at, font, size, text, false, TextDirection::LeftToRight);
        }
    }
}
