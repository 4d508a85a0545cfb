//! Everything that the window can be told to do. Menus, buttons and shortcuts come from this list.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    View,
    Run,
}

impl Menu {
    pub const ALL: [(Self, &str); 4] =
        [(Self::File, "File"), (Self::Edit, "Edit"), (Self::View, "View"), (Self::Run, "Run")];
}

const NONE: Modifiers = Modifiers::NONE;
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
    New: File, "New", CTRL + N;
    Open: File, "Open…", CTRL + O;
    Save: File, "Save", CTRL + S;
    SaveAs: File, "Save as…", CTRL_SHIFT + S;
    ExportReport: File, "Export report…", CTRL + E;
    Quit: File, "Quit", CTRL + Q;
    Undo: Edit, "Undo", CTRL + Z;
    Redo: Edit, "Redo", CTRL_SHIFT + Z;
    Retype: Edit, "Edit name or label", NONE + F2;
    Straighten: Edit, "Straighten arrow";
    Delete: Edit, "Delete", NONE + Delete;
    Arrange: Edit, "Lay out automatically";
    Fit: View, "Fit to window", NONE + F;
    ZoomIn: View, "Zoom in", NONE + Plus;
    ZoomOut: View, "Zoom out", NONE + Minus;
    ShowSystem: View, "Show the system", NONE + Home;
    PreviousStep: View, "Previous step of the trace", NONE + PageUp;
    NextStep: View, "Next step of the trace", NONE + PageDown;
    SwitchTheme: View, "Switch light and dark";
    ShowCrib: View, "Label language", NONE + F1;
    DeployEmulated: Run, "Deploy on emulated hardware", NONE + F5;
    DeployOnSite: Run, "Deploy on the site…";
    Stop: Run, "Stop";
}

impl Command {
    /// The command whose shortcut was pressed. A text field keeps the keys that it has a use for.
    pub fn pressed(ctx: &Context) -> Option<Self> {
        let typing = ctx.text_edit_focused();
        let available = Self::ALL.iter().filter(|command| !typing || command.works_while_typing());
        let mut bound: Vec<_> =
            available.filter_map(|&command| Some((command, command.shortcut()?))).collect();
        // egui lets a shortcut without Shift match a press with it.
        bound.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let (command, _) =
            ctx.input_mut(|input| bound.into_iter().find(|(_, keys)| input.consume_shortcut(keys)))?;
        Some(command)
    }

    fn works_while_typing(self) -> bool {
        matches!(self.menu(), Menu::File | Menu::Run) || self == Self::ShowCrib
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_shortcut() {
        let shortcuts: Vec<_> = Command::ALL.iter().filter_map(|command| command.shortcut()).collect();
        for (index, shortcut) in shortcuts.iter().enumerate() {
            assert!(!shortcuts[..index].contains(shortcut), "{shortcut:?}");
        }
    }
}
