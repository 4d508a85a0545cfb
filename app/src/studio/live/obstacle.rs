//! What keeps a design from the site's devices, and the ways round it.

use std::path::PathBuf;

use egui::{Context, ScrollArea, Ui};
use netwright_model::program::Program;
use netwright_model::site::Device;

use crate::site_file::{self, Change};
use crate::studio::hardware::Loaded;
use crate::studio::widgets::{self, Answer, Sign, hint};

pub enum Obstacle {
    NothingBound,
    /// Not one of the site's ports is there, as with a sample's.
    Unplugged(Vec<PathBuf>),
    Unbound(Vec<String>),
}

pub enum Way {
    SetUp,
    EmulateAll,
    Bind(Vec<Change>),
}

impl Obstacle {
    /// A node that `drives_real_devices` may have followed them to other ports, and takes a site without them.
    pub fn find(program: &Program, loaded: &Loaded, drives_real_devices: bool) -> Option<Self> {
        let names = || program.roles.iter().map(|role| &role.name);
        let unbound: Vec<_> =
            names().filter(|it| site_file::device(&loaded.site, it).is_none()).cloned().collect();
        let is_real = |name: &String| !loaded.site.emulates(name);
        match unbound.len() {
            0 if drives_real_devices || !loaded.is_unplugged || !names().any(is_real) => None,
            0 => Some(Self::Unplugged(loaded.absent_ports.clone())),
            count if count == program.roles.len() => Some(Self::NothingBound),
            _ => Some(Self::Unbound(unbound)),
        }
    }

    pub fn ask(&self, ctx: &Context) -> Answer<Way> {
        let title = match self {
            Self::NothingBound => "No hardware is bound",
            Self::Unplugged(_) => "The site's hardware is not plugged in",
            Self::Unbound(_) => "Some roles are not bound",
        };
        widgets::dialog(ctx, title, |ui| {
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| self.explain(ui));
            widgets::buttons(ui, |ui| {
                if let Self::Unbound(roles) = self {
                    let sets_up = ui.add(widgets::primary(ui, "Set up hardware")).clicked();
                    let emulate = |role: &String| Change::Role(role.clone(), Some(Device::Emulated));
                    let mixed =
                        ui.button("Emulate them").clicked().then(|| roles.iter().map(emulate).collect());
                    return mixed.map(Way::Bind).or(sets_up.then_some(Way::SetUp));
                }
                let emulates = ui.add(widgets::primary(ui, "Use emulated hardware")).clicked();
                ui.button("Set up hardware")
                    .clicked()
                    .then_some(Way::SetUp)
                    .or(emulates.then_some(Way::EmulateAll))
            })
        })
    }

    fn explain(&self, ui: &mut Ui) {
        match self {
            Self::Unbound(roles) => {
                ui.label(format!("These have no device: {}.", roles.join(", ")));
                let words =
                    "Emulating them is saved in the site. An emulated device can then move a real one.";
                return drop(Sign::Doubtful.line(ui, words));
            }
            Self::Unplugged(ports) => {
                ui.label("None of its ports is there:");
                ports.iter().for_each(|port| drop(hint(ui, &port.to_string_lossy())));
            }
            Self::NothingBound => {}
        }
        ui.label("The design can run on emulated devices, which you work from the live view. F5 does that at once.");
    }
}
