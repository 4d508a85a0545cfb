//! The picture of one agent's goals, with their plans below them and its beliefs beside them.

use egui::emath::{Pos2, Rect, pos2, vec2};
use netwright_model::design::{Agent, Behaviour, Element, Goal, GoalKind, Holder};
use netwright_model::id::{AgentId, BehaviourId, GoalId, with_ids};

use super::arrange::{Edge, Flow, Node, arrange};
use super::label::{Block, COLUMNS};
use super::machine::arrows;
use super::route::{Ground, Request, route};
use super::state::{Head, start_mark};
use super::talk::clauses;
use super::{Ink, Item, Scene, position};

pub fn goals(id: AgentId, agent: &Agent) -> Scene {
    let goals = with_ids(&agent.goals).map(|(at, it)| (goal(id, at, it), it.at));
    let plans = with_ids(&agent.plans).map(|(at, it)| {
        let head = Head::new(Element::Plan(id, at), &it.name, "plan", &[("if", &it.context)]);
        (Head { radius: 3.0, ..head }, it.at)
    });
    let heads: Vec<_> = goals.chain(plans).collect();
    let nodes: Vec<_> =
        heads.iter().map(|(head, at)| Node { size: head.size(), stored: position(*at) }).collect();
    let relations = relations(id, agent);
    let requests: Vec<_> = relations
        .iter()
        .map(|(from, to, label)| Request::new(*from, *to, label.size + vec2(8.0, 4.0)))
        .collect();
    let centres = arrange(&nodes, &requests.iter().map(Edge::from).collect::<Vec<_>>(), Flow::Down).centres;
    let boxes: Vec<_> =
        nodes.iter().zip(centres).map(|(node, at)| Rect::from_center_size(at, node.size)).collect();
    let mut items = arrows(
        route(&Ground::new(&boxes, &[]), &requests),
        relations.into_iter().map(|(.., label)| (None, label)).collect(),
    );
    items.extend(
        agent.goals.iter().zip(&boxes).filter(|(goal, _)| goal.initial).map(|(_, &it)| start_mark(it)),
    );
    items.extend(heads.iter().zip(boxes).flat_map(|((head, _), rect)| head.leaf(rect)));
    let mut scene = Scene { items };
    let corner =
        Some(scene.bounds()).filter(Rect::is_finite).map_or(Pos2::ZERO, |it| it.min - vec2(40.0, 0.0));
    scene.items.extend(beliefs(id, agent, corner));
    scene
}

fn goal(agent: AgentId, id: GoalId, goal: &Goal) -> Head<'_> {
    let (kind, keyword) = match goal.kind {
        GoalKind::Perform => ("perform", "until"),
        GoalKind::Achieve => ("achieve", "until"),
        GoalKind::Maintain => ("maintain", "keep"),
    };
    let caption =
        if goal.priority == 0 { kind.to_owned() } else { format!("{kind}, priority {}", goal.priority) };
    let lines = [(keyword, &*goal.condition), ("drop if", &goal.drop)];
    Head { radius: 20.0, ..Head::new(Element::Goal(agent, id), &goal.name, &caption, &lines) }
}

/// Between positions in a list of the goals and then the plans.
fn relations(id: AgentId, agent: &Agent) -> Vec<(usize, usize, Block)> {
    let goal = |name: &str| agent.goals.iter().position(|goal| goal.name == name);
    let (nesting, mut all) = (agent.nesting(), Vec::new());
    for (at, plan) in agent.plans.iter().enumerate() {
        let own = agent.goals.len() + at;
        let is_first = agent.plans[..at].iter().all(|other| other.goal != plan.goal);
        let words = Block::plain(if is_first { "try" } else { "or else" }, Ink::Faint);
        all.extend(goal(&plan.goal).map(|goal| (goal, own, words)));
        let body: Vec<_> = nesting.inside(Holder::Plan(at.into())).collect();
        let is_in_body = |element| match element {
            Element::State(_, state) => body.contains(&state),
            Element::Arrow(_, arrow) => {
                body.iter().any(|it| agent.states[it.index()].name == agent.transitions[arrow.index()].from)
            }
            _ => false,
        };
        let posts = clauses(id, agent)
            .filter(|(element, words)| words.first() == Some(&"post") && is_in_body(*element));
        let subgoals: std::collections::BTreeSet<_> =
            posts.filter_map(|(_, words)| goal(words.get(1)?)).collect();
        all.extend(subgoals.into_iter().map(|subgoal| (own, subgoal, Block::plain("posts", Ink::Trigger))));
    }
    for (at, inhibitor) in agent.goals.iter().enumerate() {
        let inhibited = inhibitor.inhibits.iter().filter_map(|name| goal(name));
        all.extend(inhibited.map(|other| (at, other, Block::plain("inhibits", Ink::Warning))));
    }
    all
}

/// A table of the beliefs and one of the behaviours, whose top right is at `corner`.
fn beliefs(id: AgentId, agent: &Agent, mut corner: Pos2) -> Vec<Item> {
    let row = |(at, belief): (_, &netwright_model::design::Belief)| {
        let initial =
            if belief.initial.is_empty() { String::new() } else { format!(" = {}", belief.initial) };
        let ty = belief.reasoner.as_ref().map_or(&*belief.ty, |it| it.noun());
        let text = format!("{ty}{initial}{}", if belief.shared { ", shared" } else { "" });
        (Element::Belief(id, at), Block::keyed(&format!("{}:", belief.name), &text, COLUMNS))
    };
    let behaviour = |(at, it): (BehaviourId, &Behaviour)| {
        let under = (!it.under.is_empty()).then(|| format!("under {}", it.under.join(", ")));
        let when: Vec<_> =
            under.into_iter().chain((at.index() == 0).then(|| "by default".to_owned())).collect();
        let when = if when.is_empty() { "not in force".to_owned() } else { when.join(", and ") };
        (Element::Behaviour(id, at), Block::keyed(&format!("{}:", it.name), &when, COLUMNS))
    };
    let tables: [(_, Vec<_>); 2] = [
        ("Beliefs", with_ids(&agent.beliefs).map(row).collect()),
        ("Behaviours", with_ids(&agent.behaviours).map(behaviour).collect()),
    ];
    let table = |(title, rows)| {
        let head = Head { rows, radius: 0.0, ..Head::new(Element::Agent(id), title, "", &[]) };
        let size = head.size();
        let mut items = head.leaf(Rect::from_min_size(pos2(corner.x - size.x, corner.y), size));
        items[0] = Item::decoration(std::mem::take(&mut items[0].shapes));
        corner.y += size.y + 20.0;
        items
    };
    tables.into_iter().filter(|(_, rows)| !rows.is_empty()).flat_map(table).collect()
}
