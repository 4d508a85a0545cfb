//! What the designer can do to a run: choose a step, or play the world around the node.

use egui::{RichText, Ui};
use netwright_model::device::DeviceKind;
use netwright_model::id::{RoleId, with_ids};
use netwright_model::label::duration_text;
use netwright_model::program::{self, Role};
use netwright_model::scenario::{Lasting, Step};
use netwright_model::site::TagList;
use netwright_runtime::simulator::World;

use super::{Player, Source};
use crate::analysis::Subject;
use crate::studio::checks::headline;
use crate::studio::live::{Cards, picked, reading};
use crate::studio::theme;
use crate::studio::widgets::{self, Sign, hint, one_of, section};

const MOST_ENABLED_LISTED: usize = 50;

impl Player {
    pub fn sources(&mut self, ui: &mut Ui, is_design: bool) {
        let all = [
            (Source::Simulation, "A simulation, in virtual time"),
            (Source::Counterexample, "The counterexample"),
            (Source::Game, "The token game"),
            (Source::Node, "The live node"),
            (Source::Record, "The node's record"),
        ];
        let offered = all
            .into_iter()
            .filter(|(it, _)| is_design || matches!(it, Source::Counterexample | Source::Game));
        let mut source = self.source;
        widgets::choice(
            ui,
            "Playing",
            &mut source,
            offered.map(|(source, words)| (source, words.to_owned())),
        );
        if source != self.source {
            self.restart(source);
            ui.ctx().request_repaint();
        }
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        let Some(subject) = self.subject.clone() else {
            return drop(hint(ui, "Mend the design's problems on the Design screen, and it can be played."));
        };
        let before = (self.position(), self.run.as_ref().map(|run| run.frames.len()));
        match self.source {
            Source::Counterexample if self.run.is_none() => {
                hint(
                    ui,
                    "Click a violated check on the Design screen, and play its counterexample from there.",
                );
            }
            Source::Counterexample => {
                self.finding.iter().for_each(|finding| headline(ui, finding));
                for caveat in self.frame().into_iter().flat_map(|frame| &frame.step.caveats) {
                    Sign::Doubtful.line(ui, caveat.text());
                }
                if let Some(from) = self.run.as_ref().and_then(|run| run.repeats_from) {
                    hint(ui, &format!("From step {} on, this can repeat for ever.", from + 1));
                }
                if matches!(subject, Subject::Design { .. }) && ui.button("Simulate on from here").clicked() {
                    self.branch();
                }
            }
            Source::Game => self.game(ui, &subject),
            _ if !self.is_at_end() => {
                hint(ui, "This is an earlier step. Going on from here forgets the inputs after it.");
                if ui.button("Simulate on from here").clicked() {
                    self.branch();
                }
            }
            _ => self.simulation(ui),
        }
        if self.complaint.is_some()
            || before != (self.position(), self.run.as_ref().map(|run| run.frames.len()))
        {
            ui.ctx().request_repaint();
        }
    }

    fn game(&mut self, ui: &mut Ui, subject: &Subject) {
        hint(ui, "Click a lit transition under Petri net, or one of these.");
        let net = subject.net();
        let enabled: Vec<_> =
            self.marking().into_iter().flat_map(|it| net.enabled(it)).take(MOST_ENABLED_LISTED).collect();
        section(ui, if enabled.is_empty() { "No transition is enabled" } else { "Enabled" });
        for id in enabled {
            let name = net.transition(id).shown_name();
            let button = ui.add(egui::Button::new(name).wrap());
            widgets::name(&button, &format!("Fire {name}"));
            if button.clicked() {
                self.fire(subject, id);
            }
        }
    }

    fn simulation(&mut self, ui: &mut Ui) {
        let (Some(simulator), Some(site)) = (&self.simulator, &self.site) else { return };
        let world = simulator.world();
        let step = match world.engine().fault() {
            Some(reason) => {
                Sign::Bad.line(ui, &format!("The run has ended in a fault: {reason}."));
                None
            }
            None => agents_steps(ui, world).or(time(ui, world)).or(inputs(
                ui,
                world,
                &site.lists,
                &mut self.cards,
            )),
        };
        ui.checkbox(&mut self.is_stepping, "Let me choose each agent's step");
        step.into_iter().for_each(|step| self.drive(|simulator| simulator.apply(step)));
    }
}

fn agents_steps(ui: &mut Ui, world: &World) -> Option<Step> {
    let causes: Vec<_> = world.choices().into_iter().map(|(_, cause)| cause).collect();
    if causes.is_empty() {
        return None;
    }
    section(ui, "The agents can");
    causes.into_iter().filter(|cause| widgets::wide_button(ui, cause)).last().map(Step::Take)
}

