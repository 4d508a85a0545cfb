use std::fs;
use std::path::PathBuf;

use netwright_runtime::control::{Home, NodeName};
use tempfile::TempDir;

use super::*;

const SITE: &str = r#"// Our door.
Site(
    version: 1,
    roles: [(name: "entrance", device: Em4100(port: "/dev/reader"))], // by the bell
    lists: [
        (name: "staff", tags: [
            // Upstairs:
            (id: "1f:00:64:4b:b6", holder: "Card 1"), // the blue one
            (id: "0500207B32", holder: "Card 2"), // the red one
        ]),
        (name: "cleaners", tags: []),
    ],
)
"#;
const OLD: [&str; 2] = ["0500207B32 Card 2 [staff]", "1F00644BB6 Card 1 [staff]"];

struct Desk {
    folder: TempDir,
    site: PathBuf,
    node: Client,
}

impl Desk {
    fn with(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let site = folder.path().join("door.site.ron");
        fs::write(&site, text).unwrap();
        Self { node: Client::new(Home::under(folder.path(), NodeName::default()).unwrap()), site, folder }
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.site).unwrap()
    }

    fn import(&self, csv: impl AsRef<[u8]>) -> Result<Outcome, TagError> {
        let path = self.folder.path().join("tags.csv");
        fs::write(&path, csv).unwrap();
        import(&self.site, &path, &Import { groups: vec!["staff".to_owned()], dates: None }, &self.node)
    }

    fn tags(&self) -> Vec<String> {
        let line = |netwright_model::site::Enrolled { tag, groups }| {
            let expires = tag.expires.map(|date| format!(" {date}")).unwrap_or_default();
            let revoked = if tag.revoked { " revoked" } else { "" };
            format!("{} {} [{}]{expires}{revoked}", tag.id, tag.holder, groups.join(" "))
        };
        Site::open(&self.site).unwrap().tags().into_values().map(line).collect()
    }
}

fn id(text: &str) -> TagId {
    text.parse().unwrap()
}

fn details(holder: &str, groups: &[&str]) -> Details {
    Details {
        holder: holder.to_owned(),
        groups: groups.iter().map(|it| it.to_string()).collect(),
        expires: None,
    }
}

