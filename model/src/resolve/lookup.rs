//! What a name means where it stands.

use super::{NOBODY, Ref, Resolver, Type, find, find_agent, position};
use crate::design;
use crate::expr::{Expr, Op};
use crate::id::{AgentId, BeliefId, DeviceId, InstanceId, with_ids};
use crate::label::syntax::{Binder, Name, Term, TermKind};
use crate::problem::Mistake;
use crate::value::Value;

pub type Typed = (Expr<Ref>, Type);
type Role = (InstanceId, DeviceId);

/// The most combinations of instances that nested quantifiers may range over, in all of an agent's
/// instances together.
const MOST_COMBINATIONS: usize = 100_000;

#[derive(Clone)]
pub struct Scope<'a> {
    pub(super) resolver: &'a Resolver<'a>,
    place: Place,
    /// What the trigger and the quantifiers bind, `sender` included.
    pub locals: Vec<(String, Typed)>,
    combinations: usize,
    /// Whether a property may read open data after all, as a scenario's condition may.
    sees_open_data: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Condition(InstanceId),
    /// States are changing, so they cannot be tested.
    Action(InstanceId),
    InitialValue(InstanceId),
    Property,
    Constant,
}

fn constant(value: Value, ty: Type) -> Typed {
    (Expr::Const(value), ty)
}

impl<'a> Scope<'a> {
    fn new(resolver: &'a Resolver, place: Place) -> Self {
        Self { resolver, place, locals: Vec::new(), combinations: 1, sees_open_data: false }
    }

    pub(super) fn of_condition(resolver: &'a Resolver, instance: InstanceId) -> Self {
        let combinations = resolver.resolved.agent_of(instance).instances.len();
        Self { combinations, ..Self::new(resolver, Place::Condition(instance)) }
    }

    pub(super) fn of_initial_value(resolver: &'a Resolver, instance: InstanceId) -> Self {
        Self::new(resolver, Place::InitialValue(instance))
    }

    pub(super) fn of_property(resolver: &'a Resolver) -> Self {
        Self::new(resolver, Place::Property)
    }

    pub(super) fn of_probe(resolver: &'a Resolver) -> Self {
        Self { sees_open_data: true, ..Self::of_property(resolver) }
    }

    pub(super) fn of_constant(resolver: &'a Resolver) -> Self {
        Self::new(resolver, Place::Constant)
    }

    pub fn for_actions(mut self) -> Self {
        self.place = self.own().map_or(self.place, Place::Action);
        self
    }

    pub fn is_claim(&self) -> bool {
        self.place == Place::Property && !self.sees_open_data
    }

    /// The instance whose label this is.
    fn own(&self) -> Option<InstanceId> {
        match self.place {
            Place::Condition(instance) | Place::Action(instance) => Some(instance),
            _ => None,
        }
    }

