//! Everything that the window can be told to do. Menus, buttons and shortcuts come from this list.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};
use netwright_model::design::Element;
use netwright_runtime::record::Recorded;

use crate::analysis::Remedy;
use crate::diagram;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    Draw,
    View,
    Run,
}

impl Menu {
    pub const ALL: [(Self, &str); 5] = [
        (Self::File, "File"),
        (Self::Edit, "Edit"),
        (Self::Draw, "Draw"),
        (Self::View, "View"),
        (Self::Run, "Run"),
    ];
}

/// What a panel asks of the window.
pub enum Request {
    Do(Command),
    /// Select an element, and show it with its details.
    GoTo(Element),
    /// Select a place or a transition of a plain net, and show it.
    GoToNode(diagram::Subject),
    /// Read the finding at this position.
    Read(usize),
    Mend(Remedy),
    Open(PathBuf),
    /// Open a design that once ran, and replay the node's record on it.
    OpenRecorded(Arc<Recorded>),
    /// Tell the designer that something could not be done.
    Complain(String),
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self::Do(command)
    }
}

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! commands {
    ($($name:ident: $menu:ident, $label:literal $(, $modifiers:ident + $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($name),*
        }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn menu(self) -> Menu {
                match self {
                    $(Self::$name => Menu::$menu),*
                }
            }

            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$name => $label),*
                }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self {
                    $(Self::$name => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?),*
                }
            }
        }
    };
}

commands! {
    Start: File, "Start page";
    New: File, "New design", CTRL + N;
    NewProtocol: File, "New protocol";
    NewNet: File, "New Petri net";
    Open: File, "Open…", CTRL + O;
    Reload: File, "Reload from disk";
    Save: File, "Save", CTRL + S;
    SaveAs: File, "Save as…", CTRL_SHIFT + S;
    SaveProtocol: File, "Save to the protocol library…";
    ExportReport: File, "Export report…", CTRL + E;
    ExportNet: File, "Export the net…";
    ExportDiagram: File, "Export a diagram or a matrix…", CTRL_SHIFT + E;
    ImportTags: File, "Import tags from a CSV…";
    ImportRecords: File, "Import records from a CSV…";
    ExportRecord: File, "Export the node's record…";
    Quit: File, "Quit", CTRL + Q;
    Undo: Edit, "Undo", CTRL + Z;
    Redo: Edit, "Redo", CTRL_SHIFT + Z;
    Cut: Edit, "Cut", CTRL + X;
    Copy: Edit, "Copy", CTRL + C;
    Paste: Edit, "Paste", CTRL + V;
    Duplicate: Edit, "Duplicate", CTRL + D;
    Delete: Edit, "Delete", NONE + Delete;
    Retype: Edit, "Edit name or label", NONE + F2;
    SelectAll: Edit, "Select all", CTRL + A;
    SelectNext: Edit, "Select the next", NONE + N;
    SelectAlso: Edit, "Select the next as well", SHIFT + N;
    Enter: Edit, "Open the selected", NONE + Enter;
    Add: Draw, "Add a box", NONE + A;
    AddTransition: Draw, "Add a net's transition", SHIFT + A;
    Connect: Draw, "Connect the selected", NONE + C;
    Straighten: Draw, "Straighten arrow";
    AlignRow: Draw, "Align in a row";
    AlignColumn: Draw, "Align in a column";
    Distribute: Draw, "Space evenly";
    Left: Draw, "Move left", NONE + ArrowLeft;
    Right: Draw, "Move right", NONE + ArrowRight;
    Up: Draw, "Move up", NONE + ArrowUp;
    Down: Draw, "Move down", NONE + ArrowDown;
    Arrange: Draw, "Lay out automatically", CTRL + L;
    ApplyProtocol: Draw, "Apply a protocol…";
    Palette: View, "Command palette…", CTRL + K;
    Find: View, "Find…", CTRL + F;
    ShowDesign: View, "Design", CTRL + Num1;
    ShowPlayer: View, "Play", CTRL + Num2;
    ShowHardware: View, "Hardware", CTRL + Num3;
    ShowEvaluation: View, "Evaluate", CTRL + Num4;
    ShowSystem: View, "Show the system", NONE + Home;
    Fit: View, "Fit to window", NONE + F;
    ZoomIn: View, "Zoom in", NONE + Plus;
    ZoomOut: View, "Zoom out", NONE + Minus;
    ShowCrib: View, "Label language", NONE + F1;
    SwitchTheme: View, "Switch light and dark";
    ResetPanels: View, "Reset the panels";
    CancelCheck: Run, "Cancel the check";
    CheckLonger: Run, "Check with no time limit";
    PlayCounterexample: Run, "Play the counterexample";
    Simulate: Run, "Simulate from the start", NONE + F6;
    PreviousStep: Run, "Previous step", NONE + PageUp;
    NextStep: Run, "Next step", NONE + PageDown;
    PlayOrPause: Run, "Play or pause", NONE + F8;
    ShowScenarios: Run, "Scenarios";
    SaveScenario: Run, "Save as a scenario…";
    Evaluate: Run, "Run the evaluation", NONE + F7;
    CancelEvaluation: Run, "Cancel the evaluation";
    DeployOnSite: Run, "Deploy", CTRL + F5;
    DeployEmulated: Run, "Deploy on emulated hardware", NONE + F5;
    PlayRecord: Run, "Replay the node's record";
    RollBack: Run, "Roll back to the previous design…";
    DeploySilent: Run, "Deploy even if a device is silent";
    Stop: Run, "Stop";
}

