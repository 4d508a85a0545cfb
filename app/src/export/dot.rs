//! A net for Graphviz.

use std::fmt::Write;

use netwright_model::net::Net;
use netwright_model::words::printable;

pub fn dot(net: &Net) -> String {
    // Graphviz expands backslash sequences and entities in a label.
    let quoted = |text: &str| {
        let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("\"{}\"", printable(&text))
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
