//! The design's roles, each with the devices that fit it.

use std::path::Path;

use egui::{ComboBox, RichText, Ui};
use egui_phosphor::regular as icon;
use netwright_model::device::DeviceKind;
use netwright_model::program::{Program, Role};
use netwright_model::site::{
    Address, BadBroker, Device, Function, Reader, ReaderKind, Region, Site, SiteProblem,
};
use netwright_runtime::control::Status;
use netwright_runtime::pairing::FoundReader;

use super::binding::BindingForm;
use super::bridge::Bridge;
use super::network::{Network, name_of};
use super::ports::Ports;
use super::store::Loaded;
use super::{Dialog, Wish};
use crate::site_file::{self, Change};
use crate::studio::widgets::{self, Sign, hint, section};
use crate::studio::{live, theme};

const PROBLEMS_SHOWN: usize = 8;

pub struct Roles<'a> {
    pub program: &'a Program,
    pub loaded: &'a Loaded,
    pub ports: &'a Ports,
    pub network: &'a Network,
    pub bridge: &'a Bridge,
    /// Of a node that runs this design on this site.
    pub status: Option<&'a Status>,
}

impl Roles<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Wish> {
        let (site, mut wish) = (&self.loaded.site, None);
        self.summary(ui);
        for role in &self.program.roles {
            ui.add_space(6.0);
            wish = ui.push_id(&role.name, |ui| self.role(ui, role)).inner.or(wish);
        }
        let is_spare = |name: &String| self.program.roles.iter().all(|role| role.name != *name);
        for (at, binding) in site.roles.iter().filter(|it| is_spare(&it.name)).enumerate() {
            if at == 0 {
                section(ui, "In the site, but not in this design");
            }
            ui.horizontal(|ui| {
                if widgets::icon_button(ui, icon::TRASH, &format!("Unbind {}", binding.name), true) {
                    wish = Some(bind(&binding.name, None));
                }
                ui.add(egui::Label::new(format!("{}: {}", binding.name, self.words(&binding.device))).wrap());
            });
        }
        wish
    }

    fn summary(&self, ui: &mut Ui) {
        let Loaded { site, problems, .. } = self.loaded;
        let roles = &self.program.roles;
        let bound = roles.iter().filter(|role| site_file::device(site, &role.name).is_some()).count();
        match roles.len() {
            0 if !site.nodes.is_empty() => Sign::Good.line(ui, "This node's agents have no devices."),
            0 => Sign::Good.line(ui, "The design has no devices. Add them to an agent, under Details."),
            all if all == bound => Sign::Good.line(ui, "Every role is bound."),
            all => Sign::Pending.line(ui, &format!("Roles bound: {bound} of {all}.")),
        };
        let emulated = roles.iter().filter(|role| site.emulates(&role.name)).count();
        if 0 < emulated && emulated < bound {
            Sign::Doubtful
                .line(ui, "Real and emulated devices are mixed: an emulated one can move a real one.");
        }
        let shown = problems.iter().filter(|it| !matches!(it, SiteProblem::Unbound { .. }));
        shown.take(PROBLEMS_SHOWN).for_each(|problem| drop(Sign::Bad.line(ui, &advice(problem))));
    }

    fn role(&self, ui: &mut Ui, role: &Role) -> Option<Wish> {
        let (bound, mut wish) = (site_file::device(&self.loaded.site, &role.name), None);
        ui.horizontal(|ui| {
            ui.label(RichText::new(&role.name).font(theme::strong(13.0)));
            ui.weak(role.kind.noun());
            bound.into_iter().for_each(|device| widgets::reality(ui, *device == Device::Emulated));
            widgets::from_right(ui, |ui| {
                if widgets::icon_button(ui, icon::PENCIL_SIMPLE, &format!("Set {} by hand", role.name), true)
                {
                    wish = Some(Wish::Ask(Dialog::Binding(BindingForm::new(role, bound))));
                }
                if let Some(status) = self.status.and_then(|status| status.role(&role.name)) {
                    ui.add(egui::Label::new(RichText::new(live::device_state(status)).weak()).truncate());
                }
            });
        });
        let chosen = bound.map_or("Not bound".to_owned(), |device| self.words(device));
        let combo = ComboBox::from_id_salt("device").width(ui.available_width()).height(320.0);
        let shown = combo.truncate().selected_text(&chosen).show_ui(ui, |ui| {
            let fitting = self.fitting(role);
            if fitting.is_empty() {
                let is_reader = role.kind == DeviceKind::TagReader;
                let way =
                    if is_reader { "Probe a reader's port" } else { "Let one join, or list Zigbee2MQTT's" };
                hint(ui, &format!("No free device that fits has been found. {way}."));
            }
            for device in fitting.into_iter().chain([Device::Emulated]).map(Some).chain([None]) {
                let words = device.as_ref().map_or("Not bound".to_owned(), |it| self.words(it));
                if ui.selectable_label(device.as_ref() == bound, words).clicked() {
                    wish = Some(bind(&role.name, device));
                }
            }
        });
        widgets::name(&shown.response, &format!("Device for {}", role.name));
        shown.response.on_hover_text(chosen);
        self.doubt(role).into_iter().for_each(|doubt| drop(Sign::Doubtful.line(ui, doubt)));
        wish
    }

    /// Why a role's real device may not answer.
    fn doubt(&self, role: &Role) -> Option<&'static str> {
        let Loaded { site, absent_ports, .. } = self.loaded;
        let is_absent = |port: &Path| absent_ports.iter().any(|absent| absent == port);
        if let Some(status) = self.status.and_then(|status| status.role(&role.name)) {
            return (!status.online).then_some("It does not answer the node.");
        }
        if let Some((port, _)) = site_file::device(site, &role.name)?.reader() {
            return is_absent(port).then_some("Its port is not there.");
        }
        let ieee = function(site, role)?.address.ieee;
        if self.network.roster(site).is_none() {
            return is_absent(site.coordinator.as_ref()?).then_some("The coordinator's port is not there.");
        }
        self.network
            .devices(site)
            .all(|it| it.address != ieee)
            .then_some("It has not been seen on the network.")
    }

    /// The devices that can fill the role, and that no other role has.
    fn fitting(&self, role: &Role) -> Vec<Device> {
        let site = &self.loaded.site;
        let others = || self.program.roles.iter().filter(|other| other.name != role.name);
        if role.kind == DeviceKind::TagReader {
            let port_of = |role: &Role| Some(site_file::device(site, &role.name)?.reader()?.0);
            let free = self.ports.readers().filter(|(port, _)| others().all(|it| port_of(it) != Some(port)));
            return free.flat_map(|(port, reader)| readers(port, reader)).collect();
        }
        let taken: Vec<_> = others().filter_map(|other| function(site, other)).collect();
        let fits = self.network.devices(site).flat_map(|device| &device.fits);
        let free = fits.filter(|fit| fit.kind == role.kind && !taken.iter().any(|it| it.clashes_with(**fit)));
        let mapping = |device: &Device, role: &Role| device.mapping(role.kind)?.ok();
        let mapped: Vec<_> =
            others().filter_map(|it| mapping(site_file::device(site, &it.name)?, it)).collect();
        let is_free =
            |device| mapping(device, role).is_some_and(|own| !mapped.iter().any(|it| it.clashes_with(&own)));
        let announced = self.bridge.devices(site).flat_map(|device| &device.fits);
        let bridged = announced.filter(|(kind, device)| *kind == role.kind && is_free(device));
        free.map(|fit| fit.binding()).chain(bridged.map(|(_, device)| device.clone())).collect()
    }

    fn words(&self, device: &Device) -> String {
        let on_network = |ieee, endpoint| {
            let known = self.network.devices(&self.loaded.site).find(|it| it.address == ieee);
            let place = if endpoint == 1 { ieee.to_string() } else { Address { ieee, endpoint }.to_string() };
            format!("{}, {place}", known.map_or("ZigBee device".to_owned(), name_of))
        };
        match *device {
            Device::Em4100 { ref port, baud } => format!("EM4100 at {baud} baud on {}", port.display()),
            Device::Pn532 { ref port } => format!("PN532 on {}", port.display()),
            Device::R200 { ref port, region, power } => {
                format!("UHF for {region:?} at {power} dBm on {}", port.display())
            }
            Device::Zigbee { address, endpoint } => on_network(address, endpoint),
            Device::Relay { address, endpoint, on } => {
                format!("Relay, {on} while on: {}", on_network(address, endpoint))
            }
            Device::Mqtt { ref state, ref command, .. } => {
                format!("MQTT topic {}", if state.is_empty() { command } else { state })
            }
            Device::Zigbee2Mqtt { ref name, ref endpoint, ref property, on, .. } => {
                let relay = on.map(|on| format!("Relay, {on} while on: ")).unwrap_or_default();
                let parts: Vec<_> =
                    [name, endpoint, property].into_iter().filter(|it| !it.is_empty()).cloned().collect();
                format!("{relay}{} in Zigbee2MQTT", parts.join(", "))
            }
            Device::Emulated => "Emulated".to_owned(),
        }
    }
}