#[test]
fn a_sheet_imports_alike_however_it_was_saved() {
    let plain = "id,holder,groups,expires\nAB00000001,\"Café, 3\",\"staff, cleaners\",2027-06-30\nAB00000002,Card 4,,\n";
    let utf16: Vec<_> = format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for csv in [
        plain.as_bytes(),
        &utf16,
        plain.replace('\n', "\r").as_bytes(),
        "\u{FEFF}Cards;;;\r\n;;;\r\nCard ID;Name;Groups;Valid until\r\nab:00:00:00:01;Café, 3;Staff, CLEANERS;30.06.2027\r\n\
         ab-00-00-00-02;Card 4;;\r\n;;;\r\n"
            .as_bytes(),
        "sep=\t\nExpiry date\tID\tUID (hex)\tHolder\tGroup\n6/30/2027\t7\t'AB00000001\tCafé, 3\tstaff\n\
         30-Jun-27\t7\t=\"AB00000001\"\tCafé, 3\tcleaners\nnever\t8\t 0xAB00000002 \tCard 4"
            .as_bytes(),
    ] {
        let desk = Desk::with(SITE);
        assert_eq!(desk.import(csv).unwrap().added, 2);
        let new = ["AB00000001 Café, 3 [staff cleaners] 2027-06-30", "AB00000002 Card 4 [staff]"];
        assert_eq!(desk.tags(), [OLD, new].concat());
        let text = desk.text();
        assert!(text.contains("Card 4\"),\n        ]),\n"), "{text}");
        assert_eq!((desk.import(csv).unwrap().unchanged, desk.text()), (2, text));
    }
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let desk = Desk::with(SITE);
    for (row, phrase) in [
        ("1.23457E+11,x", "a spreadsheet has rewritten"),
        ("\"1,23E+09\",x", "a spreadsheet has rewritten"),
        ("1234567890.00,x", "a spreadsheet has rewritten"),
        ("500207132,x", "leading zeros"),
        ("50020713,x", "leading zeros"),
        ("300833112233445000000000,x", "rounded"),
        ("DEADBEEF,x", "an EM4100 id has 10 hex digits"),
        ("00:00:00:00:00,x", "not all zero"),
        ("AB0000000G,x", "not a tag's id"),
        (",x", "no id"),
        ("AB00000002,x,03/04/2027", "day or the month first"),
        ("AB00000002,x,46568", "not a date"),
        ("AB00000002,x,2027-02-30", "not a date"),
        ("AB00000002,x,,perhaps", "neither yes nor no"),
        ("AB00000002,x,,,y", "more cells"),
        ("ab00000001,y", "also on line 3"),
        ("AB00000002,\"x\r\nAB00000003,y", "never closed"),
    ] {
        let error = desk
            .import(format!("Tags\r\nid,holder,expires,revoked\r\nAB00000001,x\r\n\r\n{row}\r\n"))
            .unwrap_err();
        let TagError::Sheet(crate::spreadsheet::BadSheet { lines, .. }) = &error else { panic!("{error}") };
        assert!(matches!(&lines[..], [BadLine { line: 5, problem }] if problem.contains(phrase)), "{error}");
        assert_eq!(desk.text(), SITE);
    }
    for (csv, phrase) in [
        (&b""[..], "no row of headings"),
        (b"AB00000001,Card\n", "no row of headings"),
        (b"id\n", "no tags below"),
        (b"card,badge\nAB00000001,AB00000002\n", "mean the same"),
        (b"card,valid from\nAB00000001,2999-01-01\n", "no first day"),
        (b"card\n0006572982\n0002128690\n", "printed on cards"),
        (b"id,name\nAB00000001,Caf\xE9\n", "line 2 is not UTF-8"),
    ] {
        let error = desk.import(csv).unwrap_err().to_string();
        assert!(error.contains(phrase) && desk.text() == SITE, "{error}");
    }
}

#[test]
fn digits_that_could_be_a_shortened_id_are_refused_only_where_they_could() {
    let nfc = SITE.replace("Em4100", "Pn532");
    assert_eq!(Desk::with(&nfc).import("id\n50020713").unwrap().added, 1);
    let both = SITE.replace("roles: [", "roles: [(name: \"back\", device: Pn532(port: \"/dev/other\")), ");
    assert!(Desk::with(&both).import("id\n50020713").is_err());
    assert_eq!(Desk::with(&both).import("id\n50:02:07:13\n0500207132").unwrap().added, 2);
}

#[test]
fn one_date_settles_the_order_of_the_others() {
    for (settling, meant) in [("25/12/2027", "2027-04-03"), ("12/25/2027", "2027-03-04")] {
        let desk = Desk::with(SITE);
        desk.import(format!("id,expires\nAB00000001,03/04/2027\nAB00000002,{settling}")).unwrap();
        assert!(desk.tags()[2].ends_with(meant));
    }
}

#[test]
fn an_import_lifts_no_limit_by_leaving_it_out_and_keeps_every_comment() {
    let desk = Desk::with(SITE);
    let first =
        desk.import("id,expires,status,phone\n0500207B32,2027-01-31,active\n1F00644BB6,,lost").unwrap();
    assert!(first.time_zone.is_some() && first.ignored_columns == ["phone"]);
    assert!(
        desk.text().contains("(id: \"1f:00:64:4b:b6\", holder: \"Card 1\", revoked: true), // the blue one")
    );
    desk.import("id,holder,expires,revoked,groups\n0500207B32,,,,night\n1F00644BB6,,,no,cleaners").unwrap();
    assert_eq!(desk.tags(), ["0500207B32 Card 2 [night] 2027-01-31", "1F00644BB6 Card 1 [cleaners] revoked"]);
    for comment in SITE.lines().filter_map(|line| line.split_once("//")) {
        assert_eq!(desk.text().matches(comment.1).count(), 1, "{}", desk.text());
    }
}