fn inputs(ui: &mut Ui, world: &World, lists: &[TagList], cards: &mut Cards) -> Option<Step> {
    let (program, mut step) = (world.engine().program(), None);
    for asked in world.engine().questions() {
        let question = &program.questions[asked.question.index()];
        let Some(to) = asked.addressee(program) else { continue };
        section(ui, &format!("{} asks {to}", program.agents[question.instance.index()].name));
        ui.label(&asked.text);
        step = step.or(one_of(ui, &question.answers).map(|answer| Step::Answer(to.to_string(), answer)));
    }
    world
        .engine()
        .board()
        .tasks
        .iter()
        .for_each(|(to, list)| crate::studio::live::tasks(ui, to, &list.tasks()));
    if !program.inputs.is_empty() {
        section(ui, "Operator");
        step = step.or(one_of(ui, &program.inputs).map(Step::Send));
    }
    let is_picked = picked(ui, program.roles.iter().map(|role| role.name.as_str()));
    ui.add_space(4.0);
    for (id, role) in with_ids(&program.roles).filter(|(_, role)| is_picked(&role.name)) {
        step = step.or(ui.push_id(id, |ui| device(ui, world, id, role, |ui| cards.show(ui, lists))).inner);
    }
    step
}

fn device(
    ui: &mut Ui,
    world: &World,
    id: RoleId,
    role: &Role,
    card: impl FnOnce(&mut Ui) -> Option<netwright_model::tag::TagId>,
) -> Option<Step> {
    let (name, mut step) = (|| role.name.clone(), None);
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(name()).font(theme::strong(13.0)));
        for &state in role.kind.reports() {
            let button = ui.selectable_label(world.reported(id) == state, state.word());
            widgets::name(&button, &format!("Make {} {state}", role.name));
            step = step.take().or(button.clicked().then(|| Step::Report(name(), state)));
        }
        for &event in role.kind.events().iter().filter(|event| !event.has_tag()) {
            let button = ui.button(event.word());
            widgets::name(&button, &format!("{}.{}", role.name, event.word()));
            step = step.take().or(button.clicked().then(|| Step::Press(name(), event)));
        }
        for &quantity in role.kind.readings() {
            let known = world.engine().read(&program::Source::Reading(id, quantity)).as_number();
            let amount = reading(ui, &role.name, quantity, known);
            step = step.take().or(amount.map(|amount| Step::Measure(name(), quantity, amount)));
        }
        if !role.kind.is_actuator() {
            let toggle = ui.checkbox(&mut world.is_silent(id), "Offline");
            widgets::name(&toggle, &format!("{}.offline", role.name));
            let change = if world.is_silent(id) { Step::Mend } else { Step::Silence };
            step = step.take().or(toggle.clicked().then(|| change(name())));
        }
    });
    if role.kind == DeviceKind::TagReader {
        step = step.or(card(ui).map(|tag| world.showing(name(), tag)));
    }
    if role.kind.is_actuator() {
        ui.horizontal_wrapped(|ui| {
            if ui.checkbox(&mut world.is_silent(id), "Silent").on_hover_text("Its commands fail").changed() {
                step = Some(if world.is_silent(id) { Step::Mend(name()) } else { Step::Silence(name()) });
            }
            for (done, end) in [(true, "done"), (false, "failed")] {
                let button = ui.add_enabled(world.engine().pending(id).is_some(), egui::Button::new(end));
                widgets::name(&button, &format!("{}.{end}", role.name));
                step = step.take().or(button.clicked().then(|| Step::End(name(), done)));
            }
        });
    }
    step
}

fn time(ui: &mut Ui, world: &World) -> Option<Step> {
    let now = world.moment().to_zoned_datetime(world.calendar().zone.clone());
    let wait = |millis| (format!("Wait {}", duration_text(millis)), Step::Wait(Lasting(millis)));
    // It comes and goes, so it has a place where it moves nothing else.
    let next = widgets::section_with(ui, &format!("Time: {}", now.strftime("%a %H:%M:%S")), |ui| {
        let (words, step) = wait(world.next_event()?.saturating_sub(world.now()));
        ui.button(words).on_hover_text("Until the next thing happens by itself").clicked().then_some(step)
    });
    let offers = [wait(1000), wait(60_000), ("Power cut".to_owned(), Step::Restart(Lasting(1000)))];
    let row =
        ui.horizontal_wrapped(|ui| offers.into_iter().filter(|(words, _)| ui.button(words).clicked()).last());
    next.or(row.inner.map(|(_, step)| step))
}
