//! The site's MQTT broker, and the devices that Zigbee2MQTT announces on it.

use std::collections::BTreeSet;

use egui::{Context, Label, RichText, Ui};
use netwright_model::site::{BRIDGE_BASE, Broker, Device, Site};
use netwright_runtime::control::Client;
use netwright_runtime::pairing::{self, Announced, PairingError};

use super::{Dialog, Progress, Wish};
use crate::site_file::Change;
use crate::studio::background::Background;
use crate::studio::widgets::{self, Answer, Sign, hint, section};
use crate::studio::{field, theme};

type Listing = Background<Result<Vec<Announced>, PairingError>>;

/// The broker is not called unasked.
#[derive(Default)]
pub struct Bridge {
    /// As typed, if it is not the one that the site's roles have.
    base: String,
    listing: Option<(Broker, Listing)>,
}

pub struct BrokerForm {
    host: String,
    port: String,
    has_tls: bool,
    authority: String,
    user: String,
    password_file: String,
}

impl Bridge {
    pub fn follow(&mut self) {
        self.listing.iter_mut().for_each(|(_, job)| _ = job.poll());
    }

    fn listing_of(&self, site: &Site) -> Option<&Listing> {
        self.listing.as_ref().filter(|(broker, _)| site.broker.as_ref() == Some(broker)).map(|(_, job)| job)
    }

    pub fn devices(&self, site: &Site) -> impl Iterator<Item = &Announced> {
        self.listing_of(site).and_then(Background::latest).into_iter().flatten().flatten()
    }

    pub fn show(&mut self, ui: &mut Ui, site: &Site, node: &Client) -> Option<Wish> {
        section(ui, "Through Zigbee2MQTT");
        let Some(broker) = &site.broker else {
            hint(ui, "If it runs here already, it keeps its stick and its pairings.");
            return broker_button(ui, site);
        };
        let usual = site.roles.iter().find_map(|role| match &role.device {
            Device::Zigbee2Mqtt { base, .. } => base.as_deref(),
            _ => None,
        });
        let usual = usual.unwrap_or(BRIDGE_BASE);
        let row = ui.horizontal_wrapped(|ui| {
            if ui.button("List its devices").clicked() {
                let base = Some(self.base.trim()).filter(|it| !it.is_empty()).unwrap_or(usual).to_owned();
                let (own, node) = (broker.clone(), node.clone());
                let job = Background::compute(ui.ctx(), move || pairing::announced(&own, &base, &node));
                self.listing = Some((broker.clone(), job));
            }
            broker_button(ui, site)
        });
        field::line(ui, "Base topic", &format!("base topic: {usual}"), &mut self.base);
        match self.listing_of(site).map(Background::latest) {
            None => drop(hint(ui, &format!("The broker is {broker}."))),
            Some(None) => drop(Sign::Pending.line(ui, &format!("Asking {broker}…"))),
            Some(Some(Err(error))) => drop(Sign::Bad.line(ui, &error.to_string())),
            Some(Some(Ok(devices))) if devices.is_empty() => drop(hint(ui, "It has no devices.")),
            Some(Some(Ok(devices))) => devices.iter().for_each(|it| device(ui, it)),
        }
        row.inner
    }
}

pub fn broker_button(ui: &mut Ui, site: &Site) -> Option<Wish> {
    let form = || Wish::Ask(Dialog::Broker(BrokerForm::of(site.broker.as_ref())));
    ui.button("Set the broker…").clicked().then(form)
}

fn device(ui: &mut Ui, device: &Announced) {
    let kinds: BTreeSet<_> = device.fits.iter().map(|(kind, _)| *kind).collect();
    let (sign, remark) = super::network::fitness(kinds);
    ui.horizontal_top(|ui| {
        ui.label(sign.glyph(ui));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add(Label::new(RichText::new(&device.name).font(theme::strong(13.0))).truncate());
            hint(ui, &format!("{}. {remark}", device.description));
        });
    });
}

impl BrokerForm {
    fn of(broker: Option<&Broker>) -> Self {
        let Broker { host, port, plain, authority, user, password_file } =
            broker.cloned().unwrap_or_default();
        let [authority, password_file] =
            [authority, password_file].map(|path| path.unwrap_or_default().display().to_string());
        let port = port.map(|port| port.to_string()).unwrap_or_default();
        Self { host, port, has_tls: !plain, authority, user, password_file }
    }

    pub fn show(&mut self, ctx: &Context, progress: &mut Progress) -> Answer<Wish> {
        widgets::dialog(ctx, "The MQTT broker", |ui| {
            ui.columns_const(|[left, right]| {
                field::titled(left, "Broker's host", "as the node finds it: localhost", &mut self.host);
                field::titled(
                    right,
                    "Broker's port",
                    if self.has_tls { "8883" } else { "1883" },
                    &mut self.port,
                );
            });
            ui.columns_const(|[left, right]| {
                field::titled(left, "User", "none", &mut self.user);
                field::titled(
                    right,
                    "File with the password",
                    "/etc/netwright/password",
                    &mut self.password_file,
                );
            });
            ui.checkbox(&mut self.has_tls, "Use TLS");
            if self.has_tls {
                field::titled(
                    ui,
                    "Certificates to trust",
                    "the system's, or a .pem file",
                    &mut self.authority,
                );
            }
            hint(ui, "The files are on each node's machine. The password never enters the site.");
            progress.buttons(ui, |ui| {
                let is_saved = ui.add(widgets::primary(ui, "Save the broker")).clicked();
                is_saved.then(|| Ok(Wish::Change(vec![Change::Broker(self.broker()?)])))
            })
        })
    }

    /// With no host the site has no broker.
    fn broker(&self) -> Result<Option<Broker>, String> {
        let given = |text: &String| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let Some(host) = given(&self.host) else { return Ok(None) };
        let broker = Broker {
            host,
            port: given(&self.port)
                .map(|it| it.parse())
                .transpose()
                .or(Err("The port is a number up to 65535."))?,
            plain: !self.has_tls,
            authority: given(&self.authority).filter(|_| self.has_tls).map(Into::into),
            user: self.user.trim().to_owned(),
            password_file: given(&self.password_file).map(Into::into),
        };
        broker.check().map_err(|error| error.to_string())?;
        Ok(Some(broker))
    }
}
