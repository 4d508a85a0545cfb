//! Closing the window, but not before the nodes have answered and the site is saved.

use egui::{Context, ViewportCommand};

use super::files::{FileDialog, Leaving};
use super::widgets::{self, Answer, Sign};
use super::{Studio, field};

/// A wait for the work under way.
pub struct Finishing {
    warnings_before: usize,
}

impl Studio {
    /// The window system's request is turned down if anything has to be seen to first.
    pub(super) fn follow_close_request(&mut self, ctx: &Context) {
        if !ctx.input(|input| input.viewport().close_requested()) || self.may_close {
            return;
        }
        self.finish_typing();
        let has_unsaved_work = self.document.has_unsaved_work() || self.player.has_unsaved_runs();
        if has_unsaved_work || field::is_drafting(ctx) || self.is_working() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.is_asked_to_close = true;
            ctx.request_repaint();
        }
    }

    /// Whether closing now would leave a node or the site in a state that nobody is told of.
    fn is_working(&self) -> bool {
        self.live.is_working() || self.hardware.is_working()
    }

    pub(super) fn quit(&mut self, ctx: &Context) {
        if !self.is_working() {
            return self.leave(ctx, Leaving::Quit);
        }
        self.notice = None;
        let finishing = Finishing { warnings_before: self.warnings.raised() };
        self.file_dialog = Some(FileDialog::Finishing(finishing));
    }

    /// If the work ends with anything to read or to answer, the window stays.
    pub(super) fn finish_and_quit(&mut self, ctx: &Context, finishing: Finishing) {
        if !self.is_working() {
            let has_news = self.notice.as_ref().is_some_and(|(sign, _)| *sign != Sign::Good)
                || self.warnings.raised() != finishing.warnings_before
                || self.live.is_asking()
                || self.hardware.has_refusal();
            if !has_news {
                self.leave(ctx, Leaving::Quit);
            }
            return ctx.request_repaint();
        }
        let answer = widgets::dialog(ctx, "Finishing first…", |ui| {
            ui.label("A request to a node or a change to the site is under way. The window closes once that has gone well.");
            widgets::hint(
                ui,
                "If you close it now, the work may be left half done, and you will not be told.",
            );
            widgets::buttons(ui, |ui| ui.button("Close anyway").clicked().then_some(()))
        });
        match answer {
            Answer::Waiting => self.file_dialog = Some(FileDialog::Finishing(finishing)),
            Answer::Cancelled => {}
            Answer::Chose(()) => self.leave(ctx, Leaving::Quit),
        }
    }
}
