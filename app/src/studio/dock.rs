//! The panels of the screens. Their tabs can be dragged anywhere, and stay there next time.

use egui::{Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::theme::on_ground;
use crate::diagram::Ink;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screen {
    #[default]
    Design,
    Play,
    Hardware,
    /// It has no panels to arrange.
    Evaluate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pane {
    Outline,
    Checks,
    Drawing,
    Net,
    Matrices,
    Reachability,
    Details,
    Finding,
    Crib,
    Controls,
    Beliefs,
    Agents,
    Sequence,
    Steps,
    Scenarios,
    Ports,
    Network,
    Roles,
    Tags,
    Nodes,
    Groups,
    Calendar,
    Records,
    People,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Dock {
    design: Tree<Pane>,
    play: Tree<Pane>,
    #[serde(default = "hardware")]
    hardware: Tree<Pane>,
}

impl Pane {
    fn title(self) -> &'static str {
        match self {
            Self::Outline => "Outline",
            Self::Checks => "Checks",
            Self::Drawing => "Drawing",
            Self::Net => "Petri net",
            Self::Matrices => "Matrices",
            Self::Reachability => "Reachability",
            Self::Details => "Details",
            Self::Finding => "Finding",
            Self::Crib => "Labels",
            Self::Controls => "Controls",
            Self::Beliefs => "Beliefs and intentions",
            Self::Agents => "Agents",
            Self::Sequence => "Sequence chart",
            Self::Steps => "Steps",
            Self::Scenarios => "Scenarios",
            Self::Ports => "Ports",
            Self::Network => "ZigBee network",
            Self::Roles => "Roles",
            Self::Tags => "Tags",
            Self::Nodes => "Nodes",
            Self::Groups => "Groups",
            Self::Calendar => "Calendar",
            Self::Records => "Records",
            Self::People => "People",
        }
    }

    fn needs_a_design(self) -> bool {
        matches!(
            self,
            Self::Outline
                | Self::Drawing
                | Self::Crib
                | Self::Beliefs
                | Self::Agents
                | Self::Sequence
                | Self::Scenarios
        )
    }
}

/// Three columns of these widths, of which the first is divided.
fn columns(id: &str, groups: [&[Pane]; 4], widths: [f32; 3], upper: f32) -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let [top, bottom, middle, right] = groups.map(|panes| {
        let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
        tiles.insert_tab_tile(panes)
    });
    let left = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [top, bottom], upper));
    let mut row = Linear::new(LinearDir::Horizontal, vec![left, middle, right]);
    [left, middle, right].into_iter().zip(widths).for_each(|(tile, width)| row.shares.set_share(tile, width));
    Tree::new(egui::Id::new(id), tiles.insert_container(row), tiles)
}

fn hardware() -> Tree<Pane> {
    use Pane::*;
    columns(
        "hardware",
        [&[Ports], &[Network], &[Roles, Nodes, Records], &[Tags, Groups, Calendar, People]],
        [1.0, 1.1, 0.9],
        0.43,
    )
}

impl Default for Dock {
    fn default() -> Self {
        use Pane::*;
        let design: [&[_]; 4] =
            [&[Outline], &[Checks], &[Drawing, Net, Matrices, Reachability], &[Details, Finding, Crib]];
        let play: [&[_]; 4] =
            [&[Controls], &[Beliefs], &[Agents, Net, Matrices], &[Sequence, Steps, Scenarios]];
        Self {
            design: columns("design", design, [0.54, 1.77, 0.69], 0.6),
            play: columns("play", play, [0.66, 1.44, 0.9], 0.64),
            hardware: hardware(),
        }
    }
}

impl Dock {
    fn tree(&mut self, screen: Screen) -> Option<&mut Tree<Pane>> {
        match screen {
            Screen::Design => Some(&mut self.design),
            Screen::Play => Some(&mut self.play),
            Screen::Hardware => Some(&mut self.hardware),
            Screen::Evaluate => None,
        }
    }

    /// Whether a remembered arrangement has the panels that this version has.
    pub fn is_whole(&self) -> bool {
        let usual = Self::default();
        let trees =
            [(&self.design, &usual.design), (&self.play, &usual.play), (&self.hardware, &usual.hardware)];
        trees.into_iter().all(|(own, usual)| {
            usual.tiles.tiles().all(|tile| {
                if let Tile::Pane(pane) = tile { own.tiles.find_pane(pane).is_some() } else { true }
            })
        })
    }

    pub fn bring_forward(&mut self, screen: Screen, pane: Pane) {
        self.tree(screen).map(|tree| tree.make_active(|_, tile| *tile == Tile::Pane(pane)));
    }

    pub fn shows(&self, screen: Screen, pane: Pane) -> bool {
        let tree = match screen {
            Screen::Design => &self.design,
            Screen::Play => &self.play,
            Screen::Hardware => &self.hardware,
            Screen::Evaluate => return false,
        };
        tree.tiles.find_pane(&pane).is_some_and(|tile| tree.active_tiles().contains(&tile))
    }

    /// A plain net has no use for some panels.
    pub fn suit(&mut self, is_design: bool) {
        for tree in [&mut self.design, &mut self.play] {
            let panes = tree
                .tiles
                .iter()
                .filter(|(_, tile)| matches!(tile, Tile::Pane(pane) if pane.needs_a_design()));
            panes
                .map(|(id, _)| *id)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| tree.set_visible(id, is_design));
        }
        self.bring_forward(Screen::Design, if is_design { Pane::Drawing } else { Pane::Net });
        self.bring_forward(Screen::Design, Pane::Details);
        self.bring_forward(Screen::Play, if is_design { Pane::Agents } else { Pane::Net });
        self.bring_forward(Screen::Play, if is_design { Pane::Sequence } else { Pane::Steps });
    }

    pub fn show(&mut self, ui: &mut Ui, screen: Screen, contents: impl FnMut(&mut Ui, Pane)) {
        if let Some(tree) = self.tree(screen) {
            tree.ui(&mut Look(contents), ui);
        }
    }
}

struct Look<F>(F);

impl<F: FnMut(&mut Ui, Pane)> Behavior<Pane> for Look<F> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        self.0(ui, *pane);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        pane.title().into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        27.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        11.0
    }

    fn min_size(&self) -> f32 {
        90.0
    }

    fn tab_bar_color(&self, visuals: &Visuals) -> Color32 {
        on_ground(Ink::Label, visuals.dark_mode)
    }

    fn tab_text_color(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        on_ground(if state.active { Ink::Text } else { Ink::Faint }, visuals.dark_mode)
    }

    fn tab_outline_stroke(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Stroke {
        if state.active { visuals.window_stroke } else { Stroke::NONE }
    }

    fn resize_stroke(&self, style: &egui::Style, state: egui_tiles::ResizeState) -> Stroke {
        let ink = if state == egui_tiles::ResizeState::Idle { Ink::Rule } else { Ink::Accent };
        Stroke::new(1.0, on_ground(ink, style.visuals.dark_mode))
    }
}
