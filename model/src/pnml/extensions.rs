//! What tools add to a place/transition net. Time is noted and left out. Whatever else would change
//! the firing rule is refused by name, even inside a tool's own block.

use roxmltree::Node;

use super::read::label;
use crate::text_file::Cause;
use crate::xml::{is, refuse};

const COLOURS: &str = "coloured nets";
const ORDINARY_KINDS: [&str; 9] =
    ["", "normal", "regular", "standard", "default", "arc", "input", "output", "timed"];
/// The values with which a tool says that a feature is not used.
const UNUSED: [&str; 9] = ["0", "0.0", "-1", "false", "none", "inf", "infinity", "< inf", "unbounded"];

#[derive(Default)]
pub struct Extensions {
    pub has_time: bool,
    /// The first transition's priority.
    priority: Option<String>,
}

/// A feature's name and value, in lower case, however the tool writes it.
fn features(node: Node) -> Vec<(String, String)> {
    let (mut all, mut pending) = (Vec::new(), vec![node]);
    while let Some(part) = pending.pop() {
        if part == node || is(part, "toolspecific") {
            all.extend(part.attributes().map(|it| (it.name(), it.value())));
        }
        for inner in part.children().filter(Node::is_element) {
            let name = inner.tag_name().name();
            if !["name", "graphics", "text", "value", "arcpath"].contains(&name) {
                let text = inner.descendants().filter(Node::is_text).filter_map(|it| it.text());
                let value = text.map(str::trim).find(|it| !it.is_empty()).or(inner.attribute("value"));
                all.push((inner.attribute("key").unwrap_or(name), value.unwrap_or_default()));
                pending.push(inner);
            }
        }
    }
    all.into_iter().map(|(name, value)| (name.to_lowercase(), value.trim().to_lowercase())).collect()
}

fn unsupported(node: Node, what: &str) -> Cause {
    refuse(node, &format!("{what} change the firing rule and are not supported"))
}

impl Extensions {
    pub fn of_net(net: Node) -> Result<Self, Cause> {
        let kind = net.attribute("type").unwrap_or_default().to_lowercase();
        let is_any = |words: &[&str]| words.iter().any(|word| kind.contains(word));
        if is_any(&["symmetricnet", "highlevel", "hlpng", "hlcore", "colo"]) {
            let advice = "are not supported; unfold this one to a place/transition net";
            return Err(refuse(net, &format!("{COLOURS} {advice}")));
        }
        if is_any(&["continuous", "hybrid"]) {
            return Err(unsupported(net, "continuous places"));
        }
        Ok(Self { has_time: is_any(&["time", "stochastic", "tpn", "spn"]), priority: None })
    }

    /// Looks at a place, a transition or an arc.
    pub fn review(&mut self, node: Node) -> Result<(), Cause> {
        let features = features(node);
        for (name, value) in &features {
            let is_used = !UNUSED.contains(&value.as_str());
            let is_set = is_used && !value.is_empty();
            let what = match name.as_str() {
                "type" | "arctype" | "kind" if is(node, "arc") && !ORDINARY_KINDS.contains(&&**value) => {
                    format!("{value} arcs")
                }
                "type" if ["xor", "continuous"].contains(&&**value) => {
                    format!("{value} {}s", node.tag_name().name())
                }
                "hlinitialmarking" | "hlinscription" | "condition" | "usersort" | "colorset" | "colset" => {
                    COLOURS.to_owned()
                }
                "initialmarking" | "inscription"
                    if value.starts_with("default,") && value.matches(',').count() > 1 =>
                {
                    COLOURS.to_owned()
                }
                "capacity" | "maxtokens" if is_set => "place capacities".to_owned(),
                "guard" if is_set && value != "true" => "guards".to_owned(),
                "tagged" if is_set => "tagged arcs".to_owned(),
                "reset" | "resetarc" | "isreset" if is_used => "reset arcs".to_owned(),
                "read" | "readarc" | "test" | "testarc" if is_used && is(node, "arc") => {
                    format!("{name} arcs")
                }
                _ if name.contains("inhibit") && is_used => "inhibitor arcs".to_owned(),
                _ => {
                    self.has_time |= match name.as_str() {
                        "delay" | "interval" | "distribution" | "distributiontype" => is_used,
                        "timed" | "time" | "duration" | "invariant" | "eft" | "lft" => is_set,
                        // PIPE gives every transition the rate 1, even in a net without time.
                        "rate" => value.parse() != Ok(1.0) || label(node, "timed").is_none(),
                        "type" => value == "timed",
                        _ => false,
                    };
                    continue;
                }
            };
            return Err(unsupported(node, &what));
        }
        if is(node, "transition") { self.compare_priority(node, &features) } else { Ok(()) }
    }

    /// Priorities change nothing as long as they are all the same.
    fn compare_priority(&mut self, node: Node, features: &[(String, String)]) -> Result<(), Cause> {
        let value_of = |wanted| features.iter().find(|(name, _)| name == wanted).map(|(_, it)| it.as_str());
        let level = match (value_of("priority"), value_of("distributiontype")) {
            // That an immediate transition goes before a timed one is part of the timing.
            (None | Some(""), _) | (Some("1"), Some("immediate")) => "0",
            (Some(level), _) => level,
        };
        match self.priority.get_or_insert_with(|| level.to_owned()) == level {
            true => Ok(()),
            false => Err(unsupported(node, "transition priorities")),
        }
    }
}
