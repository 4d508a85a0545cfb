//! Paints a scene as a PNG, on a light ground.

use std::io::Write;

use egui::emath::Pos2;
use skrifa::outline::OutlinePen;
use tiny_skia::{Color, FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::pen::{DASHES, LINE_WIDTH, Pen, Style};
use super::typeface::Typefaces;
use super::{Ink, Scene, reflow};

/// Pixels for each unit of the scene, and the fewest at which its words can be read.
const SCALES: [f32; 2] = [2.0, 0.75];
/// Viewers and browsers refuse more.
const LONGEST_SIDE: f32 = 32_000.0;
const MOST_PIXELS: f32 = 128e6;
/// So many rows are painted at a time: the whole image may take half a gigabyte.
const BAND: u32 = 256;
/// How far ink may lie outside a shape's bounds, as a token or a tall letter does.
const OVERHANG: f32 = 16.0;

struct Raster<'a> {
    pixmap: Pixmap,
    transform: Transform,
    fonts: &'a Typefaces,
}

fn scale(scene: &Scene) -> Option<f32> {
    let window = scene.window();
    let most = (LONGEST_SIDE / window.size().max_elem()).min((MOST_PIXELS / window.area()).sqrt());
    (most >= SCALES[1]).then_some(most.min(SCALES[0]))
}

/// `None` if the scene is too large to be read in one image, even with its parts side by side.
pub fn png(mut scene: Scene, fonts: &Typefaces) -> Option<Vec<u8>> {
    if scale(&scene).is_none() {
        let side = scene.window().area().sqrt();
        scene = reflow(scene, side);
    }
    let (window, scale) = (scene.window(), scale(&scene)?);
    let size = (window.size() * scale).ceil();
    let (width, height, mut bytes) = (size.x as u32, size.y as u32, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::Up);
    let mut file = encoder.write_header().ok()?;
    let mut rows = file.stream_writer().ok()?;
    for top in (0..height).step_by(BAND as usize) {
        let transform = Transform::from_translate(-window.left(), -window.top()).post_scale(scale, scale);
        let pixmap = Pixmap::new(width, BAND.min(height - top))?;
        let mut raster = Raster { pixmap, transform: transform.post_translate(0.0, -(top as f32)), fonts };
        raster.pixmap.fill(colour(Ink::Canvas));
        let [from, to] = [top, top + BAND].map(|row| window.top() + row as f32 / scale);
        let band = window.with_min_y(from).with_max_y(to).expand(OVERHANG);
        scene.within(band).for_each(|shape| raster.shape(fonts, shape));
        let (pixels, _) = raster.pixmap.data().as_chunks::<4>();
        let opaque: Vec<_> = pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        rows.write_all(opaque.as_flattened()).ok()?;
    }
    rows.finish().ok()?;
    file.finish().ok()?;
    Some(bytes)
}

fn colour(ink: Ink) -> Color {
    let [red, green, blue] = ink.rgb(false);
    Color::from_rgba8(red, green, blue, u8::MAX)
}

fn paint(ink: Ink) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour(ink));
    paint
}

fn path(points: &[Pos2]) -> Option<Path> {
    let (mut path, (first, rest)) = (PathBuilder::new(), points.split_first()?);
    path.move_to(first.x, first.y);
    rest.iter().for_each(|at| path.line_to(at.x, at.y));
    path.finish()
}

impl Pen for Raster<'_> {
    fn fill(&mut self, outline: &[Pos2], ink: Ink) {
        if let Some(path) = path(outline) {
            self.pixmap.fill_path(&path, &paint(ink), FillRule::Winding, self.transform, None);
        }
    }

    fn stroke(&mut self, points: &[Pos2], ink: Ink, is_dashed: bool) {
        let dash = StrokeDash::new(DASHES.into(), 0.0).filter(|_| is_dashed);
        let stroke = Stroke { width: LINE_WIDTH, dash, ..Stroke::default() };
        if let Some(path) = path(points) {
            self.pixmap.stroke_path(&path, &paint(ink), &stroke, self.transform, None);
        }
    }

    fn write(&mut self, mut at: Pos2, Style { face, size, ink }: Style, text: &str) {
        for c in text.chars() {
            let mut glyph = Glyph(PathBuilder::new());
            if let Some(path) = self.fonts.trace(face, c, size, &mut glyph).and_then(|()| glyph.0.finish()) {
                let transform = self.transform.pre_translate(at.x, at.y).pre_scale(1.0, -1.0);
                self.pixmap.fill_path(&path, &paint(ink), FillRule::Winding, transform, None);
            }
            at.x += self.fonts.advance(face, c) * size;
        }
    }
}

struct Glyph(PathBuilder);

impl OutlinePen for Glyph {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use egui::emath::{Rect, pos2, vec2};

    use super::super::{Font, Item, Shape};
    use super::*;

    #[test]
    fn what_lies_across_two_bands_looks_as_it_does_in_one() {
        // 60 units apart, which are 120 rows, the boxes meet the edges of the bands at many heights.
        let boxed = |at: u8| {
            let rect = Rect::from_min_size(pos2(0.0, 60.0 * f32::from(at)), vec2(80.0, 28.0));
            let words = Shape::centred(rect.center(), "Ågy", Font::Title, Ink::Text);
            let token = Shape::Tokens { centre: rect.left_center() + vec2(10.0, 0.0), count: 1 };
            Item::decoration(vec![Shape::node(rect, 8.0), words, token])
        };
        let bytes = png(Scene { items: (0..32).map(boxed).collect() }, &Typefaces::load().unwrap()).unwrap();
        let image = image::load_from_memory(&bytes).unwrap().into_luma8();
        let boxes: Vec<_> = image.as_raw().chunks(120 * image.width() as usize).collect();
        assert!(boxes.len() == 32 && boxes[0].iter().any(|&shade| shade < 100));
        for other in &boxes {
            assert!(other.iter().zip(boxes[0]).all(|(one, first)| one.abs_diff(*first) < 100));
        }
    }
}
