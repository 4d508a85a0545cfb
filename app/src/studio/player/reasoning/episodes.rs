//! The recognisers' events and situations, and the plans that ran, as lanes on the frames' clock.

use std::collections::BTreeMap;

use netwright_model::design::{Agent, Design, Holder, Plan};
use netwright_model::id::{PlanId, with_ids};
use netwright_model::label::{Mention, Role};
use netwright_model::program::reasoner::Method;
use netwright_model::program::{AgentMap, Program};
use netwright_runtime::reasoning::Mind;
use netwright_runtime::reasoning::situations::Event;

use super::minds::Held;
use crate::studio::player::frames::Frame;

/// A live frame is dated by the log, a little after the event that it follows from.
const SLACK: i64 = 250;

/// In milliseconds. What a node remembers may be from before its clock began.
pub type Time = i64;

pub struct Episodes {
    pub now: Time,
    /// The first frame's time. On a live node, a plan that ran then may have begun before.
    pub watched_from: Time,
    /// For each instance that has a recogniser, or runs a plan that names a situation.
    pub groups: Vec<Group>,
}

#[derive(Default)]
pub struct Group {
    pub title: String,
    /// By their kinds.
    pub events: BTreeMap<String, Vec<Mark>>,
    /// By their names and keys.
    pub situations: BTreeMap<String, Vec<Episode>>,
    pub plans: Vec<(String, Vec<Span>)>,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub kind: String,
    pub at: Time,
    /// With its key and its value.
    pub words: String,
    pub is_synthetic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub start: Time,
    pub end: Option<Time>,
}

pub struct Episode {
    /// As in "fire at store in Fire.watch".
    pub title: String,
    /// On the minds' clock, so that it tells this one from others even if the frames' clock is set.
    pub began: u64,
    pub span: Span,
    pub causes: Vec<Mark>,
    /// The plans that it started, each with its start.
    pub plans: Vec<(String, Time)>,
}

/// The runs of one instance's plan.
struct Runs<'a> {
    instance: usize,
    agent: &'a Agent,
    plan: &'a Plan,
    title: String,
    spans: Vec<Span>,
}

impl<'a> Runs<'a> {
    fn of(at: usize, instance: &AgentMap, agent: &'a Agent, frames: &[Frame]) -> Vec<Self> {
        let nesting = agent.nesting();
        let runs = |(id, plan): (PlanId, &'a Plan)| {
            let states = nesting.inside(Holder::Plan(id)).filter_map(|it| instance.states.get(it.index()));
            let (places, mut spans): (Vec<_>, Vec<Span>) = (states.map(|it| it.place).collect(), Vec::new());
            for frame in frames {
                let (runs, time) =
                    (places.iter().any(|&it| frame.marking.is_marked(it)), frame.millis.cast_signed());
                match spans.last_mut().filter(|last| last.end.is_none()) {
                    Some(last) if !runs => last.end = Some(time),
                    None if runs => spans.push(Span { start: time, end: None }),
                    _ => {}
                }
            }
            Self { instance: at, agent, plan, title: format!("{}.{}", instance.name, plan.name), spans }
        };
        with_ids(&agent.plans).map(runs).collect()
    }

    /// Whether its context or its goal's condition reads the situation of a belief, given by its path.
    fn names(&self, situation: &str, paths: &[&str]) -> bool {
        let goal = self.agent.goals.iter().filter(|it| it.name == self.plan.goal).map(|it| &it.condition);
        let is_it = |it: Mention| match &it.role {
            Role::PartOf(whole) => {
                it.name.text == situation && paths.contains(&whole.trim_end_matches(".keys"))
            }
            _ => false,
        };
        goal.chain([&self.plan.context]).flat_map(|text| Mention::in_value(text)).any(is_it)
    }
}

impl Episodes {
    /// `None` if there is no recogniser.
    pub fn of(design: &Design, program: &Program, held: &Held, frames: &[Frame]) -> Option<Self> {
        held.minds.iter().find(|(_, mind)| matches!(mind, Mind::Recogniser(_)))?;
        let time = |at: u64| at.wrapping_add(held.frames_now).wrapping_sub(held.now).cast_signed();
        let mark = |event: &Event<String>| {
            let value = event.value.map(|it| format!(", value {it}")).unwrap_or_default();
            let words = format!("{} at {}{value}", event.kind, event.key.text);
            Mark {
                kind: event.kind.clone(),
                at: time(event.at),
                words,
                is_synthetic: !event.causes.is_empty(),
            }
        };
        let instances = program.agents.iter().enumerate();
        let runs = instances.filter_map(|(at, it)| Some(Runs::of(at, it, design.agent(it.agent)?, frames)));
        let runs: Vec<_> = runs.flatten().filter(|it| !it.spans.is_empty()).collect();
        let mut groups = BTreeMap::<usize, Group>::new();
        for (id, mind) in &held.minds {
            let (Mind::Recogniser(recogniser), Some(drawn)) =
                (mind, &program.open_beliefs.get(id.index())?.reasoner)
            else {
                continue;
            };
            let (owner, timeline) = (drawn.instance.index(), recogniser.timeline());
            let lateness =
                if let Method::Recogniser(it) = &drawn.method { it.lateness.cast_signed() } else { 0 };
            let shared = format!("{}.{}", design.agent(program.agents[owner].agent)?.name, drawn.name);
            let events =
                timeline.events.iter().chain(timeline.episodes.iter().flat_map(|(it, _)| &it.causes));
            for event in events.map(|it| mark(it)) {
                let lane = groups.entry(owner).or_default().events.entry(event.kind.clone()).or_default();
                lane.extend((!lane.contains(&event)).then_some(event));
            }
            for (beginning, end) in &timeline.episodes {
                let (lane, span) =
                    (mark(beginning).words, Span { start: time(beginning.at), end: end.map(time) });
                let mut plans = Vec::new();
                for it in &runs {
                    let paths = [&shared[..], if it.instance == owner { &drawn.name } else { &shared }];
                    // One that does not name it may have been posted by a transition that does.
                    let last = match it.names(&beginning.kind, &paths) {
                        true => span.end.unwrap_or(Time::MAX),
                        false if it.instance == owner => span.start,
                        false => continue,
                    };
                    let window = span.start - SLACK..=last.saturating_add(lateness).saturating_add(SLACK);
                    for run in it.spans.iter().filter(|run| window.contains(&run.start)) {
                        plans.push((it.title.clone(), run.start));
                        groups.entry(it.instance).or_default();
                    }
                }
                let (title, causes) = (format!("{lane} in {}", program.title_of(drawn)), &beginning.causes);
                let causes = causes.iter().map(|it| mark(it)).collect();
                let episode = Episode { title, began: beginning.at, span, causes, plans };
                groups.entry(owner).or_default().situations.entry(lane).or_default().push(episode);
            }
        }
        for (instance, group) in &mut groups {
            group.title.clone_from(&program.agents[*instance].name);
            let own = runs.iter().filter(|it| it.instance == *instance);
            group.plans = own.map(|it| (it.plan.name.clone(), it.spans.clone())).collect();
        }
        let watched_from = frames.first()?.millis.cast_signed();
        Some(Self {
            watched_from,
            now: held.frames_now.cast_signed(),
            groups: groups.into_values().collect(),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = (&Group, &Episode)> {
        self.groups.iter().flat_map(|group| group.situations.values().flatten().map(move |it| (group, it)))
    }
}
