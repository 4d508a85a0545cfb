//! What a column of a sheet of tags holds, by its heading.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use crate::spreadsheet::{bare, remark, split_remark};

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
    /// Only a word such as `lost` is read, since `1` could mean either.
    Status,
    /// A first day, which a site cannot keep, so it must have come.
    Starts,
}

const TAGS: [&str; 7] = ["tag", "card", "badge", "fob", "keyfob", "rfid", "nfc"];
const TAG_ENDINGS: [&str; 9] = ["", "s", "id", "uid", "number", "no", "code", "tag", "card"];
/// Parts of headings under which `yes` means that a tag must not work.
const REVOKING: [&str; 22] = [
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
    "noaccess",
];
/// The same, as whole words.
const REVOKING_WORDS: [&str; 6] = ["lost", "locked", "lockedout", "lockout", "void", "left"];
/// Words that turn no heading into its opposite.
const NEUTRAL: &str = "card tag badge fob key pass permit credential door access account user holder person worker student \
                       visitor employee employment staff member membership contract is or and of on at by date day time flag \
                       current currently status state reason";
/// Remarks that say only how the cells are written.
const FORMATS: &str = "s optional required text hex hexadecimal uid id csn commaseparated comma-separated yes/no y/n \
                       true/false 1/0 date";

fn is_format(remark: &str) -> bool {
    FORMATS.split(' ').any(|format| format == remark) || remark.chars().all(|c| "dmy-/.".contains(c))
}

/// In lower case and without the remark. `IsLocked` is two.
fn words_of(heading: &str) -> Vec<String> {
    split_remark(heading).0.to_snake_case().split('_').map(str::to_owned).collect()
}

/// As in `Suspension removed`, but not in `Lost or stolen`.
fn has_two_negatives(heading: &str) -> bool {
    let (name, words) = (bare(heading), words_of(heading));
    let whole = words.iter().filter(|word| REVOKING_WORDS.contains(&word.as_str()));
    let count = REVOKING.iter().filter(|part| name.contains(**part)).count() + whole.count();
    count > 1 && !split_remark(heading).0.contains('/') && !words.iter().any(|word| word == "or")
}

/// Whether a text without spaces is just some of these words, one after the other.
fn is_made_of<'a>(text: &str, words: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut ends = BTreeSet::from([0]);
    while let Some(at) = ends.pop_first() {
        if at == text.len() {
            return true;
        }
        ends.extend(words.clone().filter(|word| text[at..].starts_with(word)).map(|word| at + word.len()));
    }
    false
}

impl Column {
    pub fn of(heading: &str) -> Option<Self> {
        let (name, own) = (bare(heading), words_of(heading));
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        // With only neutral words beside them, as in `EXPDATE` but not in `Years exp`.
        let is_only =
            |words: &[&str]| has(words) && is_made_of(&name, NEUTRAL.split(' ').chain(words.iter().copied()));
        // For words that are also parts of others, as in `Weekend`.
        let says = |words: &[&str]| own.iter().any(|word| words.contains(&word.as_str())) || is_only(words);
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
            _ if has(&REVOKING) || says(&REVOKING_WORDS) => Self::Revoked,
            _ if has(&[
                "expir",
                "until",
                "validto",
                "validthr",
                "enddate",
                "lastday",
                "lastworking",
                "notafter",
            ]) =>
            {
                Self::Expires
            }
            _ if says(&["end", "ends", "ending", "endtime", "till", "finish", "leaving"])
                || is_only(&["exp", "exit"]) =>
            {
                Self::Expires
            }
            "to" | "dateto" | "todate" | "activeto" | "validity" => Self::Expires,
            _ if has(&["startdate", "validfrom", "activefrom", "firstday", "notbefore", "activation"]) => {
                Self::Starts
            }
            _ if says(&["start", "starts", "starting", "starttime", "begin", "begins", "effective"]) => {
                Self::Starts
            }
            "from" | "datefrom" | "fromdate" => Self::Starts,
            "authorisedby" | "authorizedby" | "activedirectoryid" => return None,
            _ if is_only(&["has", "access", "granted"])
                && ["access", "granted"].iter().any(|it| name.ends_with(it)) =>
            {
                Self::Active
            }
            _ if has(&["active", "enable", "allowed", "permitted", "authoris", "authoriz"]) => Self::Active,
            _ if says(&["activated", "valid", "isvalid", "notvalid"]) => Self::Active,
            _ if has(&["status"]) || is_only(&["state"]) => Self::Status,
            _ => return None,
        })
    }

    /// Whether it says if a tag is revoked.
    pub fn is_standing(self) -> bool {
        matches!(self, Self::Revoked | Self::Active | Self::Status)
    }

    /// For a column that limits a tag, the words that are known to mean it.
    fn own_words(self) -> Option<&'static str> {
        Some(match self {
            Self::Revoked => {
                "revoked revoke revocation blocked disabled disable inactive deactivated deactivation suspended \
                 suspension stolen cancelled canceled terminated termination barred banned withdrawn blacklist \
                 blacklisted denied deleted removed returned missing invalid archived lost locked lockout out void left noaccess has been was"
            }
            Self::Active => {
                "active activated enable enabled has granted valid allowed permitted authorised authorized"
            }
            Self::Status => "",
            Self::Expires => {
                "expires expire expiry expiration until till to thru through valid validity active end ends \
                 ending last working notafter finish leaving exp exit"
            }
            Self::Starts => {
                "start starts starting begin begins effective from valid active first working notbefore activation"
            }
            Self::Tag | Self::Id | Self::Holder | Self::FirstName | Self::LastName | Self::Groups => {
                return None;
            }
        })
    }

    /// Refuses a heading that may mean the opposite of what it is taken for, or that hides a limit in its remark.
    pub fn check(heading: &str) -> Result<(), String> {
        let (column, remark) = (Self::of(heading), remark(heading));
        let is_plain_remark = match column {
            None | Some(Self::Holder | Self::FirstName | Self::LastName) => {
                let words = heading.replace(['(', '['], " ");
                remark.is_empty() || Self::of(&words).and_then(Self::own_words).is_none()
            }
            Some(_) => is_format(&remark),
        };
        let is_plain_name = column.and_then(Self::own_words).is_none_or(|own| {
            let words = own.split_whitespace().chain(NEUTRAL.split(' '));
            !heading.contains(['!', '¬', '~'])
                && !has_two_negatives(heading)
                && is_made_of(&bare(heading), words)
        });
        (is_plain_remark && is_plain_name).then_some(()).ok_or_else(|| {
            format!(
                "the meaning of `{}` is not certain. Head the column `id`, `groups`, `expires`, `start date`, \
                 `revoked` or `active`, with cells to match, or remove it",
                heading.escape_debug()
            )
        })
    }

    /// Whether a cell of a standing revokes its tag. `None` if that is unclear.
    pub fn revokes(self, cell: &str) -> Option<bool> {
        match &cell.to_lowercase()[..] {
            "yes" | "y" | "true" | "1" | "x" if self != Self::Status => Some(self == Self::Revoked),
            "no" | "n" | "false" | "0" if self != Self::Status => Some(self == Self::Active),
            "revoked" | "lost" | "stolen" | "blocked" | "disabled" | "inactive" => Some(true),
            "suspended" | "deactivated" | "cancelled" | "canceled" | "terminated" => Some(true),
            "barred" | "banned" | "void" => Some(true),
            // Under `Suspension`, it is the suspension that is active.
            "active" | "valid" | "enabled" | "ok" if self != Self::Revoked => Some(false),
            "" if self == Self::Revoked => Some(false),
            _ => None,
        }
    }
}
