//! Undo and redo, as whole designs.

use netwright_model::design::Design;

pub struct History {
    past: Vec<Design>,
    /// The design as the last finished gesture left it.
    present: Design,
    future: Vec<Design>,
}

impl History {
    pub fn new(design: Design) -> Self {
        Self { past: Vec::new(), present: design, future: Vec::new() }
    }

    /// Makes one step of everything that changed since the last call.
    pub fn end_gesture(&mut self, design: &Design) {
        if *design != self.present {
            self.past.push(std::mem::replace(&mut self.present, design.clone()));
            self.future.clear();
        }
    }

    pub fn can_undo(&self, design: &Design) -> bool {
        !self.past.is_empty() || *design != self.present
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, design: &mut Design) {
        self.end_gesture(design);
        travel(&mut self.past, &mut self.present, &mut self.future, design);
    }

    pub fn redo(&mut self, design: &mut Design) {
        self.end_gesture(design);
        travel(&mut self.future, &mut self.present, &mut self.past, design);
    }
}

fn travel(from: &mut Vec<Design>, present: &mut Design, to: &mut Vec<Design>, design: &mut Design) {
    if let Some(next) = from.pop() {
        design.clone_from(&next);
        to.push(std::mem::replace(present, next));
    }
}
