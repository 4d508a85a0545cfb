//! Typing a name or a label, on the canvas or in the inspector.
//!
//! A label changes the design with every key, so that it is checked as it is typed. A name waits
//! until it is finished, since renaming rewrites every reference to it.

use egui::{Align2, Area, Context, Frame, Id, Key, Order, Pos2, Response, TextEdit, Ui};
use netwright_model::design::{Design, Element, Part, PartKind};

use super::{Editor, edits};
use crate::studio::code::Code;
use crate::studio::overlay::Overlay;
use crate::studio::renaming::Renaming;
use crate::studio::widgets::{self, Sign};
use netwright_model::completion::Syntax;

pub const LABEL_EXAMPLE: &str = "trigger [guard] / actions";

pub struct Typing {
    element: Element,
    site: Site,
    /// The name so far; or, for a label, what Escape goes back to.
    text: String,
    /// Whether its field has been shown and given the keyboard.
    pub begun: bool,
    /// What is typed once Enter has ended this.
    pub next: Option<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    /// Over this point of the scene, once that is known.
    Canvas(Option<Pos2>),
    Inspector,
    /// In the element's form, for the name of its part of this kind and position.
    Part(PartKind, usize),
}

impl Site {
    pub fn field(self, element: Element) -> Id {
        match self {
            Self::Part(kind, at) => Id::new(("typing", element, kind, at)),
            _ => Id::new(("typing", element, self == Self::Inspector)),
        }
    }

    /// The name that is typed here.
    fn name(self, design: &Design, element: Element) -> Option<&str> {
        match self {
            Self::Part(kind, at) => design.part_names(element, kind).get(at).map(|name| name.as_str()),
            _ => design.name_of(element),
        }
    }
}

impl Typing {
    /// The typing that goes on in a field, which is given the keyboard if it has yet to get it.
    pub fn in_field<'a>(typing: &'a mut Option<Self>, ui: &Ui, id: Id) -> Option<&'a mut Self> {
        let typing = typing.as_mut().filter(|typing| typing.site.field(typing.element) == id)?;
        // The click that asked for the field would take the keyboard from it again.
        let may_begin = !ui.is_sizing_pass()
            && !ui.input(|input| input.pointer.any_click() || input.pointer.any_pressed());
        if !typing.begun && may_begin {
            widgets::start_typing(ui.ctx(), id, 0..typing.text.chars().count());
            typing.begun = true;
        }
        Some(typing)
    }

    pub fn name_field(typing: Option<&mut Self>, ui: &mut Ui, id: Id, name: &str) -> Response {
        let mut name = name.to_owned();
        let text = typing.map_or(&mut name, |typing| &mut typing.text);
        ui.add(TextEdit::singleline(text).id(id).desired_width(f32::INFINITY).margin(5))
    }
}

impl Editor {
    /// Starts typing on the canvas if the element is there, and otherwise in the inspector.
    pub(super) fn retype(&mut self, element: Element) {
        let drawn = self.picture.as_ref().is_some_and(|picture| picture.scene.find(element).is_some());
        self.begin_typing(element, if drawn { Site::Canvas(None) } else { Site::Inspector });
    }

    pub(super) fn begin_typing(&mut self, element: Element, site: Site) {
        self.finish_typing();
        let text = site.name(&self.design, element).or(edits::label_of(&self.design, element));
        self.typing =
            text.map(|text| Typing { element, site, text: text.to_owned(), begun: false, next: None });
    }

    /// Takes the name that is being typed, if there is one.
    pub fn finish_typing(&mut self) {
        let Some(Typing { element, site, text, .. }) = self.typing.take() else { return };
        let joint = match element {
            Element::Design => " ",
            Element::Property(_) => "-",
            _ => "_",
        };
        let is_untouched = site.name(&self.design, element) == Some(&text);
        let new = text.split_whitespace().collect::<Vec<_>>().join(joint);
        let Some(old) =
            site.name(&self.design, element).filter(|name| *name != new && !is_untouched).map(str::to_owned)
        else {
            return;
        };
        let (renamed, part) = match site {
            Site::Part(kind, at) => (
                self.design.rename_part(Part { owner: element, kind, at }, &new),
                Some((kind, self.design.name_of(element).unwrap_or_default().to_owned())),
            ),
            _ => (self.design.rename(element, &new).map_err(Into::into), None),
        };
        match renamed {
            // Nothing beside the design can know the name that an element was made with.
            Ok(()) if site.name(self.history.present(), element).is_none() => {}
            Ok(()) => {
                let owner = element
                    .agent()
                    .and_then(|id| self.design.agent(id))
                    .map(|it| it.name.clone())
                    .unwrap_or_default();
                self.history.extra.renamings.push(Renaming { element, owner, old, new, part });
            }
            Err(error) => self.refusal = Some(format!("Not renamed: {error}.")),
        }
    }

