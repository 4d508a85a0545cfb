//! Allocates the places that outlast a step, agent by agent, each with the links into it.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Flag, Graph};
use super::review::{self, Level};
use crate::design::{Design, Element};
use crate::device::DeviceState;
use crate::expr::Expr;
use crate::id::{
    AgentId, ArrowId, DeviceId, LinkId, MessageId, PlaceId, ResourceId, RoleId, StateId, with_ids,
};
use crate::net::Tokens;
use crate::program::{OpenBelief, OpenId, PlaceKind, Source, TimerId, VariableId};
use crate::resolve::{Action, Arrow, Ref, Resolved, Trigger};
use crate::value::Value;

pub struct Places {
    pub start: PlaceId,
    pub ready: PlaceId,
    pub quiet: PlaceId,
    pub quiet_tokens: Tokens,
    pub agents: Vec<AgentPlaces>,
    /// Only the links on which something is sent.
    pub links: BTreeMap<LinkId, LinkPlaces>,
    pub resources: Vec<ResourcePlaces>,
    pub open_beliefs: Vec<OpenBelief>,
}

pub struct AgentPlaces {
    pub state: VariableId,
    pub beliefs: Vec<Source>,
    pub devices: Vec<DevicePlaces>,
    pub timers: Vec<TimerPlaces>,
    /// The message being handled: its kind, its sender, and its tracked fields.
    pub inbox: Content,
    pub sender: VariableId,
    /// Nothing, or the `when` transition that must be taken before anything else.
    pub due: Option<Waiting>,
    pub claims: BTreeMap<ResourceId, Claim>,
    pub levels: Vec<Level>,
}

/// A variable whose value is `none` or one of some arrows.
pub struct Waiting {
    pub variable: VariableId,
    pub none: PlaceId,
    pub arrows: BTreeMap<ArrowId, PlaceId>,
}

pub struct Claim {
    /// The `acquire` transition that waits for the resource.
    pub waiting: Waiting,
    pub held: PlaceId,
    pub not_held: PlaceId,
}

pub struct DevicePlaces {
    pub role: RoleId,
    /// Absent if nothing reads it.
    pub reported: Option<VariableId>,
    pub actuator: Option<Actuator>,
}

pub struct Actuator {
    pub commanded: VariableId,
    pub command: VariableId,
    /// The values of `command`: none under way, one whose result the state waits for, or one whose
    /// result no state will hear.
    pub idle: PlaceId,
    pub awaited: PlaceId,
    pub unheard: PlaceId,
}

pub struct TimerPlaces {
    pub id: TimerId,
    pub state: StateId,
    pub millis: u64,
    /// Present if the timer can run out while its state stays active.
    pub spent: Option<Flag>,
}

/// Variables that hold a token only while there is a message.
pub struct Content {
    pub kinds: BTreeMap<MessageId, PlaceId>,
    /// For each field of each kind: its variable if it is tracked, or its position among the open ones.
    pub fields: BTreeMap<MessageId, Vec<Source>>,
}

pub struct LinkPlaces {
    pub from: AgentId,
    pub to: AgentId,
    /// The oldest message first, with no gaps.
    pub slots: Vec<(Flag, Content)>,
}

pub struct ResourcePlaces {
    pub free: PlaceId,
    pub taken: PlaceId,
    /// Up while an `acquire` may be able to proceed.
    pub contested: Flag,
}

impl Content {
    pub fn tracked(&self, message: MessageId) -> impl Iterator<Item = VariableId> {
        self.fields.get(&message).into_iter().flatten().filter_map(Source::tracked)
    }
}

