//! Emulators for a program's roles, inside the node.

use std::io;

use netwright_model::{
    device::DeviceKind,
    program::Role,
    site::{self, Address, Function, Location, Site},
};

use crate::{
    control::Stimulus,
    emulator::{EmulatorError, Model, Pty, Quirks, Reader, Stick},
};

pub struct Emulation {
    stick: Pty<Stick>,
    roles: Vec<(String, DeviceKind, Filler)>,
}

enum Filler {
    Reader(Pty<Reader>),
    OnStick(Function),
}

impl Emulation {
    pub fn start(wanted: &[&Role], site: &Site) -> io::Result<Self> {
        let mut stick = Stick::with_network();
        let mut roles = Vec::new();
        for role in wanted {
            let filler = match role.kind {
                DeviceKind::TagReader => {
                    Filler::Reader(Pty::start(Reader::new(Model::of(site.reader_to_emulate(&role.name))))?)
                }
                kind => Filler::OnStick(stick.add(kind, Quirks::default())),
            };
            roles.push((role.name.clone(), role.kind, filler));
        }
        Ok(Self { stick: Pty::start(stick)?, roles })
    }

    /// Whether it has just these roles, so that an open door can stay open over an update.
    pub fn fits(&self, wanted: &[&Role], site: &Site) -> bool {
        let own = self.roles.iter().map(|(name, kind, _)| (name, *kind));
        let suits = |(name, _, filler): &(String, _, Filler)| match filler {
            Filler::Reader(reader) => reader.with(|it, _| it.model().kind()) == site.reader_to_emulate(name),
            Filler::OnStick(_) => true,
        };
        own.eq(wanted.iter().map(|role| (&role.name, role.kind))) && self.roles.iter().all(suits)
    }

    pub fn locations(&self) -> Vec<Location> {
        let location = |(_, _, filler): &(_, _, Filler)| match filler {
            Filler::Reader(reader) => Location::Reader {
                port: reader.path().to_owned(),
                reader: site::Reader::emulated(reader.with(|it, _| it.model().kind())),
            },
            Filler::OnStick(function) => {
                Location::Zigbee { port: self.stick.path().to_owned(), function: *function }
            }
        };
        self.roles.iter().map(location).collect()
    }

    pub fn is_silenced(&self, address: Address) -> bool {
        self.stick.with(|stick, _| !stick.is_answering(address.ieee))
    }

    pub fn stimulate(&self, role: &str, stimulus: &Stimulus) -> Result<(), String> {
        let Some((_, kind, filler)) = self.roles.iter().find(|(name, ..)| name == role) else {
            let names: Vec<_> = self.roles.iter().map(|(name, ..)| name.as_str()).collect();
            return Err(format!(
                "no emulator fills a role `{role}`; these are emulated: {}",
                names.join(", ")
            ));
        };
        let done = match (filler, stimulus) {
            (Filler::Reader(reader), Stimulus::Show { tag }) => {
                reader.with(|reader, now| reader.show(tag, now))
            }
            (Filler::Reader(_), _) => Err(EmulatorError::Cannot(*kind)),
            (Filler::OnStick(at), _) => {
                self.stick.with(|stick, _| stick.stimulate(at.address.ieee, stimulus))
            }
        };
        done.map_err(|error| match error {
            EmulatorError::Cannot(_) => {
                format!("that cannot be done to `{role}`, which is a {}", kind.noun())
            }
            other => other.to_string(),
        })
    }
}
