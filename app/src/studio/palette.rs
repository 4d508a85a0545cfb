//! A list that is narrowed by typing: of all commands, or of everything in the design.

use egui::{Context, Id, Key, Modifiers, RichText, TextEdit};
use netwright_model::design::{Behaviour, Design, Element, Policy};

use super::Studio;
use super::command::{Command, Request};
use super::document::Content;
use super::widgets::{self, hint};

const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct Palette {
    finds: bool,
    text: String,
    chosen: usize,
}

/// Its title, the words beside it, and what it does.
type Entry = (String, String, Request);

impl Palette {
    pub fn new(finds: bool) -> Self {
        Self { finds, ..Self::default() }
    }
}

/// The texts of an element that are worth searching, beside its name.
fn texts(design: &Design, element: Element) -> String {
    let agent = element.agent().and_then(|id| design.agent(id));
    let own = match (element, agent) {
        (Element::Arrow(_, id), Some(agent)) => agent.transitions[id.index()].label.clone(),
        (Element::State(_, id), Some(agent)) => {
            format!("{} {}", agent.states[id.index()].entry, agent.states[id.index()].exit)
        }
        (Element::Goal(_, id), Some(agent)) => agent.goals[id.index()].condition.clone(),
        (Element::Plan(_, id), Some(agent)) => agent.plans[id.index()].context.clone(),
        (Element::Property(id), _) => design.properties[id.index()].claim.clone(),
        (Element::Belief(_, id), Some(agent)) => {
            let reasoner = agent.beliefs[id.index()].reasoner.as_ref();
            reasoner.map(|it| format!("{}: {}", it.noun(), it.wording())).unwrap_or_default()
        }
        (Element::Behaviour(_, id), Some(agent)) => {
            let Behaviour { tasks, resources, .. } = &agent.behaviours[id.index()];
            [&tasks[..], resources].concat().join(", ")
        }
        (Element::Policy(id), _) => {
            let Policy { tasks, resources, .. } = &design.policies[id.index()];
            [&tasks[..], resources].concat().join(", ")
        }
        (Element::Evaluation, _) => design.evaluation.iter().map(|it| it.wording()).collect(),
        _ => String::new(),
    };
    format!("{own} {}", design.notes.get(&element).map_or("", |note| note)).trim().replace('\n', " ")
}

impl Studio {
    fn entries(&self, ctx: &Context, palette: &Palette) -> Vec<Entry> {
        let all: Vec<Entry> = match &self.document.content {
            Content::Net(editor) if palette.finds => editor
                .named_nodes()
                .map(|(node, name)| (name, String::new(), Request::GoToNode(node)))
                .collect(),
            Content::Design(editor) if palette.finds => {
                let design = &editor.design;
                let entry = |it| (design.describe(it), texts(design, it), Request::GoTo(it));
                design.elements().into_iter().skip(1).map(entry).collect()
            }
            _ => {
                let keys =
                    |it: Command| it.shortcut().map(|keys| ctx.format_shortcut(&keys)).unwrap_or_default();
                let commands =
                    Command::ALL.iter().copied().filter(|&it| it != Command::Palette && self.can(it));
                commands.map(|it| (it.label().to_owned(), keys(it), it.into())).collect()
            }
        };
        let wanted = palette.text.to_lowercase();
        let has_all = |text: &str| wanted.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let mut found: Vec<_> =
            all.into_iter().filter(|(title, more, _)| has_all(&format!("{title} {more}"))).collect();
        found.sort_by_key(|(title, ..)| !has_all(title));
        found.truncate(MOST_SHOWN);
        found
    }

    pub(super) fn show_palette(&mut self, ctx: &Context) -> Option<Request> {
        let mut palette = self.palette.take()?;
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (up, down, enter) = (pressed(Key::ArrowUp), pressed(Key::ArrowDown), pressed(Key::Enter));
        let mut entries = self.entries(ctx, &palette);
        palette.chosen = (palette.chosen + usize::from(down))
            .saturating_sub(usize::from(up))
            .min(entries.len().saturating_sub(1));
        let mut taken = Some(palette.chosen).filter(|_| enter && !entries.is_empty());
        let area =
            egui::Modal::default_area(Id::new("palette")).anchor(egui::Align2::CENTER_TOP, [0.0, 70.0]);
        let shown = egui::Modal::new(Id::new("palette")).area(area).show(ctx, |ui| {
            ui.set_width(560.0);
            let example =
                if palette.finds { "Find a name, or words of a label or a note" } else { "Type a command" };
            let field = ui.add(
                TextEdit::singleline(&mut palette.text)
                    .hint_text(example)
                    .desired_width(f32::INFINITY)
                    .margin(7),
            );
            widgets::name(&field, example);
            field.request_focus();
            if field.changed() {
                palette.chosen = 0;
                ctx.request_repaint();
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, (title, more, _)) in entries.iter().enumerate() {
                let more = RichText::new(more.chars().take(40).collect::<String>()).weak().size(12.0);
                let row = ui.add(
                    widgets::row(index == palette.chosen, ui.available_width(), title)
                        .right_text(more)
                        .truncate(),
                );
                widgets::name(&row, title);
                taken = taken.or(row.clicked().then_some(index));
            }
            if entries.is_empty() {
                hint(ui, "Nothing has these words.");
            }
        });
        if taken.is_none() && !shown.should_close() {
            self.palette = Some(palette);
        }
        taken.map(|index| entries.swap_remove(index).2)
    }
}
