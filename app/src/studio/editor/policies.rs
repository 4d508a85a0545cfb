//! The fields of behaviours and policies.

use std::collections::BTreeSet;
use std::convert::Infallible;

use egui::Ui;
use netwright_model::design::{Behaviour, Design, Policy, Priority};
use netwright_model::id::{BehaviourId, PolicyId, with_ids};

use crate::studio::field;
use crate::studio::widgets::{Sign, choice, cost, hint, section, toggles};

/// The tasks and the resources that a design's behaviours and policies speak of.
fn vocabulary(design: &Design) -> [BTreeSet<&str>; 2] {
    let behaviours = design.agents.iter().flat_map(|it| &it.behaviours).map(|it| [&it.tasks, &it.resources]);
    let all = behaviours.chain(design.policies.iter().map(|it| [&it.tasks, &it.resources]));
    [0, 1].map(|at| all.clone().flat_map(|lists| lists[at]).map(String::as_str).collect())
}

fn words(ui: &mut Ui, title: &str, noun: &str, chosen: &mut Vec<String>, known: BTreeSet<&str>) {
    if known.is_empty() && chosen.is_empty() {
        section(ui, title);
    }
    toggles(ui, title, chosen, known);
    let name = format!("New {noun}");
    let typed = field::value(ui, &name, &format!("{name}, in any words"), "", |it| {
        Ok::<_, Infallible>(it.to_owned())
    });
    chosen.extend(
        typed.filter(|word| !word.is_empty() && !chosen.contains(word)).into_iter().collect::<Vec<_>>(),
    );
}

/// `all` are its agent's behaviours.
pub fn behaviour(ui: &mut Ui, all: &mut [Behaviour], id: BehaviourId, design: &Design) -> Option<()> {
    hint(ui, "One way for the agent to work. In a guard, its name is true while it is in force.");
    let Behaviour { under, tasks, resources, power, per_message, .. } = all.get_mut(id.index())?;
    let before = under.clone();
    toggles(ui, "In force under", under, design.policies.iter().map(|it| it.name.as_str()));
    if design.policies.is_empty() {
        hint(ui, "Policies choose among behaviours. Add one under Outline.");
    }
    let [known_tasks, known_resources] = vocabulary(design);
    words(ui, "Does", "task", tasks, known_tasks);
    words(ui, "Uses", "resource", resources, known_resources);
    ui.add_space(6.0);
    cost(ui, "Power: the cost of an hour", power);
    cost(ui, "The cost of a message", per_message);
    // Under a policy, an agent has one behaviour.
    let gained: Vec<_> = under.iter().filter(|it| !before.contains(it)).cloned().collect();
    for (_, other) in all.iter_mut().enumerate().filter(|(at, _)| *at != id.index()) {
        other.under.retain(|policy| !gained.contains(policy));
    }
    Some(())
}

pub fn policy(ui: &mut Ui, design: &mut Design, id: PolicyId, known: &Design) -> Option<()> {
    let Policy { priority, tasks, resources, power_limit, .. } = design.policies.get_mut(id.index())?;
    choice(ui, "Ranks candidates by", priority, Priority::ALL.map(|it| (it, it.words().to_owned())));
    let [known_tasks, known_resources] = vocabulary(known);
    words(ui, "Needs done", "task", tasks, known_tasks);
    words(ui, "Allows", "resource", resources, known_resources);
    let mut is_limited = power_limit.is_some();
    if ui.checkbox(&mut is_limited, "Limit the behaviours' power").changed() {
        *power_limit = is_limited.then_some(1.0);
    }
    power_limit.iter_mut().for_each(|limit| cost(ui, "Power limit", limit));

    let policy = design.policies.get(id.index())?.clone();
    for (agent, present) in design.adopted(&policy) {
        let (drawn, mut chosen) = (design.agent(agent)?, present);
        if drawn.behaviours.len() > 1 {
            let behaviours = with_ids(&drawn.behaviours).map(|(id, it)| (id, it.name.clone()));
            choice(ui, &format!("Behaviour in {}", drawn.name), &mut chosen, behaviours);
        }
        if chosen != present {
            design.adopt(&policy.name, &vec![(agent, chosen)]);
        }
    }
    if let Some(misfit) = design.misfit(&policy, &design.adopted(&policy)) {
        Sign::Doubtful.line(ui, &format!("What is in force does not fit this policy: {misfit}."));
    }
    hint(
        ui,
        "A belief of the type `policy` says which is in force, and an action can set it. Without one, the first is.",
    );
    Some(())
}
