//! Ways to mend a text that names something the design lacks. Whatever the name could be is tried,
//! and only what the compiler then accepts is offered, so no rule of the language is repeated here.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use netwright_model::compile;
use netwright_model::design::{Belief, Constant, Design, Device, Link, Message, Resource};
use netwright_model::device::DeviceKind;
use netwright_model::label::is_name;
use netwright_model::problem::{Excerpt, Problem};

use crate::diagram::words;

/// For a belief or a message's fields. The first that fits is taken, and is easily changed.
const TYPES: [&str; 5] = ["bool", "0..3", "tag", "text", "number"];

#[derive(Clone, Debug)]
pub struct Repair {
    pub title: String,
    pub problem: Problem,
    change: Change,
}

#[derive(Clone, Debug)]
enum Change {
    /// Other words for these bytes of the text.
    Respell(Range<usize>, String),
    Link(Link),
    Message(Message),
    Input(String),
    /// Also turns a bare trigger into that input's.
    InputInstead(String),
    Device(Device),
    Belief(Belief),
    /// Each with the name of the agent whose belief it is.
    Share(String, String),
    SharedBelief(String, Belief),
    Constant(Constant),
    List(String),
    Schedule(String),
    Person(String),
    Resource(String),
}

impl Repair {
    /// `design` is the one that has the problem, with or without its layout.
    pub fn apply(&self, design: &mut Design) {
        self.change.clone().apply(design, &self.problem);
    }
}

/// The repairs that leave the fewest problems in the same text, of those that end this one.
pub fn repairs(design: &Design, problem: &Problem, stop: &AtomicBool) -> Vec<Repair> {
    let Some(excerpt) = &problem.excerpt else { return Vec::new() };
    let tried = |change: Change| {
        let left = change.problems_left(design, problem, excerpt)?;
        Some((left, change))
    };
    let mut found = Vec::new();
    for variants in candidates(design, problem, excerpt).unwrap_or_default() {
        let wanted = variants.into_iter().take_while(|_| !stop.load(Ordering::Relaxed));
        found.extend(wanted.filter_map(tried).min_by_key(|(left, _)| *left));
    }
    let fewest = found.iter().map(|(left, _)| *left).min();
    found.retain(|(left, change)| Some(*left) == fewest || matches!(change, Change::Respell(..)));
    let repair =
        |(_, change): (_, Change)| Repair { title: change.title(), problem: problem.clone(), change };
    found.into_iter().map(repair).collect()
}

/// Each thing that the text may lack, in its variants.
fn candidates(design: &Design, problem: &Problem, excerpt: &Excerpt) -> Option<Vec<Vec<Change>>> {
    let Excerpt { text, span } = excerpt;
    let (word, rest) = (text.get(span.clone())?, text.get(span.end..)?);
    let mut all =
        Vec::from_iter(problem.suggestion.clone().map(|near| vec![Change::Respell(span.clone(), near)]));
    all.extend(duration(text, span).map(|change| vec![change]));
    if let Some(own) = problem.element.agent().and_then(|id| design.agent(id)) {
        let is_linked = |from: &str, to: &str| design.links.iter().any(|it| it.from == from && it.to == to);
        let others = design.agents.iter().map(|agent| &agent.name);
        let others = others.filter(|it| words(text).any(|word| word == *it) || is_linked(it, &own.name));
        let ends = others.flat_map(|other| [(&own.name, other), (other, &own.name)]);
        let missing = ends.filter(|(from, to)| !is_linked(from, to));
        all.push(missing.map(|(from, to)| Change::Link(Link::new(from.clone(), to.clone()))).collect());
    }
    if !is_name(word) {
        return Some(all);
    }
    let name = || word.to_owned();
    let given = rest.strip_prefix('(').and_then(|it| Some(it.split_once(')')?.0)).unwrap_or_default();
    let message = |ty: &str| {
        let field = |(given, number): (&str, u32)| match given.trim() {
            given if is_name(given) => format!("{given}: {ty}"),
            _ => format!("field{number}: {ty}"),
        };
        let fields: Vec<_> = given.split_terminator(',').zip(1..).map(field).collect();
        Change::Message(Message { name: name(), fields: fields.join(", "), ..Message::default() })
    };
    let belief = |ty: &str| Belief { name: name(), ty: ty.to_owned(), ..Belief::default() };
    let owners = design.agents.iter().filter(|it| words(text).any(|word| word == it.name));
    for owner in owners.filter(|_| text[..span.start].ends_with('.')) {
        let shared = |ty| Change::SharedBelief(owner.name.clone(), Belief { shared: true, ..belief(ty) });
        all.push(match owner.beliefs.iter().any(|it| it.name == word) {
            true => vec![Change::Share(owner.name.clone(), name())],
            false => TYPES.map(shared).into(),
        });
    }
    let constant = |value: &str| Change::Constant(Constant { name: name(), value: value.to_owned() });
    let device = |kind| vec![Change::Device(Device { name: name(), kind, safe: None, at: None })];
    all.push(TYPES.into_iter().take(if given.is_empty() { 1 } else { TYPES.len() }).map(message).collect());
    all.extend([TYPES.map(belief).map(Change::Belief).into(), ["1", "5s"].map(constant).into()]);
    all.extend(DeviceKind::ALL.map(device));
    let input = if span.start == 0 { Change::InputInstead } else { Change::Input };
    let plain = [input, Change::List, Change::Schedule, Change::Person, Change::Resource];
    all.extend(plain.map(|change| vec![change(name())]));
    Some(all)
}

