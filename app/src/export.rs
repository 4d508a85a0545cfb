//! The net in other tools' formats.

use std::fmt::Write;

use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_verifier::matrix::Matrix;

use crate::analysis::Subject;
use crate::diagram;

pub type Render = fn(&Subject) -> String;

pub const FORMATS: &[(&str, Render)] = &[
    ("pnml", |it| pnml::to_text(it.net())),
    ("dot", |it| dot(it.net())),
    ("svg", svg),
    ("csv", |it| incidence_csv(it.net())),
];

/// A design's net is shown by agent, without its bookkeeping.
pub fn svg(subject: &Subject) -> String {
    match subject {
        Subject::Design { program, .. } => diagram::program_svg(program),
        Subject::Net(net) => diagram::net_svg(net),
    }
}

fn dot(net: &Net) -> String {
    // Graphviz expands backslash sequences and entities in a label.
    let quoted = |text: &str| {
        let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("\"{}\"", text.replace(char::is_control, " "))
    };
    let mut text = format!("digraph {} {{\n  rankdir=LR;\n", quoted(&net.name));
    for (at, place) in net.places.iter().enumerate() {
        let tokens = if place.initial > 0 { place.initial.to_string() } else { String::new() };
        let _ = writeln!(text, "  p{at} [shape=circle, label=\"{tokens}\", xlabel={}];", quoted(&place.name));
    }
    for (at, transition) in net.transitions.iter().enumerate() {
        let _ = writeln!(text, "  t{at} [shape=box, label={}];", quoted(&transition.name));
        let inputs = transition.inputs.iter().map(|arc| (format!("p{} -> t{at}", arc.place.0), arc.weight));
        let outputs = transition.outputs.iter().map(|arc| (format!("t{at} -> p{}", arc.place.0), arc.weight));
        for (arc, weight) in inputs.chain(outputs) {
            let label = if weight > 1 { format!(" [label=\"{weight}\"]") } else { String::new() };
            let _ = writeln!(text, "  {arc}{label};");
        }
    }
    text + "}\n"
}

/// An element's id with its name, unless the name says no more.
pub fn caption(id: &str, name: &str) -> String {
    if id == name || name.is_empty() { id.to_owned() } else { format!("{id} {name}") }
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn text_cell(text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn incidence_csv(net: &Net) -> String {
    let cell = |id: &str, name: &str| text_cell(caption(id, name));
    let mut csv = csv::Writer::from_writer(Vec::new());
    let header =
        ["W".to_owned()].into_iter().chain(net.places.iter().map(|place| cell(&place.id, &place.name)));
    // Writing rows of one length to memory cannot fail.
    let _ = csv.write_record(header);
    for transition in &net.transitions {
        let entries = Matrix::Incidence.row(net, transition).into_iter().map(|entry| entry.to_string());
        let _ = csv.write_record([cell(&transition.id, &transition.name)].into_iter().chain(entries));
    }
    String::from_utf8_lossy(&csv.into_inner().unwrap_or_default()).into_owned()
}
