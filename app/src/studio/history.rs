//! Undo and redo, as whole documents.

pub struct History<T, Extra = ()> {
    /// Travels with the document, but makes no step by itself.
    pub extra: Extra,
    past: Vec<(T, Extra)>,
    /// As the last finished gesture left it.
    present: (T, Extra),
    future: Vec<(T, Extra)>,
}

impl<T: Clone + PartialEq, Extra: Clone> History<T, Extra> {
    pub fn new(document: T, extra: Extra) -> Self {
        Self { present: (document, extra.clone()), extra, past: Vec::new(), future: Vec::new() }
    }

    /// Changes what travels with the document as it is now, without making that a step.
    pub fn annotate(&mut self, document: &T, change: impl FnOnce(&mut Extra)) {
        self.end_gesture(document);
        change(&mut self.extra);
        self.present.1 = self.extra.clone();
    }

    /// The same for every step that undo and redo lead to.
    pub fn annotate_others(&mut self, change: impl Fn(&mut Extra)) {
        self.past.iter_mut().chain(&mut self.future).for_each(|(_, extra)| change(extra));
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
