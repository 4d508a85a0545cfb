//! What tools add to a place/transition net. Time is noted and left out. Whatever else would change
//! the firing rule is refused by name, even inside a tool's own block.

use roxmltree::Node;

use super::read::label;
use crate::text_file::Cause;
use crate::xml::{child, is, refuse};

const COLOURS: &str = "coloured nets";
const ORDINARY_KINDS: [&str; 9] =
    ["", "normal", "regular", "standard", "default", "arc", "input", "output", "timed"];
const SPECIAL_ARCS: [&str; 7] = ["inhibitor", "inhibition", "inhibit", "reset", "read", "test", "transport"];
const ORDINARY_PLACES: [&str; 7] = ["", "normal", "regular", "standard", "default", "place", "discrete"];
/// Attributes whose values are somebody's choice of a name, and so say nothing about the firing rule.
const NAMING: [&str; 9] = ["id", "name", "label", "key", "ref", "idref", "source", "target", "tool"];
/// The values with which a tool says that a feature is not used.
const UNUSED: [&str; 9] = ["0", "0.0", "-1", "false", "none", "inf", "infinity", "< inf", "unbounded"];
const GUARDS: [&str; 3] = ["guard", "enablingfunction", "enabling-function"];
/// A guard that is false or 0 is in use: it forbids the transition.
const NO_GUARD: [&str; 3] = ["", "none", "true"];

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
        let is_the_nodes = part == node || is(part, "toolspecific");
        for attribute in part.attributes().filter(|it| !NAMING.contains(&it.name())) {
            // Further in, `type` may as well be that of a line or an icon.
            let is_vague = !is_the_nodes && ["type", "kind"].contains(&attribute.name());
            all.push((if is_vague { "value" } else { attribute.name() }, attribute.value()));
        }
        for inner in part.children().filter(|it| it.is_element() && !is_remark(*it)) {
            all.push((feature_name(inner), value(inner)));
            pending.push(inner);
        }
    }
    all.into_iter().map(|(name, value)| (name.to_lowercase(), value.trim().to_lowercase())).collect()
}

fn feature_name<'a>(feature: Node<'a, 'a>) -> &'a str {
    let name = feature.attribute("name").filter(|_| is(feature, "property") || is(feature, "attribute"));
    feature.attribute("key").or(name).unwrap_or(feature.tag_name().name())
}

fn is_remark(node: Node) -> bool {
    ["name", "label", "comment", "description", "graphics", "arcpath"].iter().any(|name| is(node, name))
}

fn value<'a>(feature: Node<'a, 'a>) -> &'a str {
    let texts = feature.descendants().filter(|it| it.is_text() && !it.ancestors().take(3).any(is_remark));
    let text = texts.filter_map(|it| it.text()).map(str::trim).find(|it| !it.is_empty());
    let kind = feature.attribute("name").filter(|_| is(feature, "type") || is(feature, "arctype"));
    text.or(feature.attribute("value")).or(kind).unwrap_or_default()
}

/// A guard's element that says anything, be it in an attribute, in a label or as a tree.
fn is_guard_in_use(node: Node) -> bool {
    let is_condition = |text: &str| !NO_GUARD.contains(&&*text.trim().to_lowercase());
    let says_something = |part: Node| match part.is_text() {
        true => part.text().is_some_and(is_condition),
        false => {
            let is_tree = part.is_element()
                && part != node
                && !["text", "value", "label"].iter().any(|it| is(part, it));
            is_tree || part.attributes().any(|it| !NAMING.contains(&it.name()) && is_condition(it.value()))
        }
    };
    GUARDS.iter().any(|guard| guard.eq_ignore_ascii_case(feature_name(node)))
        && node
            .descendants()
            .filter(|it| !it.ancestors().take(3).any(|it| is(it, "graphics")))
            .any(says_something)
}

fn special_arc(value: &str) -> Option<&'static str> {
    let kind = value.trim_end_matches("arc").trim_end_matches([' ', '-', '_']);
    SPECIAL_ARCS.into_iter().find(|it| *it == kind)
}

pub fn is_arrow(node: Node) -> bool {
    node.has_attribute("source") && node.has_attribute("target")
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

    /// Looks at a tool's block that belongs to a page or to the whole net.
    pub fn review_block(&mut self, block: Node) -> Result<(), Cause> {
        for inner in block.descendants().filter(|it| is_arrow(*it)) {
            if let Some(kind) = features(inner).iter().find_map(|(_, value)| special_arc(value)) {
                return Err(unsupported(inner, &format!("{kind} arcs")));
            }
        }
        self.review(block)
    }

    /// Looks at a place, a transition, an arc or a tool's block.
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
                "maxtokens" if is_set => "place capacities".to_owned(),
                "bound" if is_set && is(node, "place") => "place capacities".to_owned(),
                _ if name.contains("capacit") && is_set => "place capacities".to_owned(),
                _ if name.contains("priorit") && is_used && is(node, "toolspecific") => {
                    "transition priorities".to_owned()
                }
                _ if GUARDS.contains(&&**name) && !NO_GUARD.contains(&&**value) => "guards".to_owned(),
                "tagged" if is_set => "tagged arcs".to_owned(),
                "reset" | "resetarc" | "isreset" if is_used => "reset arcs".to_owned(),
                "readarc" | "testarc" if is_used => "read arcs".to_owned(),
                "read" | "test" if is_used && is(node, "arc") => format!("{name} arcs"),
                _ if is(node, "arc") && special_arc(value).is_some() => format!("{value} arcs"),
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
        if node.descendants().any(is_guard_in_use) {
            return Err(unsupported(node, "guards"));
        }
        let sort = child(node, "type").filter(|_| is(node, "place"));
        if sort.is_some_and(|it| !ORDINARY_PLACES.contains(&value(it).to_lowercase().as_str())) {
            return Err(unsupported(node, COLOURS));
        }
        if is(node, "transition") { self.compare_priority(node, &features) } else { Ok(()) }
    }

    /// Priorities change nothing as long as they are all the same.
    fn compare_priority(&mut self, node: Node, features: &[(String, String)]) -> Result<(), Cause> {
        let value_of = |wanted| features.iter().find(|(name, _)| name == wanted).map(|(_, it)| it.as_str());
        let level = match (value_of("priority"), value_of("distributiontype")) {
            // That an immediate transition goes before a timed one is part of the timing.
            (None | Some(""), _) | (Some("1"), Some("immediate")) => "0",
            (Some(level), _) => level.trim_end_matches(".0"),
        };
        match self.priority.get_or_insert_with(|| level.to_owned()) == level {
            true => Ok(()),
            false => Err(unsupported(node, "transition priorities")),
        }
    }
}
