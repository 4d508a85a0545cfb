//! The label language on one page.

use egui::{RichText, Ui};

use super::widgets::{self, hint, section};
use crate::diagram::Ink;

type Entries = &'static [(&'static str, &'static str)];

const TRIGGERS: Entries = &[
    ("ask(card)", "A message arrives; its fields get names."),
    ("after 5s", "Time in this state: ms, s, min, h or d."),
    ("when contact == open", "A condition holds."),
    ("entrance.arrived(card)", "A tag reader sees a card."),
    ("lock.done", "A command ends; otherwise lock.failed."),
    ("acquire printer", "A resource is free, and is taken."),
];
const GUARDS: Entries = &[
    ("[tries < 2 and not busy]", "Beliefs and fields, with and, or, not."),
    ("[card in staff]", "A tag is in one of the site's lists."),
    ("[Fan.running]", "Another agent's shared belief."),
    ("[some m in Saw: m.busy]", "The same, of its instances; or every."),
    ("[thrifty]", "One of the agent's behaviours is in force."),
];
const ACTIONS: Entries = &[
    ("send ask(card) to Database", "Needs a link; `to sender` replies."),
    ("tries = tries + 1", "Sets a belief."),
    ("lux = if(dark, 400, 0)", "Chooses between two values."),
    ("room.observe(heat: high)", "Calls a reasoner; its Details say how."),
    ("lock.unlock", "Commands a device; or lock.lock."),
    ("post warm", "Posts a goal; warm.done follows."),
    ("release printer", "Gives a resource back."),
    ("tell nurse[near] \"Fall\", room", "Alerts a person; `ask` awaits an answer."),
    ("assign nurse[near] shift", "Replaces a person's list of tasks."),
    ("log \"Refused\", card", "Writes to the log; alert stands out."),
];

pub fn show(ui: &mut Ui) {
    ui.label(RichText::new("trigger [guard] / action; action").monospace());
    for (title, ink, entries) in [
        ("Triggers", Ink::Trigger, TRIGGERS),
        ("Guards", Ink::Guard, GUARDS),
        ("Actions", Ink::Action, ACTIONS),
    ] {
        section(ui, title);
        entries.iter().for_each(|(example, meaning)| entry(ui, example, meaning, ink));
    }
}

pub fn entry(ui: &mut Ui, example: &str, meaning: &str, ink: Ink) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.label(widgets::inked(ui, example, ink).monospace());
        hint(ui, meaning);
    });
}

#[cfg(test)]
mod tests {
    use netwright_model::label::parse_label;

    use super::*;

    #[test]
    fn every_example_parses() {
        for (before, entries) in [("", TRIGGERS), ("go ", GUARDS), ("go / ", ACTIONS)] {
            for (example, _) in entries {
                assert!(parse_label(&format!("{before}{example}")).is_ok(), "{example}");
            }
        }
    }
}
