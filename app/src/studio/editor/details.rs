//! The fields of each kind of element.

use egui::{Id, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{
    Agent, Arrow, Design, Device, Element, Goal, GoalKind, Holder, Link, Performative, StateKind, WhenFull,
};
use netwright_model::device::{DeviceKind, DeviceState};
use netwright_model::id::{StateId, with_ids};

use super::{edits, forms, policies};
use crate::diagram::Ink;
use crate::studio::code::Code;
use crate::studio::crib;
use crate::studio::widgets::{self, amount, choice, hint, prose, section, toggles};

const TYPES: &str = "Tracked, and verified exactly: `bool`, `0..3`, `low | high`, or an agent.\nOpen, known only while running: `number`, `text`, `tag`, `list of tag`.";

/// What a property can say: the words for it, and what stands before and after its condition.
const TEMPLATES: [(&str, &str, &str); 5] = [
    ("Something never happens", "never ", ""),
    ("Something is always so", "always ", ""),
    ("Something can happen", "possible ", ""),
    ("There is always a way back to something", "always possible ", ""),
    ("One thing always leads to another", "", " leads to "),
];

impl Code<'_> {
    fn titled(&self, ui: &mut Ui, title: &str, text: &mut String, syntax: Syntax, example: &str) {
        section(ui, title);
        widgets::name(&self.field(ui, Id::new((ui.id(), title)), text, syntax, example), title);
    }
}

pub fn fields(ui: &mut Ui, design: &mut Design, element: Element, code: Code) -> Option<()> {
    let known = code.design;
    let say = |ui: &mut Ui, words| drop(hint(ui, words));
    match element {
        Element::Design => prose(ui, "About", &mut design.about),
        Element::List(_) => say(ui, "The site file supplies its tags. A guard asks `card in list`."),
        Element::Table(_) => say(
            ui,
            "The site file supplies its records. A label reads `name[key].column`, asks `key in name`, or picks rows with `only(name, (column: value))`.",
        ),
        Element::Schedule(_) => say(ui, "The site file supplies its hours. Its name is true while it is on."),
        Element::Input(_) => say(ui, "An operator may send it at any time. Its trigger is `operator.name`."),
        Element::Person(_) => say(
            ui,
            "`ask name \"Admit\", card within 30s` puts a question. The triggers `name.yes`, `name.no` and `name.timeout` follow. `tell` gives an alert, and `assign` a list of tasks. `name[index]` picks one person of this kind.",
        ),
        Element::Constant(id) => {
            code.titled(
                ui,
                "Value",
                &mut design.constants.get_mut(id.index())?.value,
                Syntax::Value,
                "e.g. 3, or 5s",
            );
        }
        Element::Message(id) => {
            let message = design.messages.get_mut(id.index())?;
            let acts = Performative::ALL.iter().map(|&act| (act, act.word().to_owned()));
            choice(ui, "Performative", &mut message.performative, acts);
            code.titled(ui, "Fields", &mut message.fields, Syntax::Type, "e.g. card: tag, urgent: bool");
            say(ui, TYPES);
        }
        Element::Resource(id) => {
            amount(ui, "Capacity", &mut design.resources.get_mut(id.index())?.capacity, 1..=1000)
        }
        Element::Property(id) => claim(ui, &mut design.properties.get_mut(id.index())?.claim, code),
        Element::Link(id) => link(ui, design.links.get_mut(id.index())?, known),
        Element::Policy(id) => policies::policy(ui, design, id, known)?,
        Element::Evaluation => say(
            ui,
            "The days on which the design's behaviours are compared. The Evaluate screen runs them. A problem here keeps nothing else from being verified or deployed.",
        ),
        _ => part(ui, edits::agent_mut(design, element.agent()?)?, element, code)?,
    }
    Some(())
}

