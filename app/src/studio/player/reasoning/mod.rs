//! What the agents' reasoners hold, and which behaviours are in force, at the step in view.

mod episodes;
mod minds;
mod network;
mod planner;
mod shifts;
mod shown;
mod tender;
mod timeline;
mod whereabouts;

use egui::{RichText, Ui};
pub use minds::Minds;
use netwright_model::design::{Design, Policy};
use netwright_model::id::with_ids;
use netwright_model::net::Marking;
use netwright_model::program::reasoner::{Method, field};
use netwright_model::program::{AgentMap, BeliefMap, Program, Source};
use netwright_model::value::Value;
use shown::Shown;

use super::Player;
use crate::diagram::Ink;
use crate::studio::tabular::card;
use crate::studio::theme;
use crate::studio::widgets::{hint, inked};

pub fn has_any(design: &Design) -> bool {
    let reasons = design.agents.iter().flat_map(|it| &it.beliefs).any(|it| it.reasoner.is_some());
    reasons || !design.policies.is_empty()
}

pub fn method<'a>(program: &'a Program, belief: &BeliefMap) -> Option<&'a Method> {
    let Source::Open(id) = belief.source else { return None };
    Some(&program.open_beliefs.get(id.index())?.reasoner.as_ref()?.method)
}

/// The last reason, from a reasoner's belief as it is displayed.
pub fn why(belief: &str) -> Option<&str> {
    Some(Shown(belief).get(field::WHY).0).filter(|why| !why.is_empty() && *why != Value::Missing.to_string())
}

pub fn policy_in_force(design: &Design, program: &Program, marking: &Marking) -> Option<String> {
    let held = program.agents.iter().find_map(|instance| {
        let at = design.agent(instance.agent)?.beliefs.iter().position(|it| it.ty.trim() == Policy::TYPE)?;
        Some(program.value(instance.beliefs.get(at)?.source.tracked()?, marking).to_string())
    });
    design.policies.first().map(|first| held.unwrap_or_else(|| first.name.clone()))
}

pub fn behaviour<'a>(design: &'a Design, instance: &AgentMap, policy: Option<&str>) -> Option<&'a str> {
    let agent = design.agent(instance.agent)?;
    Some(&agent.behaviours.get(agent.behaviour_under(policy.unwrap_or_default())?.index())?.name)
}

fn title(ui: &mut Ui, words: &str) {
    ui.label(RichText::new(words).font(theme::strong(13.0)));
}

impl Player {
    pub(super) fn reasoning(&mut self, ui: &mut Ui, design: &Design, program: &Program) {
        let shows_minds = self.show_minds(ui, design, program);
        let Some(frame) = self.frame() else {
            return drop(hint(ui, "What each reasoner holds is shown here during a run."));
        };
        if let Some(policy) = policy_in_force(design, program, &frame.marking) {
            card(ui, |ui| {
                title(ui, &format!("Policy in force: {policy}"));
                let choosers =
                    program.agents.chunk_by(|one, other| one.agent == other.agent).filter_map(<[_]>::first);
                let chosen = choosers.filter_map(|it| {
                    let agent = design.agent(it.agent).filter(|agent| agent.behaviours.len() > 1)?;
                    Some(format!("{}: {}", agent.name, behaviour(design, it, Some(&policy))?))
                });
                ui.label(chosen.collect::<Vec<_>>().join("  ·  "));
            });
        }
        for (id, instance) in with_ids::<usize, _>(&program.agents) {
            for (belief, method) in instance.beliefs.iter().filter_map(|it| Some((it, method(program, it)?)))
            {
                if shows_minds && method.needs_timer() {
                    continue;
                }
                card(ui, |ui| {
                    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 16.0);
                    // Open data is known only where the agents have settled.
                    let known = |step| Some((step, self.belief(step, program, id, belief)?));
                    let latest = (0..=self.position()).rev().find_map(known);
                    ui.horizontal(|ui| {
                        title(ui, &format!("{}.{}", instance.name, belief.name));
                        let earlier = latest.as_ref().filter(|(step, _)| *step != self.position());
                        earlier.map(|(step, _)| hint(ui, &format!("as it was after step {}", step + 1)));
                    });
                    let Some((_, value)) = latest else {
                        return drop(hint(ui, "It is known only in a settled run with real data."));
                    };
                    why(&value).map(|why| ui.label(inked(ui, format!("Why: {why}"), Ink::Guard)));
                    match method {
                        Method::Network(it) => network::show(ui, it, Shown(&value)),
                        Method::Planner(it) => planner::show(ui, it, Shown(&value)),
                        Method::Tender(it) => tender::show(ui, it, Shown(&value)),
                        _ => {
                            hint(ui, "All that it holds is shown in a simulation, and on the live node.");
                        }
                    }
                });
            }
        }
    }
}
