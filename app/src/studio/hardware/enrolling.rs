//! Where new tags come from: a card at a reader, or a spreadsheet.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;
use netwright_model::tag::TagId;
use netwright_runtime::control::Client;

use super::store::Loaded;
use super::{Progress, Wish};
use crate::studio::background::Background;
use crate::studio::widgets::{self, Answer, Sign, hint};
use crate::tags::{self, DateOrder, Import};

/// Meanwhile the reader opens no door, so a dialog that is left open must not keep it.
const WAIT: Duration = Duration::from_secs(60);

enum Step {
    Listening,
    Ended(Result<TagId, String>),
}

pub struct CardWait {
    role: String,
    job: Background<Step>,
}

pub struct SheetImport {
    csv: PathBuf,
    options: Import,
}

impl CardWait {
    pub fn start(ctx: &Context, role: String, loaded: Arc<Loaded>, node: Client) -> Self {
        let reader = role.clone();
        let job = Background::start(ctx, move |reporter| {
            let mut since = None;
            let keeps_waiting = || {
                let since = since.get_or_insert_with(|| {
                    reporter.report(Step::Listening);
                    Instant::now()
                });
                since.elapsed() < WAIT && !reporter.is_cancelled()
            };
            let card = tags::await_card(&loaded.site, Some(&reader), &node, keeps_waiting);
            let none = || format!("No card was shown in {} s.", WAIT.as_secs());
            let card = card.map_err(|error| error.to_string()).and_then(|card| card.ok_or_else(none));
            reporter.report(Step::Ended(card));
        });
        Self { role, job }
    }

    pub fn show(&mut self, ctx: &Context) -> Answer<Wish> {
        widgets::dialog(ctx, "Enrol a tag", |ui| {
            match self.job.poll() {
                None => Sign::Pending.line(ui, "Opening the reader…"),
                Some(Step::Listening) => Sign::Running
                    .line(ui, &format!("Hold the card to {}. This showing opens nothing.", self.role)),
                Some(Step::Ended(Err(reason))) => Sign::Bad.line(ui, reason),
                Some(Step::Ended(Ok(card))) => return Answer::Chose(Wish::Describe(card.clone())),
            };
            widgets::buttons(ui, |_| None)
        })
    }
}

impl SheetImport {
    pub fn new(csv: PathBuf) -> Self {
        Self { csv, options: Import::default() }
    }

    pub fn show(
        &mut self,
        ctx: &Context,
        progress: &mut Progress,
        groups: &[&str],
        node: &Client,
    ) -> Answer<Wish> {
        widgets::dialog(ctx, "Import tags", |ui| {
            ui.label(self.csv.display().to_string());
            hint(
                ui,
                "It needs a column id, and may have holder, groups, expires and revoked. No tag is removed.",
            );
            widgets::toggles(
                ui,
                "Rows without a group join",
                &mut self.options.groups,
                groups.iter().copied(),
            );
            let orders = [
                (None, "whatever the file's other dates show"),
                (Some(DateOrder::DayFirst), "3 April"),
                (Some(DateOrder::MonthFirst), "March 4"),
            ];
            let orders = orders.map(|(order, words)| (order, words.to_owned()));
            widgets::choice(ui, "03/04/2027 means", &mut self.options.dates, orders);
            progress.buttons(ui, |ui| {
                ui.add(widgets::primary(ui, "Import")).clicked().then(|| {
                    let (csv, options, node) = (self.csv.clone(), self.options.clone(), node.clone());
                    Ok(Wish::tags(move |site| tags::import(site, &csv, &options, &node)))
                })
            })
        })
    }
}
