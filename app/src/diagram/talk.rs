//! Who sends what to whom. Unlike the compiler, a picture must make do with half-typed labels.

use netwright_model::design::{Agent, Design, Element};
use netwright_model::id::{AgentId, with_ids};

/// One way for a message to go from where it is sent to an agent.
pub(super) struct Sending<'a> {
    /// A transition, or a state with entry or exit actions.
    pub from: Element,
    pub message: &'a str,
    pub to: AgentId,
    /// The transitions there that take it.
    pub takers: Vec<Element>,
}

/// The words of each trigger and action, with where they are written.
pub(super) fn clauses(id: AgentId, agent: &Agent) -> impl Iterator<Item = (Element, Vec<&str>)> {
    let labels = with_ids(&agent.transitions).map(move |(at, it)| (Element::Arrow(id, at), &it.label));
    let actions = with_ids(&agent.states)
        .flat_map(move |(at, it)| [&it.entry, &it.exit].map(|it| (Element::State(id, at), it)));
    labels
        .chain(actions)
        .flat_map(|(element, text)| text.split(['/', ';']).map(move |it| (element, words(it).collect())))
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
            let ["send" | "reply" | "broadcast", message, ..] = clause[..] else { continue };
            let named = clause.windows(2).rfind(|pair| pair[0] == "to").map(|pair| pair[1]);
            let named = named.filter(|name| design.agents.iter().any(|agent| agent.name == *name));
            for (to, receiver) in
                with_ids(&design.agents).filter(|(_, it)| named.is_none_or(|name| it.name == name))
            {
                let takes = |label: &str| words(label).find(|word| *word != "late") == Some(message);
                let takers = with_ids(&receiver.transitions).filter(|(_, arrow)| takes(&arrow.label));
                let takers: Vec<_> = takers.map(|(arrow, _)| Element::Arrow(to, arrow)).collect();
                let is_ignored = receiver.states.iter().flat_map(|it| &it.ignore).any(|it| it == message);
                let is_linked =
                    design.links.iter().any(|it| it.from == sender.name && it.to == receiver.name);
                if named.is_some() || (is_linked && (!takers.is_empty() || is_ignored)) {
                    all.push(Sending { from, message, to, takers });
                }
            }
        }
    }
    all
}
