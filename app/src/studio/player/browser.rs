//! The node's record in the player: a search by time or words, and the entries around what it finds.

use std::path::PathBuf;

use egui::{Context, Key, RichText, TextEdit, Ui};
use netwright_model::program::Digest;
use netwright_runtime::control::{Client, Level};

use super::Player;
use super::excerpt::{Excerpt, Query};
use crate::analysis::Subject;
use crate::diagram::Ink;
use crate::record::{Filter, local, span};
use crate::studio::background::Background;
use crate::studio::command::{Command, Request};
use crate::studio::live::clock;
use crate::studio::widgets::{self, Sign, hint, inked, page, section};

const NEVER_DEPLOYED: &str = "Nothing has been deployed to the node, so it has no record.";

/// It outlasts the document, so that it keeps its place when the design that ran is opened.
pub struct Browser {
    client: Client,
    typed: String,
    /// The words that were last found. Asking for them again finds the entry before.
    found_words: Option<String>,
    search: Option<Background<Result<Excerpt, String>>>,
    export: Option<Background<(Sign, String)>>,
    excerpt: Option<Excerpt>,
    trouble: Option<String>,
    /// Whether the list has yet to scroll to what was found.
    is_new: bool,
}

impl Browser {
    pub fn new(client: Client) -> Self {
        let (typed, found_words, search, export, excerpt, trouble) = Default::default();
        Self { client, typed, found_words, search, export, excerpt, trouble, is_new: false }
    }

    /// What was found in another node's record is dropped.
    pub fn read_from(&mut self, node: &Client) {
        if node.host() != self.client.host() {
            *self = Self { export: self.export.take(), ..Self::new(node.clone()) };
        }
    }

    fn ask(&mut self, ctx: &Context, query: Query, if_none: &'static str) {
        let client = self.client.clone();
        self.search = Some(Background::start(ctx, move |reporter| {
            let find = || {
                let mut record = client.record().map_err(|error| error.to_string())?.ok_or(NEVER_DEPLOYED)?;
                let found = query.run(&mut record, &|| reporter.is_cancelled());
                found.map_err(|error| error.to_string())?.ok_or(if_none.to_owned())
            };
            reporter.report(find());
        }));
    }

    pub fn show_latest(&mut self, ctx: &Context) {
        self.found_words = None;
        self.ask(ctx, Query::Latest, "The record is empty.");
    }

    fn find_typed(&mut self, ctx: &Context) {
        let words = self.typed.trim().to_owned();
        let again = self.found_words.take().filter(|found| *found == words).and(self.excerpt.as_ref());
        match (span(&words, &jiff::ZonedDateTime::now()), again.map(|it| it.spot(it.found))) {
            (Ok(times), _) => return self.ask(ctx, Query::Time(times), "The record begins after that time."),
            (_, Some(spot)) => {
                self.ask(ctx, Query::Before(spot, words.clone()), "No earlier entry has that.")
            }
            (_, None) => self.ask(ctx, Query::Before((u64::MAX, 0), words.clone()), "No entry has that."),
        }
        self.found_words = Some(words);
    }

    pub fn export(&mut self, ctx: &Context, path: PathBuf) {
        let client = self.client.clone();
        self.export = Some(Background::compute(ctx, move || {
            let write = || -> Result<_, Box<dyn std::error::Error>> {
                Ok(Filter::default().export(&mut client.record()?.ok_or(NEVER_DEPLOYED)?, &path)?)
            };
            match write().as_deref() {
                Ok([]) => (Sign::Good, format!("Exported to {}.", path.display())),
                Ok(lost @ [first, ..]) => {
                    (Sign::Doubtful, format!("Exported without {} of its pages: {first}", lost.len()))
                }
                Err(error) => (Sign::Bad, format!("Not exported: {error}")),
            }
        }));
    }

    /// What to tell the designer, once an export has ended.
    pub fn poll_export(&mut self) -> Option<(Sign, String)> {
        self.export.as_mut()?.take()
    }

