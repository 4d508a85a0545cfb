//! The points that a plain net's arcs pass.

use egui::{Pos2, Ui};
use netwright_model::id::TransitionId;
use netwright_model::net::Bend;

use super::NetEditor;
use crate::diagram::{self, Subject};
use crate::studio::canvas::{Canvas, distance};

/// A bend's transition, and its position among that one's bends.
pub type BendAt = (TransitionId, usize);

impl NetEditor {
    /// Those of the selected arc, from its place on.
    fn selected_bends(&self) -> Vec<(BendAt, Pos2)> {
        let [Subject::Arc(place, id)] = self.selection[..] else { return Vec::new() };
        let bends = self.net.transition(id).bends.iter().enumerate().filter(|(_, it)| it.place == place);
        bends.filter_map(|(index, it)| Some(((id, index), diagram::position(Some(it.at))?))).collect()
    }

    pub(super) fn paint_bends(&self, ui: &Ui, canvas: &Canvas) {
        self.selected_bends().into_iter().for_each(|(_, at)| canvas.paint_handle(ui, at));
    }

    pub(super) fn bend_at(&self, canvas: &Canvas, pointer: Pos2) -> Option<BendAt> {
        self.selected_bends().into_iter().find(|&(_, at)| canvas.is_on_handle(at, pointer)).map(|it| it.0)
    }

    /// Puts a bend where an arc was grabbed, in order among the others.
    pub(super) fn add_bend(&mut self, grabbed: Subject, at: Pos2) -> Option<BendAt> {
        let Subject::Arc(place, id) = grabbed else { return None };
        self.pin();
        self.selection = vec![grabbed];
        let bends = self.selected_bends();
        let mut line = vec![diagram::position(self.net.place(place).at)?];
        line.extend(bends.iter().map(|it| it.1).chain(diagram::position(self.net.transition(id).at)));
        let distances = line.windows(2).map(|ends| distance(at, ends[0], ends[1]));
        let (stretch, _) = distances.enumerate().min_by(|one, other| one.1.total_cmp(&other.1))?;
        let all = &mut self.net.transitions[id.index()].bends;
        let index = bends.get(stretch).map_or(all.len(), |((_, index), _)| *index);
        all.insert(index, Bend { place, at: diagram::point(at) });
        Some((id, index))
    }
}
