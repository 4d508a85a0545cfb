//! IN, OUT and W: in full if they are small, and otherwise without their zeros.

use std::collections::BTreeSet;

use netwright_model::net::{Net, Transition};
use netwright_verifier::matrix::Matrix;

use super::{amount, figure, grouped, heading, labelled, paragraph, place_caption, signed, sum};
use crate::diagram;

use crate::report::Report;
use crate::report::document::{Block, Cell, Table, Tone};

const MOST_COLUMNS: usize = 16;
const LONGEST_COLUMN_HEAD: usize = 4;
const MOST_FULL_ROWS: usize = 30;
/// Of a net with more transitions, only the first rows are listed.
const MOST_ROWS: usize = 250;
const FIRST_ROWS: usize = 24;
const MOST_TERMS: usize = 14;
const MOST_PLACES_NAMED: usize = 300;

pub fn section(report: &Report) -> Vec<Block> {
    let net = report.subject.net();
    let mut blocks = vec![
        heading("The matrices IN, OUT and W"),
        paragraph(
            "A row is a transition and a column is a place. IN holds the tokens that a firing takes, OUT \
             those that it gives, and W = OUT − IN the change that it makes.",
        ),
    ];
    let has_short_ids = net.places.iter().all(|place| place.id.chars().count() <= LONGEST_COLUMN_HEAD);
    let is_small =
        net.places.len() <= MOST_COLUMNS && net.transitions.len() <= MOST_FULL_ROWS && has_short_ids;
    let listed = &net.transitions
        [..if net.transitions.len() > MOST_ROWS { FIRST_ROWS } else { net.transitions.len() }];
    blocks.extend(if is_small { full(net) } else { sparse(net, listed) });
    let mentioned: BTreeSet<usize> = match listed.len() == net.transitions.len() {
        true => (0..net.places.len()).collect(),
        false => listed
            .iter()
            .flat_map(|it| it.inputs.iter().chain(&it.outputs))
            .map(|arc| arc.place.index())
            .collect(),
    };
    let named = mentioned.into_iter().filter(|&at| place_caption(net, at) != net.places[at].id);
    let mut names: Vec<_> = named.map(|at| place_caption(net, at)).collect();
    let more = names.drain(names.len().min(MOST_PLACES_NAMED)..).count();
    if !names.is_empty() {
        names.extend((more > 0).then(|| format!("and {} more", grouped(more))));
        blocks.extend([Block::Subheading("The places in these rows".to_owned()), Block::Index(names)]);
    }
    blocks
}

fn row(transition: &Transition, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    [labelled(&transition.id, &transition.name).into()].into_iter().chain(cells).collect()
}

fn full(net: &Net) -> Vec<Block> {
    let entry = |entry| Cell::toned(if entry == 0 { Tone::Faint } else { Tone::Plain }, signed(entry));
    let table = |matrix: Matrix| {
        let definition = if matrix == Matrix::Incidence { " = OUT − IN" } else { "" };
        let head = ["Transition"].into_iter().chain(net.places.iter().map(|place| place.id.as_str()));
        let rows = net.transitions.iter().map(|it| row(it, matrix.row(net, it).into_iter().map(entry)));
        [
            Block::Subheading(format!("{}{definition}", matrix.symbol())),
            Block::Table(Table::new(head, rows).numeric(1..usize::MAX).dense()),
        ]
    };
    Matrix::ALL.into_iter().flat_map(table).collect()
}

fn sparse(net: &Net, listed: &[Transition]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let extent = match listed.len() == net.transitions.len() {
        true => String::new(),
        false => {
            let entries: usize =
                net.transitions.iter().map(|it| Matrix::Incidence.sparse_row(it).len()).sum();
            let caption = format!("The {} entries of W that are not zero.", grouped(entries));
            blocks.extend(figure(diagram::sparsity(net), caption));
            format!(" These are the first {} of {}.", listed.len(), amount(net.transitions.len(), "row"))
        }
    };
    blocks.push(paragraph(format!(
        "Each row is written as a sum of places, without its zeros.{extent} “netwright export” writes each \
         matrix in full, as CSV."
    )));
    let entries = |matrix: Matrix, transition| {
        let terms =
            matrix.sparse_row(transition).into_iter().map(|(id, entry)| (net.place(id).id.as_str(), entry));
        Cell::from(sum(terms, MOST_TERMS))
    };
    let rows = listed.iter().map(|it| row(it, Matrix::ALL.map(|matrix| entries(matrix, it))));
    let head = ["Transition"].into_iter().chain(Matrix::ALL.map(Matrix::symbol));
    blocks.push(Block::Table(Table::new(head, rows).dense()));
    blocks
}
