//! The site's time zone, schedules and holidays.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use jiff::tz::TimeZone;
use netwright_model::site::{InDoubt, Site, SiteProblem};

use super::new_name;
use crate::site_file::{self, Change};
use crate::studio::widgets::{self, Sign, hint, section};
use crate::studio::{field, theme};

/// `wanted` are the design's schedules.
pub fn show(ui: &mut Ui, site: &Site, wanted: &[String]) -> Vec<Change> {
    let mut changes = Vec::new();
    section(ui, "Time zone");
    let zone = site.time_zone.as_deref().unwrap_or_default();
    changes.extend(
        field::value(ui, "Time zone", "such as Europe/Berlin", zone, read_zone).map(Change::TimeZone),
    );
    hint(ui, "Schedules keep its hours, and tags expire at its midnight.");

    section(ui, "Schedules");
    let others = site.schedules.iter().map(|it| &it.name).filter(|name| !wanted.contains(name));
    for (at, name) in wanted.iter().chain(others).enumerate() {
        let change = ui.push_id(at, |ui| schedule(ui, site, name, at < wanted.len())).inner;
        changes.extend(change);
    }
    ui.add_space(4.0);
    let is_taken = |name: &str| site_file::hours(site, name).is_some();
    let added =
        field::value(ui, "New schedule", "a new schedule's name", "", |text| new_name(text, is_taken));
    changes.extend(added.map(|name| Change::Schedule(name, Some(Vec::new()))));
    if site.time_zone.is_none() && changes.iter().any(|it| matches!(it, Change::Schedule(_, Some(_)))) {
        changes.push(Change::TimeZone(Some(crate::tags::local_zone())));
    }

    section(ui, "Holidays");
    let example = "add 2027-12-25, or 2027-12-24..2027-12-26";
    changes.extend(field::list(ui, "Holiday", example, &site.holidays).map(Change::Holidays));
    hint(ui, "On a holiday only the hours for Holiday begin, as in: Sat, Holiday 10:00-14:00.");
    hint(ui, "Empty a line to remove it.");
    changes
}

fn schedule(ui: &mut Ui, site: &Site, name: &str, is_wanted: bool) -> Option<Change> {
    let (hours, mut change) = (site_file::hours(site, name), None);
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).font(theme::strong(13.0)));
        if !is_wanted {
            ui.weak("not in this design");
            let action = format!("Remove the schedule {name}, once it has no hours");
            let is_empty = hours.is_some_and(<[_]>::is_empty);
            if widgets::from_right(ui, |ui| widgets::icon_button(ui, icon::TRASH, &action, is_empty)) {
                change = Some(None);
            }
        }
    });
    match hours {
        None => drop(Sign::Doubtful.line(ui, "The design needs its hours.")),
        Some([]) => drop(hint(ui, "It has no hours, so it is never on.")),
        Some(_) => {}
    }
    let typed =
        field::list(ui, &format!("{name} hours"), "add Mon-Fri 08:00-18:00", hours.unwrap_or_default());
    let chosen = hours.and_then(|_| in_doubt(ui, site, name));
    change.or(typed.map(Some)).map(|hours| Change::Schedule(name.to_owned(), hours)).or(chosen)
}

fn in_doubt(ui: &mut Ui, site: &Site, name: &str) -> Option<Change> {
    let mut state = site.in_doubt(name);
    hint(ui, "While the clock may be wrong, as after a power cut, it safely counts as:");
    let states = [(InDoubt::Off, "off"), (InDoubt::On, "on")].map(|(it, word)| (Some(it), word.to_owned()));
    widgets::pick(ui, &format!("{name} in doubt"), &mut state, states);
    (state != site.in_doubt(name)).then(|| Change::InDoubt(name.to_owned(), state))
}

fn read_zone(text: &str) -> Result<Option<String>, SiteProblem> {
    let known = TimeZone::get(text).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
    if known.is_some() || text.is_empty() {
        Ok(known)
    } else {
        Err(SiteProblem::BadTimeZone(text.to_owned()))
    }
}
