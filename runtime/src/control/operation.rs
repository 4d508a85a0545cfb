//! What a person does to a running node: to its design, or to an emulated device.

use netwright_model::{
    device::{Amount, DeviceEvent, DeviceState, Quantity},
    tag::TagId,
};
use serde::{Deserialize, Serialize};

/// Something that a person tells the running design.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Send { input: String },
    Answer { number: u64, answer: String },
}

/// Something to do to an emulated device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, clap::Subcommand)]
pub enum Stimulus {
    /// Show a tag to a reader
    Show {
        /// Its id, in hex digits
        tag: TagId,
    },
    /// Open a contact's door
    Open,
    /// Close a contact's door
    Close,
    /// Give a device a state
    Report {
        /// Such as `detected` or `jammed`
        state: DeviceState,
    },
    /// Give a device a reading
    Measure {
        /// In the reading's unit
        #[arg(allow_negative_numbers = true)]
        amount: Amount,
        /// Which reading, if the device has several
        quantity: Option<Quantity>,
    },
    /// Press a button
    Press {
        /// `toggle`, `on` or `off`
        #[arg(default_value = "toggle")]
        event: DeviceEvent,
    },
    /// Make a ZigBee device stop answering
    Silence,
    /// Make it answer again
    Answer,
}

impl Operation {
    /// With no number, since a node of a split site knows a question by another than its user does.
    pub(crate) const CLOSED: &str = "that question is not open";
}