    /// Finishes typing whose field has lost the keyboard, or abandons it on Escape.
    pub(super) fn settle_typing(&mut self, ctx: &Context) {
        let Some(typing) = &self.typing else { return };
        if !typing.begun {
            ctx.request_repaint();
        } else if !ctx.memory(|memory| memory.has_focus(typing.site.field(typing.element))) {
            let next = typing.next.filter(|_| ctx.input(|input| input.key_pressed(Key::Enter)));
            if ctx.input(|input| input.key_pressed(Key::Escape)) {
                self.abandon_typing();
            }
            self.finish_typing();
            if let Some(next) = next {
                self.select([next]);
                self.begin_typing(next, Site::Canvas(None));
            }
            ctx.request_repaint();
        }
    }

    /// A click elsewhere may move or remove the part that is being named, so the name is taken first.
    pub(super) fn finish_naming_on_press(&mut self, ui: &Ui) {
        let Some(Typing { element, site: site @ Site::Part(..), .. }) = self.typing else { return };
        let field = ui.ctx().read_response(site.field(element));
        if ui.input(|input| input.pointer.any_pressed()) && !field.is_some_and(|it| it.contains_pointer()) {
            ui.memory_mut(|memory| memory.surrender_focus(site.field(element)));
            self.finish_typing();
        }
    }

    /// Whether typing is waiting to begin in the inspector.
    pub fn wants_inspector(&self) -> bool {
        self.typing.as_ref().is_some_and(|typing| !typing.begun && typing.site == Site::Inspector)
    }

    fn abandon_typing(&mut self) {
        if let Some(Typing { element: Element::Arrow(agent, id), text, .. }) = self.typing.take()
            && let Some(arrow) = edits::arrow_mut(&mut self.design, agent, id)
        {
            arrow.label = text;
        }
    }

    /// A field for an element's name, or an arrow's label.
    pub(super) fn typing_field(
        &mut self,
        ui: &mut Ui,
        element: Element,
        site: Site,
        overlay: &Overlay,
    ) -> Response {
        let id = site.field(element);
        let typing = Typing::in_field(&mut self.typing, ui, id);
        let is_typing = typing.is_some();
        let name = self.design.name_of(element).unwrap_or_default().to_owned();
        let arrow = match element {
            Element::Arrow(agent, arrow) => edits::arrow_mut(&mut self.design, agent, arrow),
            _ => None,
        };
        let response = match arrow {
            Some(arrow) => {
                let code =
                    Code { design: self.history.present(), element, problems: overlay.problems_of(element) };
                code.field(ui, id, &mut arrow.label, Syntax::Label, LABEL_EXAMPLE)
            }
            None => Typing::name_field(typing, ui, id, &name),
        };
        if response.has_focus() && !is_typing {
            self.begin_typing(element, site);
            self.typing.iter_mut().for_each(|typing| typing.begun = true);
        }
        response
    }

    /// The field that floats over the element being typed on the canvas.
    pub(super) fn floating_field(&mut self, ui: &Ui, to_screen: egui::emath::TSTransform, overlay: &Overlay) {
        let Some(Typing { element, site: Site::Canvas(anchor), .. }) = &mut self.typing else { return };
        let element = *element;
        // The anchor stays put while the label under it grows and moves.
        let drawn = self.picture.as_ref().and_then(|picture| picture.scene.find(element));
        *anchor = anchor.or(drawn
            .map(|item| item.rect.center_top() + egui::Vec2::DOWN * (item.rect.height() / 2.0).min(22.0)));
        let Some(at) = *anchor else { return };
        let is_label = matches!(element, Element::Arrow(..));
        let area = Area::new(Id::new(("floating field", is_label))).order(Order::Foreground).fade_in(false);
        let area = area.pivot(Align2::CENTER_TOP).fixed_pos(to_screen * at - egui::vec2(0.0, 20.0));
        area.constrain_to(ui.max_rect()).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(if is_label { 380.0 } else { 150.0 });
                let field = self.typing_field(ui, element, Site::Canvas(Some(at)), overlay);
                widgets::name(&field, if is_label { "New label" } else { "New name" });
                if let Some(problem) = overlay.problems_of(element).first().filter(|_| is_label) {
                    Sign::Bad.line(ui, &problem.sentence());
                }
            });
        });
    }
}
