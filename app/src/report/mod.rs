//! An analysis for people and for scripts.

mod html;
mod json;
mod text;

use netwright_verifier::StateSpace;

pub use html::html;
pub use json::json;
pub use text::text;

use crate::analysis::{Analysis, Subject};

pub type Render = fn(&Subject, &Analysis) -> String;

pub const FORMATS: &[(&str, Render)] = &[("html", html), ("json", json)];

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The size of the net and of its state space.
pub fn size(subject: &Subject, analysis: &Analysis) -> String {
    let net = subject.net();
    let space = match &analysis.state_space {
        Some(Ok(StateSpace::Finite(counts))) => {
            format!("{}, {}", counted(counts.states, "marking"), counted(counts.edges, "edge"))
        }
        Some(Ok(StateSpace::Infinite)) => "infinitely many markings".to_owned(),
        Some(Err(reason)) => format!("at least {} ({reason})", counted(analysis.markings_visited, "marking")),
        None => format!("{} visited", counted(analysis.markings_visited, "marking")),
    };
    format!(
        "{}, {}; {space}",
        counted(net.places.len() as u64, "place"),
        counted(net.transitions.len() as u64, "transition")
    )
}