    fn search_bar(&mut self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let field = TextEdit::singleline(&mut self.typed).hint_text("03:12, a date, a card or a name");
        let field = ui.add(field.desired_width(f32::INFINITY).margin(4));
        widgets::name(&field, "Find in the record");
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.find_typed(ui.ctx());
            field.request_focus();
        }
        ui.horizontal_wrapped(|ui| {
            let ends = self.excerpt.as_ref().map(|it| (it.spot(it.entries.start), it.spot(it.entries.end)));
            match (["Earlier", "Later", "Latest"].map(|words| ui.button(words).clicked()), ends) {
                ([true, ..], Some((start, _))) => {
                    self.ask(ui.ctx(), Query::Before(start, String::new()), "The record begins here.")
                }
                ([_, true, _], Some((_, end))) => {
                    self.ask(ui.ctx(), Query::From(end), "Nothing has happened since.")
                }
                ([.., true], _) => self.show_latest(ui.ctx()),
                _ => {}
            }
            requests.extend(
                ui.button("CSV…")
                    .on_hover_text("Export the whole record")
                    .clicked()
                    .then_some(Command::ExportRecord.into()),
            );
        });
        if self.search.is_some() {
            hint(ui, "Reading the record…");
        } else if let Some(trouble) = &self.trouble {
            Sign::Doubtful.line(ui, trouble);
        }
    }
}

impl Player {
    /// Takes in what a search has found, and makes frames of it if the design on screen is the one that ran.
    pub fn follow_record(&mut self, ctx: &Context, browser: &mut Browser, digest: Option<&Digest>) {
        if let Some(found) = browser.search.as_mut().and_then(Background::take) {
            browser.search = None;
            match found {
                Ok(excerpt) => {
                    let words = "Nothing happened then. This is the last entry before it.";
                    browser.trouble = (!excerpt.is_exact).then(|| words.to_owned());
                    (browser.excerpt, browser.is_new, self.run) = (Some(excerpt), true, None);
                }
                Err(trouble) => (browser.trouble, browser.found_words) = (Some(trouble), None),
            }
        }
        match (&browser.excerpt, &self.subject) {
            (None, _) if browser.search.is_none() && browser.trouble.is_none() => browser.show_latest(ctx),
            (Some(excerpt), Some(Subject::Design { design, .. }))
                if self.run.is_none() && digest == Some(&excerpt.page.head.digest) =>
            {
                self.run = Some(excerpt.run(design));
                self.seek_entry(excerpt.found);
            }
            _ => {}
        }
    }

    /// To where the agents had settled after it. Its steps lie just before.
    fn seek_entry(&mut self, entry: usize) {
        self.cursor =
            self.run.as_ref().and_then(|run| run.frames.iter().rposition(|frame| frame.moment == entry));
    }

    pub fn record(&mut self, ui: &mut Ui, browser: &mut Browser, requests: &mut Vec<Request>) {
        egui::Frame::NONE.inner_margin(egui::Margin { bottom: 0, ..8.into() }).show(ui, |ui| {
            self.sources(ui, true);
            browser.search_bar(ui, requests);
            let Some(Excerpt { page: sheet, design, .. }) = &browser.excerpt else { return };
            if !sheet.head.emulated.is_empty() {
                hint(ui, &format!("Emulated then: {}.", sheet.head.emulated.join(", ")));
            }
            if self.run.is_none() {
                Sign::Doubtful.line(ui, "Another design ran then, so no states are lit.");
                if ui.button("Open the design that ran").clicked() {
                    requests.push(Request::OpenRecorded(design.clone()));
                }
            }
        });
        let Some(excerpt) = &browser.excerpt else { return };
        let current = self.frame().map_or(excerpt.found, |frame| frame.moment);
        let has_moved =
            ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(ui.id(), current), current)) != current;
        let must_scroll = std::mem::take(&mut browser.is_new) || has_moved;
        let mut chosen = None;
        page(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let mut day = None;
            for at in excerpt.entries.clone() {
                let told = excerpt.told(at);
                let time = local(told.entry.unix_millis);
                if day.replace(time.date()) != Some(time.date()) {
                    section(ui, &time.strftime("%a %F").to_string());
                }
                let sentences = told.sentences();
                let Some((first, rest)) = sentences.split_first() else { continue };
                let ink = match told.level() {
                    Level::Info => Ink::Faint,
                    Level::Warning => Ink::Warning,
                    Level::Alert => Ink::Error,
                };
                let rest: Vec<_> = rest.iter().map(|line| RichText::new(line).weak()).collect();
                let lead = inked(ui, clock(told.entry.unix_millis), ink).size(12.0);
                let row = widgets::two_lines(ui, at == current, lead, first, &rest);
                widgets::name(
                    &row,
                    &format!("{}{}", sentences.join(". "), if at == current { ", in view" } else { "" }),
                );
                if at == current && must_scroll {
                    row.scroll_to_me(None);
                }
                chosen = chosen.or(row.clicked().then_some(at));
            }
        });
        if let Some((at, excerpt)) = chosen.zip(browser.excerpt.as_mut()) {
            excerpt.found = at;
            self.seek_entry(at);
            ui.ctx().request_repaint();
        }
    }
}
