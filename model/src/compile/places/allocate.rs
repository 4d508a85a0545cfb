//! Allocates the places that outlast a step.

use std::collections::{BTreeMap, BTreeSet};

use super::traffic::senders;
use super::*;
use crate::compile::graph::Graph;
use crate::compile::{levels, review};
use crate::design::{self, Design, Element};
use crate::id::{DeviceId, GoalId, StateId, with_ids};
use crate::program::placement::Owner;
use crate::program::reasoner::{Method, Reasoner};
use crate::program::{Digest, OpenId, PlaceKind};
use crate::resolve::{Action, Arrow, Behaviour, Body, Resolved, Shape, Trigger};

pub struct Allocator<'a> {
    pub design: &'a Design,
    pub resolved: &'a Resolved,
    pub graph: &'a mut Graph,
    pub traffic: &'a Traffic,
    pub places: Places,
    /// The devices whose reports some property reads.
    watched: BTreeSet<Ref>,
    roles: usize,
}

/// The instance whose places are being allocated.
#[derive(Clone, Copy)]
struct Subject<'a> {
    id: InstanceId,
    name: &'a Value,
    drawn: &'a design::Agent,
    shape: &'a Shape,
    behaviour: &'a Behaviour,
}

impl Places {
    /// Incomplete if the graph has become full.
    pub fn allocate(
        design: &Design,
        resolved: &Resolved,
        traffic: &Traffic,
        homes: Homes,
        graph: &mut Graph,
    ) -> Self {
        let places = Self::for_the_node(design, resolved, homes, graph);
        let mut watched = BTreeSet::new();
        for case in resolved.properties.iter().flat_map(|property| &property.cases) {
            [&case.condition, &case.outcome]
                .iter()
                .for_each(|expr| expr.for_each_read(&mut |&read| _ = watched.insert(read)));
        }
        let mut allocator = Allocator { design, resolved, graph, traffic, places, watched, roles: 0 };
        for (id, &ends) in traffic.keys().enumerate() {
            if !allocator.graph.is_full() {
                let channel = allocator.channel(id.into(), ends);
                allocator.places.channels.insert(ends, channel);
            }
        }
        for (instance, _) in with_ids(&resolved.instances) {
            if !allocator.graph.is_full() {
                allocator.instance(instance);
            }
        }
        let Allocator { mut places, graph, .. } = allocator;
        let borrowers = |own: &InstancePlaces| {
            own.copies.len() + own.inputs.len() + own.gates.len() + usize::from(own.due.is_some())
        };
        let borrowers = places.instances.iter().map(borrowers).sum::<usize>()
            + places.channels.len()
            + places.resources.len();
        places.quiet_tokens = borrowers.max(1) as Tokens;
        graph.places[places.quiet.index()].initial = places.quiet_tokens;
        places
    }

    fn for_the_node(design: &Design, resolved: &Resolved, homes: Homes, graph: &mut Graph) -> Self {
        let [start, ready, quiet] = [("start", 1), ("ready", 0), ("quiet", 0)]
            .map(|(name, tokens)| graph.place(name.to_owned(), PlaceKind::Bookkeeping, tokens));
        [ready, quiet].iter().for_each(|place| graph.places[place.index()].owner = Owner::Everyone);
        let mut schedules = BTreeMap::new();
        for (id, name) in with_ids(&design.schedules) {
            for node in homes.of_schedule(resolved, id) {
                (graph.element, graph.owner) = (Element::Schedule(id), Owner::Node(node));
                schedules.insert((id, node), graph.flag(&format!("{name}{}", homes.on(node))));
            }
        }
        let resource = |(id, design::Resource { name, capacity, .. }): (_, &design::Resource)| {
            (graph.element, graph.owner) =
                (Element::Resource(id), Owner::Node(homes.of_resource(resolved, id)[0]));
            ResourcePlaces {
                free: graph.place(format!("{name} free"), PlaceKind::Resource, (*capacity).into()),
                taken: graph.place(format!("{name} taken"), PlaceKind::Bookkeeping, 0),
                contested: graph.flag(&format!("{name} contested")),
            }
        };
        Self {
            start,
            ready,
            quiet,
            quiet_tokens: 0,
            schedules,
            resources: with_ids(&design.resources).map(resource).collect(),
            homes,
            instances: Vec::new(),
            feeds: BTreeMap::new(),
            crossings: Vec::new(),
            channels: BTreeMap::new(),
            subscribers: BTreeMap::new(),
            open_beliefs: Vec::new(),
            open_homes: Vec::new(),
            timers: Vec::new(),
            questions: Vec::new(),
        }
    }
}

