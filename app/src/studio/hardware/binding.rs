//! A role's device, set by hand: for a reader's settings, and for hardware that is not at this desk.

use egui::{Context, ScrollArea, Ui};
use netwright_model::device::{DeviceKind, DeviceState};
use netwright_model::program::Role;
use netwright_model::site::{
    BAUDS, Device, ENDPOINTS, Ieee, READER_BAUD, Reader, ReaderKind, Region, UHF_POWER, UHF_POWERS,
};

use super::topics::{BridgedFields, TopicFields};
use super::{Progress, Wish, full_path};
use crate::site_file::Change;
use crate::studio::field;
use crate::studio::widgets::{self, Answer};

/// What a window's dialog has besides its fields.
const FRAME_HEIGHT: f32 = 260.0;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// A reader's own port, or the coordinator's.
    Port,
    Bridge,
    Topics,
}

pub struct BindingForm {
    role: String,
    kind: DeviceKind,
    /// The device that the form began with.
    seen: Option<Device>,
    /// A port, or an IEEE address.
    place: String,
    reader: ReaderKind,
    baud: u32,
    region: Option<Region>,
    power: u8,
    endpoint: u8,
    relay: Option<DeviceState>,
    way: Way,
    bridged: BridgedFields,
    topics: Box<TopicFields>,
}

impl BindingForm {
    pub fn new(role: &Role, bound: Option<&Device>) -> Self {
        let mut form = Self {
            role: role.name.clone(),
            kind: role.kind,
            seen: bound.cloned(),
            place: String::new(),
            reader: ReaderKind::Em4100,
            baud: READER_BAUD,
            region: None,
            power: UHF_POWER,
            endpoint: 1,
            relay: None,
            way: Way::Port,
            bridged: BridgedFields::of(bound),
            topics: Box::new(TopicFields::of(role.kind, bound)),
        };
        if let Some((port, reader)) = bound.and_then(Device::reader) {
            (form.place, form.reader) = (port.display().to_string(), reader.kind());
        }
        match bound {
            Some(&Device::Em4100 { baud, .. }) => form.baud = baud,
            Some(&Device::R200 { region, power, .. }) => (form.region, form.power) = (Some(region), power),
            Some(&Device::Zigbee { address, endpoint }) => {
                (form.place, form.endpoint) = (address.to_string(), endpoint)
            }
            Some(&Device::Relay { address, endpoint, on }) => {
                (form.place, form.endpoint) = (address.to_string(), endpoint);
                form.relay = Some(on).filter(|_| role.kind.suits_a_relay());
            }
            Some(&Device::Zigbee2Mqtt { on, .. }) => {
                (form.way, form.relay) = (Way::Bridge, on.filter(|_| role.kind.suits_a_relay()))
            }
            Some(Device::Mqtt { .. }) => form.way = Way::Topics,
            _ => {}
        }
        form
    }

    /// `present` gives a role's device as the site has it now.
    pub fn show(
        &mut self,
        ctx: &Context,
        progress: &mut Progress,
        present: impl Fn(&str) -> Option<Device>,
    ) -> Answer<Wish> {
        widgets::dialog(ctx, &format!("The {} {}", self.kind.noun(), self.role), |ui| {
            let is_reader = self.kind == DeviceKind::TagReader;
            ui.horizontal(|ui| {
                ui.selectable_value(
                    &mut self.way,
                    Way::Port,
                    if is_reader { "On a port" } else { "On the stick" },
                );
                if !is_reader {
                    ui.selectable_value(&mut self.way, Way::Bridge, "In Zigbee2MQTT");
                }
                ui.selectable_value(&mut self.way, Way::Topics, "On MQTT topics");
            });
            match self.way {
                Way::Port if is_reader => self.reader_fields(ui),
                Way::Port | Way::Bridge => self.zigbee_fields(ui),
                Way::Topics => {
                    let height = ctx.content_rect().height() - FRAME_HEIGHT;
                    ScrollArea::vertical()
                        .max_height(height)
                        .min_scrolled_height(height)
                        .show(ui, |ui| self.topics.show(ui));
                }
            }
            progress.buttons(ui, |ui| {
                ui.add(widgets::primary(ui, "Bind")).clicked().then(|| {
                    let now = present(&self.role);
                    if std::mem::replace(&mut self.seen, now.clone()) != now {
                        return Err(
                            "The role was bound anew meanwhile. Bind again to replace that.".to_owned()
                        );
                    }
                    Ok(Wish::Change(vec![Change::Role(self.role.clone(), Some(self.device()?))]))
                })
            })
        })
    }

    fn reader_fields(&mut self, ui: &mut Ui) {
        widgets::choice(ui, "Kind", &mut self.reader, ReaderKind::ALL.map(|kind| (kind, kind.to_string())));
        field::titled(ui, "Reader's port", "/dev/serial/by-id/…", &mut self.place);
        match self.reader {
            ReaderKind::Em4100 => widgets::amount(ui, "Baud", &mut self.baud, BAUDS),
            ReaderKind::Pn532 => {}
            ReaderKind::R200 => {
                widgets::choice(
                    ui,
                    "Region",
                    &mut self.region,
                    Region::ALL.map(|it| (Some(it), format!("{it:?}"))),
                );
                widgets::amount(ui, "Power in dBm", &mut self.power, UHF_POWERS);
                widgets::hint(ui, "It can reach metres, so use the least power that works.");
            }
        }
    }

    fn zigbee_fields(&mut self, ui: &mut Ui) {
        if self.way == Way::Bridge {
            self.bridged.show(ui);
        } else {
            field::titled(ui, "IEEE address", "00:12:4B:00:01:02:03:04", &mut self.place);
            widgets::amount(ui, "Endpoint", &mut self.endpoint, ENDPOINTS);
        }
        if self.kind.suits_a_relay() {
            let states = self.kind.commanded_states();
            let relays = states.map(|on| (Some(on), format!("A relay: {on} while it is on")));
            let itself = (None, format!("A ZigBee {}", self.kind.noun()));
            widgets::choice(ui, "What it is", &mut self.relay, [itself].into_iter().chain(relays));
        }
    }

    fn device(&self) -> Result<Device, String> {
        let device = match self.way {
            Way::Port => return self.device_on_port(),
            Way::Bridge => self.bridged.device(self.relay),
            Way::Topics => self.topics.device(),
        };
        device.mapping(self.kind).transpose().map_err(|error| format!("Not bound: {error}."))?;
        Ok(device)
    }

    fn device_on_port(&self) -> Result<Device, String> {
        if self.kind != DeviceKind::TagReader {
            let address = self.place.trim().parse::<Ieee>().map_err(|error| error.to_string())?;
            let endpoint = self.endpoint;
            let relay = |on| Device::Relay { address, endpoint, on };
            return Ok(self.relay.map_or(Device::Zigbee { address, endpoint }, relay));
        }
        let reader = match self.reader {
            ReaderKind::Em4100 => Reader::Em4100 { baud: self.baud },
            ReaderKind::Pn532 => Reader::Pn532,
            ReaderKind::R200 => {
                let region = self.region.ok_or("Choose the region: the law decides the band.")?;
                Reader::R200 { region, power: self.power }
            }
        };
        Ok(reader.on(&full_path(self.place.trim())?))
    }
}
