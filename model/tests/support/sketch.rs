//! Designs for tests, one element a line. A state is declared by being mentioned, within the current
//! machine or plan; the first in each is its initial state.
//!
//! ```text
//! constant most = 3
//! message ping(n: 0..2)          also: request ping(…)
//! list staff                     also: schedule, input, person, policy
//! resource tool 1
//! link A B 2 Drop
//! agent A 3
//!     device entrance TagReader
//!     belief x: 0..3 = 1         also: shared x: …
//!     reasoner net: Network(…)
//!     behaviour quick: P Q       in force under these policies
//!     inside Busy: One Two
//!     entry Busy: x = 0          also: exit, defer, ignore
//!     Idle -> Busy: entrance.arrived / send ping(x) to B
//!     Busy: after 1s / x = 0
//!     idle Busy                  also: state, final, failed
//!     machine Other
//!     achieve warm: x > 2        also: perform, maintain
//!     with initial               also: drop C, priority N, cost N, inhibits G, settle D, retry D
//!     plan Heat for warm: x < 1
//! property calm: never A[1].Busy
//! ```

use netwright_model::design::*;
use netwright_model::device::{DeviceKind, DeviceState};

pub fn sketch(text: &str) -> Design {
    let mut design = Design { name: "Sketch".to_owned(), ..Design::default() };
    let mut region = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let words: Vec<String> = rest.split(' ').map(str::to_owned).collect();
        let count = |at: usize| words.get(at).map_or(1, |word| word.parse().unwrap());
        match first {
            "constant" => {
                let (name, value) = halves(rest, " = ");
                design.constants.push(Constant { name, value });
            }
            "message" | "request" => {
                let (name, fields) = halves(rest.strip_suffix(')').unwrap_or(rest), "(");
                let performative =
                    if first == "request" { Performative::Request } else { Performative::Inform };
                design.messages.push(Message { name, fields, performative });
            }
            "list" => design.lists.push(rest.to_owned()),
            "schedule" => design.schedules.push(rest.to_owned()),
            "input" => design.inputs.push(rest.to_owned()),
            "person" => design.people.push(rest.to_owned()),
            "policy" => design.policies.push(Policy { name: rest.to_owned(), ..Policy::default() }),
            "resource" => {
                design.resources.push(Resource { name: words[0].clone(), capacity: count(1), at: None })
            }
            "link" => {
                let when_full = words.get(3).map_or(WhenFull::Forbid, |word| {
                    if word == "Drop" { WhenFull::Drop } else { WhenFull::Replace }
                });
                design.links.push(Link {
                    bend: None,
                    slots: count(2),
                    when_full,
                    ..Link::new(words[0].clone(), words[1].clone())
                });
            }
            "agent" => {
                region.clear();
                design.agents.push(Agent { name: words[0].clone(), instances: count(1), ..Agent::default() });
            }
            "property" => {
                let (name, claim) = halves(rest, ": ");
                design.properties.push(Property { name, claim });
            }
            _ => agent_line(design.agents.last_mut().unwrap(), &mut region, first, rest, line),
        }
    }
    design
}

fn halves(text: &str, separator: &str) -> (String, String) {
    let (left, right) = text.split_once(separator).unwrap_or((text, ""));
    (left.to_owned(), right.to_owned())
}

fn agent_line(agent: &mut Agent, region: &mut String, first: &str, rest: &str, line: &str) {
    let (name, text) = halves(rest, ": ");
    match first {
        "device" => {
            let (name, kind) = halves(rest, " ");
            let kind = DeviceKind::ALL.into_iter().find(|it| format!("{it:?}") == kind).unwrap();
            agent.devices.push(Device {
                name,
                kind,
                safe: match kind {
                    DeviceKind::Lock => Some(DeviceState::Locked),
                    _ => kind.dial().map(|dial| dial.target(Some(7.0))),
                },
                at: None,
            });
        }
        "belief" | "shared" => {
            let (ty, initial) = halves(&text, " = ");
            agent.beliefs.push(Belief { name, ty, initial, shared: first == "shared", reasoner: None });
        }
        "reasoner" => {
            let file = format!(
                "(version: 1, agents: [(name: \"\", beliefs: [(name: \"{name}\", reasoner: {text})])])"
            );
            agent.beliefs.append(&mut Design::parse(&format!("Design{file}")).unwrap().0.agents[0].beliefs);
        }
        "behaviour" => {
            let under = text.split_whitespace().map(str::to_owned).collect();
            agent.behaviours.push(Behaviour { name, under, ..Behaviour::default() });
        }
        "perform" => agent.goals.push(Goal { name, ..Goal::default() }),
        "achieve" => {
            agent.goals.push(Goal { name, kind: GoalKind::Achieve, condition: text, ..Goal::default() })
        }
        "maintain" => {
            agent.goals.push(Goal { name, kind: GoalKind::Maintain, condition: text, ..Goal::default() })
        }
        "with" => goal_option(agent.goals.last_mut().unwrap(), halves(rest, " ")),
        "plan" => {
            let (name, goal) = halves(&name, " for ");
            region.clone_from(&name);
            agent.plans.push(Plan { name, goal, context: text, ..Plan::default() });
        }
        "machine" => {
            region.clone_from(&name);
            agent.machines.push(Machine { name, ..Machine::default() });
        }
        "inside" => {
            state(agent, region, &name);
            text.split(' ').for_each(|inner| _ = state(agent, &name, inner));
        }
        "entry" => state(agent, region, &name).entry = text,
        "exit" => state(agent, region, &name).exit = text,
        "defer" => state(agent, region, &name).defer.push(text),
        "ignore" => state(agent, region, &name).ignore.push(text),
        "state" => _ = state(agent, region, rest),
        "idle" => state(agent, region, rest).kind = StateKind::Idle,
        "final" => state(agent, region, rest).kind = StateKind::Final,
        "failed" => state(agent, region, rest).kind = StateKind::Failed,
        _ => {
            let (ends, label) = halves(line, ": ");
            let (from, to) = halves(&ends, " -> ");
            let to = Some(to).filter(|to| !to.is_empty());
            [&from].into_iter().chain(&to).for_each(|name| _ = state(agent, region, name));
            agent.transitions.push(Arrow { from, to, label, ..Arrow::default() });
        }
    }
}

fn goal_option(goal: &mut Goal, (option, value): (String, String)) {
    match option.as_str() {
        "initial" => goal.initial = true,
        "drop" => goal.drop = value,
        "priority" => goal.priority = value.parse().unwrap(),
        "cost" => goal.cost = value.parse().unwrap(),
        "inhibits" => goal.inhibits.push(value),
        "settle" => goal.settle = value,
        "retry" => goal.retry = value,
        other => panic!("{other}"),
    }
}

fn state<'a>(agent: &'a mut Agent, within: &str, name: &str) -> &'a mut State {
    if !agent.states.iter().any(|state| state.name == name) {
        let initials = (agent.machines.iter_mut().map(|it| (it.name.as_str(), &mut it.initial)))
            .chain(agent.plans.iter_mut().map(|it| (it.name.as_str(), &mut it.initial)))
            .chain(agent.states.iter_mut().map(|it| (it.name.as_str(), &mut it.initial)))
            .chain([("", &mut agent.initial)]);
        for (_, initial) in initials.filter(|(owner, initial)| *owner == within && initial.is_empty()) {
            *initial = name.to_owned();
        }
        agent.states.push(State { name: name.to_owned(), within: within.to_owned(), ..State::default() });
    }
    agent.states.iter_mut().find(|state| state.name == name).unwrap()
}