fn part(ui: &mut Ui, agent: &mut Agent, element: Element, code: Code) -> Option<()> {
    let goals: Vec<_> = agent.goals.iter().map(|goal| goal.name.clone()).collect();
    match element {
        Element::Agent(_) => {
            prose(ui, "About", &mut agent.about);
            amount(ui, "Instances", &mut agent.instances, 1..=1000);
        }
        Element::Device(_, id) => device(ui, agent.devices.get_mut(id.index())?),
        Element::Behaviour(_, id) => policies::behaviour(ui, &mut agent.behaviours, id, code.design)?,
        Element::Belief(owner, id) => {
            let belief = agent.beliefs.get_mut(id.index())?;
            forms::belief_kind(ui, belief, code.design, owner);
            if belief.reasoner.is_none() || !belief.ty.is_empty() || !belief.initial.is_empty() {
                code.titled(ui, "Type", &mut belief.ty, Syntax::Type, "e.g. 0..3");
                hint(ui, TYPES);
                code.titled(
                    ui,
                    "Initial value",
                    &mut belief.initial,
                    Syntax::Value,
                    "the type's first, or none",
                );
            }
            ui.checkbox(&mut belief.shared, "Shared: other agents may read it");
        }
        Element::Goal(_, id) => goal(ui, agent.goals.get_mut(id.index())?, &goals, code),
        Element::Plan(_, id) => {
            let plan = agent.plans.get_mut(id.index())?;
            choice(ui, "Goal", &mut plan.goal, goals.iter().map(named));
            code.titled(ui, "Applies if", &mut plan.context, Syntax::Value, "always");
        }
        Element::State(_, id) => state(ui, agent, id, code)?,
        Element::Arrow(_, id) => {
            let states: Vec<_> = agent.states.iter().map(|state| state.name.clone()).collect();
            ends(ui, agent.transitions.get_mut(id.index())?, &states);
        }
        _ => {}
    }
    let holder = Holder::of(element)?;
    let inner: Vec<_> =
        agent.nesting().directly_in(holder).map(|it| named(&agent.states[it.index()].name)).collect();
    let initial = agent.initial_mut(holder)?;
    if !inner.is_empty() {
        choice(ui, "Initial state", initial, inner);
    } else if !initial.is_empty() && ui.button("Clear its initial state").clicked() {
        initial.clear();
    }
    Some(())
}

fn named(name: &impl ToString) -> (String, String) {
    (name.to_string(), name.to_string())
}

fn worded<T: Copy, const N: usize>(options: [(T, &str); N]) -> [(T, String); N] {
    options.map(|(option, words)| (option, words.to_owned()))
}

fn state(ui: &mut Ui, agent: &mut Agent, id: StateId, code: Code) -> Option<()> {
    let nesting = agent.nesting();
    let state = agent.states.get_mut(id.index())?;
    let kinds = [
        (StateKind::Ordinary, "Ordinary: must keep a way out"),
        (StateKind::Idle, "Idle: may rest here for ever"),
        (StateKind::Final, "Final: has finished"),
        (StateKind::Failed, "Failed: its plan has failed"),
    ];
    choice(ui, "Kind", &mut state.kind, worded(kinds));
    code.titled(ui, "On entry", &mut state.entry, Syntax::Actions, "action; action");
    code.titled(ui, "On exit", &mut state.exit, Syntax::Actions, "action; action");
    let messages = code.design.messages.iter().map(|message| message.name.as_str());
    toggles(ui, "Defer", &mut state.defer, messages.clone());
    toggles(ui, "Ignore", &mut state.ignore, messages.clone().chain(messages.take(1).map(|_| "late")));
    let (name, mut holder) = (state.name.clone(), nesting.holder(id));
    let outside = with_ids(&agent.states).filter(|&(other, _)| nesting.outwards(other).all(|it| it != id));
    let holders = [(Holder::Main, "The main machine")].into_iter().chain(agent.bodies());
    let holders = holders.chain(outside.map(|(other, state)| (Holder::State(other), state.name.as_str())));
    choice(ui, "Within", &mut holder, holders.map(|(holder, name)| (holder, name.to_owned())));
    let is_lost = holder == Holder::Main && !agent.states[id.index()].within.is_empty();
    if holder != nesting.holder(id) || (is_lost && ui.button("Put it in the main machine").clicked()) {
        agent.nest(id, holder);
    }
    let initial = agent.initial_mut(holder)?;
    if ui.radio(*initial == name, "It starts here").clicked() {
        *initial = name;
    }
    Some(())
}

fn goal(ui: &mut Ui, goal: &mut Goal, goals: &[String], code: Code) {
    let kinds = [
        (GoalKind::Perform, "Perform: run a plan once"),
        (GoalKind::Achieve, "Achieve: until the condition holds"),
        (GoalKind::Maintain, "Maintain: whenever it lapses"),
    ];
    choice(ui, "Kind", &mut goal.kind, worded(kinds));
    let has_condition = goal.kind != GoalKind::Perform;
    if has_condition || !goal.condition.is_empty() {
        code.titled(ui, "Condition", &mut goal.condition, Syntax::Value, "e.g. window == closed");
    }
    ui.checkbox(&mut goal.initial, "Wanted from the start");
    code.titled(ui, "Dropped if", &mut goal.drop, Syntax::Value, "never");
    amount(ui, "Priority", &mut goal.priority, i32::MIN..=i32::MAX);
    amount(ui, "Cost", &mut goal.cost, 0..=u32::MAX);
    toggles(
        ui,
        "Inhibits",
        &mut goal.inhibits,
        goals.iter().map(String::as_str).filter(|it| *it != goal.name),
    );
    if has_condition || !goal.settle.is_empty() {
        code.titled(ui, "After a plan, waits up to", &mut goal.settle, Syntax::Value, Goal::SETTLE);
    }
    if goal.kind == GoalKind::Maintain || !goal.retry.is_empty() {
        code.titled(ui, "After failing, rests for", &mut goal.retry, Syntax::Value, Goal::RETRY);
    }
}

