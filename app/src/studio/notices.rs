//! What the window tells the designer: how the last command went, and the warnings that stand.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::{Align, Align2, Area, Button, Frame, Layout, ScrollArea, Ui};
use netwright_model::tag::TagId;

use super::Studio;
use super::widgets::{self, Sign};

/// Each stands until it is dismissed or put right, whatever else is said or opened meanwhile.
#[derive(Default)]
pub struct Warnings {
    standing: Vec<(Concern, String)>,
    raised: usize,
}

#[derive(PartialEq)]
pub enum Concern {
    /// A node has not been told that these are revoked, or reinstated.
    Tags(BTreeSet<TagId>),
    /// The files beside this design have old names.
    Names(PathBuf),
    /// An edit of the site failed in this way.
    Edit(String),
}

impl Warnings {
    /// In place of what was said of it before.
    pub fn raise(&mut self, concern: Concern, words: String) {
        self.put_right(&concern);
        self.standing.push((concern, words));
        self.raised += 1;
    }

    pub fn put_right(&mut self, concern: &Concern) {
        self.standing.retain_mut(|(standing, _)| match (standing, concern) {
            (Concern::Tags(untold), Concern::Tags(told)) => {
                untold.retain(|id| !told.contains(id));
                !untold.is_empty()
            }
            (standing, concern) => standing != concern,
        });
    }

    /// How many there have been since the window opened.
    pub fn raised(&self) -> usize {
        self.raised
    }
}

impl Studio {
    /// They float, so that the diagram under the pointer does not move.
    pub(super) fn show_notices(&mut self, ui: &Ui) {
        if self.notice.is_none() && self.warnings.standing.is_empty() {
            return;
        }
        let height = ui.ctx().content_rect().height() / 2.0;
        Area::new("notice".into()).anchor(Align2::CENTER_BOTTOM, [0.0, -48.0]).show(ui.ctx(), |ui| {
            if !self.warnings.standing.is_empty() {
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    self.warnings
                        .standing
                        .retain(|(_, words)| !card(ui, Sign::Doubtful, words, "Dismiss the warning"));
                });
            }
            self.notice.take_if(|(sign, words)| card(ui, *sign, words, "Dismiss"));
        });
    }
}

/// True if it was dismissed. `action` is its button's accessible name.
fn card(ui: &mut Ui, sign: Sign, words: &str, action: &str) -> bool {
    let shown = Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
        ui.set_width(520.0);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let button = ui.add(Button::new("Dismiss").small());
            widgets::name(&button, action);
            ui.vertical(|ui| sign.line(ui, words));
            button.clicked()
        })
    });
    shown.inner.inner
}
