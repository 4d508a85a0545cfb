//! Protocols. A protocol is a design whose agents are its roles, so it is drawn and verified like any
//! other. Applying it copies each role into an agent, as ordinary states.

use std::path::{Path, PathBuf};

use crate::design::{Agent, Design, Element, Link, Machine, Namespace, Typed};
use crate::id::{AgentId, with_ids};
use crate::problem::nearest;
use crate::text_file::{Cause, FileError};
use crate::words::did_you_mean;

const BUILT_IN: [(&str, &str); 6] = [
    ("directory", include_str!("../../assets/protocols/directory.ron")),
    ("request", include_str!("../../assets/protocols/request.ron")),
    ("query", include_str!("../../assets/protocols/query.ron")),
    ("subscribe", include_str!("../../assets/protocols/subscribe.ron")),
    ("contract-net", include_str!("../../assets/protocols/contract-net.ron")),
    ("contract-net-improved", include_str!("../../assets/protocols/contract-net-improved.ron")),
];

/// The protocols that come with Netwright, and the user's own in a folder, which go before them.
pub struct Library {
    pub folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ProtocolError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("`{name}` is not {what}{}", did_you_mean(near.as_deref()))]
    Unknown { name: String, what: String, near: Option<String> },
    #[error("a protocol's name has only letters, digits, `-` and `_`")]
    BadName,
    #[error("the library has a protocol `{0}` already")]
    Exists(String),
    #[error("the role {0} needs exactly one agent")]
    Uncast(String),
    #[error("{0} cannot play two roles of one protocol")]
    TwoRoles(String),
    #[error("the protocol has a mistake of its own: {0}")]
    Broken(String),
    #[error("the protocol does not fit these agents: {0}")]
    Unfit(String),
}

fn unknown<'a>(name: &str, what: &str, known: impl IntoIterator<Item = &'a str>) -> ProtocolError {
    ProtocolError::Unknown {
        name: name.to_owned(),
        what: what.to_owned(),
        near: nearest(name, known).map(str::to_owned),
    }
}

impl Library {
    pub fn names(&self) -> Vec<String> {
        let own = crate::ron_file::files_in(&self.folder).unwrap_or_default();
        let own = own.iter().filter_map(|path| path.file_stem()?.to_str());
        let mut names: Vec<String> = own.chain(BUILT_IN.map(|(name, _)| name)).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names
    }

    fn path(&self, name: &str) -> Result<PathBuf, ProtocolError> {
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        is_plain.then(|| self.folder.join(format!("{name}.ron"))).ok_or(ProtocolError::BadName)
    }

    /// With its text as it was typed, comments and all.
    pub fn open(&self, name: &str) -> Result<(Design, Typed), ProtocolError> {
        let path = self.path(name)?;
        match BUILT_IN.iter().find(|(known, _)| *known == name) {
            _ if path.exists() => Ok(Design::open(&path)?),
            Some((_, text)) => Ok(Design::parse(text).map_err(|cause| cause.in_file(Path::new(name)))?),
            None => Err(unknown(name, "a protocol in the library", self.names().iter().map(String::as_str))),
        }
    }

    pub fn get(&self, name: &str) -> Result<Design, ProtocolError> {
        Ok(self.open(name)?.0)
    }

    /// Never replaces one of the user's own, unless told to.
    pub fn add(
        &self,
        name: &str,
        protocol: &Design,
        typed: &Typed,
        replace: bool,
    ) -> Result<PathBuf, ProtocolError> {
        let path = self.path(name)?;
        if path.exists() && !replace {
            return Err(ProtocolError::Exists(name.to_owned()));
        }
        std::fs::create_dir_all(&self.folder).map_err(|error| Cause::Io(error).in_file(&self.folder))?;
        protocol.save(&path, typed)?;
        Ok(path)
    }
}