    pub fn drawn(&self, instance: InstanceId) -> &'a design::Agent {
        &self.resolver.design.agents[self.resolver.resolved.instance(instance).agent.index()]
    }

    pub fn reference(&self, instance: InstanceId) -> Typed {
        let instance = self.resolver.resolved.instance(instance);
        constant(instance.name.clone(), Type::Agents(vec![instance.agent]))
    }

    /// The list of an agent's instances, even if there is only one.
    pub fn instances(&self, agent: AgentId) -> Typed {
        constant(
            self.resolver.resolved.agents[agent.index()].all.clone(),
            Type::List(Box::new(Type::Agents(vec![agent]))),
        )
    }

    pub fn agent(&self, name: &str) -> Option<AgentId> {
        position(name, self.resolver.design.agents.iter().map(|agent| &agent.name))
    }

    /// Runs `resolve` once for each instance, with the binder's variable standing for it.
    pub fn for_each<T>(
        &self,
        binder: &Binder,
        resolve: impl Fn(&Self, &Value) -> Result<T, Mistake>,
    ) -> Result<Vec<T>, Mistake> {
        let resolved = &self.resolver.resolved;
        let instances = resolved.instances_of(find_agent(self.resolver.design, &binder.agent)?);
        let combinations = self.combinations * instances.clone().count();
        if combinations > MOST_COMBINATIONS {
            return Err(Mistake::new(
                &binder.agent.span,
                format!("this ranges over more than {MOST_COMBINATIONS} combinations of instances"),
            ));
        }
        let one = |instance| {
            let mut inner = Self { combinations, ..self.clone() };
            inner.bind(&binder.variable, self.reference(instance))?;
            resolve(&inner, &resolved.instance(instance).name)
        };
        instances.map(one).collect()
    }

    pub fn bind(&mut self, name: &Name, meaning: Typed) -> Result<(), Mistake> {
        if self.value(&name.text).is_some() || self.device(&name.text).is_some() {
            return Err(Mistake::new(
                &name.span,
                format!("`{}` already means something here; choose another name", name.text),
            ));
        }
        self.locals.extend((name.text != "_").then(|| (name.text.clone(), meaning)));
        Ok(())
    }

    /// `hint` gives a meaning to an enumeration's member.
    pub fn name(&self, name: &Name, hint: Option<&Type>) -> Result<Typed, Mistake> {
        let members = hint.map_or(&[][..], Type::members);
        let found = match self.device(&name.text) {
            Some(owner) => Some(self.device_state(name, self.owner_of(name, owner)?, None)?),
            None => self.value(&name.text),
        };
        let ambiguous = || {
            let message = format!("`{}` could mean two things here; rename one of them", name.text);
            Err(Mistake::new(&name.span, message))
        };
        match (found, members.contains(&name.text), self.own().and_then(|own| self.activity(own, &name.text)))
        {
            (Some(_), true, _) => ambiguous(),
            // A value of another type cannot be taken for the state of the same name.
            (Some((_, Type::Bool)), _, Some(_)) if matches!(self.place, Place::Condition(_)) => ambiguous(),
            (Some((Expr::Read(Ref::Draw(chance, _)), ty)), ..) => {
                Ok((Expr::Read(Ref::Draw(chance, name.span.start)), ty))
            }
            (Some(found), ..) => self.visible(name, found),
            (None, true, _) => {
                Ok(constant(Value::symbol(&name.text), Type::Symbols(vec![name.text.clone()])))
            }
            (None, _, Some(activity)) => self.visible(name, activity),
            // It may be a member of a type that is itself mistaken.
            _ if hint == Some(&Type::Any) && !self.resolver.problems.is_empty() => {
                Ok(constant(Value::Missing, Type::Any))
            }
            _ => Err(self.unknown(name, members)),
        }
    }

    fn visible(&self, name: &Name, (expr, ty): Typed) -> Result<Typed, Mistake> {
        let refusal = match (self.place, &expr) {
            (Place::Property, Expr::Read(_)) if ty.is_open() && !self.sees_open_data => {
                "this is open data, which exists only at run time; a property speaks of states, tracked beliefs and devices"
            }
            (Place::Action(_), Expr::Read(Ref::State(..) | Ref::Goal(..) | Ref::Plan(..))) => {
                "states, goals and plans can be tested in a condition, not in an action"
            }
            _ => return Ok((expr, ty)),
        };
        Err(Mistake::new(&name.span, refusal))
    }

    fn value(&self, name: &str) -> Option<Typed> {
        let (design, resolved) = (self.resolver.design, &self.resolver.resolved);
        let instance =
            if let Place::InitialValue(instance) = self.place { Some(instance) } else { self.own() };
        if let Some((_, local)) = self.locals.iter().find(|(local, _)| local == name) {
            Some(local.clone())
        } else if let Some((_, belief)) = self.own().and_then(|own| self.belief(own, name)) {
            Some(belief)
        } else if let Some(behaviour) = self.own().and_then(|own| self.behaviour(own, name)) {
            Some(behaviour)
        } else if let Some(at) = position::<usize>(name, design.constants.iter().map(|it| &it.name)) {
            self.resolver.constants.get(at).map(|(value, ty)| constant(value.clone(), ty.clone()))
        } else if let Some(agent) = self.agent(name) {
            let instances = &resolved.agents[agent.index()].instances;
            Some(if instances.len() == 1 {
                self.reference(instances.start.into())
            } else {
                self.instances(agent)
            })
        } else if let Some(list) = position(name, design.lists.iter()) {
            Some((Expr::Read(Ref::List(list)), Type::List(Box::new(Type::Tag))))
        } else if let Some(table) = position::<usize>(name, design.tables.iter().map(|it| &it.name)) {
            resolved.tables.get(table).map(|(_, ty)| (Expr::Read(Ref::Table(table.into())), ty.clone()))
        } else if let Some(schedule) = position(name, design.schedules.iter()) {
            Some((Expr::Read(Ref::Schedule(schedule)), Type::Bool))
        } else {
            match name {
                NOBODY => Some(constant(Value::symbol(NOBODY), Type::Agents(Vec::new()))),
                "self" => instance.map(|own| self.reference(own)),
                "index" => instance.map(|own| {
                    constant(
                        Value::number((own.index() - resolved.agent_of(own).instances.start + 1) as f64),
                        Type::Number,
                    )
                }),
                _ => None,
            }
        }
    }

    fn belief(&self, instance: InstanceId, name: &str) -> Option<(BeliefId, Typed)> {
        let id: BeliefId = position(name, self.drawn(instance).beliefs.iter().map(|it| &it.name))?;
        let ty = self.resolver.resolved.agent_of(instance).beliefs.get(id.index())?;
        Some((id, (Expr::Read(Ref::Belief(instance, id)), ty.clone())))
    }

    /// The truth of its being in force, which any agent can know.
    fn behaviour(&self, instance: InstanceId, name: &str) -> Option<Typed> {
        let id = position(name, self.drawn(instance).behaviours.iter().map(|it| &it.name))?;
        Some((self.resolver.in_force(self.resolver.resolved.instance(instance).agent, id), Type::Bool))
    }

    /// A state, a goal or a plan, as the truth of its being active.
    fn activity(&self, instance: InstanceId, name: &str) -> Option<Typed> {
        let drawn = self.drawn(instance);
        let source = (position(name, drawn.states.iter().map(|it| &it.name))
            .map(|id| Ref::State(instance, id)))
        .or_else(|| position(name, drawn.goals.iter().map(|it| &it.name)).map(|id| Ref::Goal(instance, id)))
        .or_else(|| {
            position(name, drawn.plans.iter().map(|it| &it.name)).map(|id| Ref::Plan(instance, id))
        })?;
        Some((Expr::Read(source), Type::Bool))
    }

    fn device(&self, name: &str) -> Option<(AgentId, DeviceId)> {
        let mut agents = with_ids(&self.resolver.design.agents);
        agents.find_map(|(agent, drawn)| {
            Some((agent, position(name, drawn.devices.iter().map(|it| &it.name))?))
        })
    }

    /// The instance whose device a bare name means.
    fn owner_of(&self, name: &Name, (agent, device): (AgentId, DeviceId)) -> Result<Role, Mistake> {
        let (instances, owner) = (
            &self.resolver.resolved.agents[agent.index()].instances,
            &self.resolver.design.agents[agent.index()].name,
        );
        match self.own() {
            Some(own) if instances.contains(&own.index()) => Ok((own, device)),
            _ if self.place != Place::Property => {
                Err(Mistake::new(&name.span, format!("`{}` belongs to {owner}", name.text)))
            }
            _ if instances.len() == 1 => Ok((instances.start.into(), device)),
            _ => Err(Mistake::new(&name.span, format!("say which, as in `{}[1]`", name.text))),
        }
    }

    /// The device that `term` names from outside, as a site does: `lock[2]`.
    fn as_numbered_device<'t>(&self, term: &'t Term) -> Result<Option<(&'t Name, Role)>, Mistake> {
        let (TermKind::Apply(Op::Item, operands), Place::Property) = (&term.kind, self.place) else {
            return Ok(None);
        };
        let [Term { kind: TermKind::Name(name), .. }, number] = &operands[..] else { return Ok(None) };
        let Some((agent, device)) = self.device(&name.text) else { return Ok(None) };
        let (wanted, instances) =
            (self.constant(number, &Type::Number)?.as_number(), self.resolver.resolved.instances_of(agent));
        match instances.clone().zip(1_u32..).find(|&(_, at)| Some(at.into()) == wanted) {
            Some((instance, _)) => Ok(Some((name, (instance, device)))),
            None => {
                Err(Mistake::new(&number.span, format!("these are numbered from 1 to {}", instances.count())))
            }
        }
    }

    /// The state or the reading of a sensor that `term` names so.
    pub fn numbered_sensor(&self, term: &Term) -> Result<Option<Typed>, Mistake> {
        let read = |(name, role)| self.visible(name, self.device_state(name, role, None)?);
        self.as_numbered_device(term)?.map(read).transpose()
    }

    /// The device that `term` names, as in `lock`, `lock[2]` or `Door[2].lock`.
    fn as_device<'t>(&self, term: &'t Term) -> Result<Option<(&'t Name, Role)>, Mistake> {
        let (TermKind::Name(name) | TermKind::Member(_, name)) = &term.kind else {
            return self.as_numbered_device(term);
        };
        let Some(owner) = self.device(&name.text) else { return Ok(None) };
        let TermKind::Member(whole, _) = &term.kind else {
            return Ok(Some((name, self.owner_of(name, owner)?)));
        };
        let (expr, _) = self.term(whole, None)?;
        let instance =
            self.instance_in(&expr).filter(|&it| self.resolver.resolved.instance(it).agent == owner.0);
        Ok(instance
            .filter(|&it| self.place == Place::Property || self.own() == Some(it))
            .map(|it| (name, (it, owner.1))))
    }

    fn instance_in(&self, expr: &Expr<Ref>) -> Option<InstanceId> {
        if let Expr::Const(name) = expr {
            self.resolver.resolved.instance_named.get(name).copied()
        } else {
            None
        }
    }

    /// `whole.part`.
    pub fn member(&self, term: &Term, whole: &Term, part: &Name) -> Result<Typed, Mistake> {
        if let Some((name, device)) = self.as_device(whole)? {
            return self.visible(part, self.device_state(name, device, Some(part))?);
        }
        let (expr, ty) = self.term(whole, None)?;
        let Some(instance) = self.instance_in(&expr).filter(|_| matches!(ty, Type::Agents(_))) else {
            return match ty {
                Type::Agents(_) => {
                    Err(Mistake::new(&whole.span, "this must be one fixed instance, such as `Door[2]`"))
                }
                Type::List(item) if matches!(*item, Type::Agents(_)) => Err(Mistake::new(
                    &whole.span,
                    "say which instance, as in `Door[2]`, or use `every d in Door:` or `some d in Door:`",
                )),
                _ => self.field(whole, (expr, ty), part),
            };
        };
        if let Some(behaviour) = self.behaviour(instance, &part.text) {
            return Ok(behaviour);
        }
        let (drawn, sees_all) =
            (self.drawn(instance), self.place == Place::Property || self.own() == Some(instance));
        let found = match (
            self.belief(instance, &part.text),
            self.activity(instance, &part.text),
            self.as_device(term)?,
        ) {
            (Some((id, belief)), ..) if sees_all || drawn.beliefs[id.index()].shared => belief,
            (Some(_), ..) => {
                return Err(Mistake::new(
                    &part.span,
                    format!("`{}` is not shared; mark it so in {}", part.text, drawn.name),
                ));
            }
            (_, Some(activity), _) if sees_all => activity,
            (_, _, Some((name, device))) => self.device_state(name, device, None)?,
            _ => {
                let beliefs = drawn.beliefs.iter().filter(|it| sees_all || it.shared).map(|it| &it.name);
                let others = drawn
                    .states
                    .iter()
                    .map(|it| &it.name)
                    .chain(drawn.goals.iter().map(|it| &it.name))
                    .filter(|_| sees_all);
                let what = if sees_all { "a state, goal or belief" } else { "a shared belief" };
                find::<usize>(part, &format!("{what} of {}", drawn.name), beliefs.chain(others))?;
                return self.field(whole, (expr, ty), part);
            }
        };
        self.visible(part, found)
    }

    fn device_state(&self, name: &Name, role: Role, part: Option<&Name>) -> Result<Typed, Mistake> {
        super::devices::read(&self.drawn(role.0).devices[role.1.index()], role, name, part)
    }

    fn unknown(&self, name: &Name, members: &[String]) -> Mistake {
        let design = self.resolver.design;
        let mut known: Vec<&String> =
            members.iter().chain(self.locals.iter().map(|(local, _)| local)).collect();
        known.extend(design.lists.iter().chain(&design.schedules));
        known.extend(design.tables.iter().map(|it| &it.name));
        known.extend(design.constants.iter().take(self.resolver.constants.len()).map(|it| &it.name));
        for (id, agent) in with_ids::<AgentId, _>(&design.agents) {
            known.push(&agent.name);
            known.extend(agent.devices.iter().map(|it| &it.name));
            let mut parts =
                agent.beliefs.iter().map(|it| &it.name).chain(agent.states.iter().map(|it| &it.name));
            if self.own().is_some_and(|own| self.resolver.resolved.instance(own).agent == id) {
                known.extend(parts.chain(agent.behaviours.iter().map(|it| &it.name)));
            } else if self.place == Place::Property && parts.any(|part| *part == name.text) {
                let mistake = Mistake::new(&name.span, format!("say whose `{}` is meant", name.text));
                return Mistake { suggestion: Some(format!("{}.{}", agent.name, name.text)), ..mistake };
            }
        }
        let message = match members {
            _ if name.text == "sender" => "only a message has a `sender`".to_owned(),
            [] => format!("`{}` is not known here", name.text),
            _ => format!("`{}` is not known here, and is not one of `{}`", name.text, members.join(" | ")),
        };
        Mistake::new(&name.span, message).near(&name.text, known.into_iter().map(String::as_str))
    }
}
