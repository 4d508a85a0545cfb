//! Every example of a file's format is read by the reader of that format.

use netwright_model::design::Design;
use netwright_model::ron_file;
use netwright_model::scenario::Scenario;
use netwright_model::site::Site;

use crate::assert_none;
use crate::page::pages;

/// A part of a file is put where it belongs in a whole one.
fn read_ron(text: &str) -> Result<(), String> {
    let site = |text: &str| ron_file::parse::<Site>(text).map(drop);
    let opening = text.split(['(', ':']).next().unwrap();
    let read = match opening {
        "Design" => Design::parse(text).map(drop),
        "Scenario" => ron_file::parse::<Scenario>(text).map(drop),
        "Site" => site(text),
        "" => site(&format!("Site(version: 1, roles: [{text}])")),
        _ if opening.starts_with(char::is_lowercase) => site(&format!("Site(version: 1, {text})")),
        _ => {
            let agent = format!(r#"(name: "A", beliefs: [(name: "b", reasoner: {text})])"#);
            Design::parse(&format!("Design(version: 1, agents: [{agent}])")).map(drop)
        }
    };
    read.map_err(|error| error.to_string())
}

#[test]
fn every_block_is_in_a_language_that_is_tested_and_every_example_parses() {
    let mut faults = Vec::new();
    for page in pages() {
        for code in &page.code {
            let read = match code.language.as_deref() {
                Some("ron") => read_ron(&code.text),
                Some("json") => serde_json::from_str::<serde_json::Value>(&code.text)
                    .map(drop)
                    .map_err(|it| it.to_string()),
                // Commands have a test of their own, and a block with no language is a picture or a program's output.
                None | Some("sh" | "console" | "" | "text") => Ok(()),
                Some(other) => Err(format!("nothing tests `{other}`")),
            };
            faults.extend(read.err().map(|error| page.fault(format!("{error}, in\n{}", code.text))));
        }
    }
    assert_none(faults);
}