/// The design with the protocol applied. `cast` gives each role's name with that of its agent.
///
/// A role becomes its agent's main machine if that is empty, and otherwise a machine of its own.
/// Whatever would clash with a name in the design gets a number after its name.
pub fn apply(design: &Design, protocol: &Design, cast: &[(String, String)]) -> Result<Design, ProtocolError> {
    let players = players(design, protocol, cast)?;
    let problems = |it: &Design| -> Vec<String> {
        crate::compile(it).err().iter().flatten().map(|problem| problem.render(it)).collect()
    };
    let first_problem = |it: &Design| problems(it).into_iter().next();
    first_problem(protocol).map_or(Ok(()), |problem| Err(ProtocolError::Broken(problem)))?;

    let mut protocol = protocol.clone();
    let role_names: Vec<String> = protocol.agents.iter().map(|role| role.name.clone()).collect();
    for (role, player) in protocol.agents.iter_mut().zip(&players) {
        role.instances = design.agents[player.index()].instances;
    }
    make_names_fit(&mut protocol, design, &players)
        .ok_or_else(|| ProtocolError::Unfit("its names cannot be told from the design's".to_owned()))?;
    first_problem(&protocol).map_or(Ok(()), |problem| Err(ProtocolError::Unfit(problem)))?;

    let (mut merged, fitted) = (design.clone(), protocol.clone());
    for ((role, player), role_name) in
        std::mem::take(&mut protocol.agents).into_iter().zip(&players).zip(role_names)
    {
        let agent = &merged.agents[player.index()];
        let is_taken =
            |name: &str| agent.name == name || [&merged, &protocol].iter().any(|it| is_used(it, name));
        let machine = numbered(&role_name)
            .find(|name| !is_taken(name) && role.states.iter().all(|state| state.name != *name));
        play(&mut merged.agents[player.index()], role, machine.unwrap_or_default());
    }
    for link in protocol.links {
        match merged.links.iter_mut().find(|other| (&other.from, &other.to) == (&link.from, &link.to)) {
            // It now carries both its own messages and the protocol's.
            Some(existing) => {
                existing.slots = existing.slots.saturating_add(link.slots).min(Link::MOST_SLOTS)
            }
            None => merged.links.push(link),
        }
    }
    merged.constants.extend(protocol.constants);
    merged.messages.extend(protocol.messages);
    merged.lists.extend(protocol.lists);
    merged.tables.extend(protocol.tables);
    merged.schedules.extend(protocol.schedules);
    merged.inputs.extend(protocol.inputs);
    merged.people.extend(protocol.people);
    merged.resources.extend(protocol.resources);
    merged.properties.extend(protocol.properties);
    merged.policies.extend(protocol.policies);
    for (&element, note) in &fitted.notes {
        let Some(found) = counterpart(element, &fitted, &merged, &players) else { continue };
        let own = merged.notes.entry(found).or_default();
        if !own.contains(note) {
            *own = format!("{own}\n{note}").trim_start().to_owned();
        }
    }
    let old = problems(design);
    let new = problems(&merged).into_iter().find(|problem| !old.contains(problem));
    new.map_or(Ok(merged), |problem| Err(ProtocolError::Unfit(problem)))
}

/// What an element of the protocol, whose names have been made to fit, has become in the design.
fn counterpart(element: Element, protocol: &Design, merged: &Design, players: &[AgentId]) -> Option<Element> {
    let player = element.agent().map(|role| players[role.index()]);
    match element {
        Element::Design => Some(element),
        Element::Arrow(role, id) => {
            let earlier = merged.agent(player?)?.transitions.len() - protocol.agent(role)?.transitions.len();
            Some(Element::Arrow(player?, (earlier + id.index()).into()))
        }
        _ => {
            let described = protocol.describe(element);
            merged.elements().into_iter().find(|&it| it.agent() == player && merged.describe(it) == described)
        }
    }
}