impl Change {
    fn title(&self) -> String {
        match self {
            Self::Respell(_, near) => format!("Change it to `{near}`"),
            Self::Link(link) => format!("Add link {} → {}", link.from, link.to),
            Self::Message(Message { name, fields, .. }) if fields.is_empty() => {
                format!("Add message `{name}`")
            }
            Self::Message(Message { name, fields, .. }) => format!("Add message `{name}({fields})`"),
            Self::Input(name) | Self::InputInstead(name) => format!("Add operator's input `{name}`"),
            Self::Device(device) => format!("Add {} `{}`", device.kind.noun(), device.name),
            Self::Belief(belief) => format!("Add belief `{}: {}`", belief.name, belief.ty),
            Self::Share(owner, belief) => format!("Share `{belief}` of {owner}"),
            Self::SharedBelief(owner, it) => format!("Add shared belief `{}: {}` to {owner}", it.name, it.ty),
            Self::Constant(constant) => format!("Add constant `{} = {}`", constant.name, constant.value),
            Self::List(name) => format!("Add list `{name}`"),
            Self::Schedule(name) => format!("Add schedule `{name}`"),
            Self::Person(name) => format!("Add person `{name}`"),
            Self::Resource(name) => format!("Add resource `{name}`"),
        }
    }

    /// Returns the text and the bytes of it that stand where the mistake was.
    fn apply(self, design: &mut Design, problem: &Problem) -> Option<Excerpt> {
        let mut excerpt = problem.excerpt.clone()?;
        let agent = problem.element.agent().and_then(|id| design.agents.get_mut(id.index()));
        let mut spelling = None;
        match self {
            Self::Respell(span, near) => (excerpt.span, spelling) = (span, Some(near)),
            Self::Link(link) => design.links.push(link),
            Self::Message(message) => design.messages.push(message),
            Self::Input(name) => design.inputs.push(name),
            Self::InputInstead(name) => {
                spelling = Some(format!("operator.{name}"));
                design.inputs.extend((!design.inputs.contains(&name)).then_some(name));
            }
            Self::Device(device) => agent?.devices.push(device),
            Self::Belief(belief) => agent?.beliefs.push(belief),
            Self::Share(owner, name) => {
                beliefs_of(design, &owner)?.iter_mut().find(|it| it.name == name)?.shared = true
            }
            Self::SharedBelief(owner, belief) => beliefs_of(design, &owner)?.push(belief),
            Self::Constant(constant) => design.constants.push(constant),
            Self::List(name) => design.lists.push(name),
            Self::Schedule(name) => design.schedules.push(name),
            Self::Person(name) => design.people.push(name),
            Self::Resource(name) => design.resources.push(Resource { name, capacity: 1, at: None }),
        }
        if let Some(spelling) = spelling {
            let text = design.text_mut(problem.element, &excerpt.text)?;
            text.replace_range(excerpt.span.clone(), &spelling);
            excerpt =
                Excerpt { text: text.clone(), span: excerpt.span.start..excerpt.span.start + spelling.len() };
        }
        Some(excerpt)
    }

