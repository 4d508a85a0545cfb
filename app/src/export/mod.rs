//! The net, its matrices and the diagrams, in other tools' formats.

mod diagrams;
mod dot;

use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_verifier::matrix::Matrix;

pub use diagrams::Diagram;

use crate::analysis::{Analysis, Subject, names};
use crate::diagram;
use crate::diagram::typeface::Typefaces;
use crate::output::{OutputError, Rendered};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pnml,
    Dot,
    Svg,
    Png,
    Csv,
}

pub const FORMATS: &[(&str, Format)] = &[
    ("pnml", Format::Pnml),
    ("dot", Format::Dot),
    ("svg", Format::Svg),
    ("png", Format::Png),
    ("csv", Format::Csv),
];

#[derive(Clone, PartialEq)]
pub enum Part {
    Diagram(Diagram),
    Matrix(Matrix),
}

impl Part {
    /// Those that it can be written in.
    pub fn formats(&self) -> &'static [(&'static str, Format)] {
        match self {
            Self::Diagram(Diagram::Net) => FORMATS,
            Self::Diagram(_) => &FORMATS[2..4],
            Self::Matrix(_) => &FORMATS[4..],
        }
    }

    /// As a CSV, the net is its matrix W. A sequence chart needs the analysis.
    pub fn render(
        &self,
        format: Format,
        subject: &Subject,
        analysis: Option<&Analysis>,
    ) -> Result<Rendered, OutputError> {
        let net = subject.net();
        Ok(match (self, format) {
            (Self::Matrix(matrix), _) => csv(net, *matrix).into(),
            (_, Format::Csv) => csv(net, Matrix::Incidence).into(),
            (_, Format::Pnml) => pnml::to_text(&diagram::placed(net.clone())).into(),
            (_, Format::Dot) => dot::dot(net).into(),
            (Self::Diagram(it), Format::Svg) => {
                let title = format!("{}: {}", net.name, it.title(subject));
                diagram::svg(&it.scene(subject, analysis)?, &title).into()
            }
            (Self::Diagram(it), Format::Png) => {
                let fonts = Typefaces::load().ok_or(OutputError::Fonts)?;
                let bytes =
                    diagram::png(it.scene(subject, analysis)?, &fonts).ok_or(OutputError::TooLarge)?;
                Rendered { bytes, lacking: fonts.lacking() }
            }
        })
    }
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn text_cell(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn csv(net: &Net, matrix: Matrix) -> String {
    let cell = |id: &str, name: &str| text_cell(names::after_id(id, " ", name));
    // A spreadsheet may split at semicolons or tabs instead, and so find a formula inside a name.
    let has_separator = |text: &str| text.contains([';', '\t']);
    let names = net
        .places
        .iter()
        .map(|it| (&it.id, &it.name))
        .chain(net.transitions.iter().map(|it| (&it.id, &it.name)));
    let texts = || names.clone().flat_map(|(id, name)| [id, name]);
    let quoting = if texts().any(|it| has_separator(it)) {
        csv::QuoteStyle::NonNumeric
    } else {
        csv::QuoteStyle::Necessary
    };
    // Without the mark, Excel reads accents as other letters.
    let start = if texts().all(|it| it.is_ascii()) { "" } else { "\u{feff}" };
    let mut csv = csv::WriterBuilder::new().quote_style(quoting).from_writer(Vec::from(start));
    let places = net.places.iter().map(|place| cell(&place.id, &place.name));
    // Writing rows of one length to memory cannot fail.
    let _ = csv.write_record([matrix.symbol().to_owned()].into_iter().chain(places));
    for transition in &net.transitions {
        let _ = csv.write_field(cell(&transition.id, &transition.name));
        for entry in matrix.row(net, transition) {
            let _ = if entry == 0 { csv.write_field("0") } else { csv.write_field(entry.to_string()) };
        }
        let _ = csv.write_record(None::<&str>);
    }
    String::from_utf8(csv.into_inner().unwrap_or_default()).unwrap_or_default()
}
