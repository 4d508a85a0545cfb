use std::process::Command;

use crate::{altered, sample, verify, with_verdict};

#[test]
fn a_protocol_is_verified_kept_and_applied() {
    let folder = tempfile::tempdir().unwrap();
    let netwright = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_netwright"));
        let output = command
            .arg("protocol")
            .args(arguments)
            .env("NETWRIGHT_HOME", folder.path())
            .current_dir(&folder)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let says = |arguments: &[&str], status: i32, phrase: &str| {
        let ended = netwright(arguments);
        assert!(ended.0 == status && ended.1.contains(phrase), "{arguments:?}: {ended:?}");
    };
    std::fs::write(
        folder.path().join("mine.ron"),
        netwright(&["show", "query"]).1.replace("\"5s\"", "\"9s\""),
    )
    .unwrap();
    says(&["add", "slow-query", "mine.ron"], 0, "All 9 checks hold");
    says(&["add", "slow-query", "mine.ron"], 2, "already");
    says(&["add", "../outside", "mine.ron"], 2, "only letters");
    says(&["add", "broken", sample("faulty/safe.ron").to_str().unwrap()], 1, "Not added");
    says(&["add", "hasty", "mine.ron", "--timeout", "1e-9"], 3, "Not added");
    says(&["list"], 0, "slow-query (Initiator, Participant)");

    let design =
        altered(&folder, "faulty/never.ron", "never Inner.Open and Outer.Open", "possible Inner.Open");
    says(&["apply", "slow-qeury", "never.ron", "Initiator=Inner"], 2, "did you mean `slow-query`");
    says(&["apply", "slow-query", "never.ron", "Initiator=Inner"], 2, "Participant needs exactly one agent");
    says(&["apply", "slow-query", "never.ron", "Initiator=Inner", "Participant=Outer"], 0, "Applied");
    let (text, (status, report)) = (std::fs::read_to_string(&design).unwrap(), verify(&design, &[]));
    assert!(
        text.starts_with("// Fails its") && text.contains("send query to Outer") && text.contains("\"9s\""),
        "{text}"
    );
    assert_eq!((status, with_verdict(&report, "holds").len()), (0, 10));
}
