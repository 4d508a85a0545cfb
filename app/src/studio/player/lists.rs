//! The timeline, the steps in words, and what the agents believe and intend.

use egui::{RichText, Slider, Ui};
use egui_phosphor::regular as icon;
use netwright_model::id::with_ids;
use netwright_model::program::{BeliefMap, Program, Source as Holding};

use super::{Player, reasoning};
use crate::analysis::Subject;
use crate::diagram::Ink;
use crate::studio::command::{Command, Request};
use crate::studio::theme;
use crate::studio::widgets::{self, hint, inked};
use crate::studio::wording::with_code;

/// Only this many steps on each side of the current one are listed.
const STEPS_AROUND: usize = 100;

impl Player {
    pub fn timeline(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let (count, mut position) = (self.run.as_ref().map_or(0, |run| run.frames.len()), self.position());
        ui.horizontal_centered(|ui| {
            let play = if self.is_playing { icon::PAUSE } else { icon::PLAY };
            for (icon, command) in [
                (icon::SKIP_BACK, Command::PreviousStep),
                (play, Command::PlayOrPause),
                (icon::SKIP_FORWARD, Command::NextStep),
            ] {
                requests.extend(
                    widgets::icon_button(ui, icon, command.label(), self.can(command))
                        .then_some(command.into()),
                );
            }
            ui.spacing_mut().slider_width = ui.available_width() * 0.45;
            let slider =
                Slider::new(&mut position, 0..=count.max(2) - 1).show_value(false).trailing_fill(true);
            let slider = ui.add_enabled(count > 1, slider);
            widgets::name(&slider, "Timeline");
            if slider.changed() {
                self.seek(position);
            }
            if self.is_replaying() {
                ui.weak("Simulating…");
            } else if let Some(frame) = self.frame() {
                let at = if frame.time.is_empty() { "" } else { ", at " };
                ui.weak(format!("Step {} of {count}{at}{}", self.position() + 1, frame.time));
                ui.add(egui::Label::new(with_code(ui, [frame.step.title.as_str().into()])).truncate());
            }
        });
    }

    pub fn steps(&mut self, ui: &mut Ui) {
        let Some(run) = &self.run else { return drop(hint(ui, "The steps of a run are listed here.")) };
        let (current, mut chosen) = (self.position(), None);
        let has_moved = ui
            .data_mut(|data| std::mem::replace(data.get_temp_mut_or(ui.id(), usize::MAX), current))
            != current;
        ui.spacing_mut().item_spacing.y = 2.0;
        for (at, frame) in
            run.frames.iter().enumerate().filter(|(at, _)| at.abs_diff(current) <= STEPS_AROUND)
        {
            if run.repeats_from == Some(at) {
                ui.label(inked(ui, "↻ From here, the steps can repeat for ever", Ink::Warning).small());
            }
            let details = frame.step.details.iter().map(|detail| RichText::new(detail).weak());
            let caveats = frame.step.caveats.iter().map(|caveat| inked(ui, caveat.text(), Ink::Warning));
            let lines: Vec<_> = details.chain(caveats).collect();
            let row = widgets::two_lines(
                ui,
                at == current,
                RichText::new(format!("{}", at + 1)).weak(),
                &frame.step.title,
                &lines,
            );
            widgets::name(&row, &format!("{}. {}", at + 1, frame.step.title));
            if at == current && has_moved {
                row.scroll_to_me(None);
            }
            chosen = chosen.or(row.clicked().then_some(at));
        }
        chosen.into_iter().for_each(|frame| self.seek(frame));
    }

    /// An instance's belief after a step, as it is displayed.
    pub(super) fn belief(
        &self,
        step: usize,
        program: &Program,
        instance: usize,
        belief: &BeliefMap,
    ) -> Option<String> {
        let run = self.run.as_ref()?;
        let frame = run.frames.get(step)?;
        if let Holding::Tracked(variable) = belief.source {
            return Some(program.value(variable, &frame.marking).to_string());
        }
        // The simulator keeps open data only between its moves.
        let ends_move = run.frames.get(step + 1).is_none_or(|next| next.moment != frame.moment);
        match self.simulator.as_ref().filter(|_| ends_move).and_then(|it| it.moments().nth(frame.moment)) {
            Some((world, _)) => Some(world.engine().read(&belief.source).to_string()),
            None => Some(
                frame.reported.get(instance)?.beliefs.iter().find(|it| it.name == belief.name)?.value.clone(),
            ),
        }
    }

    pub fn beliefs(&mut self, ui: &mut Ui, subject: &Subject) {
        let (Subject::Design { design, program }, Some(frame)) =
            (subject, self.frame().filter(|it| !it.is_dark()))
        else {
            return drop(hint(ui, "Each agent's states, beliefs and goals are listed here during a run."));
        };
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 16.0;
        let (policy, mut wants_reasoning) =
            (reasoning::policy_in_force(design, program, &frame.marking), false);
        if let Some(policy) = &policy {
            ui.label(inked(ui, format!("Policy: {policy}"), Ink::Trigger).size(12.5));
        }
        for (id, instance) in with_ids::<usize, _>(&program.agents) {
            let value = |belief: &BeliefMap| self.belief(self.position(), program, id, belief);
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(&instance.name).font(theme::strong(12.5)));
                let states: Vec<_> = instance.active_states(&frame.marking).map(|(_, name)| name).collect();
                ui.label(inked(ui, states.join(", "), Ink::Good).size(12.0));
            });
            if let Some(behaviour) = reasoning::behaviour(design, instance, policy.as_deref()) {
                ui.label(inked(ui, format!("  behaviour {behaviour}"), Ink::Trigger).monospace().size(11.5));
            }
            for belief in &instance.beliefs {
                if reasoning::method(program, belief).is_some() {
                    let held = value(belief);
                    let why = held
                        .as_deref()
                        .map_or("?", |it| reasoning::why(it).unwrap_or("has chosen nothing yet"));
                    let line = ui.link(
                        inked(ui, format!("  {}: {why}", belief.name), Ink::Guard).monospace().size(11.5),
                    );
                    wants_reasoning |= line.on_hover_text("Show its reasoning").clicked();
                    continue;
                }
                let is_tracked = belief.source.tracked().is_some();
                let text = format!("  {} = {}", belief.name, value(belief).unwrap_or_else(|| "?".to_owned()));
                let line = ui.label(
                    inked(ui, text, if is_tracked { Ink::Text } else { Ink::Guard }).monospace().size(11.5),
                );
                line.on_hover_text(if is_tracked {
                    "Tracked: a part of the net"
                } else {
                    "Open: known only in a settled run with real data"
                });
            }
            for goal in &instance.goals {
                let stage = value(goal).unwrap_or_default();
                let ink = if stage == "idle" { Ink::Faint } else { Ink::Trigger };
                ui.label(inked(ui, format!("  goal {}: {stage}", goal.name), ink).monospace().size(11.5));
            }
            ui.add_space(3.0);
        }
        if wants_reasoning {
            self.show_reasoning();
        }
    }
}