impl Places {
    pub fn allocate(design: &Design, resolved: &Resolved, graph: &mut Graph) -> Self {
        let mut places = Self {
            start: graph.place("start".to_owned(), PlaceKind::Bookkeeping, 1),
            ready: graph.place("ready".to_owned(), PlaceKind::Bookkeeping, 0),
            quiet: graph.place("quiet".to_owned(), PlaceKind::Bookkeeping, 0),
            quiet_tokens: 0,
            agents: Vec::new(),
            links: BTreeMap::new(),
            resources: Vec::new(),
            open_beliefs: Vec::new(),
        };
        for (id, resource) in with_ids(&design.resources) {
            graph.element = Element::Resource(id);
            let name = &resource.name;
            places.resources.push(ResourcePlaces {
                free: graph.place(format!("{name} free"), PlaceKind::Resource, resource.capacity.into()),
                taken: graph.place(format!("{name} taken"), PlaceKind::Bookkeeping, 0),
                contested: graph.flag(&format!("{name} contested")),
            });
        }
        let mut allocator =
            Allocator { design, resolved, graph, carried: carried_messages(resolved), roles: 0, timers: 0 };
        for (agent, _) in with_ids(&design.agents) {
            if allocator.graph.is_full() {
                break;
            }
            allocator.links_into(agent, &mut places.links);
            let own = allocator.agent(agent, &mut places.open_beliefs);
            places.agents.push(own);
        }
        let waiting_agents = places.agents.iter().filter(|agent| agent.due.is_some()).count();
        places.quiet_tokens = (places.links.len() + places.resources.len() + waiting_agents).max(1) as Tokens;
        graph.places[places.quiet.index()].initial = places.quiet_tokens;
        places
    }

    /// Where a name's value is, as seen from a label of `agent`.
    pub fn locate(&self, agent: AgentId, expr: &Expr<Ref>) -> Expr<Source> {
        expr.substitute(&|&source| {
            let owner = match source {
                Ref::Belief(owner, _)
                | Ref::Reported(owner, _)
                | Ref::Commanded(owner, _)
                | Ref::State(owner) => owner,
                _ => agent,
            };
            self.agents[owner.index()].locate(source)
        })
    }
}

impl AgentPlaces {
    pub fn locate(&self, source: Ref) -> Expr<Source> {
        let found = match source {
            Ref::Belief(_, belief) => Some(self.beliefs[belief.index()]),
            Ref::Reported(_, device) => self.devices[device.index()].reported.map(Source::Tracked),
            Ref::Commanded(_, device) => {
                self.devices[device.index()].actuator.as_ref().map(|it| Source::Tracked(it.commanded))
            }
            Ref::State(_) => Some(Source::Tracked(self.state)),
            Ref::MessageField(message, at) => self.inbox.fields.get(&message).map(|fields| fields[at]),
            Ref::Tag => Some(Source::Field(0)),
            Ref::Sender => Some(Source::Tracked(self.sender)),
            Ref::List(list) => Some(Source::List(list)),
        };
        found.map_or(Expr::Const(Value::Missing), Expr::Read)
    }
}

fn carried_messages(resolved: &Resolved) -> BTreeMap<LinkId, BTreeSet<MessageId>> {
    let mut carried: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for action in resolved.agents.iter().flat_map(|agent| &agent.arrows).flat_map(|arrow| &arrow.actions) {
        if let Action::Send { message, links, .. } = action {
            for link in links {
                carried.entry(*link).or_default().insert(*message);
            }
        }
    }
    carried
}

pub fn state_value(state: DeviceState) -> Value {
    Value::symbol(state.word())
}

struct Allocator<'a> {
    design: &'a Design,
    resolved: &'a Resolved,
    graph: &'a mut Graph,
    carried: BTreeMap<LinkId, BTreeSet<MessageId>>,
    roles: usize,
    timers: usize,
}

