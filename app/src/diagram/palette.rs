//! Every colour of the product, by what it means, for a light and a dark ground.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// The ground that diagrams are drawn on.
    Canvas,
    /// The ground of the window's panels.
    Panel,
    /// The inside of a state, an agent or a place.
    Surface,
    /// The ground of the words on an arrow.
    Label,
    /// The ground of a button.
    Raised,
    Rule,
    Outline,
    Wire,
    Text,
    Faint,
    Trigger,
    Guard,
    Action,
    /// A message on its way between agents.
    Message,
    Accent,
    AccentWash,
    Good,
    GoodWash,
    Warning,
    Error,
    ErrorWash,
}

/// A reason for an item to stand out. Later ones take precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Warning,
    Error,
    Selected,
    /// Active, in a trace or on the running node.
    Lit,
}

impl Ink {
    pub fn rgb(self, dark: bool) -> [u8; 3] {
        let (on_light, on_dark): (u32, u32) = match self {
            Self::Canvas => (0xf7f8fa, 0x15171c),
            Self::Panel => (0xffffff, 0x1d2027),
            Self::Surface => (0xffffff, 0x262a33),
            Self::Label => (0xebeef3, 0x292e38),
            Self::Raised => (0xeef0f4, 0x2b303a),
            Self::Rule => (0xdde1e8, 0x343a46),
            Self::Outline => (0x8791a2, 0x6f7a8d),
            Self::Wire => (0x6b7586, 0x8c96a8),
            Self::Text => (0x1b2230, 0xe6e9ef),
            Self::Faint => (0x626c7d, 0x9aa3b4),
            Self::Trigger => (0x1d4fb8, 0x8fb6ff),
            Self::Guard => (0x8a3fb0, 0xd6a4f2),
            Self::Action => (0x3a4354, 0xc2c9d6),
            Self::Message => (0x0e8a9c, 0x4cc3d4),
            Self::Accent => (0x2f66e0, 0x6c9cff),
            Self::AccentWash => (0xe1ebff, 0x243659),
            Self::Good => (0x14804a, 0x4fd08c),
            Self::GoodWash => (0xd5f5e2, 0x17412d),
            Self::Warning => (0xa86400, 0xf0b24a),
            Self::Error => (0xcc2f35, 0xff8085),
            Self::ErrorWash => (0xfde8e8, 0x45242a),
        };
        let [_, red, green, blue] = if dark { on_dark } else { on_light }.to_be_bytes();
        [red, green, blue]
    }

    /// What this ink becomes on a marked item.
    pub fn under(self, mark: Mark) -> Self {
        match (self, mark) {
            (Self::Outline | Self::Wire, _) => mark.ink(),
            (Self::Surface, Mark::Lit) => Self::GoodWash,
            _ => self,
        }
    }
}

impl Mark {
    pub fn ink(self) -> Ink {
        match self {
            Self::Warning => Ink::Warning,
            Self::Error => Ink::Error,
            Self::Selected => Ink::Accent,
            Self::Lit => Ink::Good,
        }
    }
}
