//! Applying a protocol of the library, and saving a design there as one.

use egui::{Context, Id, Key, TextEdit, Ui};
use netwright_model::design::{Agent, Design};
use netwright_model::protocol::{self, ProtocolError};

use super::Studio;
use super::editor::{Diagram, free_name};
use super::widgets::{self, Answer, Sign, choice, hint};
use crate::analysis::Standing;

const NAME_FIELD: &str = "protocol's name";

pub enum ProtocolDialog {
    Apply(Box<Casting>),
    Save { name: String, error: Option<ProtocolError> },
}

#[derive(Default)]
pub struct Casting {
    name: String,
    protocol: Design,
    /// The agent for each role; `None` for a new one.
    players: Vec<Option<String>>,
    error: Option<ProtocolError>,
}

impl ProtocolDialog {
    pub fn saving(ctx: &Context, design: &Design) -> Self {
        let name = design.name.to_lowercase().replace(' ', "-");
        widgets::type_at(ctx, Id::new(NAME_FIELD), 0..name.chars().count());
        Self::Save { name, error: None }
    }
}

impl Casting {
    fn apply(&self, design: &Design) -> Result<Design, ProtocolError> {
        let (mut design, mut cast) = (design.clone(), Vec::new());
        for (role, player) in self.protocol.agents.iter().zip(&self.players) {
            let name = player.clone().unwrap_or_else(|| {
                let name = free_name(&design, &role.name);
                design.agents.push(Agent {
                    name: name.clone(),
                    instances: role.instances,
                    ..Agent::default()
                });
                name
            });
            cast.push((role.name.clone(), name));
        }
        protocol::apply(&design, &self.protocol, &cast)
    }
}

impl Studio {
    pub(super) fn show_protocol_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.protocol_dialog.take() else { return };
        let answer = match &mut dialog {
            ProtocolDialog::Apply(casting) => {
                widgets::dialog(ctx, "Apply a protocol", |ui| self.cast(ui, casting))
            }
            ProtocolDialog::Save { name, error } => {
                widgets::dialog(ctx, "Save to the protocol library", |ui| self.keep_protocol(ui, name, error))
            }
        };
        self.protocol_dialog = matches!(answer, Answer::Waiting).then_some(dialog);
    }

    fn cast(&mut self, ui: &mut Ui, casting: &mut Casting) -> Answer<()> {
        let (library, Some(editor)) = (&self.folders.protocols, self.document.editor_mut()) else {
            return Answer::Cancelled;
        };
        let before = casting.name.clone();
        choice(
            ui,
            "Protocol",
            &mut casting.name,
            library.names().into_iter().map(|name| (name.clone(), name)),
        );
        if casting.name != before {
            let found = library.get(&casting.name);
            casting.protocol = found.as_ref().ok().cloned().unwrap_or_default();
            (casting.players, casting.error) = (vec![None; casting.protocol.agents.len()], found.err());
        }
        hint(ui, &casting.protocol.about);
        for (role, player) in casting.protocol.agents.iter().zip(&mut casting.players) {
            let agents =
                editor.design.agents.iter().map(|agent| (Some(agent.name.clone()), agent.name.clone()));
            choice(
                ui,
                &format!("Who plays {}", role.name),
                player,
                agents.chain([(None, "A new agent".to_owned())]),
            );
        }
        casting.error.iter().for_each(|error| drop(Sign::Bad.line(ui, &error.to_string())));
        widgets::buttons(ui, |ui| {
            ui.add_enabled(!casting.players.is_empty(), widgets::primary(ui, "Apply"))
                .clicked()
                .then_some(())?;
            editor.replace(casting.apply(&editor.design).map_err(|error| casting.error = Some(error)).ok()?);
            editor.open(Diagram::Roles);
            Some(())
        })
    }

    fn keep_protocol(
        &mut self,
        ui: &mut Ui,
        name: &mut String,
        error: &mut Option<ProtocolError>,
    ) -> Answer<()> {
        hint(ui, "Its agents become the protocol's roles.");
        widgets::focus_if_wanted(ui, Id::new(NAME_FIELD));
        let field =
            ui.add(TextEdit::singleline(name).id(Id::new(NAME_FIELD)).desired_width(f32::INFINITY).margin(6));
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        widgets::name(&field, "Protocol name");
        if field.changed() {
            *error = None;
        }
        let is_verified = self.checks.analysis().is_some_and(|it| it.standing() <= Standing::Warning);
        if !is_verified {
            Sign::Bad.line(ui, &format!("Only a verified protocol is kept. {}.", self.checks.summary().1));
        }
        error.iter().for_each(|error| drop(Sign::Bad.line(ui, &error.to_string())));
        let replaces = matches!(error, Some(ProtocolError::Exists(_)));
        widgets::buttons(ui, |ui| {
            let button = widgets::primary(ui, if replaces { "Replace" } else { "Save" });
            (ui.add_enabled(is_verified, button).clicked() || entered && is_verified && !replaces)
                .then_some(())?;
            let editor = self.document.editor()?;
            let added = self.folders.protocols.add(name, &editor.design, editor.typed(), replaces);
            let path = added.map_err(|found| *error = Some(found)).ok()?;
            self.notice = Some((Sign::Good, format!("The protocol is in {}.", path.display())));
            Some(())
        })
    }
}