/// The agent that plays each role.
fn players(
    design: &Design,
    protocol: &Design,
    cast: &[(String, String)],
) -> Result<Vec<AgentId>, ProtocolError> {
    let find = |within: &Design, name: &str, what: &str| {
        let names = within.agents.iter().map(|agent| agent.name.as_str());
        names
            .clone()
            .position(|other| other == name)
            .map(AgentId::from)
            .ok_or_else(|| unknown(name, what, names))
    };
    let pair = |(role, agent): &(String, String)| {
        Ok((find(protocol, role, "a role of the protocol")?, find(design, agent, "an agent of the design")?))
    };
    let pairs: Vec<(AgentId, AgentId)> = cast.iter().map(pair).collect::<Result<_, ProtocolError>>()?;
    let mut players = Vec::new();
    for (id, role) in with_ids::<AgentId, _>(&protocol.agents) {
        match pairs.iter().filter(|(other, _)| *other == id).collect::<Vec<_>>()[..] {
            [(_, player)] if players.contains(player) => {
                return Err(ProtocolError::TwoRoles(design.agents[player.index()].name.clone()));
            }
            [(_, player)] => players.push(*player),
            _ => return Err(ProtocolError::Uncast(role.name.clone())),
        }
    }
    Ok(players)
}

fn numbered(name: &str) -> impl Iterator<Item = String> + use<> {
    let name = name.to_owned();
    [name.clone()].into_iter().chain((2..1000).map(move |number| format!("{name}{number}")))
}

fn is_used(design: &Design, name: &str) -> bool {
    design
        .elements()
        .into_iter()
        .any(|element| element != Element::Design && design.name_of(element) == Some(name))
}

/// Renames the protocol's elements and variables clear of the design's, and then its roles to their players.
fn make_names_fit(protocol: &mut Design, design: &Design, players: &[AgentId]) -> Option<()> {
    let mut searched = design.clone();
    let mut clashes = |space: Namespace, name: &str| {
        let is_rival = |other: Element| {
            other.namespace().is_some_and(|it| it.clashes_with(space)) && design.name_of(other) == Some(name)
        };
        design.elements().into_iter().any(is_rival) || searched.declarer(space, name).is_some()
    };
    for element in protocol.elements() {
        let Some((name, space)) = protocol.name_of(element).zip(element.namespace()) else { continue };
        let space = element.agent().map_or(space, |role| space.of_agent(players[role.index()]));
        numbered(name).find(|name| !clashes(space, name) && protocol.rename(element, name).is_ok())?;
    }
    for element in design.elements() {
        let space = match element.namespace() {
            Some(Namespace::Beliefs(agent)) => {
                players.iter().position(|&it| it == agent).map(|role| Namespace::Beliefs(role.into()))
            }
            space => space,
        };
        let Some((name, space)) = design.name_of(element).zip(space) else { continue };
        if protocol.declarer(space, name).is_some() {
            let is_free = |new: &String| {
                !is_used(design, new)
                    && !is_used(protocol, new)
                    && protocol.declarer(Namespace::Values, new).is_none()
            };
            let new = numbered(name).find(is_free)?;
            protocol.rename_local(name, &new);
        }
    }
    with_ids(players).try_for_each(|(role, player)| {
        protocol.rename(Element::Agent(role), &design.agents[player.index()].name).ok()
    })
}

fn play(agent: &mut Agent, mut role: Agent, machine: String) {
    let has_main_machine = |agent: &Agent| agent.states.iter().any(|state| state.within.is_empty());
    if !has_main_machine(agent) {
        agent.initial = role.initial;
    } else if has_main_machine(&role) {
        role.states
            .iter_mut()
            .filter(|state| state.within.is_empty())
            .for_each(|state| state.within.clone_from(&machine));
        agent.machines.push(Machine { name: machine, initial: role.initial });
    }
    if !agent.states.is_empty() {
        // The role's own positions would lie on top of the agent's.
        role.states.iter_mut().for_each(|state| state.at = None);
        role.transitions.iter_mut().for_each(|arrow| (arrow.bend, arrow.via) = (None, Vec::new()));
    }
    if agent.about.is_empty() {
        agent.about = role.about;
    }
    agent.devices.extend(role.devices);
    agent.beliefs.extend(role.beliefs);
    agent.behaviours.extend(role.behaviours);
    agent.goals.extend(role.goals);
    agent.plans.extend(role.plans);
    agent.machines.extend(role.machines);
    agent.states.extend(role.states);
    agent.transitions.extend(role.transitions);
}
