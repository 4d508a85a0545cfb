//! The reasoners that hold more than a value, in a simulation or on the live node.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Context, Ui};
use netwright_model::design::Design;
use netwright_model::program::{Digest, OpenId, Program, Source as Holding};
use netwright_model::value::Value;
use netwright_runtime::control::Client;
use netwright_runtime::engine::Millis;
use netwright_runtime::reasoning::{Knowledge, Mind};

use super::episodes::Episodes;
use super::timeline::{Clock, Timeline};
use super::{shifts, title, whereabouts};
use crate::diagram::Ink;
use crate::studio::background::Following;
use crate::studio::graph_view::{Trials, Triples};
use crate::studio::player::{Player, Source, Stage};
use crate::studio::tabular::{card, heading};
use crate::studio::widgets::{self, Sign, hint, inked};

#[derive(Default)]
pub struct Minds {
    /// The node that runs the design on screen, with its status's revision.
    node: Option<(Client, u64)>,
    /// Asked for only while it is in view.
    fetched: Following<u64, Result<(Known, Arc<Held>), String>>,
    timeline: Timeline,
    /// Among the graphs.
    chosen: usize,
    /// Among the shifts.
    chosen_shift: usize,
    triples: Triples,
    trials: Trials,
}

/// The node's triples and rules, which are read once.
type Known = (Digest, Arc<Vec<Knowledge>>);

/// The minds at one moment.
pub struct Held {
    pub minds: Vec<(OpenId, Mind)>,
    reasons: BTreeMap<OpenId, String>,
    /// On the minds' clock, and on that of the frames.
    pub now: Millis,
    pub frames_now: u64,
}

fn fetch(node: &Client, known: Option<Known>) -> Result<(Known, Arc<Held>), String> {
    let told = node.memories(known.as_ref().map(|it| it.0.clone())).map_err(|error| error.to_string())?;
    let knowledge = match told.methods {
        Some(methods) => methods.iter().map(Knowledge::new).collect::<Option<_>>().map(Arc::new),
        None => known.map(|it| it.1),
    };
    let knowledge: Arc<Vec<_>> = knowledge.ok_or("the node's triples or rules cannot be read")?;
    let minds = told
        .held
        .iter()
        .zip(&*knowledge)
        .map(|((id, memory), it)| (*id, it.recall(memory, &Value::Missing)))
        .collect();
    Ok((
        (told.knowledge, knowledge),
        Arc::new(Held { minds, reasons: told.reasons, now: told.now, frames_now: told.unix_millis }),
    ))
}

impl Minds {
    pub fn follow(&mut self, stage: &Stage) {
        self.node = stage.status.map(|status| (stage.node.clone(), status.revision));
        if self.node.is_none() {
            self.fetched = Following::default();
        }
    }

    fn on_node(&mut self, ctx: &Context) -> Option<Result<Arc<Held>, String>> {
        let (node, revision) = self.node.as_ref()?;
        let fetched = self.fetched.follow(ctx, *revision, |last| {
            let (node, known) = (node.clone(), last.and_then(|it| Some(it.as_ref().ok()?.0.clone())));
            move |_| fetch(&node, known)
        });
        Some(fetched?.clone().map(|(_, held)| held))
    }

    fn cases(&mut self, ui: &mut Ui, program: &Program, held: &Held) {
        let why = |id| held.reasons.get(&id).cloned();
        let minds = held.minds.iter().filter_map(|(id, mind)| {
            Some((*id, program.open_beliefs.get(id.index())?.reasoner.as_ref()?, mind))
        });
        let lanes = minds.clone().filter_map(|(id, drawn, mind)| {
            let Mind::Shift(planner) = mind else { return None };
            Some(shifts::Lane {
                name: &program.agents.get(drawn.instance.index())?.name,
                shift: &planner.shift,
                why: why(id),
            })
        });
        let lanes: Vec<_> = lanes.collect();
        if !lanes.is_empty() {
            card(ui, |ui| shifts::show(ui, &lanes, (held.now / 1000).cast_signed(), &mut self.chosen_shift));
        }
        for (id, drawn, mind) in minds {
            let mut show = |words: &str, contents: &dyn Fn(&mut Ui)| {
                card(ui, |ui| {
                    title(ui, &format!("{words}: {}", program.title_of(drawn)));
                    ui.push_id(id, contents);
                    why(id).map(|why| ui.label(inked(ui, format!("Why: {why}"), Ink::Guard)));
                })
            };
            match mind {
                Mind::Locator(it) => show("Who is where", &|ui| whereabouts::show(ui, &it.map, held.now)),
                Mind::Assigner(it) => show("Assigned tasks", &|ui| shifts::rota(ui, &it.rota)),
                _ => {}
            }
        }
    }

