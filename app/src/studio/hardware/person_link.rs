//! A person's link as a QR code, and revoking it.

use egui::{Color32, Context, Rect, RichText, Sense, Ui, Vec2, vec2};
use netwright_runtime::control::{Client, Link};

use super::Wish;
use super::people::sentence;
use crate::people;
use crate::studio::background::Background;
use crate::studio::widgets::{self, Answer, Sign, hint};

const QR_SIDE: f32 = 290.0;

enum Said {
    Link(Link, Vec<Vec<bool>>),
    Revoked(String),
}

/// The node whose link is shown, and all those of its site, since a phone that is lost has all its links.
#[derive(Clone)]
pub struct Issuers {
    pub shown: Client,
    pub all: Vec<Client>,
    /// The name that the site is deployed under.
    pub deployed: Client,
}

pub struct PersonLink {
    name: String,
    nodes: Issuers,
    job: Background<Result<Said, String>>,
    is_job_a_revocation: bool,
}

impl Issuers {
    fn revoke(self, name: &str) -> Result<String, String> {
        people::revoke_everywhere(name, &self.deployed, self.all).map_err(|failures| sentence(&failures))
    }
}

impl PersonLink {
    pub fn ask(ctx: &Context, name: String, nodes: Issuers) -> Self {
        let (person, client) = (name.clone(), nodes.shown.clone());
        let job = Background::compute(ctx, move || {
            let link = client.link(&person).map_err(|error| sentence(&error))?;
            people::qr_code(&link).map(|code| Said::Link(link, code)).map_err(|error| sentence(&error))
        });
        Self { name, nodes, job, is_job_a_revocation: false }
    }

    pub fn is_revoking(&self) -> bool {
        self.is_job_a_revocation && self.job.latest().is_none() && !self.job.has_ended()
    }

    pub fn has_failed(&self) -> bool {
        self.job.latest().is_some_and(Result::is_err)
    }

    /// Only this dialog tells how a revocation went, so it stays until then.
    pub fn show(&mut self, ctx: &Context) -> Answer<Wish> {
        let answer = self.dialog(ctx);
        if self.is_revoking() { Answer::Waiting } else { answer }
    }

    fn dialog(&mut self, ctx: &Context) -> Answer<Wish> {
        let may_close = !self.is_revoking();
        widgets::dialog(ctx, &format!("The link of {}", self.name), |ui| {
            let said = self.job.poll().map(|said| &*said);
            match said {
                None => _ = Sign::Pending.line(ui, "Asking the node…"),
                Some(Ok(Said::Link(link, code))) => show_link(ui, &self.name, link, code),
                Some(Ok(Said::Revoked(words))) => _ = Sign::Good.line(ui, words),
                Some(Err(reason)) => {
                    Sign::Bad.line(ui, reason);
                    hint(
                        ui,
                        "The node makes the links, for the persons of the site that it was last given. Deploy first.",
                    );
                }
            }
            let (mut answer, mut revokes) = (Answer::Waiting, false);
            let buttons = |ui: &mut Ui| {
                if ui.add_enabled(may_close, widgets::primary(ui, "Close")).clicked() {
                    answer = Answer::Cancelled;
                }
                match said {
                    Some(Ok(Said::Link(Link(link), _))) if ui.button("Copy").clicked() => {
                        ctx.copy_text(link.clone())
                    }
                    Some(Ok(Said::Revoked(_))) if ui.button("Make a new link").clicked() => {
                        answer = Answer::Chose(Wish::ShowLink(self.name.clone(), self.nodes.clone()))
                    }
                    _ => {}
                }
                // Also where no link can be shown, as while the page is off.
                revokes = matches!(said, Some(Ok(Said::Link(..)) | Err(_))) && ui.button("Revoke").clicked();
            };
            ui.horizontal(|ui| widgets::from_right(ui, buttons));
            if revokes {
                let (name, nodes) = (self.name.clone(), self.nodes.clone());
                self.job = Background::compute(ctx, move || nodes.revoke(&name).map(Said::Revoked));
                self.is_job_a_revocation = true;
            }
            answer
        })
    }
}

fn show_link(ui: &mut Ui, name: &str, Link(link): &Link, code: &[Vec<bool>]) {
    // Whole pixels and no theme, for the scanner's sake.
    let scale = ui.pixels_per_point();
    let module = (QR_SIDE * scale / code.len() as f32).floor().max(1.0) / scale;
    let size = Vec2::splat(module * code.len() as f32);
    let (area, response) = ui.vertical_centered(|ui| ui.allocate_exact_size(size, Sense::hover())).inner;
    widgets::name(&response, "QR code");
    let mut mesh = egui::Mesh::default();
    let corner = (area.min * scale).round() / scale;
    mesh.add_colored_rect(Rect::from_min_size(corner, size), Color32::WHITE);
    for (y, row) in code.iter().enumerate() {
        for x in (0..row.len()).filter(|&x| row[x]) {
            let at = corner + vec2(x as f32, y as f32) * module;
            mesh.add_colored_rect(Rect::from_min_size(at, Vec2::splat(module)), Color32::BLACK);
        }
    }
    ui.painter().add(mesh);
    ui.vertical_centered(|ui| ui.add(egui::Label::new(RichText::new(link).monospace().size(11.0)).wrap()));
    hint(
        ui,
        &format!(
            "Whoever has it sees and answers what is for {name}. Revoking ends it at once, and for good."
        ),
    );
    if link.starts_with("http://") {
        Sign::Doubtful.line(ui, "This link works only on the node's own machine, or through a tunnel to it.");
    }
}
