//! The page, its links and its limits, without a browser.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::Write;
use std::net::TcpListener;

use crate::page::*;
use crate::rig::*;

#[test]
fn the_node_uses_no_port_until_the_site_turns_the_page_on_and_none_once_it_is_off_again() {
    let ward = Ward::new();
    ward.deploy().ends(0, &[]);
    ward.send("call");
    assert!(!ward.uses_the_network());
    ward.rig.run("people link one").ends(2, &["the page is off"]);

    ward.set_page(&format!("--listen {}", ward.address));
    ward.deploy().ends(0, &[]);
    assert!(ward.uses_the_network());
    assert_eq!(ward.texts(&ward.token("one")), ["Can you go to room 1"]);
    ward.rig.run("people list").ends(0, &["one   has a link  nurse[1]", "two   no link     nurse[2]"]);
    ward.rig.run("people link onee").ends(2, &["did you mean `one`"]);

    ward.set_page("--off");
    ward.deploy().ends(0, &[]);
    assert!(!ward.uses_the_network());
}

#[test]
fn each_person_sees_and_answers_only_what_is_theirs_and_the_record_names_them() {
    let ward = Ward::serving();
    let [one, two, head] = ["one", "two", "head"].map(|name| ward.token(name));
    let watching = ward.watch(&two);
    ward.send("call");
    assert_eq!(news(watching)["inbox"]["questions"][0]["text"], "Can you go to room 2");
    ward.send("plan");
    assert_eq!(ward.texts(&one), ["Can you go to room 1", "The shift is planned", "Wash", "Breakfast"]);
    assert_eq!(ward.texts(&two), ["Can you go to room 2", "The shift is planned"]);
    assert_eq!(ward.texts(&head), ["The shift is planned"]);

    let (first, wrong) = (ward.question(&one), "0".repeat(32));
    assert_eq!([&two, &head, &wrong, ""].map(|token| ward.answer(token, first, "yes")), [409, 409, 403, 403]);
    assert_eq!([ward.answer(&one, first, "timeout"), ward.answer(&one, 999, "yes")], [400, 409]);
    assert_eq!(ward.rig.status().questions.len(), 2);
    assert_eq!([ward.answer(&one, first, "yes"), ward.answer(&one, first, "no")], [200, 409]);
    assert_eq!(ward.rig.status().questions.len(), 1);
    ward.rig.run("record").ends(0, &["page: one answers yes to: Can you go to room 1"]);

    ward.rig.signal_node("KILL");
    let _node = ward.rig.start_node();
    ward.rig.await_status(|status| status.pid.is_some());
    assert_eq!(ward.texts(&one), ["You are expected in room 1", "The shift is planned", "Wash", "Breakfast"]);
    assert_eq!(ward.answer(&two, ward.question(&two), "no"), 200);

    let said =
        ["status", "status --json", "logs", "record", "people list --json"].map(|it| ward.rig.run(it).text);
    let bundles = format!("{:?}", ward.rig.client.last_two());
    let all = said.concat() + &bundles + &fs::read_to_string(ward.rig.path("ward.site.ron")).unwrap();
    assert!(!all.contains(&one) && !all.contains(&u128::from_str_radix(&one, 16).unwrap().to_string()));
}

#[test]
fn a_step_that_no_client_caused_reaches_the_page_also_when_a_look_at_the_status_has_it_written() {
    let ward = Ward::serving();
    let watching = ward.watch(&ward.token("two"));
    ward.send("remind");
    poll("the timer", || !ward.rig.status().tasks.is_empty());
    assert_eq!(news(watching)["inbox"]["tasks"][0]["title"], "Tea");
}

#[test]
fn what_reaches_nobody_is_on_no_page_and_the_operator_hears_of_it() {
    let ward = Ward::serving();
    let tokens = ["one", "head"].map(|name| ward.token(name));
    ["stranger", "lose"].into_iter().for_each(|input| ward.send(input));
    assert!(tokens.iter().all(|token| ward.texts(token).is_empty()));
    ward.send("call");
    ward.rig.await_log("nurse[2] has no link, so nobody sees the question: Can you go to room 2");
    let alerts = format!("{:?}", ward.rig.status().alerts);
    assert!(alerts.contains("no person is nurse[9], so nobody sees the alert: For a stranger"), "{alerts}");
    assert!(alerts.contains("tells no nurse (the selector is missing): For nobody"), "{alerts}");
    ward.rig.run("status").ends(0, &["nurse[]  Nobody's task", "Room[2] asks nurse[2]: Can you go"]);
}

