//! Tags that leave, expire or are revoked, in virtual time.

use std::sync::Arc;

use netwright_model::scenario::Scenario;
use netwright_model::site::{Site, SiteProblem};
use netwright_model::{compile, ron_file};
use netwright_runtime::simulator::run_scenario;

use crate::sketch::sketch;

const DESK: &str = "
    list staff
    agent Desk
        device reader TagReader
        belief owner: tag
        Free -> Taken: reader.arrived(card) / owner = card
        Taken -> Free: reader.left(card) [card == owner]
        Taken -> Lapsed: when owner not in staff
        Lapsed -> Free: reader.left(card)
";
/// The second list, which the design does not use, has the stricter entries.
const SITE: &str = r#"Site(version: 1, time_zone: "Asia/Tokyo", lists: [
    (name: "staff", tags: [(id: "AB00000001", expires: "2030-01-01"), (id: "AB00000002")]),
    (name: "other", tags: [(id: "AB00000001", expires: "2027-01-04"), (id: "AB00000002", revoked: true)]),
])"#;

#[test]
fn a_tag_works_to_the_end_of_its_last_day_and_then_is_in_no_list_and_never_arrives() {
    let design = sketch(DESK);
    let (program, mut site) = (Arc::new(compile(&design).unwrap()), ron_file::parse::<Site>(SITE).unwrap());
    let scenario: Scenario = ron_file::parse(
        r#"Scenario(version: 1, start: "2027-01-04 23:59", steps: [
            Show("reader", "AB00000002"), Expect("Desk.Free"),
            Show("reader", "AB00000001"), Remove("reader", "AB00000003"), Expect("Desk.Taken"),
            Remove("reader", "AB00000001"), Expect("Desk.Free"),
            Show("reader", "AB00000001"), For("59s", "Desk.Taken"), Within("1s", "Desk.Lapsed"),
            Remove("reader", "AB00000001"), Show("reader", "AB00000001"), Expect("Desk.Free"),
        ])"#,
    )
    .unwrap();
    let outcome = run_scenario(&design, &program, &site, &scenario).unwrap();
    assert_eq!((outcome.failure, outcome.expectations_met), (None, 6));
    site.time_zone = None;
    assert_eq!(site.calendar_for(&program).unwrap_err(), [SiteProblem::NoTimeZone]);
}
