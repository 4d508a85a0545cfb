//! The machine's serial ports, and what probing has found on them. None is opened unasked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use egui::{Button, Context, Key, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use netwright_model::site::{Host, Site};
use netwright_runtime::control::Client;
use netwright_runtime::pairing::{self, FoundReader, PairingError, PortInfo, Probed};

use super::Wish;
use crate::site_file::Change;
use crate::studio::background::Background;
use crate::studio::field;
use crate::studio::widgets::{self, Sign, hint};

/// Some machines list 32 ports, which must not push the finding out of view.
const LIST_HEIGHT: f32 = 112.0;

type Probing = Result<Probed, PairingError>;

#[derive(Default)]
pub struct Ports {
    listing: Option<Background<Result<Vec<PortInfo>, PairingError>>>,
    /// Picked from the list, or typed.
    picked: String,
    probes: BTreeMap<PathBuf, Background<Probing>>,
}

impl Ports {
    pub fn follow(&mut self) {
        self.listing.iter_mut().for_each(|job| _ = job.poll());
        self.probes.values_mut().for_each(|job| _ = job.poll());
        self.probes.retain(|_, job| !matches!(job.latest(), Some(Err(PairingError::Cancelled))));
    }

    /// They were another machine's.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub fn stop_probing(&self) {
        self.probes.values().for_each(Background::cancel);
    }

    pub fn is_probing(&self) -> bool {
        self.probes.values().any(|job| !job.has_ended())
    }

    pub fn readers(&self) -> impl Iterator<Item = (&Path, &FoundReader)> {
        self.probes.iter().filter_map(|(port, job)| match job.latest() {
            Some(Ok(Probed::Reader(reader))) => Some((port.as_path(), reader)),
            _ => None,
        })
    }

    /// `held` is the port that the network's panel has open.
    pub fn show(&mut self, ui: &mut Ui, site: &Site, node: &Client, held: Option<&Path>) -> Option<Wish> {
        let typed = gateway(ui, "Gateway", site.host.as_ref());
        let mut wish = typed.map(|host| Wish::Change(vec![Change::Host(host)]));
        ui.horizontal(|ui| {
            hint(
                ui,
                &site.host.as_ref().map_or("Pick a port, and probe it.".to_owned(), |host| {
                    format!("Pick a port of {host}, and probe it.")
                }),
            );
            let action = "List the ports again";
            if widgets::from_right(ui, |ui| widgets::icon_button(ui, icon::ARROWS_CLOCKWISE, action, true)) {
                (self.listing, wish) = (None, Some(Wish::ReadAgain));
            }
        });
        ScrollArea::vertical()
            .max_height(LIST_HEIGHT)
            .auto_shrink([false, true])
            .show(ui, |ui| self.list(ui, site, node));
        let port = std::path::absolute(self.picked.trim()).ok();
        let is_held = port.is_some() && port.as_deref() == held;
        let is_free = port.as_ref().is_some_and(|it| self.probes.get(it).is_none_or(Background::has_ended));
        let row = ui.horizontal(|ui| {
            widgets::from_right(ui, |ui| {
                let button = ui.add_enabled(is_free && !is_held, Button::new("Probe"));
                let field = field::line(ui, "Port", "or type its path", &mut self.picked);
                let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                button.clicked() || entered && button.enabled()
            })
        });
        let Some(port) = port else { return wish };
        if row.inner {
            self.probe(ui.ctx(), &port, node);
        }
        if is_held {
            hint(ui, "It is connected, under ZigBee network.");
            return wish;
        }
        let is_chosen = self
            .probes
            .get(&port)
            .is_some_and(|it| finding(ui, it, site.coordinator.as_ref() == Some(&port)));
        wish.or(is_chosen.then_some(Wish::Adopt(port)))
    }

    fn probe(&mut self, ctx: &Context, port: &Path, node: &Client) {
        let (own, node) = (port.to_owned(), node.clone());
        let probe = Background::start(ctx, move |reporter| {
            reporter.report(pairing::probe(&own, &node, &|| reporter.is_cancelled()))
        });
        self.probes.insert(port.to_owned(), probe);
    }

    /// Those that the system lists, and then any other that the site names or that has answered.
    fn list(&mut self, ui: &mut Ui, site: &Site, node: &Client) {
        let listing = self.listing.get_or_insert_with(|| {
            let node = node.clone();
            Background::compute(ui.ctx(), move || pairing::ports(&node))
        });
        let listed = listing.latest().into_iter().flatten().flatten();
        let mut rows: Vec<_> = listed.map(|port| (port.path.as_path(), port.product.as_deref())).collect();
        let coordinator = site.coordinator.as_deref().map(|port| (port, "the coordinator"));
        let uses: Vec<_> = site.readers().map(|(role, port, _)| (port, role)).chain(coordinator).collect();
        let answered = self.probes.iter().filter(|(_, job)| matches!(job.latest(), Some(Ok(_))));
        let others = uses.iter().map(|(port, _)| *port).chain(answered.map(|(port, _)| port.as_path()));
        for port in BTreeSet::from_iter(others) {
            if rows.iter().all(|(known, _)| *known != port) {
                rows.push((port, None));
            }
        }
        if let Some(Err(error)) = listing.latest() {
            Sign::Bad.line(ui, &error.to_string());
        } else if rows.is_empty() && listing.has_ended() {
            hint(ui, "The system lists no serial port. Plug one in, and list them again.");
        }
        ui.scope(|ui| {
            widgets::compact(ui);
            for (port, product) in rows {
                let (sign, found) = match self.probes.get(port).and_then(Background::latest) {
                    Some(Ok(Probed::Coordinator(_))) => (Sign::Good, Some("ZigBee stick".to_owned())),
                    Some(Ok(Probed::Reader(reader))) => (Sign::Good, Some(format!("{} reader", reader.kind))),
                    Some(_) => (Sign::Doubtful, None),
                    None => (Sign::Pending, None),
                };
                let role =
                    uses.iter().find(|(used, _)| *used == port).map(|(_, role)| format!("used as {role}"));
                let remarks: Vec<_> =
                    [product.map(str::to_owned), found, role].into_iter().flatten().collect();
                let (path, details) =
                    (port.display().to_string(), [RichText::new(remarks.join(", ")).weak()]);
                let row = widgets::two_lines(ui, self.picked.trim() == path, sign.glyph(ui), &path, &details);
                widgets::name(&row, &path);
                if row.clicked() {
                    self.picked = path;
                }
            }
        });
    }
}