#[test]
fn a_revoked_link_ends_at_once_and_nothing_brings_it_back() {
    let ward = Ward::serving();
    let [one, two, head] = ["one", "two", "head"].map(|name| ward.token(name));
    assert_eq!(ward.token("one"), one);
    ward.rig.edit("ward.ron", "1h", "2h");
    ward.deploy().ends(0, &["afresh"]);
    ward.send("call");
    let (question, watching) = (ward.question(&one), ward.watch(&one));
    ward.rig.run("people revoke one").ends(0, &["The link of one on the node `default` is revoked."]);
    assert_eq!((response(watching).0, ward.answer(&one, question, "yes")), (403, 403));
    ward.rig.run("people revoke one").ends(0, &["has no link"]);
    ward.rig.run("rollback").ends(0, &[]);
    assert!(!ward.works(&one) && ward.works(&two));

    ward.rig.signal_node("KILL");
    ward.rig.run("people revoke two").ends(0, &["is revoked"]);
    ward.deploy().ends(0, &[]);
    ward.rig.run("logs").ends(0, &["revokes the link of one", "revokes the link of two"]);
    let renewed = ward.token("one");
    assert_eq!([&one, &two, &head, &renewed].map(|token| ward.works(token)), [false, false, true, true]);

    // A person who leaves the site takes their link along, whoever gets their name later.
    ward.rig.edit("ward.site.ron", "\"head\"", "\"chief\"");
    ward.deploy().ends(0, &["their links will end: head."]);
    ward.rig.edit("ward.site.ron", "\"chief\"", "\"head\"");
    ward.deploy().ends(0, &[]);
    ward.rig.run("people remove ward.site.ron one").ends(0, &["is removed", "is revoked"]);
    assert!(!ward.works(&head) && !ward.works(&renewed));
}

#[test]
fn a_page_that_cannot_be_served_safely_refuses_the_deployment_and_the_old_one_stays() {
    let ward = Ward::serving();
    let (token, site) = (ward.token("one"), fs::read_to_string(ward.rig.path("ward.site.ron")).unwrap());
    ward.rig.run("people page ward.site.ron --listen 192.0.2.1:8470").ends(2, &["needs a `certificate`"]);
    let file = |name: &str, text: &str| {
        fs::write(ward.rig.path(name), text).unwrap();
        ward.rig.path(name)
    };
    let certificate = file("a.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    let (key, taken) =
        (file("b.pem", "-----BEGIN SECRETSECRET\n"), TcpListener::bind("127.0.0.1:0").unwrap());
    let tls = |certificate, key| format!(r#""{}", certificate: {certificate:?}, key: {key:?}"#, ward.address);
    for (page, cause) in [
        (r#""192.0.2.1:8470""#.to_owned(), "others can reach"),
        (format!(r#""{}""#, taken.local_addr().unwrap()), "cannot listen on"),
        (tls(&certificate, &key), "no unencrypted private key in PEM form"),
        (tls(&key, &key), "no certificate in PEM form"),
        (tls(&certificate, &"SECRETSECRET".into()), "`key` must be the full path"),
        (tls(&certificate, &ward.rig.path("none.pem")), "none.pem: No such file"),
        (tls(&certificate, &ward.rig.path("nodes")), "not a plain file"),
    ] {
        file("ward.site.ron", &site.replace(&format!(r#""{}""#, ward.address), &page));
        assert!(!ward.deploy().ends(2, &[cause]).text.contains("SECRET"));
        assert!(ward.works(&token), "{cause}");
    }
    assert!(!ward.rig.run("logs").text.contains("SECRET"));
}

#[test]
fn a_node_whose_port_is_taken_resumes_its_agents_and_opens_the_page_when_it_can() {
    let ward = Ward::serving();
    let token = ward.token("one");
    ward.rig.signal_node("TERM");
    let (taken, _node) = (TcpListener::bind(ward.address).unwrap(), ward.rig.start_node());
    ward.send("call");
    ward.rig.run("status").ends(0, &["Warning  the page cannot listen on"]);
    drop(taken);
    ward.rig.await_log("the page is open again");
    assert_eq!(ward.texts(&token), ["Can you go to room 1"]);
}

#[test]
fn requests_past_the_limits_are_refused_and_idle_connections_hold_up_no_agent() {
    let ward = Ward::serving();
    let token = ward.token("one");
    let (code, text) = response(ward.request("GET /", "", ""));
    assert!(code == 200 && text.contains("default-src 'none'") && text.contains("no-referrer"), "{text}");
    let code = |line, token: &str, body: &str| response(ward.request(line, token, body)).0;
    assert_eq!(code("GET /state.redb", &token, ""), 404);
    assert_eq!(code("POST /answer", &token, "{"), 400);
    assert_eq!(code("POST /answer", &token, &" ".repeat(1025)), 413);
    assert_eq!(code("GET /inbox", &"f".repeat(17 << 10), ""), 431);

    let idle = |_| {
        let mut stream = ward.connect();
        let _ = stream.write_all(b"GET / HT");
        stream
    };
    let held: Vec<_> = (0..256).map(idle).collect();
    assert_eq!(code("GET /inbox", &token, ""), 0);
    ward.send("call");
    assert_eq!(ward.rig.status().questions.len(), 2);
    drop(held);
    poll("a seat to come free", || code("GET /inbox", &token, "") == 200);
}
