//! What a designer can see of a run, read from the interpreter and from a marking in the same words.

use std::collections::BTreeSet;

use netwright_model::design::Element;
use netwright_model::id::{InstanceId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{BeliefMap, PlaceKind, Program, VariableId};

use crate::designs::tree::Tree;
use crate::interpreter::world::{Stage, World};

fn instance(name: &str, states: &[String], beliefs: &[String], goals: &[String]) -> String {
    format!("{name}: {} ({}) ({}); ", states.join(" "), beliefs.join(" "), goals.join(" "))
}

pub fn of_world(tree: &Tree, world: &World) -> String {
    let mut view = String::new();
    for (&who, mind) in &world.minds {
        let agent = &tree.agents[who.agent];
        let active: BTreeSet<usize> = mind.leaves.values().flat_map(|&leaf| agent.outwards(leaf)).collect();
        let states: Vec<String> = active.iter().map(|state| format!("S{state}")).collect();
        let tracked = mind.beliefs.iter().zip(&agent.beliefs).filter(|(_, belief)| !belief.ty.is_open());
        let mut beliefs: Vec<String> = tracked.map(|(value, _)| value.text(tree)).collect();
        for device in agent.devices() {
            let states = match device {
                "contact" => [mind.contact, None],
                "lock" => [Some(mind.commanded), mind.reported],
                _ => [None; 2],
            };
            beliefs.extend(states.into_iter().flatten().map(str::to_owned));
            beliefs.extend((agent.heeds_offline == Some(device)).then(|| mind.is_offline.to_string()));
        }
        let stage = |stage: &Stage| match stage {
            Stage::Idle => "idle",
            Stage::Choosing => "choosing",
            Stage::Running(_) | Stage::Failing(_) | Stage::Ended(_) => "running",
            Stage::Settling => "settling",
            Stage::Resting => "resting",
        };
        let goals: Vec<String> = mind.stages.iter().map(|it| stage(it).to_owned()).collect();
        view += &instance(&tree.name(who), &states, &beliefs, &goals);
    }
    view
}

/// The variables of an instance's devices, each commanded state before the reported one.
fn device_variables(program: &Program, instance: InstanceId) -> Vec<VariableId> {
    let mut found = Vec::new();
    for (id, variable) in with_ids(&program.variables) {
        let Some(origin) = variable.values.first().map(|(_, place)| program.places[place.index()]) else {
            continue;
        };
        if let (Element::Device(_, device), PlaceKind::Belief) = (origin.element, origin.kind)
            && origin.instance == Some(instance)
        {
            found.push((device, program.roles.iter().all(|role| role.commanded != Some(id)), id));
        }
    }
    found.sort();
    found.into_iter().map(|(_, _, id)| id).collect()
}

pub fn of_marking(program: &Program, marking: &Marking) -> String {
    let tracked =
        |maps: &[BeliefMap]| -> Vec<_> { maps.iter().filter_map(|it| it.source.tracked()).collect() };
    let values = |variables: Vec<VariableId>| -> Vec<String> {
        variables.into_iter().map(|variable| program.value(variable, marking).to_string()).collect()
    };
    let views = with_ids(&program.agents).map(|(id, agent)| {
        let states: Vec<String> = agent.active_states(marking).map(|(_, name)| name.to_owned()).collect();
        let beliefs = values([tracked(&agent.beliefs), device_variables(program, id)].concat());
        // The manual does not say at which step a plan's end shows in its goal.
        let goals = values(tracked(&agent.goals))
            .join(" ")
            .replace("succeeded", "running")
            .replace("failed", "running");
        instance(&agent.name, &states, &beliefs, &[goals])
    });
    views.collect()
}