impl Allocator<'_> {
    fn links_into(&mut self, agent: AgentId, links: &mut BTreeMap<LinkId, LinkPlaces>) {
        for link in self.resolved.links.iter().filter(|link| link.to == agent) {
            let Some(kinds) = self.carried.get(&link.id).cloned() else { continue };
            let drawn = &self.design.links[link.id.index()];
            self.graph.element = Element::Link(link.id);
            let slot = |number| {
                let suffix = if drawn.slots > 1 { format!(" #{number}") } else { String::new() };
                let name = format!("{} → {}{suffix}", drawn.from, drawn.to);
                (self.graph.flag(&format!("{name} used")), self.content(&name, PlaceKind::Message, &kinds))
            };
            links.insert(
                link.id,
                LinkPlaces { from: link.from, to: link.to, slots: (1..=drawn.slots).map(slot).collect() },
            );
        }
    }

    fn content(&mut self, name: &str, kind: PlaceKind, messages: &BTreeSet<MessageId>) -> Content {
        let name_of = |message: &MessageId| &self.design.messages[message.index()].name;
        let variable = self.graph.variable(
            name,
            kind,
            messages.iter().map(|it| Value::symbol(name_of(it))).collect(),
            None,
        );
        let mut content = Content { kinds: BTreeMap::new(), fields: BTreeMap::new() };
        for (index, message) in messages.iter().enumerate() {
            let mut open = 0..;
            let fields = self.resolved.messages[message.index()].iter().map(|field| {
                match field.ty.is_open() || self.graph.is_full() {
                    true => Source::Field(open.next().unwrap_or_default()),
                    false => {
                        let name = format!("{name} {}.{}", name_of(message), field.name);
                        Source::Tracked(self.graph.variable(&name, kind, field.ty.values(), None))
                    }
                }
            });
            content.fields.insert(*message, fields.collect());
            content.kinds.insert(*message, self.graph.nth(variable, index));
        }
        content
    }

    fn agent(&mut self, agent: AgentId, open_beliefs: &mut Vec<OpenBelief>) -> AgentPlaces {
        let (drawn, resolved) = (&self.design.agents[agent.index()], &self.resolved.agents[agent.index()]);
        let name = &drawn.name;
        let states: Vec<_> = drawn.states.iter().map(|state| Value::symbol(&state.name)).collect();
        let initial = states[resolved.initial.index()].clone();
        let state = self.graph.variable(name, PlaceKind::State, states, Some(&initial));
        for (at, (_, place)) in self.graph.values(state).into_iter().enumerate() {
            self.graph.places[place.index()].origin.element = Element::State(agent, at.into());
        }
        let mut beliefs = Vec::new();
        for ((id, belief), (ty, initial)) in with_ids(&drawn.beliefs).zip(&resolved.beliefs) {
            self.graph.element = Element::Belief(agent, id);
            let name = format!("{name}.{}", belief.name);
            beliefs.push(if ty.is_open() || self.graph.is_full() {
                open_beliefs.push(OpenBelief {
                    key: format!("{name}: {}", belief.ty.trim()),
                    initial: initial.clone(),
                });
                Source::Open(OpenId::from(open_beliefs.len() - 1))
            } else {
                Source::Tracked(self.graph.variable(&name, PlaceKind::Belief, ty.values(), Some(initial)))
            });
        }
        let devices = with_ids(&drawn.devices).map(|(device, _)| self.device(agent, device)).collect();

        self.graph.element = Element::Agent(agent);
        let incoming =
            self.resolved.links.iter().filter(|link| link.to == agent && self.carried.contains_key(&link.id));
        let senders =
            incoming.clone().map(|link| Value::symbol(&self.design.agents[link.from.index()].name)).collect();
        let kinds = incoming.flat_map(|link| &self.carried[&link.id]).copied().collect();
        let arrows = &resolved.arrows;
        let mut own = AgentPlaces {
            state,
            beliefs,
            devices,
            timers: self.timers(agent),
            inbox: self.content(&format!("{name} handles"), PlaceKind::Bookkeeping, &kinds),
            sender: self.graph.variable(&format!("{name} sender"), PlaceKind::Bookkeeping, senders, None),
            due: Some(Trigger::When)
                .filter(|when| arrows.iter().any(|arrow| arrow.trigger == *when))
                .map(|when| self.waiting(&format!("{name} due"), arrows, when)),
            claims: self.claims(name, arrows),
            levels: Vec::new(),
        };
        own.levels = review::open_levels(self.graph, name, &own, arrows);
        own
    }

    fn device(&mut self, agent: AgentId, id: DeviceId) -> DevicePlaces {
        let device = &self.design.agents[agent.index()].devices[id.index()];
        self.graph.element = Element::Device(agent, id);
        let name = &device.name;
        let reported = self.is_read(agent, Ref::Reported(agent, id)).then(|| {
            let states = [DeviceState::Unknown]
                .iter()
                .chain(device.kind.reports())
                .copied()
                .map(state_value)
                .collect();
            self.graph.variable(
                &format!("{name}.reported"),
                PlaceKind::Belief,
                states,
                Some(&state_value(DeviceState::Unknown)),
            )
        });
        let actuator = device.safe.map(|safe| {
            let states = device.kind.commands().iter().map(|(_, state)| state_value(*state)).collect();
            let commanded = self.graph.variable(
                &format!("{name}.commanded"),
                PlaceKind::Belief,
                states,
                Some(&state_value(safe)),
            );
            let stages = ["idle", "awaited", "unheard"].map(Value::symbol);
            let command = self.graph.variable(
                &format!("{name} command"),
                PlaceKind::Bookkeeping,
                stages.to_vec(),
                Some(&stages[0]),
            );
            let [idle, awaited, unheard] = [0, 1, 2].map(|at| self.graph.nth(command, at));
            Actuator { commanded, command, idle, awaited, unheard }
        });
        self.roles += 1;
        DevicePlaces { role: RoleId::from(self.roles - 1), reported, actuator }
    }

    fn is_read(&self, agent: AgentId, source: Ref) -> bool {
        let in_labels = self.resolved.agents[agent.index()].arrows.iter().flat_map(Arrow::expressions);
        let in_properties = self.resolved.properties.iter().map(|property| &property.condition);
        in_labels.chain(in_properties).any(|expr| expr.reads(|read| *read == source))
    }

    fn timers(&mut self, agent: AgentId) -> Vec<TimerPlaces> {
        let drawn = &self.design.agents[agent.index()];
        let mut groups: BTreeMap<(StateId, u64), Vec<&Arrow>> = BTreeMap::new();
        for arrow in &self.resolved.agents[agent.index()].arrows {
            if let Trigger::After(millis) = arrow.trigger {
                groups.entry((arrow.from, millis)).or_default().push(arrow);
            }
        }
        let timer = |((state, millis), arrows): ((StateId, u64), Vec<&Arrow>)| {
            let always_leaves = arrows.iter().all(|it| it.to.is_some())
                && arrows.iter().any(|it| it.guard == Expr::bool(true));
            let name = format!("{}.{} after {millis}ms spent", drawn.name, drawn.states[state.index()].name);
            self.timers += 1;
            TimerPlaces {
                id: TimerId::from(self.timers - 1),
                state,
                millis,
                spent: (!always_leaves).then(|| self.graph.flag(&name)),
            }
        };
        groups.into_iter().map(timer).collect()
    }

    fn waiting(&mut self, name: &str, arrows: &[Arrow], trigger: Trigger) -> Waiting {
        let ids: Vec<_> =
            arrows.iter().filter(|arrow| arrow.trigger == trigger).map(|arrow| arrow.id).collect();
        let none = Value::symbol("nothing");
        let values = [none.clone()]
            .into_iter()
            .chain(ids.iter().map(|id| Value::symbol(&format!("transition {}", id.0 + 1))));
        let variable = self.graph.variable(name, PlaceKind::Bookkeeping, values.collect(), Some(&none));
        let arrows = ids.into_iter().zip(1..).map(|(id, at)| (id, self.graph.nth(variable, at))).collect();
        Waiting { variable, none: self.graph.nth(variable, 0), arrows }
    }

    fn claims(&mut self, name: &str, arrows: &[Arrow]) -> BTreeMap<ResourceId, Claim> {
        let mut claims = BTreeMap::new();
        for (id, resource) in with_ids(&self.design.resources) {
            if arrows.iter().any(|arrow| arrow.trigger == Trigger::Acquire(id)) {
                let claim = Claim {
                    waiting: self.waiting(
                        &format!("{name} wants {} for", resource.name),
                        arrows,
                        Trigger::Acquire(id),
                    ),
                    held: self.graph.place(format!("{name} holds {}", resource.name), PlaceKind::Belief, 0),
                    not_held: self.graph.place(
                        format!("{name} lacks {}", resource.name),
                        PlaceKind::Bookkeeping,
                        resource.capacity.into(),
                    ),
                };
                claims.insert(id, claim);
            }
        }
        claims
    }
}