fn bind(role: &str, device: Option<Device>) -> Wish {
    Wish::Change(vec![Change::Role(role.to_owned(), device)])
}

fn function(site: &Site, role: &Role) -> Option<Function> {
    let (&Device::Zigbee { address: ieee, endpoint } | &Device::Relay { address: ieee, endpoint, .. }) =
        site_file::device(site, &role.name)?
    else {
        return None;
    };
    Some(Function { address: Address { ieee, endpoint }, kind: role.kind, relay: None })
}

/// A UHF reader is offered once for each band, since only its owner knows which is lawful.
fn readers(port: &Path, found: &FoundReader) -> Vec<Device> {
    match found.kind {
        ReaderKind::Em4100 => vec![Reader::Em4100 { baud: found.baud }.on(port)],
        ReaderKind::Pn532 => vec![Reader::Pn532.on(port)],
        ReaderKind::R200 => Region::ALL.map(|region| Reader::uhf(region).on(port)).to_vec(),
    }
}

/// What is wrong, in terms of this screen where the file's would not help.
pub fn advice(problem: &SiteProblem) -> String {
    match problem {
        SiteProblem::Unbound { name, kind, .. } => format!("The {} {name} is not bound.", kind.noun()),
        SiteProblem::MissingList { name, .. } => format!("The design needs the group {name}: see Groups."),
        SiteProblem::MissingSchedule { name, .. } => {
            format!("The schedule {name} needs hours: see Calendar.")
        }
        SiteProblem::NoStateInDoubt(name) => {
            format!("Choose what the schedule {name} counts as while the clock may be wrong: see Calendar.")
        }
        SiteProblem::NoTimeZone => "The site needs a time zone: see Calendar.".to_owned(),
        SiteProblem::Broker(BadBroker::Missing) => {
            "The site needs a broker: set it under Nodes, or under ZigBee network.".to_owned()
        }
        SiteProblem::NoCoordinator => "ZigBee devices need a coordinator: probe its port.".to_owned(),
        SiteProblem::WrongKind { name, kind } => format!("The device of {name} is no {}.", kind.noun()),
        SiteProblem::People(problem) => format!("{} See People.", super::people::sentence(problem)),
        other => other.to_string(),
    }
}