/// Gives the host that was typed, which is none for this computer.
pub fn gateway(ui: &mut Ui, name: &str, present: Option<&Host>) -> Option<Option<Host>> {
    let read = |text: &str| (!text.is_empty()).then(|| text.parse::<Host>()).transpose();
    field::value(ui, name, "this computer, or a gateway's ssh host", present.map_or("", Host::as_str), read)
}

/// True if the stick is to be the site's coordinator.
fn finding(ui: &mut Ui, probe: &Background<Probing>, is_coordinator: bool) -> bool {
    match probe.latest() {
        None if probe.has_ended() => Sign::Bad.line(ui, "Probing crashed."),
        None => {
            Sign::Pending.line(ui, "Probing, for up to 18 s. Hold a card to a 125 kHz reader meanwhile.");
            ui.button("Stop probing").clicked().then(|| probe.cancel());
            return false;
        }
        Some(Err(error)) => Sign::Bad.line(ui, &error.to_string()),
        Some(Ok(Probed::Unknown)) => Sign::Doubtful
            .line(ui, "Nothing answers. If it is a 125 kHz reader, hold a card to it and probe again."),
        Some(Ok(Probed::Reader(reader))) => Sign::Good.line(ui, &format!("{reader}. Bind it under Roles.")),
        Some(Ok(Probed::Coordinator(coordinator))) => {
            Sign::Good.line(ui, &coordinator.to_string());
            return !is_coordinator && ui.add(widgets::primary(ui, "Use as the coordinator")).clicked();
        }
    };
    false
}
