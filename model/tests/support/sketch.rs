//! Designs for tests, one element a line. States are declared by being mentioned, the first as the
//! initial one.
//!
//! ```text
//! message ping(n: 0..2)
//! list staff
//! resource tool 1
//! link A B 2
//! agent A
//!     device entrance TagReader
//!     belief x: 0..3 = 1
//!     Idle -> Busy: entrance.arrived / send ping(x) to B
//!     Busy: after 1s / x = 0
//!     idle Busy
//! property calm: never A.Busy
//! ```

use netwright_model::design::*;
use netwright_model::device::{DeviceKind, DeviceState};

pub fn sketch(text: &str) -> Design {
    let mut design = Design { name: "Sketch".to_owned(), ..Design::default() };
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let words: Vec<String> = rest.split(' ').map(str::to_owned).collect();
        let count = |at: usize| words.get(at).map_or(1, |word| word.parse().unwrap());
        match first {
            "message" => {
                let (name, fields) = halves(rest.trim_end_matches(')'), "(");
                design.messages.push(Message { name, fields, ..Message::default() });
            }
            "list" => design.lists.push(rest.to_owned()),
            "resource" => {
                design.resources.push(Resource { name: words[0].clone(), capacity: count(1), at: None })
            }
            "link" => {
                design.links.push(Link { from: words[0].clone(), to: words[1].clone(), slots: count(2) })
            }
            "agent" => design.agents.push(Agent { name: rest.to_owned(), ..Agent::default() }),
            "property" => {
                let (name, claim) = halves(rest, ": ");
                design.properties.push(Property { name, claim });
            }
            _ => agent_line(design.agents.last_mut().unwrap(), first, rest, line),
        }
    }
    design
}

fn halves(text: &str, separator: &str) -> (String, String) {
    let (left, right) = text.split_once(separator).unwrap_or((text, ""));
    (left.to_owned(), right.to_owned())
}

fn agent_line(agent: &mut Agent, first: &str, rest: &str, line: &str) {
    match first {
        "device" => {
            let (name, kind) = halves(rest, " ");
            let kind = DeviceKind::ALL.into_iter().find(|it| format!("{it:?}") == kind).unwrap();
            agent.devices.push(Device {
                name,
                kind,
                safe: kind.is_actuator().then_some(DeviceState::Locked),
                at: None,
            });
        }
        "belief" => {
            let (name, declared) = halves(rest, ": ");
            let (ty, initial) = halves(&declared, " = ");
            agent.beliefs.push(Belief { name, ty, initial });
        }
        "state" => _ = state(agent, rest),
        "idle" => state(agent, rest).kind = StateKind::Idle,
        "final" => state(agent, rest).kind = StateKind::Final,
        _ => {
            let (ends, label) = halves(line, ": ");
            let (from, to) = halves(&ends, " -> ");
            let to = Some(to).filter(|to| !to.is_empty());
            [&from].into_iter().chain(&to).for_each(|name| _ = state(agent, name));
            agent.transitions.push(Arrow { from, to, label, bend: None });
        }
    }
}

fn state<'a>(agent: &'a mut Agent, name: &str) -> &'a mut State {
    if agent.states.is_empty() {
        agent.initial = name.to_owned();
    }
    if !agent.states.iter().any(|state| state.name == name) {
        agent.states.push(State { name: name.to_owned(), ..State::default() });
    }
    agent.states.iter_mut().find(|state| state.name == name).unwrap()
}
