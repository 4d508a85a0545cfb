//! Names for a plain net's nodes that tell them apart.

use std::collections::HashMap;

use netwright_model::net::Net;

pub fn of_places(net: &Net) -> Vec<String> {
    distinct(net.places.iter().map(|it| (it.shown_name(), it.id.as_str())))
}

pub fn of_transitions(net: &Net) -> Vec<String> {
    distinct(net.transitions.iter().map(|it| (it.shown_name(), it.id.as_str())))
}

/// A node's id with its name, unless the name says no more.
pub fn after_id(id: &str, separator: &str, name: &str) -> String {
    if name.is_empty() || name == id { id.to_owned() } else { format!("{id}{separator}{name}") }
}

/// A name that is shared gets the node's id after it.
fn distinct<'a>(nodes: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Vec<String> {
    let mut uses = HashMap::<_, usize>::new();
    nodes.clone().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    nodes.map(|(name, id)| if uses[name] > 1 { format!("{name} ({id})") } else { name.to_owned() }).collect()
}