#[test]
fn a_holder_stays_text() {
    let (desk, holder) = (Desk::with(SITE), "\"), (id: \"AB00000009\") // \\ /* é");
    add(&desk.site, &id("AB00000001"), &details(holder, &["cleaners"])).unwrap();
    assert_eq!(desk.tags()[2..], [format!("AB00000001 {holder} [cleaners]")]);
}

#[test]
fn adding_takes_no_tag_from_its_holder_and_revives_none() {
    let (desk, card) = (Desk::with(SITE), id("1F00644BB6"));
    let refusal = |id: &TagId, details| add(&desk.site, id, &details).unwrap_err().to_string();
    assert!(refusal(&card, details("Card 9", &["staff"])).contains("held by Card 1"));
    assert!(
        refusal(&id("AB00000001"), details("", &[])).contains("needs a group; the site has staff, cleaners")
    );
    assert_eq!(desk.text(), SITE);
    assert!(add(&desk.site, &card, &details("", &["Cleaners"])).unwrap().needs_deploying);
    assert!(!revoke(&desk.site, std::slice::from_ref(&card), &desk.node).unwrap().needs_deploying);
    assert_eq!(desk.text().matches("revoked: true").count(), 2);
    assert!(refusal(&card, details("", &["staff"])).contains("is revoked"));
}

#[test]
fn edits_at_the_same_time_all_arrive() {
    let desk = Desk::with(SITE);
    std::thread::scope(|scope| {
        for last in 1..=8 {
            let site = &desk.site;
            scope.spawn(move || {
                add(site, &TagId::from_bytes(&[0xAB, 0, 0, 0, last]), &details("", &["staff"])).unwrap()
            });
        }
    });
    assert_eq!(desk.tags().len(), 10);
}

#[test]
fn thousands_of_tags_import_one_to_a_line_and_can_all_change() {
    let desk = Desk::with(&SITE.replace("tags: []", "tags: [(id: \"CC00000001\")]"));
    let sheet = |holder| {
        (0..3000).fold("id,name,group\n".to_owned(), |all, n| all + &format!("AB{n:08X},{holder},cleaners\n"))
    };
    assert_eq!(
        (desk.import(sheet("a")).unwrap().added, desk.import(sheet("b")).unwrap().changed),
        (3000, 3000)
    );
    assert!(desk.text().lines().all(|line| line.len() < 100));
}

#[test]
fn an_id_that_nobody_has_is_named_and_holds_up_no_other_revocation() {
    let desk = Desk::with(SITE);
    let outcome = revoke(&desk.site, &[id("AB00000001"), id("1F00644BB6")], &desk.node).unwrap();
    assert_eq!(outcome.unknown, [id("AB00000001")].into());
    assert_eq!(desk.tags(), [OLD[0], "1F00644BB6 Card 1 [staff] revoked"]);
}

#[test]
fn rows_above_repeated_headings_are_read() {
    let desk = Desk::with(SITE);
    desk.import("Cards\nPrinted,2027-01-02\nid,revoked\n1F00644BB6,yes\n\nid,revoked\nAB00000001,no\n")
        .unwrap();
    assert_eq!(desk.tags()[1..], ["1F00644BB6 Card 1 [staff] revoked", "AB00000001  [staff]"]);
}

#[test]
fn no_row_is_lost_above_the_headings_or_between_quotation_marks() {
    let desk = Desk::with(SITE);
    for (csv, phrase) in [
        ("id,revoked\n1F00644BB6,yes\nid,name,revoked\nAB00000001,x,no", "line 2: `1F00644BB6` looks like"),
        ("id;revoked\n500207132;yes\nid,name,revoked\nAB00000001,x,no", "line 2: `500207132` looks like"),
        ("1F00644BB6,yes\nid,revoked\nAB00000001,no", "line 1: `1F00644BB6` looks like"),
        ("id,name\nAB00000001,\"x\nAB00000002,y\nAB00000003,\"z\nAB00000004,w", "line 2: a quotation mark"),
        ("note,id\n\"x,AB00000001\n\"y,AB00000002", "line 2: a quotation mark"),
        ("id,\"note\nAB00000001,\"x\nAB00000002,y", "line 1: a quotation mark"),
    ] {
        let error = desk.import(csv).unwrap_err().to_string();
        assert!(error.contains(phrase) && desk.text() == SITE, "{error}");
    }
    desk.import("id,groups,note\nAB00000001,\"staff\ncleaners\",\"Room 12,\nupstairs\"").unwrap();
    assert_eq!(desk.tags()[2], "AB00000001  [staff cleaners]");
}

