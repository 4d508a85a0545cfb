//! EZSP's ids, and what differs between its versions.

use crate::fields::{Fields, pack};

pub mod id {
    pub const VERSION: u16 = 0x0000;
    pub const ADD_ENDPOINT: u16 = 0x0002;
    pub const NOP: u16 = 0x0005;
    pub const CONCENTRATOR: u16 = 0x0010;
    pub const RESUME: u16 = 0x0017;
    pub const STACK_STATUS: u16 = 0x0019;
    pub const FORM: u16 = 0x001E;
    pub const LEAVE: u16 = 0x0020;
    pub const PERMIT_JOINING: u16 = 0x0022;
    pub const JOINED: u16 = 0x0024;
    pub const OWN_ADDRESS: u16 = 0x0026;
    pub const NETWORK: u16 = 0x0028;
    pub const UNICAST: u16 = 0x0034;
    pub const BROADCAST: u16 = 0x0036;
    pub const SENT: u16 = 0x003F;
    pub const RECEIVED: u16 = 0x0045;
    pub const CHILD: u16 = 0x004A;
    pub const SETTING: u16 = 0x0052;
    pub const CONFIGURE: u16 = 0x0053;
    pub const POLICY: u16 = 0x0055;
    pub const REJECTED: u16 = 0x0058;
    pub const DISCOVER_ROUTES: u16 = 0x005A;
    pub const INITIAL_SECURITY: u16 = 0x0068;
    pub const SECURITY: u16 = 0x0069;
    /// Up to version 12.
    pub const KEY: u16 = 0x006A;
    pub const DROP_JOIN_KEYS: u16 = 0x006B;
    /// Up to version 12.
    pub const LINK_KEY: u16 = 0x0071;
    pub const CONFLICT: u16 = 0x007C;
    /// Up to version 12.
    pub const ADD_JOIN_KEY: u16 = 0x00AF;
    pub const CLEAR_KEYS: u16 = 0x00B1;
    pub const EXPORT_LINK_KEY: u16 = 0x010F;
    pub const IMPORT_JOIN_KEY: u16 = 0x0111;
    pub const EXPORT_KEY: u16 = 0x0114;
    pub const KEY_INFO: u16 = 0x0116;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Up,
    Down,
    NoNetwork,
    NotDelivered,
    Busy,
    NotFound,
    Other,
}

/// Each with its code up to version 13, and from 14.
const STATUSES: [(Status, u8, u32); 11] = [
    (Status::Ok, 0x00, 0x00),
    (Status::Up, 0x90, 0x15),
    (Status::Down, 0x91, 0x16),
    (Status::NoNetwork, 0x93, 0x17),
    (Status::NotDelivered, 0x66, 0x0C02),
    (Status::Busy, 0x72, 0x0C03),
    (Status::Busy, 0xA1, 0x34),
    (Status::Busy, 0xA1, 0x04),
    (Status::Busy, 0x18, 0x19),
    (Status::NotFound, 0x03, 0x2D),
    (Status::Other, 0x01, 0x01),
];

/// The layouts of a version.
#[derive(Clone, Copy, Debug)]
pub struct Layout(pub u8);

impl Layout {
    /// Statuses have four bytes and come first, and tags have two.
    pub fn is_wide(self) -> bool {
        self.0 >= 14
    }

    pub fn has_key_manager(self) -> bool {
        self.0 >= 13
    }

    pub fn status(self, fields: &mut Fields) -> Option<Status> {
        let code = if self.is_wide() { fields.u32()? } else { fields.u8()?.into() };
        let known = STATUSES
            .iter()
            .find(|&&(_, narrow, wide)| code == if self.is_wide() { wide } else { narrow.into() });
        Some(known.map_or(Status::Other, |(status, ..)| *status))
    }

    /// Reads a status, and gives the rest of the reply unless it is a refusal.
    pub fn success<'f, 'a>(self, reply: &'f mut Fields<'a>) -> Option<&'f mut Fields<'a>> {
        (self.status(reply)? == Status::Ok).then_some(reply)
    }

    pub fn encode_status(self, status: Status) -> Vec<u8> {
        let codes = STATUSES.iter().find(|(known, ..)| *known == status);
        codes
            .map_or(Vec::new(), |&(_, narrow, wide)| if self.is_wide() { pack![wide] } else { pack![narrow] })
    }

    pub fn tag(self, fields: &mut Fields) -> Option<u16> {
        if self.is_wide() { fields.u16() } else { fields.u8().map(u16::from) }
    }

    pub fn encode_tag(self, tag: u16) -> Vec<u8> {
        if self.is_wide() { pack![tag] } else { pack![tag as u8] }
    }
}