impl Allocator<'_> {
    fn instance(&mut self, id: InstanceId) {
        let instance = self.resolved.instance(id);
        let (agent, behaviour) = (instance.agent, &instance.behaviour);
        let it = Subject {
            id,
            name: &instance.name,
            drawn: &self.design.agents[agent.index()],
            shape: &self.resolved.agent_of(id).shape,
            behaviour,
        };
        let mut reads = BTreeSet::new();
        behaviour.expressions().for_each(|expr| expr.for_each_read(&mut |&read| _ = reads.insert(read)));
        (self.graph.element, self.graph.instance) = (Element::Agent(agent), Some(id));
        self.graph.owner = Owner::Node(self.places.homes.of(id));

        let mut own = InstancePlaces::default();
        self.states(it, &mut own);
        own.beliefs = with_ids(&it.drawn.beliefs).map(|(belief, _)| self.belief(id, belief, "")).collect();
        for &read in &reads {
            if let Ref::Belief(owner, belief) = read
                && owner != id
            {
                let copy = self.belief(owner, belief, &format!(" as {} has it", it.name));
                let of = self.resolved.instance(owner);
                let name = &self.design.agents[of.agent.index()].beliefs[belief.index()].name;
                let is_stale = match self.places.homes.are_apart(owner, id) {
                    true => self.feed((owner, belief), id, copy),
                    false => self.graph.flag(&format!("{} has news of {}.{name}", it.name, of.name)),
                };
                own.copies.insert((owner, belief), (copy, is_stale));
                self.places.subscribers.entry((owner, belief)).or_default().push(id);
            }
        }
        own.devices =
            with_ids(&it.drawn.devices).map(|(device, _)| self.device(it, device, &reads)).collect();
        own.goals = with_ids(&it.drawn.goals).map(|(goal, _)| self.goal(it, goal)).collect();
        self.graph.element = Element::Agent(agent);
        own.tried = it
            .drawn
            .plans
            .iter()
            .map(|plan| self.graph.flag(&format!("{}.{} tried", it.name, plan.name)))
            .collect();
        self.questions(it, &mut own);
        self.mail(it, &reads, &mut own);
        self.resources(it, &mut own);
        let rules = review::rules(it.drawn, behaviour, &own);
        own.due = (!rules.is_empty()).then(|| self.waiting(&format!("{} due", it.name), rules));
        self.places.instances.push(own);
        self.places.instances[id.index()].levels = levels::allocate(self.graph, &self.places, id, instance);
    }

    fn timer(&mut self, millis: u64) -> TimerId {
        self.places.timers.push(Timer { millis });
        TimerId::from(self.places.timers.len() - 1)
    }

    fn states(&mut self, it: Subject, own: &mut InstancePlaces) {
        let initial: BTreeSet<StateId> = it.shape.starting_states().collect();
        own.regions = it
            .shape
            .regions
            .iter()
            .map(|region| self.body(it, &region.body, region.plan.is_some(), &initial))
            .collect();
        let inner: Vec<_> =
            it.shape.states.iter().map(|state| self.body(it, &state.inner, true, &initial)).collect();
        let mut timed: BTreeMap<StateId, BTreeMap<u64, Vec<&Arrow>>> = BTreeMap::new();
        for arrow in &it.behaviour.arrows {
            if let Trigger::After(millis) = arrow.trigger {
                timed.entry(arrow.from).or_default().entry(millis).or_default().push(arrow);
            }
        }
        for (id, state) in with_ids::<StateId, _>(&it.shape.states) {
            let value = Value::symbol(&it.drawn.states[id.index()].name);
            let among =
                state.parent.map_or(own.regions[state.region.index()], |parent| inner[parent.index()]);
            let Some((among, place)) =
                among.and_then(|among| Some((among, self.graph.place_of(among.variable, &value)?)))
            else {
                continue;
            };
            self.graph.places[place.index()].origin.element =
                Element::State(self.resolved.instance(it.id).agent, id);
            let timer = |(millis, arrows): (u64, Vec<&Arrow>)| {
                let always_leaves =
                    arrows.iter().all(|it| it.to.is_some()) && arrows.iter().any(|it| it.guard.expr.is(true));
                let spent = (!always_leaves)
                    .then(|| self.graph.flag(&format!("{}.{value} after {millis}ms spent", it.name)));
                TimerPlaces { id: self.timer(millis), millis, spent }
            };
            let timers = timed.remove(&id).into_iter().flatten().map(timer).collect();
            own.states.push(StatePlaces { place, value, among, inner: inner[id.index()], timers });
        }
    }

    fn body(
        &mut self,
        it: Subject,
        body: &Body,
        can_be_inactive: bool,
        initial: &BTreeSet<StateId>,
    ) -> Option<BodyPlaces> {
        let value = |state: &StateId| Value::symbol(&it.drawn.states[state.index()].name);
        let first = body
            .initial
            .map(|state| if initial.contains(&state) { value(&state) } else { Value::symbol(INACTIVE) })?;
        let values =
            body.states.iter().map(value).chain(can_be_inactive.then(|| Value::symbol(INACTIVE))).collect();
        let variable = self.graph.variable(&it.name.to_string(), PlaceKind::State, values, Some(&first));
        let inactive = can_be_inactive.then(|| self.graph.nth(variable, body.states.len()));
        if let Some(place) = inactive.map(|place| &mut self.graph.places[place.index()]) {
            // An agent has one of these for each plan and each state that holds others.
            let holder = &it.drawn.states[body.initial?.index()].within;
            place.name = format!("{}.{holder} {INACTIVE}", it.name);
            place.origin.kind = PlaceKind::Bookkeeping;
        }
        Some(BodyPlaces { variable, inactive })
    }

    /// `copy` ends the name of a subscriber's copy.
    fn belief(&mut self, owner: InstanceId, id: BeliefId, copy: &str) -> Source {
        let instance = self.resolved.instance(owner);
        let (drawn, ty) = (
            &self.design.agents[instance.agent.index()].beliefs[id.index()],
            &self.resolved.agent_of(owner).beliefs[id.index()],
        );
        let (name, initial) =
            (format!("{}.{}{copy}", instance.name, drawn.name), &instance.initial[id.index()]);
        self.graph.element = Element::Belief(instance.agent, id);
        if ty.is_open() || self.graph.is_full() {
            // A copy has its original's key, so that both start from what was learned, unless it is on another node.
            let apart = if self.graph.owner == Owner::Node(self.places.homes.of(owner)) { "" } else { copy };
            let method = instance.behaviour.reasoners[id.index()].as_ref().map(|it| &it.method);
            let shape = method.map_or_else(|| Digest::of(initial), Method::shape);
            let key = format!("{}.{}: {} = {shape}{apart}", instance.name, drawn.name, ty.spelt(self.design));
            let reasoner = method.filter(|_| copy.is_empty()).map(|method| Reasoner {
                instance: owner,
                name: drawn.name.clone(),
                method: method.clone(),
                timer: method.needs_timer().then(|| self.timer(0)),
            });
            self.places.open_beliefs.push(OpenBelief { key, initial: initial.clone(), reasoner });
            self.places.open_homes.push(self.places.homes.of(self.graph.instance.unwrap_or(owner)));
            return Source::Open(OpenId::from(self.places.open_beliefs.len() - 1));
        }
        Source::Tracked(self.graph.variable(
            &name,
            PlaceKind::Belief,
            ty.values(self.resolved),
            Some(initial),
        ))
    }

    fn device(&mut self, it: Subject, id: DeviceId, reads: &BTreeSet<Ref>) -> DevicePlaces {
        let (device, instance) = (&it.drawn.devices[id.index()], self.resolved.instance(it.id));
        let name = format!("{}{}", device.name, instance.suffix);
        self.graph.element = Element::Device(instance.agent, id);
        let mut track = |word: &str, values: Vec<Value>, first: Value| {
            self.graph.variable(&format!("{name}.{word}"), PlaceKind::Belief, values, Some(&first))
        };
        let is_read = |read: Ref| reads.contains(&read) || self.watched.contains(&read);
        let reported = is_read(Ref::Reported(it.id, id)).then(|| {
            let states = [DeviceState::Unknown].iter().chain(device.kind.reports()).copied();
            track("reported", states.map(state_value).collect(), state_value(DeviceState::Unknown))
        });
        let offline = is_read(Ref::Offline(it.id, id))
            .then(|| track("offline", [false, true].map(Value::Bool).into(), Value::Bool(false)));
        let commanded = device.safe_state().map(|safe| {
            track("commanded", device.kind.commanded_states().map(state_value).collect(), state_value(safe))
        });
        let readings = device.kind.readings().iter().copied();
        let heeded =
            readings.filter(|&quantity| reads.contains(&Ref::Reading(it.id, id, quantity))).collect();
        let actuator = commanded.map(|commanded| {
            let listening = it
                .behaviour
                .arrows
                .iter()
                .filter(|arrow| matches!(arrow.trigger, Trigger::Ended { device, .. } if device == id));
            let regions: BTreeSet<_> =
                listening.map(|arrow| Some(it.shape.state(arrow.from).region)).chain([None]).collect();
            let Waiting { variable: command, none: idle, places } =
                self.waiting(&format!("{name} command"), regions);
            let awaited = places.iter().filter_map(|(region, place)| Some(((*region)?, *place))).collect();
            Actuator { commanded, command, idle, unheard: places[&None], awaited }
        });
        self.roles += 1;
        DevicePlaces { role: RoleId::from(self.roles - 1), reported, offline, heeded, actuator }
    }

    fn goal(&mut self, it: Subject, id: GoalId) -> GoalPlaces {
        let (drawn, goal) = (&it.drawn.goals[id.index()], &it.behaviour.goals[id.index()]);
        let name = format!("{}.{}", it.name, drawn.name);
        self.graph.element = Element::Goal(self.resolved.instance(it.id).agent, id);
        let stages = ["idle", "choosing", "running", "succeeded", "failed", "settling", "resting"];
        let (stage, [idle, choosing, running, succeeded, failed, settling, resting]) =
            self.graph.stages(&name, PlaceKind::Belief, stages);
        let mut posts = BTreeMap::new();
        for (state, ..) in
            it.behaviour.actions().filter(|(.., action)| matches!(action, Action::Post(goal) if *goal == id))
        {
            posts.entry(it.shape.state(state).region).or_insert_with(|| {
                let words = ["none", "awaited", "unheard", "done", "failed"];
                let title = format!("{name} post by {}", it.drawn.states[state.index()].name);
                let (variable, [none, awaited, unheard, done, failed]) =
                    self.graph.stages(&title, PlaceKind::Bookkeeping, words);
                Post { variable, none, awaited, unheard, done, failed }
            });
        }
        let ended = drawn.initial.then(|| self.graph.flag(&format!("{name} ended")));
        let (settle, retry) = (self.timer(goal.settle), self.timer(goal.retry));
        GoalPlaces {
            stage,
            idle,
            choosing,
            running,
            succeeded,
            failed,
            settling,
            resting,
            settle,
            retry,
            ended,
            posts,
        }
    }

    fn questions(&mut self, it: Subject, own: &mut InstancePlaces) {
        let mut open = BTreeMap::new();
        for (person, name) in with_ids(&self.design.people) {
            let asked: Vec<usize> = (0..it.behaviour.questions.len())
                .filter(|&at| it.behaviour.questions[at].person == person)
                .collect();
            if !asked.is_empty() {
                let waiting = self.waiting(&format!("{} asks {name}", it.name), asked);
                own.asked.insert(person, (waiting.variable, waiting.none));
                open.extend(waiting.places);
            }
        }
        for (question, open) in it.behaviour.questions.iter().zip(open.into_values()) {
            let person = self.design.people[question.person.index()].clone();
            self.places.questions.push(Question {
                instance: it.id,
                person,
                answers: question.answers.clone(),
            });
            own.questions.push(QuestionPlaces {
                id: QuestionId::from(self.places.questions.len() - 1),
                open,
                timer: self.timer(question.millis),
            });
        }
    }

    fn mail(&mut self, it: Subject, reads: &BTreeSet<Ref>, own: &mut InstancePlaces) {
        for arrow in &it.behaviour.arrows {
            if let Trigger::Operator(input) = arrow.trigger {
                own.inputs.entry(input).or_insert_with(|| {
                    self.graph.flag(&format!("{} has {}", it.name, self.design.inputs[input.index()]))
                });
            }
        }
        let kinds: BTreeSet<MessageId> = self
            .places
            .channels_into(it.id)
            .flat_map(|channel| channel.slots[0].contents.keys())
            .copied()
            .collect();
        for kind in kinds {
            let name = format!("{} {}", it.name, self.design.messages[kind.index()].name);
            let sender = reads.contains(&Ref::Sender(kind)).then(|| {
                let names = senders(self.traffic, it.id, kind)
                    .map(|sender| self.resolved.instance(sender).name.clone())
                    .collect();
                self.graph.variable(&format!("{name} sender"), PlaceKind::Bookkeeping, names, None)
            });
            own.inbox.insert(
                kind,
                Inbox {
                    fields: self.fields(&format!("{} handles", it.name), PlaceKind::Bookkeeping, kind),
                    sender,
                },
            );
            if it.shape.states.iter().any(|state| state.defer.contains(&kind)) {
                let [accepting, contested] =
                    ["accepted", "contested"].map(|word| self.graph.flag(&format!("{name} {word}")));
                own.gates.insert(kind, Gate { accepting, contested });
            }
        }
    }

    fn waiting<T: Ord>(&mut self, name: &str, things: impl IntoIterator<Item = T>) -> Waiting<T> {
        let things: Vec<T> = things.into_iter().collect();
        let values: Vec<_> = (0..=things.len()).map(|at| Value::number(at as f64)).collect();
        let variable = self.graph.variable(name, PlaceKind::Bookkeeping, values, Some(&Value::number(0.0)));
        let places =
            things.into_iter().zip(1..).map(|(thing, at)| (thing, self.graph.nth(variable, at))).collect();
        Waiting { variable, none: self.graph.nth(variable, 0), places }
    }

    fn resources(&mut self, it: Subject, own: &mut InstancePlaces) {
        for (id, resource) in with_ids(&self.design.resources) {
            let arrows = || it.behaviour.arrows.iter().filter(|arrow| arrow.trigger == Trigger::Acquire(id));
            for arrow in arrows() {
                own.holdings
                    .entry((it.shape.region(it.shape.state(arrow.from).region).plan, id))
                    .or_insert_with(|| Holding {
                        held: self.graph.place(
                            format!("{} holds {}", it.name, resource.name),
                            PlaceKind::Belief,
                            0,
                        ),
                        not_held: self.graph.place(
                            format!("{} lacks {}", it.name, resource.name),
                            PlaceKind::Bookkeeping,
                            resource.capacity.into(),
                        ),
                    });
            }
            if arrows().next().is_some() {
                own.wants.insert(
                    id,
                    self.waiting(
                        &format!("{} wants {}", it.name, resource.name),
                        arrows().map(|arrow| arrow.id),
                    ),
                );
            }
        }
    }
}
