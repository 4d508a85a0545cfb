//! What can be saved of a network, in the "open coordinator backup" format that other hosts restore.

use netwright_model::site::Ieee;
use serde_json::{Value, json};

use super::{Firmware, NetworkId};

/// It has neither `Debug` nor `Display`, so it cannot slip into a log.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key(pub [u8; 16]);

pub struct NetworkKey {
    pub key: Key,
    pub sequence: u8,
    pub frame_counter: u32,
}

pub struct Member {
    pub ieee: Ieee,
    pub short: Option<u16>,
    pub is_child: bool,
    /// With the counts of frames sent and received under it.
    pub link_key: Option<(Key, u32, u32)>,
}

pub struct Backup {
    pub firmware: Firmware,
    pub coordinator: Ieee,
    pub network: NetworkId,
    pub update_id: u8,
    /// `None` if the firmware will not give it out.
    pub key: Option<NetworkKey>,
    /// What the keys of single devices are derived from.
    pub seed: Option<Key>,
    pub members: Vec<Member>,
}

impl Key {
    fn hex(self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.0))
    }
}

impl Backup {
    pub fn to_json(&self, made: jiff::Timestamp) -> String {
        let hex = |ieee: Ieee| format!("{:016x}", ieee.0);
        let member = |member: &Member| {
            let short = member.short.map(|short| format!("{short:04x}"));
            let mut entry =
                json!({"ieee_address": hex(member.ieee), "nwk_address": short, "is_child": member.is_child});
            if let Some((key, sent, received)) = member.link_key {
                entry["link_key"] = json!({"key": key.hex(), "tx_counter": sent, "rx_counter": received});
            }
            entry
        };
        let mut internal = json!({"date": made.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()});
        let (stack, seed) = match self.firmware {
            Firmware::Znp => ("zstack", "tclk_seed"),
            Firmware::Ezsp { version, .. } => {
                internal["ezspVersion"] = version.into();
                ("ezsp", "hashed_tclk")
            }
        };
        let key = |key: &NetworkKey| json!({"key": key.key.hex(), "sequence_number": key.sequence, "frame_counter": key.frame_counter});
        let backup = json!({
            "metadata": {
                "format": "zigpy/open-coordinator-backup",
                "version": 1,
                "source": concat!("netwright@", env!("CARGO_PKG_VERSION")),
                "internal": internal,
            },
            "stack_specific": self.seed.map_or(json!({}), |key| json!({stack: {seed: key.hex()}})),
            "coordinator_ieee": hex(self.coordinator),
            "pan_id": format!("{:04x}", self.network.pan),
            "extended_pan_id": hex(self.network.extended_pan),
            "nwk_update_id": self.update_id,
            "security_level": 5,
            "channel": self.network.channel,
            "channel_mask": [self.network.channel],
            "network_key": self.key.as_ref().map(key),
            "devices": self.members.iter().map(member).collect::<Vec<Value>>(),
        });
        format!("{backup:#}\n")
    }
}