/// A template keeps the condition and the instances that the claim speaks of.
fn claim(ui: &mut Ui, claim: &mut String, code: Code) {
    let (binders, rest) = match claim.split_once(':').filter(|_| claim.starts_with("every ")) {
        Some((binders, rest)) => (format!("{binders}: "), rest.trim_start()),
        None => (String::new(), claim.trim_start()),
    };
    let fits = |&(_, before, after): &(&str, &str, &str)| rest.starts_with(before) && rest.contains(after);
    let current = TEMPLATES.iter().rposition(fits);
    let mut chosen = current;
    choice(
        ui,
        "Template",
        &mut chosen,
        TEMPLATES.iter().enumerate().map(|(at, it)| (Some(at), it.0.to_owned())),
    );
    if let Some((_, before, after)) = chosen.filter(|_| chosen != current).map(|at| TEMPLATES[at]) {
        let condition = &rest[current.map_or(0, |at| TEMPLATES[at].1.len())..];
        let condition = condition.split(" leads to ").next().unwrap_or_default();
        let head = format!("{binders}{before}");
        let whole = format!("{head}{condition}{after}");
        let cursor = if condition.is_empty() { &head } else { &whole }.chars().count();
        widgets::type_at(ui.ctx(), Id::new((ui.id(), "Claim")), cursor..cursor);
        *claim = whole;
    }
    code.titled(ui, "Claim", claim, Syntax::Claim, "e.g. never Door.Alarm");
    hint(
        ui,
        "A condition names states as `Door.Alarm`, tracked beliefs as `Door.tries` and devices as `lock.commanded`. It is judged whenever the node has settled, unless it ends in `at every step`.",
    );
}

fn device(ui: &mut Ui, device: &mut Device) {
    let before = device.kind;
    choice(ui, "Kind", &mut device.kind, DeviceKind::ALL.map(|kind| (kind, kind.noun().to_owned())));
    if device.kind != before {
        device.safe = None;
    }
    if device.kind.is_actuator() {
        safe_state(ui, device);
        hint(ui, "Where it goes when the node starts, stops or meets a fault.");
    } else if device.safe.is_some() && ui.button("Clear its safe state").clicked() {
        device.safe = None;
    }
    section(ui, "In labels");
    let ways = [
        (device.triggers(), "As a trigger.", Ink::Trigger),
        (device.ways_to_read(), "In a guard, or after `when`.", Ink::Guard),
        (device.commands(), "As an action.", Ink::Action),
    ];
    for (words, meaning, ink) in ways.into_iter().filter(|(words, ..)| !words.is_empty()) {
        crib::entry(ui, &words.join("\n").replace('(', "(…)"), meaning, ink);
    }
}

fn safe_state(ui: &mut Ui, device: &mut Device) {
    let (dial, mut safe) = (device.kind.dial(), device.safe_state());
    let mut number = safe.and_then(DeviceState::amount).unwrap_or_default().get();
    let states = device.kind.commands().iter().map(|&(_, state)| (Some(state), state.to_string()));
    let dialled =
        dial.map(|dial| (Some(dial.target(Some(number))), format!("at a {}", dial.quantity.word())));
    choice(ui, "Safe state", &mut safe, states.chain(dialled));
    if let (Some(dial), Some(DeviceState::At(_))) = (dial, safe) {
        amount(ui, &format!("Safe {}", dial.quantity.word()), &mut number, dial.range.clone());
        safe = Some(dial.target(Some(number))).filter(|it| it.amount().is_some()).or(safe);
    }
    if safe != device.safe_state() {
        device.safe = safe;
    }
}

fn link(ui: &mut Ui, link: &mut Link, design: &Design) {
    let agents = || design.agents.iter().map(|agent| named(&agent.name));
    choice(ui, "From", &mut link.from, agents());
    choice(ui, "To", &mut link.to, agents());
    amount(ui, "Slots", &mut link.slots, 1..=64);
    hint(ui, "How many messages can wait in the link.");
    let ways = [
        (WhenFull::Forbid, "Forbid: one more is a fault"),
        (WhenFull::Drop, "Drop: the new message is lost"),
        (WhenFull::Replace, "Replace: the oldest is lost"),
    ];
    choice(ui, "When full", &mut link.when_full, worded(ways));
}

fn ends(ui: &mut Ui, arrow: &mut Arrow, states: &[String]) {
    let before = (arrow.from.clone(), arrow.to.clone());
    choice(ui, "From", &mut arrow.from, states.iter().map(named));
    let targets = states.iter().map(|state| (Some(state.clone()), state.clone()));
    choice(ui, "To", &mut arrow.to, targets.chain([(None, "Internal: stays in its state".to_owned())]));
    if before != (arrow.from.clone(), arrow.to.clone()) {
        (arrow.bend, arrow.via) = (None, Vec::new());
    }
}
