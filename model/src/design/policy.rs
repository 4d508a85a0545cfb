//! Agents' alternative behaviours, and the regulation policies that choose among them.

use serde::{Deserialize, Serialize};

use super::{Design, is_default};
use crate::id::{AgentId, BehaviourId, with_ids};

/// One of the ways in which an agent can work. Its name is true while it is in force.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    pub name: String,
    /// The policies under which it is in force. Under any that none names, the agent's first is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub under: Vec<String>,
    /// What it can do, in words that policies use too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Vec<String>,
    /// What it uses, likewise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Vec<String>,
    /// The cost of an hour, for each instance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub power: f64,
    /// The cost of each message that the agent sends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per_message: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub name: String,
    #[serde(default)]
    pub priority: Priority,
    /// Some behaviour must do each of these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Vec<String>,
    /// No behaviour may use any but these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Vec<String>,
    /// The most power that the behaviours may draw together.
    #[serde(default, skip_serializing_if = "is_default")]
    pub power_limit: Option<f64>,
}

/// What a policy counts as performance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Priority {
    ResponseTime,
    #[default]
    QualityOfService,
    EnergyEfficiency,
}

/// A behaviour for each agent that has any.
pub type Combination = Vec<(AgentId, BehaviourId)>;

/// Why a combination of behaviours does not fit a policy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error("no behaviour does `{0}`")]
    Task(String),
    #[error("it uses `{0}`")]
    Resource(String),
    #[error("it draws {0:.2}, over the limit of {1}")]
    Power(f64, f64),
}

impl Policy {
    /// The type of the belief that says which policy is in force.
    pub const TYPE: &str = "policy";
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::ResponseTime, Self::QualityOfService, Self::EnergyEfficiency];

    pub fn words(self) -> &'static str {
        match self {
            Self::ResponseTime => "response time",
            Self::QualityOfService => "quality of service",
            Self::EnergyEfficiency => "energy efficiency",
        }
    }
}

impl super::Agent {
    /// `None` for an agent without behaviours.
    pub fn behaviour_under(&self, policy: &str) -> Option<BehaviourId> {
        let named = self.behaviours.iter().position(|it| it.under.iter().any(|name| name == policy));
        (!self.behaviours.is_empty()).then(|| named.unwrap_or(0).into())
    }
}

impl Design {
    /// Every combination, with the first agent's behaviour changing slowest.
    pub fn combinations(&self) -> impl Iterator<Item = Combination> {
        let choosers = with_ids(&self.agents).filter(|(_, agent)| !agent.behaviours.is_empty());
        let sizes: Vec<(AgentId, usize)> = choosers.map(|(id, agent)| (id, agent.behaviours.len())).collect();
        let first = sizes.iter().map(|&(agent, _)| (agent, BehaviourId(0))).collect();
        std::iter::successors(Some(first), move |last: &Combination| {
            let at =
                last.iter().zip(&sizes).rposition(|((_, chosen), (_, size))| chosen.index() + 1 < *size)?;
            let mut next = last.clone();
            next[at].1.0 += 1;
            next[at + 1..].iter_mut().for_each(|(_, chosen)| *chosen = BehaviourId(0));
            Some(next)
        })
    }

    /// The combination that is in force under a policy.
    pub fn adopted(&self, policy: &Policy) -> Combination {
        with_ids(&self.agents).filter_map(|(id, it)| Some((id, it.behaviour_under(&policy.name)?))).collect()
    }

    /// Puts a combination in force under a policy, in place of the one that was.
    pub fn adopt(&mut self, policy: &str, combination: &Combination) {
        for (agent, chosen) in combination {
            let Some(agent) = self.agents.get_mut(agent.index()) else { continue };
            for (at, behaviour) in agent.behaviours.iter_mut().enumerate() {
                if at != chosen.index() {
                    behaviour.under.retain(|name| name != policy);
                } else if !behaviour.under.iter().any(|name| name == policy) {
                    behaviour.under.push(policy.to_owned());
                }
            }
        }
    }

    /// The design with this combination in force under every policy.
    pub fn fixed_to(&self, combination: &Combination) -> Self {
        let mut design = self.clone();
        self.policies.iter().for_each(|policy| design.adopt(&policy.name, combination));
        design
    }

    /// Each chosen behaviour, with its agent.
    pub fn chosen<'a>(
        &'a self,
        combination: &'a Combination,
    ) -> impl Iterator<Item = (&'a super::Agent, &'a Behaviour)> + Clone {
        combination.iter().filter_map(|&(agent, behaviour)| {
            let agent = self.agent(agent)?;
            Some((agent, agent.behaviours.get(behaviour.index())?))
        })
    }

    pub fn misfit(&self, policy: &Policy, combination: &Combination) -> Option<Misfit> {
        let chosen = self.chosen(combination);
        let is_done = |task: &&String| chosen.clone().any(|(_, it)| it.tasks.contains(task));
        let mut used = chosen.clone().flat_map(|(_, it)| &it.resources);
        let power: f64 = chosen.clone().map(|(agent, it)| it.power * f64::from(agent.instances)).sum();
        // 0.1 and 0.2 fit a limit of 0.3.
        let passed = policy.power_limit.filter(|limit| power > limit * (1.0 + 1e-9));
        (policy.tasks.iter().find(|task| !is_done(task)).cloned().map(Misfit::Task))
            .or_else(|| used.find(|it| !policy.resources.contains(it)).cloned().map(Misfit::Resource))
            .or(passed.map(|limit| Misfit::Power(power, limit)))
    }
}
