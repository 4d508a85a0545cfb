//! Turning the page on, keeping persons, and showing and revoking their links.

use std::fs;
use std::net::TcpListener;

use netwright_model::site::Site;

use crate::window::Desk;

#[test]
fn a_person_is_added_gets_a_link_and_loses_it_by_a_revocation_and_by_removal() {
    let desk = Desk::new();
    let (design, path) = (desk.path("ward.ron"), desk.path("ward.site.ron"));
    fs::write(&design, include_str!("../designs/ward.ron")).unwrap();
    let (mut window, site) = (desk.open(Some(&design)), || Site::open(&path).unwrap_or_default());
    window.click("Hardware screen");
    window.accept("People");
    window.accept("Serve a page for people's phones");
    window.wait_for("Listens on");
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (typed, is_refused) in [("192.0.2.1:8470".to_owned(), true), (address.to_string(), false)] {
        window.click("Listens on");
        window.enter(&typed);
        window.wait_until("the address to be judged", |it| it.shows("which others can reach") == is_refused);
    }

    window.click("Add a person");
    window.click("Name");
    window.type_over("Nurse 1");
    window.click("What they are");
    window.type_over("nurse[1");
    window.click("Save the person");
    window.wait_for("is not a kind of person");
    window.click("What they are");
    window.type_over("nurse[1]");
    window.click("Save the person");
    window.wait_until("the dialog to close", |it| !it.shows("A new person"));
    assert_eq!((site().persons[0].what(), site().page.unwrap().listen), ("nurse[1]".to_owned(), address));
    window.click("Link of Nurse 1");
    window.wait_for("Deploy first");
    window.click("Close");

    window.click("Deploy");
    window.wait_for("is running on");
    window.click("Hardware screen");
    window.accept("Link of Nurse 1");
    window.wait_for("QR code");
    let first = desk.node.link("Nurse 1").unwrap().0;
    let has_link = || desk.node.status().unwrap().unwrap().persons[0].has_link;
    assert!(window.shows(&first));
    window.click("Revoke");
    window.wait_for("The link of Nurse 1 on the node `default` is revoked.");
    assert!(!has_link());
    window.click("Make a new link");
    window.wait_for("QR code");
    assert!(has_link() && !window.shows(&first));
    window.click("Close");

    window.click("Edit Nurse 1");
    window.click("Remove…");
    window.click("Remove the person");
    window.wait_for("Nurse 1 is removed.");
    assert!(!has_link() && site().persons.is_empty());
}