#[test]
fn a_column_that_limits_a_tag_is_read() {
    for (headings, cells, limit) in [
        ("Stolen", "yes", " revoked"),
        ("Deactivated", "yes", " revoked"),
        ("Suspended", "yes", " revoked"),
        ("Lost,Stolen?", "yes,no", " revoked"),
        ("Account status", "suspended", " revoked"),
        ("Is active", "no", " revoked"),
        ("End", "2020-01-31", " 2020-01-31"),
        ("Start date,Contract end", "25/12/2019,03/04/2020", " 2020-04-03"),
        ("Start date,Suspended,Weekend,Gender", "2020-01-31,no,yes,x", ""),
    ] {
        let desk = Desk::with(SITE);
        desk.import(format!("id,{headings}\nAB00000001,{cells}")).unwrap();
        assert_eq!(desk.tags()[2], format!("AB00000001  [staff]{limit}"), "{headings}");
    }
    for heading in ["Start date", "Start", "From", "Effective date"] {
        let error = Desk::with(SITE).import(format!("id,{heading}\nAB00000001,2999-01-01")).unwrap_err();
        assert!(error.to_string().contains("line 2: it is not due yet"), "{error}");
    }
}

#[test]
fn an_edit_leaves_what_it_does_not_change_in_each_entry_and_loses_no_limit_with_one() {
    let other = r#"tags: [(id: "1F00644BB6", holder: "C. One", expires: "2020-01-31")]"#;
    let text = SITE.replace("tags: []", other).replace("version: 1,", "version: 1,\n    time_zone: \"UTC\",");
    let (desk, card) = (Desk::with(&text), [id("1F00644BB6")]);
    revoke(&desk.site, &card, &desk.node).unwrap();
    assert_eq!(desk.text().matches(", revoked: true").count(), 2);
    assert_eq!(desk.text().replace(", revoked: true", ""), text);
    reinstate(&desk.site, &card, &desk.node).unwrap();
    desk.import("id,groups\n1F00644BB6,staff").unwrap();
    assert_eq!(desk.tags()[1], "1F00644BB6 Card 1 [staff] 2020-01-31");
}

#[test]
fn an_accent_reads_the_same_however_it_is_encoded() {
    let [composed, mixed] = ["é", "e\u{301}"].map(|letter| {
        let desk = Desk::with(SITE);
        desk.import(format!("id,holder,groups\n0A00207B33,Jos{letter},café\n0B00207B34,Ana,caf{letter}\n"))
            .unwrap();
        desk.text()
    });
    assert!(composed.contains("José") && composed == mixed, "{mixed}");
}

#[track_caller]
fn assert_refused(csv: &str, phrase: &str) {
    let desk = Desk::with(SITE);
    let said = desk.import(csv).map_or_else(|error| error.to_string(), |outcome| outcome.to_string());
    assert!(said.contains(phrase) && desk.text() == SITE, "{csv}: {said}");
}

