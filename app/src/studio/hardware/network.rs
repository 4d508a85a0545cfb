//! The site's ZigBee network: joining, the devices' interviews, and the order to form a new one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use egui::{Align, Context, Label, Layout, RichText, Ui};
use egui_phosphor::regular as icon;
use netwright_model::site::{Device, Ieee, Site};
use netwright_runtime::control::Client;
use netwright_runtime::pairing::{self, Forming, Paired, Roster, Stage};

use super::radio::{Heard, Order, Radio};
use super::{Dialog, Wish};
use crate::site_file::Change;
use crate::studio::widgets::{self, Answer, Sign, hint, section};
use crate::studio::{field, theme};

const JOINING_SECONDS: u8 = 120;

#[derive(Default)]
pub struct Network {
    /// Once it has ended, its devices are still offered for the roles.
    radio: Option<Radio>,
    /// It starts when the last one has let go of its port.
    next: Option<(PathBuf, Option<Forming>)>,
}

/// The explicit order, as it is being given.
pub struct FormingOrder {
    port: PathBuf,
    forming: Forming,
    /// Where the old network goes, in words.
    backups: String,
}

/// A device that is to leave, with its name.
pub struct Removal(Ieee, String);

impl Network {
    pub fn follow(&mut self, ctx: &Context, node: &Client) {
        self.radio.iter_mut().for_each(|radio| _ = radio.job.poll());
        if !self.holds_port()
            && let Some((port, forming)) = self.next.take()
        {
            self.radio = Some(Radio::open(ctx, &port, node, forming));
        }
    }

    pub fn holds_port(&self) -> bool {
        self.held_port().is_some()
    }

    pub fn held_port(&self) -> Option<&Path> {
        self.radio.as_ref().filter(|radio| !radio.job.has_ended()).map(|radio| radio.port.as_path())
    }

    pub fn connect(&mut self, port: PathBuf, forming: Option<Forming>) {
        self.disconnect();
        self.next = Some((port, forming));
    }

    /// This also closes a network that was opened from here.
    pub fn disconnect(&mut self) {
        self.radio.iter().for_each(|radio| radio.job.cancel());
        self.next = None;
    }

    /// It was on another machine.
    pub fn forget(&mut self) {
        (self.radio, self.next) = (None, None);
    }

    pub fn remove(&self, device: Ieee) {
        self.radio.iter().for_each(|radio| radio.order(Order::Remove(device)));
    }

    fn radio_of(&self, site: &Site) -> Option<&Radio> {
        self.radio.as_ref().filter(|radio| site.coordinator.as_ref() == Some(&radio.port))
    }

    /// Of the site's coordinator, once that has been connected.
    pub fn roster(&self, site: &Site) -> Option<&Roster> {
        self.radio_of(site)?.job.latest()?.roster.as_ref()
    }

    /// Those that are on its network.
    pub fn devices(&self, site: &Site) -> impl Iterator<Item = &Paired> {
        self.roster(site).into_iter().flat_map(|it| &it.devices).filter(|device| device.stage != Stage::Left)
    }

    pub fn show(&mut self, ui: &mut Ui, site: &Site, node: &Client) -> Option<Wish> {
        let present = site.coordinator.as_deref().map(|port| port.display().to_string()).unwrap_or_default();
        let read = |text: &str| (!text.is_empty()).then(|| super::full_path(text)).transpose();
        let typed = field::value(ui, "Coordinator's port", "the coordinator's port", &present, read);
        let mut wish = typed.map(|port| Wish::Change(vec![Change::Coordinator(port)]));
        if wish.is_some() {
            self.disconnect();
        }
        let Some(port) = &site.coordinator else {
            hint(ui, "Probe the ZigBee stick's port above, and use it as the coordinator.");
            return wish;
        };
        ui.horizontal_wrapped(|ui| {
            self.buttons(ui, site, port);
            if ui.button("Form a new network…").clicked() {
                let forming = Forming { channel: 15, replaces: false };
                let backups = node.host().map_or_else(
                    || format!("in {}", node.home().backups().display()),
                    |host| format!("on {host}"),
                );
                wish =
                    Some(Wish::Ask(Dialog::Forming(FormingOrder { port: port.clone(), forming, backups })));
            }
        });
        match self.radio_of(site) {
            Some(radio) => wish = news(ui, radio, site).map(|it| Wish::Ask(Dialog::Removal(it))).or(wish),
            None => drop(hint(ui, "Connecting adopts the stick's network as it is, and lists its devices.")),
        }
        wish
    }

    fn buttons(&mut self, ui: &mut Ui, site: &Site, port: &Path) {
        let Some(radio) = self.radio_of(site).filter(|_| self.holds_port()) else {
            if ui.add(widgets::primary(ui, "Connect")).clicked() {
                self.connect(port.to_owned(), None);
            }
            return;
        };
        match radio.job.latest().and_then(|heard| heard.roster.as_ref()) {
            Some(Roster { coordinator: Some(_), joining_seconds: 0, .. }) => {
                let is_wanted = ui.add(widgets::primary(ui, "Let devices join")).clicked();
                is_wanted.then(|| radio.order(Order::PermitJoining(JOINING_SECONDS)))
            }
            Some(Roster { coordinator: Some(_), .. }) => {
                ui.button("Stop joining").clicked().then(|| radio.order(Order::PermitJoining(0)))
            }
            _ => None,
        };
        if ui.button("Disconnect").on_hover_text("Let go of the port").clicked() {
            self.disconnect();
        }
    }
}

