//! Who is where, as a locator has it.

use egui::{Button, RichText, Sense, Ui};
use netwright_runtime::engine::Millis;
use netwright_runtime::reasoning::cases::locator::{Map, Person};

use crate::diagram::Ink;
use crate::studio::player::frames::elapsed;
use crate::studio::tabular::cells;
use crate::studio::widgets::{self, hint, inked};

const INKS: [Ink; 4] = [Ink::Text, Ink::Accent, Ink::Message, Ink::Guard];
const MOST_SHOWN: usize = 100;

fn chips<'a>(ui: &mut Ui, place: &str, people: impl Iterator<Item = (&'a Person, Ink)>, now: Millis) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [3.0, 3.0].into();
        let people: Vec<_> = people.collect();
        for &(person, ink) in people.iter().take(MOST_SHOWN) {
            let chip =
                ui.add(Button::new(inked(ui, &person.name, ink).size(12.0)).small().sense(Sense::hover()));
            widgets::name(&chip, &format!("{}: {place}", person.name));
            let age = person.seen.map(|(_, time)| now.saturating_sub(time) / 1000 * 1000);
            age.map(|age| chip.on_hover_text(format!("Seen {} ago", elapsed(age))));
        }
        match people.len() {
            0 => drop(hint(ui, "nobody")),
            count if count > MOST_SHOWN => drop(hint(ui, &format!("and {} more", count - MOST_SHOWN))),
            _ => {}
        }
    });
}

pub fn show(ui: &mut Ui, map: &Map, now: Millis) {
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 17.0);
    let groups = || map.groups.iter().zip(INKS.into_iter().cycle());
    let at = |place| {
        let all = groups().flat_map(|((_, people), ink)| people.iter().map(move |it| (it, ink)));
        all.filter(move |(person, _)| person.seen.map(|(at, _)| at) == place)
    };
    for (&place, name) in map.places.iter().take(MOST_SHOWN) {
        cells(ui, &[1.0, 4.2], 0.0, |ui, side| match side {
            0 => drop(ui.label(RichText::new(name).size(12.0))),
            1 => chips(ui, name, at(Some(place)), now),
            _ => {}
        });
    }
    let unseen = groups().map(|((name, people), _)| {
        format!("{} of {} {name}", people.iter().filter(|it| it.seen.is_none()).count(), people.len())
    });
    let header =
        egui::CollapsingHeader::new(format!("Not seen yet: {}", unseen.collect::<Vec<_>>().join(", ")));
    header.id_salt("not seen").show(ui, |ui| chips(ui, "not seen", at(None), now));
}