    fn graphs(&mut self, ui: &mut Ui, program: &Program, held: &Held) {
        let graphs = held.minds.iter().filter_map(|(id, mind)| {
            let Mind::Graph(graph) = mind else { return None };
            Some((program.title_of(program.open_beliefs.get(id.index())?.reasoner.as_ref()?), graph))
        });
        let graphs: Vec<_> = graphs.collect();
        self.chosen = self.chosen.min(graphs.len().saturating_sub(1));
        let Some((_, graph)) = graphs.get(self.chosen) else { return };
        card(ui, |ui| {
            ui.horizontal(|ui| {
                title(ui, "The graph of");
                widgets::pick(
                    ui,
                    "Graph",
                    &mut self.chosen,
                    graphs.iter().map(|it| it.0.clone()).enumerate(),
                );
            });
            ui.horizontal_wrapped(|ui| {
                heading(ui, "Try a query");
                for query in graph.queries() {
                    let button = ui.small_button(&query.name);
                    widgets::name(&button, &format!("Try {}", query.name));
                    button.clicked().then(|| query.sparql.clone_into(&mut self.trials.free));
                }
            });
            self.trials.show_free(ui, graph, held.now);
            ui.separator();
            self.triples.show(ui, graph);
        });
    }
}

impl Player {
    /// With the last step that led there. The simulator keeps open data only between its moves.
    fn simulated_minds(&self, program: &Program) -> Option<(usize, Arc<Held>)> {
        let (simulator, frames) = (self.simulator.as_ref()?, &self.run.as_ref()?.frames);
        let ends_move =
            |&step: &usize| frames.get(step + 1).is_none_or(|next| next.moment != frames[step].moment);
        let step = (0..=self.position()).rfind(ends_move)?;
        let world = match self.is_at_end() {
            true => simulator.world(),
            false => simulator.moments().nth(frames[step].moment)?.0,
        };
        let engine = world.engine();
        let minds =
            program.knowledge().filter_map(|(id, _)| Some((id, engine.mind(&Holding::Open(id))?.clone())));
        // The engine is told the time only when something happens.
        let now = engine.minds_time().saturating_add(world.now().saturating_sub(engine.now()));
        Some((
            step,
            Arc::new(Held {
                minds: minds.collect(),
                reasons: engine.reasons(),
                now,
                frames_now: world.now(),
            }),
        ))
    }

    /// False if this kind of run has none to show.
    pub(super) fn show_minds(&mut self, ui: &mut Ui, design: &Design, program: &Program) -> bool {
        let Some(last) = self.run.as_ref().and_then(|run| run.frames.len().checked_sub(1)) else {
            return false;
        };
        let (step, held, clock) = match self.source {
            _ if program.knowledge().next().is_none() => return false,
            Source::Node => match self.minds.on_node(ui.ctx()) {
                Some(Ok(held)) => (last, held, Clock::OfDay),
                Some(Err(error)) => return (Sign::Bad.line(ui, &error), false).1,
                None => return false,
            },
            _ => match self.simulated_minds(program) {
                Some((step, held)) => (step, held, Clock::Simulated),
                None => return false,
            },
        };
        if step != self.position() {
            hint(ui, &format!("What follows is shown as it is after step {}.", step + 1));
        }
        let frames = self.run.as_ref().map_or(&[][..], |run| &run.frames[..=step]);
        if let Some(episodes) = Episodes::of(design, program, &held, frames) {
            card(ui, |ui| self.minds.timeline.show(ui, &episodes, clock));
        }
        self.minds.cases(ui, program, &held);
        self.minds.graphs(ui, program, &held);
        true
    }
}
