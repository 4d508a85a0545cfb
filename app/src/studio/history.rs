//! Undo and redo, as whole documents.

pub struct History<T, Extra = ()> {
    /// Travels with the document, but makes no step by itself.
    pub extra: Extra,
    past: Vec<(T, Extra)>,
    /// As the last finished gesture left it.
    present: (T, Extra),
    future: Vec<(T, Extra)>,
}

impl<T: Clone + PartialEq, Extra: Clone + Default> History<T, Extra> {
    pub fn new(document: T) -> Self {
        let present = (document, Extra::default());
        Self { extra: Extra::default(), past: Vec::new(), present, future: Vec::new() }
    }

    pub fn present(&self) -> &T {
        &self.present.0
    }

    /// Makes one step of everything that changed since the last call.
    pub fn end_gesture(&mut self, document: &T) {
        if *document != self.present.0 {
            self.past.push(std::mem::replace(&mut self.present, (document.clone(), self.extra.clone())));
            self.future.clear();
        }
    }

    pub fn can_undo(&self, document: &T) -> bool {
        !self.past.is_empty() || *document != self.present.0
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, document: &mut T) {
        self.end_gesture(document);
        if let Some(earlier) = self.past.pop() {
            self.future.push(std::mem::replace(&mut self.present, earlier));
            (*document, self.extra) = self.present.clone();
        }
    }

    pub fn redo(&mut self, document: &mut T) {
        self.end_gesture(document);
        if let Some(later) = self.future.pop() {
            self.past.push(std::mem::replace(&mut self.present, later));
            (*document, self.extra) = self.present.clone();
        }
    }
}