impl Command {
    /// The command whose shortcut was pressed. A text field keeps the keys that it has a use for.
    pub fn pressed(ctx: &Context) -> Option<Self> {
        let typing = ctx.text_edit_focused();
        // While a widget has the keyboard, the arrow keys move to the next one and Enter presses it.
        let is_focused = ctx.memory(|memory| memory.focused().is_some());
        let is_taken =
            |it: &Self| matches!(it, Self::Left | Self::Right | Self::Up | Self::Down | Self::Enter);
        let available = Self::ALL
            .iter()
            .filter(|it| (!typing || it.works_while_typing()) && !(is_focused && is_taken(it)));
        // The window system sends these as events of their own.
        let clipboard = |event: &Event| match event {
            Event::Copy => Some(Self::Copy),
            Event::Cut => Some(Self::Cut),
            _ => None,
        };
        if let Some(command) = ctx.input(|input| input.events.iter().find_map(clipboard)).filter(|_| !typing)
        {
            return Some(command);
        }
        let mut bound: Vec<_> =
            available.flat_map(|&it| it.shortcuts().map(move |keys| (it, keys))).collect();
        // egui lets a shortcut without Shift match a press with it.
        bound.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let (command, _) =
            ctx.input_mut(|input| bound.into_iter().find(|(_, keys)| input.consume_shortcut(keys)))?;
        if command.changes_screen() {
            // So that a field keeps what was typed, in the last frame in which it is shown.
            ctx.memory_mut(|memory| memory.stop_text_input());
        }
        Some(command)
    }

    /// The one that menus show, and any other that people expect.
    fn shortcuts(self) -> impl Iterator<Item = KeyboardShortcut> {
        let other = match self {
            Self::Redo => Some(KeyboardShortcut::new(CTRL, Key::Y)),
            Self::ZoomIn => Some(KeyboardShortcut::new(NONE, Key::Equals)),
            _ => None,
        };
        self.shortcut().into_iter().chain(other)
    }

    fn works_while_typing(self) -> bool {
        matches!(self.menu(), Menu::File | Menu::Run)
            || matches!(self, Self::ShowCrib | Self::Palette | Self::Find)
            || self.changes_screen()
    }

    /// The label language is looked up in the middle of a label.
    pub fn ends_typing(self) -> bool {
        self != Self::ShowCrib
    }

    fn changes_screen(self) -> bool {
        matches!(self, Self::ShowDesign | Self::ShowPlayer | Self::ShowHardware | Self::ShowEvaluation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_screen_can_be_reached_while_typing() {
        for key in [Key::Num1, Key::Num2, Key::Num3, Key::Num4] {
            let keys = Some(KeyboardShortcut::new(CTRL, key));
            let command = Command::ALL.iter().find(|command| command.shortcut() == keys).unwrap();
            assert!(command.works_while_typing() && command.changes_screen(), "{command:?}");
        }
    }

    #[test]
    fn no_two_commands_share_a_shortcut() {
        let shortcuts: Vec<_> = Command::ALL.iter().flat_map(|command| command.shortcuts()).collect();
        for (index, shortcut) in shortcuts.iter().enumerate() {
            assert!(!shortcuts[..index].contains(shortcut), "{shortcut:?}");
        }
    }
}
