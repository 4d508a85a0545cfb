//! Who sends what to whom.

use std::collections::{BTreeSet, HashMap};

use netwright_model::design::{Agent, Design, Element};
use netwright_model::id::{AgentId, with_ids};

use super::parts::{self, words};

/// One way for a message to go from where it is sent to an agent.
pub(super) struct Sending<'a> {
    /// A transition, or a state with entry or exit actions.
    pub from: Element,
    pub message: &'a str,
    pub to: AgentId,
    /// The transitions there that take it, or else the states that ignore it.
    pub takers: Vec<Element>,
}

/// The words of each trigger, guard and action, with where they are written.
pub(super) fn clauses(id: AgentId, agent: &Agent) -> impl Iterator<Item = (Element, Vec<&str>)> {
    let labels = with_ids(&agent.transitions).map(move |(at, it)| (Element::Arrow(id, at), &it.label));
    let actions = with_ids(&agent.states)
        .flat_map(move |(at, it)| [&it.entry, &it.exit].map(|it| (Element::State(id, at), it)));
    labels.chain(actions).flat_map(|(element, text)| clauses_of(text).map(move |it| (element, it)))
}

fn clauses_of(text: &str) -> impl Iterator<Item = Vec<&str>> {
    parts::of_label(text).into_iter().map(|(part, _)| words(&text[part]).collect())
}

fn sent<'a>(clause: &[&'a str]) -> Option<&'a str> {
    if let ["send" | "reply" | "broadcast", message, ..] = clause { Some(message) } else { None }
}

/// The messages that a label or some actions send, as a list.
pub(super) fn sent_by(text: &str) -> String {
    clauses_of(text).filter_map(|clause| sent(&clause)).collect::<Vec<_>>().join(", ")
}

/// Where the receiver is not named, as in a reply, it is every linked agent that takes the message.
pub(super) fn sendings(design: &Design) -> Vec<Sending<'_>> {
    let (mut all, mut agents, mut links) = (Vec::new(), HashMap::<&str, Vec<AgentId>>::new(), HashMap::new());
    with_ids(&design.agents).for_each(|(id, agent)| agents.entry(&agent.name).or_default().push(id));
    for link in &design.links {
        let receivers = agents.get(link.to.as_str()).into_iter().flatten();
        links.entry(link.from.as_str()).or_insert_with(BTreeSet::new).extend(receivers.copied());
    }
    for (id, sender) in with_ids(&design.agents) {
        let linked: Vec<AgentId> = links.get(sender.name.as_str()).into_iter().flatten().copied().collect();
        for (from, clause) in clauses(id, sender) {
            let Some(message) = sent(&clause) else { continue };
            let named = clause.windows(2).rfind(|pair| pair[0] == "to").and_then(|pair| agents.get(pair[1]));
            for &to in named.unwrap_or(&linked) {
                let receiver = &design.agents[to.index()];
                let takes = |label: &str| words(label).find(|word| *word != "late") == Some(message);
                let takers = with_ids(&receiver.transitions).filter(|(_, arrow)| takes(&arrow.label));
                let mut takers: Vec<_> = takers.map(|(arrow, _)| Element::Arrow(to, arrow)).collect();
                if takers.is_empty() {
                    let ignoring =
                        with_ids(&receiver.states).filter(|(_, it)| it.ignore.iter().any(|it| it == message));
                    takers.extend(ignoring.map(|(state, _)| Element::State(to, state)));
                }
                if named.is_some() || !takers.is_empty() {
                    all.push(Sending { from, message, to, takers });
                }
            }
        }
    }
    all
}