    /// How many problems the text would still have; `None` if one would be about the same word.
    fn problems_left(&self, design: &Design, problem: &Problem, before: &Excerpt) -> Option<usize> {
        let mut design = design.clone();
        let Excerpt { text, span } = self.clone().apply(&mut design, problem)?;
        let word = before.text.get(before.span.clone())?;
        let problems = compile(&design).err().unwrap_or_default();
        let is_about_name = |it: &Problem| {
            design.name_of(it.element) == Some(word) && it.excerpt.as_ref().is_some_and(|it| it.text == word)
        };
        let own = problems.iter().filter(|it| it.element == problem.element);
        let own: Vec<_> = own.filter_map(|it| it.excerpt.as_ref()).filter(|it| it.text == text).collect();
        let phrase = with_member(&text, span);
        let is_here = |it: &&Excerpt| it.span.start <= phrase.end && phrase.start <= it.span.end;
        (!own.iter().any(is_here) && !problems.iter().any(is_about_name)).then_some(own.len())
    }
}

fn beliefs_of<'a>(design: &'a mut Design, agent: &str) -> Option<&'a mut Vec<Belief>> {
    Some(&mut design.agents.iter_mut().find(|it| it.name == agent)?.beliefs)
}

/// `5s` for `5 seconds`, of which `span` is the unit or the whole.
fn duration(text: &str, span: &Range<usize>) -> Option<Change> {
    let head = text.get(..span.end)?.trim_end_matches(char::is_alphabetic);
    let unit = &text[head.len()..span.end];
    let start = head.trim_end().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
    let number = Some(head[start..].trim_end()).filter(|it| !it.is_empty())?;
    let units = [("ms", "ms"), ("milli", "ms"), ("s", "s"), ("m", "min"), ("h", "h"), ("d", "d")];
    let (_, short) = units.into_iter().find(|(beginning, _)| unit.starts_with(beginning))?;
    Some(Change::Respell(start..span.end, format!("{number}{short}")))
}

/// A word, with what follows it after a dot.
fn with_member(text: &str, word: Range<usize>) -> Range<usize> {
    let rest = text.get(word.end..).unwrap_or_default();
    word.start..text.len() - rest.trim_start_matches(|c: char| c.is_alphanumeric() || "._".contains(c)).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_is_offered_as_whatever_fits_its_place() {
        let cases: [(&str, &[&str]); 21] = [
            ("coin", &["Add message `coin`", "Add operator's input `coin`"]),
            ("helo", &["Change it to `hello`", "Add message `helo`", "Add operator's input `helo`"]),
            ("operator.coin", &["Add operator's input `coin`"]),
            ("hello / send hello to B", &["Add link A → B"]),
            ("hello from B", &["Add link B → A"]),
            ("hello / send thanks to B", &["Add message `thanks`"]),
            ("entrance.arrived(card)", &["Add tag reader `entrance`"]),
            ("hello / bolt.unlock", &["Add lock `bolt`"]),
            ("hello / count = count + 1", &["Add belief `count: 0..3`"]),
            ("hello [busy]", &["Add belief `busy: bool`", "Add schedule `busy`"]),
            ("reader.arrived(card) [card in staff]", &["Add list `staff`"]),
            ("after pause", &["Add constant `pause = 5s`"]),
            ("acquire printer", &["Add resource `printer`"]),
            ("hello / ask porter \\\"Now\\\" within 1s", &["Add person `porter`"]),
            ("after 5 seconds", &["Change it to `5s`"]),
            ("after 1.5minutes / log 1", &["Change it to `1.5min`"]),
            ("hello(urgent) [urgent]", &[]),
            ("when B.tired", &["Share `tired` of B"]),
            ("when some b in B: b.tired", &["Share `tired` of B"]),
            ("when B.level > 1", &["Add shared belief `level: 0..3` to B"]),
            ("hello [", &[]),
        ];
        for (label, expected) in cases {
            let text = format!(
                r#"Design(version: 1, messages: [(name: "hello")], agents: [
                    (name: "A", initial: "S", states: [(name: "S")], devices: [(name: "reader", kind: TagReader)],
                        transitions: [(from: "S", label: "{label}")]),
                    (name: "B", beliefs: [(name: "tired", type: "bool")], initial: "S", states: [(name: "S")])])"#
            );
            let design = Design::parse(&text).unwrap().0;
            let found = repairs(&design, &compile(&design).unwrap_err()[0], &AtomicBool::new(false));
            assert_eq!(found.iter().map(|it| &it.title).collect::<Vec<_>>(), expected, "{label}");
        }
    }
}