#[test]
fn a_heading_that_may_mean_its_opposite_is_refused() {
    for (heading, cell) in [
        ("Not active", "yes"),
        ("NotActive", "yes"),
        ("Non-active", "yes"),
        ("No longer valid", "yes"),
        ("(not) active", "yes"),
        ("!active", "yes"),
        ("Not allowed", "yes"),
        ("Unauthorised", "yes"),
        ("Unblocked", "no"),
        ("Isn't revoked", "no"),
        ("Active/Inactive", "0"),
        ("Status (1 = blocked)", "1"),
        ("Status 1=blocked", "0"),
        ("Active [0 = yes]", "1"),
        ("Flag (1 = blocked)", "1"),
        ("Groups (denied)", "cleaners"),
        ("Not valid until", "2999-01-01"),
        ("Ban ends", "2999-01-01"),
        ("Lost Card Returned", "no"),
        ("SuspensionRemoved", "no"),
        ("Suspension removed (Y/N)", "no"),
        ("Revocation cancelled", "no"),
        ("Not valid from", "2020-01-01"),
    ] {
        assert_refused(&format!("id,{heading}\nAB00000001,{cell}"), "line 1: the meaning of");
    }
    assert_refused("Card (lost)\nAB00000001", "line 1: the meaning of");
    assert_refused("id,Status\nAB00000001,1", "write `active` or `revoked`");
    assert_refused("id,Suspension\nAB00000001,active", "neither yes nor no");

    let desk = Desk::with(SITE);
    let headings =
        "ID (payroll),Card (hex),Name (in full),Group(s),IsActive (Y/N),Lost or stolen,Phone (work)";
    desk.import(format!("{headings}\n7,AB00000001,Ana,staff,n,,1")).unwrap();
    assert_eq!(desk.tags()[2], "AB00000001 Ana [staff] revoked");
}

#[test]
fn a_limit_is_read_under_the_headings_that_other_systems_give_it() {
    let yes = ["IsLocked", "CardLost", "LockedOut", "LOCKEDOUT", "CARDLOST", "Lost/Stolen"]
        .map(|it| (it, "true", "revoked"));
    let no = ["Has Access", "Door Access", "Access Granted", "Enable", "Active (1/0)"]
        .map(|it| (it, "0", "revoked"));
    let status = ["Badge State", "Credential Status"].map(|it| (it, "lost", "revoked"));
    let ends = ["Exp Date", "EXPDATE", "Exit Date", "Last Working Day", "ContractEnd", "Expiry (YYYY/MM/DD)"];
    let ends = ends.map(|it| (it, "2999-01-01", "2999-01-01"));
    for (heading, cell, limit) in [&yes[..], &no, &status, &ends].concat() {
        let desk = Desk::with(SITE);
        let csv = format!(
            "Card Number (CSN),group,Authorised By,Active Directory ID,Home State,Years Exp,{heading}\nAB00000001,staff,Bo,b1,Ohio,3,{cell}"
        );
        desk.import(csv).unwrap();
        assert!(desk.tags()[2].ends_with(limit), "{heading}: {:?}", desk.tags());
    }
    assert_refused("id,Remarks\nAB00000001,Lost", "line 2: `Lost` under `Remarks` would be passed over");
    assert_refused("id,Remarks\nAB00000001,expired", "would be passed over");
}

#[test]
fn an_open_quotation_mark_swallows_no_cell_of_the_last_row() {
    for rows in [
        "AB00000001,\"Ana,yes",
        "AB00000001,\"Ana,yes\n",
        "AB00000002,6\" Bo,no\nAB00000001,\"Ana,yes\n",
        "\"AB00000001\",\"Ana,\"yes\"\n",
    ] {
        assert_refused(&format!("id,holder,revoked\n{rows}"), "never closed");
    }
    assert_eq!(Desk::with(SITE).import("id,holder\nAB00000001,6\" Bo").unwrap().added, 1);
}

#[test]
fn a_cell_under_no_heading_is_refused() {
    assert_refused("id,,holder\nAB00000001,lost,Ana", "line 2: `lost` is in column 2, which has no heading");
    assert_refused("id,holder,,\nAB00000001,Ana,,lost", "line 2: `lost` is in column 4");
    assert_eq!(Desk::with(SITE).import(",id,,holder,\n,AB00000001,,Ana,").unwrap().added, 1);
}

#[test]
fn one_printed_number_among_ids_is_refused() {
    for number in ["0006572982", "'0006572982"] {
        assert_refused(&format!("card\nAB00000001\n{number}"), "printed on cards");
    }
    assert_eq!(Desk::with(SITE).import("card\n00:06:57:29:82").unwrap().added, 1);
}
