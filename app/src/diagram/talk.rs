//! Who sends what to whom. Unlike the compiler, a picture must make do with half-typed labels.

use netwright_model::design::{Agent, Design, Element};
use netwright_model::id::{AgentId, with_ids};

/// One way for a message to go from where it is sent to an agent.
pub(super) struct Sending<'a> {
    /// A transition, or a state with entry or exit actions.
    pub from: Element,
    pub message: &'a str,
    pub to: AgentId,
    /// The transitions there that take it, or else the states that ignore it.
    pub takers: Vec<Element>,
}

/// The words of each trigger and action, with where they are written.
pub(super) fn clauses(id: AgentId, agent: &Agent) -> impl Iterator<Item = (Element, Vec<&str>)> {
    let labels = with_ids(&agent.transitions).map(move |(at, it)| (Element::Arrow(id, at), &it.label));
    let actions = with_ids(&agent.states)
        .flat_map(move |(at, it)| [&it.entry, &it.exit].map(|it| (Element::State(id, at), it)));
    labels.chain(actions).flat_map(|(element, text)| clauses_of(text).map(move |it| (element, it)))
}

fn clauses_of(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut is_quoted = false;
    let cuts = move |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && matches!(c, '/' | ';')
    };
    text.split(cuts).map(|clause| words(clause).collect())
}

fn sent<'a>(clause: &[&'a str]) -> Option<&'a str> {
    if let ["send" | "reply" | "broadcast", message, ..] = clause { Some(message) } else { None }
}

/// The messages that a label or some actions send, as a list.
pub(super) fn sent_by(text: &str) -> String {
    clauses_of(text).filter_map(|clause| sent(&clause)).collect::<Vec<_>>().join(", ")
}

/// Quoted text is left out.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split('"').step_by(2);
    code.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_')).filter(|word| !word.is_empty())
}

/// Where the receiver is not named, as in a reply, it is every linked agent that takes the message.
pub(super) fn sendings(design: &Design) -> Vec<Sending<'_>> {
    let mut all = Vec::new();
    for (id, sender) in with_ids(&design.agents) {
        for (from, clause) in clauses(id, sender) {
            let Some(message) = sent(&clause) else { continue };
            let named = clause.windows(2).rfind(|pair| pair[0] == "to").map(|pair| pair[1]);
            let named = named.filter(|name| design.agents.iter().any(|agent| agent.name == *name));
            for (to, receiver) in
                with_ids(&design.agents).filter(|(_, it)| named.is_none_or(|name| it.name == name))
            {
                let takes = |label: &str| words(label).find(|word| *word != "late") == Some(message);
                let takers = with_ids(&receiver.transitions).filter(|(_, arrow)| takes(&arrow.label));
                let mut takers: Vec<_> = takers.map(|(arrow, _)| Element::Arrow(to, arrow)).collect();
                if takers.is_empty() {
                    let ignoring =
                        with_ids(&receiver.states).filter(|(_, it)| it.ignore.iter().any(|it| it == message));
                    takers.extend(ignoring.map(|(state, _)| Element::State(to, state)));
                }
                let is_linked =
                    design.links.iter().any(|it| it.from == sender.name && it.to == receiver.name);
                if named.is_some() || (is_linked && !takers.is_empty()) {
                    all.push(Sending { from, message, to, takers });
                }
            }
        }
    }
    all
}