fn news(ui: &mut Ui, radio: &Radio, site: &Site) -> Option<Removal> {
    let nothing = Heard::default();
    let Heard { formed, roster, is_through_node, failure } = radio.job.latest().unwrap_or(&nothing);
    if let Some(formed) = formed {
        Sign::Good
            .line(ui, &format!("A new network was formed. {}", formed.fate_of_old().unwrap_or_default()));
    }
    match (failure.as_ref().or(roster.as_ref().and_then(|it| it.trouble.as_ref())), roster) {
        (Some(reason), _) => drop(Sign::Bad.line(ui, reason)),
        _ if radio.job.has_ended() => drop(hint(ui, "Not connected. This is what was last seen.")),
        (_, Some(Roster { joining_seconds: seconds @ 1.., .. })) => {
            Sign::Running
                .line(ui, &format!("Devices may join for {seconds} s. Put each in its pairing mode."));
        }
        (_, Some(Roster { coordinator: Some(coordinator), .. })) => {
            hint(ui, &format!("{coordinator}{}", if *is_through_node { ", held by the node" } else { "" }));
        }
        _ => drop(Sign::Pending.line(ui, "Starting the coordinator…")),
    }
    let roster = roster.as_ref()?;
    section(ui, "Devices, newest first");
    if roster.devices.is_empty() {
        hint(ui, "None has been found yet.");
    }
    let mut removal = None;
    for paired in roster.devices.iter().rev() {
        if device(ui, paired, site, !radio.job.has_ended()) {
            removal = Some(Removal(paired.address, name_of(paired)));
        }
    }
    roster.warnings.iter().rev().for_each(|it| drop(Sign::Doubtful.line(ui, it)));
    removal
}

/// In the device's own words, if it has given any.
pub fn name_of(device: &Paired) -> String {
    let words: Vec<_> = device.maker.iter().chain(&device.model).map(String::as_str).collect();
    if words.is_empty() { "A device".to_owned() } else { words.join(" ") }
}

/// True if it is to be removed, which is offered unless a role has it.
fn device(ui: &mut Ui, device: &Paired, site: &Site, is_connected: bool) -> bool {
    let kinds: BTreeSet<_> = device.fits.iter().map(|fit| fit.kind).collect();
    let nouns: Vec<_> = kinds.into_iter().map(|kind| kind.noun()).collect();
    let (sign, remark) = match device.stage {
        Stage::Answering => (Sign::Pending, "Being interviewed…".to_owned()),
        Stage::Asleep => (Sign::Doubtful, "It does not answer: press its button to wake it".to_owned()),
        Stage::Leaving => (Sign::Pending, "Told to leave: if it sleeps, press its button".to_owned()),
        Stage::Left => (Sign::Bad, "It has left the network".to_owned()),
        Stage::Done if nouns.is_empty() => (Sign::Doubtful, "It fits no role".to_owned()),
        Stage::Done => (Sign::Good, format!("Fits: {}", nouns.join(", "))),
    };
    let is_it = |bound: &Device| matches!(bound, Device::Zigbee { address, .. } | Device::Relay { address, .. } if *address == device.address);
    let roles: Vec<_> = site.roles.iter().filter(|it| is_it(&it.device)).map(|it| &it.name[..]).collect();
    let bound = if roles.is_empty() { String::new() } else { format!(", bound to {}", roles.join(", ")) };
    let can_leave = is_connected && roles.is_empty() && !matches!(device.stage, Stage::Leaving | Stage::Left);
    let mut is_removed = false;
    ui.horizontal_top(|ui| {
        ui.label(sign.glyph(ui));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.horizontal(|ui| {
                widgets::from_right(ui, |ui| {
                    let action = format!("Remove {} from the network", device.address);
                    is_removed = can_leave && widgets::icon_button(ui, icon::TRASH, &action, true);
                    let name = RichText::new(name_of(device)).font(theme::strong(13.0));
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(Label::new(name).truncate())
                    });
                })
            });
            hint(ui, &format!("{}{bound}", device.address));
            hint(ui, &remark);
        });
    });
    is_removed
}

impl Removal {
    pub fn show(&self, ctx: &Context) -> Answer<Wish> {
        let Self(address, name) = self;
        widgets::dialog(ctx, "Remove this device from the network?", |ui| {
            ui.label(format!("{name}, {address}, is told to leave. To use it again, pair it again."));
            widgets::buttons(ui, |ui| {
                ui.add(widgets::primary(ui, "Remove the device")).clicked().then_some(Wish::Unpair(*address))
            })
        })
    }
}

impl FormingOrder {
    pub fn show(&mut self, ctx: &Context) -> Answer<Wish> {
        let Self { port, forming, backups } = self;
        widgets::dialog(ctx, "Form a new ZigBee network?", |ui| {
            ui.label(format!("The stick on {} needs this only if it holds no network.", port.display()));
            widgets::amount(ui, "Channel", &mut forming.channel, pairing::CHANNELS);
            hint(ui, "Wi-Fi is least in the way of 15, 20 and 25.");
            ui.checkbox(&mut forming.replaces, "Destroy the network that it holds");
            if forming.replaces {
                let words =
                    format!("Every device must be paired again. The old network is first saved {backups}.");
                Sign::Doubtful.line(ui, &words);
            } else {
                hint(ui, "Without this, a stick that holds a network is left as it is.");
            }
            widgets::buttons(ui, |ui| {
                let is_ordered = ui.add(widgets::primary(ui, "Form the network")).clicked();
                is_ordered.then(|| Wish::Form(port.clone(), forming.clone()))
            })
        })
    }
}
