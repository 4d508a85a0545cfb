//! What a column of a sheet of tags holds, by its heading.

use crate::spreadsheet::{bare, split_remark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Tag,
    /// Just `ID`, which beside a column of tags is somebody's staff number.
    Id,
    Holder,
    FirstName,
    LastName,
    Groups,
    Expires,
    /// `yes` revokes.
    Revoked,
    /// `no` revokes.
    Active,
    /// A first day, which a site cannot keep, so it must have come.
    Starts,
}

const TAGS: [&str; 7] = ["tag", "card", "badge", "fob", "keyfob", "rfid", "nfc"];
const TAG_ENDINGS: [&str; 9] = ["", "s", "id", "uid", "number", "no", "code", "tag", "card"];
/// Parts of headings under which `yes` means that a tag must not work.
const REVOKING: [&str; 21] = [
    "revok",
    "revoc",
    "blocked",
    "disable",
    "inactiv",
    "deactiv",
    "suspen",
    "stolen",
    "cancel",
    "terminat",
    "barred",
    "banned",
    "withdrawn",
    "blacklist",
    "denied",
    "deleted",
    "removed",
    "returned",
    "missing",
    "invalid",
    "archived",
];

impl Column {
    pub fn of(heading: &str) -> Option<Self> {
        let (name, (heading, _)) = (bare(heading), split_remark(heading));
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        // For words that are also parts of others, as in `Weekend`.
        let says = |words: &[&str]| {
            let mut own = heading.split(|c: char| !c.is_alphanumeric());
            words.contains(&&name[..])
                || own.any(|own| words.iter().any(|word| word.eq_ignore_ascii_case(own)))
        };
        let is_tag = |tag: &&str| name.strip_prefix(tag).is_some_and(|ending| TAG_ENDINGS.contains(&ending));
        Some(match &name[..] {
            "uid" | "epc" => Self::Tag,
            _ if TAGS.iter().any(is_tag) => Self::Tag,
            "id" => Self::Id,
            "holder" | "cardholder" | "holdername" | "name" | "fullname" => Self::Holder,
            "firstname" | "givenname" => Self::FirstName,
            "lastname" | "surname" | "familyname" => Self::LastName,
            "group" | "groups" | "list" | "lists" | "accessgroup" | "accessgroups" => Self::Groups,
            // A column that limits a tag must not be passed over, so these are taken broadly.
            _ if has(&REVOKING) || says(&["lost", "islost", "locked", "void", "left"]) => Self::Revoked,
            _ if has(&["expir", "until", "validto", "validthr", "enddate", "lastday", "notafter"]) => {
                Self::Expires
            }
            _ if says(&["end", "ends", "ending", "endtime", "till", "finish", "leaving"]) => Self::Expires,
            "to" | "dateto" | "todate" | "activeto" | "validity" => Self::Expires,
            _ if has(&["startdate", "validfrom", "activefrom", "firstday", "notbefore", "activation"]) => {
                Self::Starts
            }
            _ if says(&["start", "starts", "starting", "starttime", "begin", "begins", "effective"]) => {
                Self::Starts
            }
            "from" | "datefrom" | "fromdate" => Self::Starts,
            "state" | "cardstate" | "isactive" | "isenabled" | "isvalid" => Self::Active,
            _ if has(&["status"]) || says(&["active", "activated", "enabled", "valid"]) => Self::Active,
            _ => return None,
        })
    }

    /// Whether a cell of `Revoked` or `Active` revokes its tag. `None` if that is unclear.
    pub fn revokes(self, cell: &str) -> Option<bool> {
        match &cell.to_lowercase()[..] {
            "yes" | "y" | "true" | "1" | "x" => Some(self == Self::Revoked),
            "no" | "n" | "false" | "0" => Some(self == Self::Active),
            "revoked" | "lost" | "stolen" | "blocked" | "disabled" | "inactive" => Some(true),
            "suspended" | "deactivated" | "cancelled" | "canceled" | "terminated" => Some(true),
            "active" | "valid" | "enabled" | "ok" => Some(false),
            "" if self == Self::Revoked => Some(false),
            _ => None,
        }
    }
}
