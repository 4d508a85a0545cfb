//! What each command does, and when it is on offer.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use egui::{Context, Theme};
use netwright_model::design::Element;

use super::canvas::Camera;
use super::command::{Command, Menu};
use super::files::{Leaving, Purpose};
use super::widgets::Sign;
use super::{Side, Studio, View};
use crate::analysis::Subject;
use crate::{output, report};

const ZOOM_STEP: f32 = 1.25;

impl Studio {
    pub(super) fn can(&self, command: Command) -> bool {
        let editor = self.document.editor();
        match command {
            Command::Undo | Command::Redo => editor.is_some_and(|editor| editor.can(command)),
            _ if matches!(command.menu(), Menu::Edit | Menu::Draw) => {
                self.view == View::Drawing && editor.is_some_and(|it| it.can(command))
            }
            Command::Save | Command::SaveAs | Command::ShowSystem | Command::ShowCrib => editor.is_some(),
            Command::ExportReport => self.checks.analysis().is_some(),
            Command::Fit | Command::ZoomIn | Command::ZoomOut => {
                matches!(self.view, View::Drawing | View::Net)
            }
            Command::PreviousStep | Command::NextStep => {
                self.side == Side::Trace && self.checks.step().is_some()
            }
            Command::DeployEmulated | Command::DeployOnSite => editor.is_some() && !self.live.is_busy(),
            Command::Stop => self.live.has_run() && !self.live.is_busy(),
            _ => true,
        }
    }

    pub(super) fn perform(&mut self, ctx: &Context, command: Command) {
        if command != Command::ShowCrib {
            self.finish_typing();
            self.follow_edits(ctx);
        }
        if !self.can(command) {
            return;
        }
        ctx.request_repaint();
        match command {
            Command::New => self.leave(ctx, Leaving::New),
            Command::Open => self.leave(ctx, Leaving::Open),
            Command::Quit => self.leave(ctx, Leaving::Quit),
            Command::Save => self.save(ctx, None),
            Command::SaveAs => self.ask_for_path(ctx, Purpose::Save(None)),
            Command::ExportReport => self.ask_for_path(ctx, Purpose::Report),
            Command::Fit => self.camera().fitting = true,
            Command::ZoomIn => self.camera().zoom_by(ZOOM_STEP),
            Command::ZoomOut => self.camera().zoom_by(1.0 / ZOOM_STEP),
            Command::ShowSystem => self.go_to(Element::Design),
            Command::PreviousStep | Command::NextStep => {
                self.checks.step_by(if command == Command::NextStep { 1 } else { -1 });
                self.follow_trace();
            }
            Command::SwitchTheme => ctx.set_theme(Theme::from_dark_mode(ctx.theme() == Theme::Light)),
            Command::ShowCrib => self.side = Side::Crib,
            Command::DeployEmulated | Command::DeployOnSite => {
                self.live.request_deployment(command == Command::DeployEmulated)
            }
            Command::Stop => self.live.stop(ctx),
            _ => self.document.editor_mut().into_iter().for_each(|editor| editor.perform(ctx, command)),
        }
    }

    pub(super) fn follow_paste(&mut self, ctx: &Context) {
        let pasted = |event: &egui::Event| {
            if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None }
        };
        let text = ctx
            .input(|input| input.events.iter().find_map(pasted))
            .filter(|_| !ctx.text_edit_focused() && !self.is_asking());
        text.zip(self.document.editor_mut()).into_iter().for_each(|(text, editor)| editor.paste(&text));
    }

    pub(super) fn finish_typing(&mut self) {
        self.document.editor_mut().into_iter().for_each(|editor| editor.finish_typing());
    }

    /// Selects an element, and shows it with its details.
    pub(super) fn go_to(&mut self, element: Element) {
        if let Some(editor) = self.document.editor_mut() {
            editor.go_to(element);
            (self.view, self.side) = (View::Drawing, Side::Details);
        }
    }

    /// Shows the states of the agent that takes the trace's step, unless all agents are in view.
    pub(super) fn follow_trace(&mut self) {
        let element = self.checks.step().and_then(|step| step.element);
        if let (Some(editor), Some(element)) = (self.document.editor_mut(), element) {
            editor.show(element.agent().map_or(element, Element::Agent));
            editor.show(element);
        }
    }

    fn camera(&mut self) -> &mut Camera {
        match self.document.editor_mut() {
            Some(editor) if self.view == View::Drawing => editor.camera(),
            _ => &mut self.nets.camera,
        }
    }

    pub(super) fn export_report(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        let (Some(mut subject), Some(analysis)) = (self.checks.subject().cloned(), self.checks.analysis())
        else {
            return Err("the checks have not finished".into());
        };
        // What was checked has no layout.
        if let (Subject::Design { design, .. }, Some(drawn)) = (&mut subject, self.design()) {
            *design = Arc::new(drawn.clone());
        }
        let render =
            output::choose(path, self.document.path.as_deref().unwrap_or(Path::new("")), report::FORMATS)?;
        output::write(path, &render(&subject, analysis))?;
        self.notice = Some((Sign::Good, format!("The report is in {}.", path.display())));
        Ok(())
    }
}
