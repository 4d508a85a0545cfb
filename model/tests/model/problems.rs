//! A mistake gets a message that names the element, points into the label and suggests the near name.

use netwright_model::compile;
use netwright_model::design::{Design, Element};

use crate::DOOR;
use crate::sketch::sketch;

const SETTING: &str = "
    message hello(card: tag, level: 0..3)
    list staff
    resource printer
    link Other Door
    link Door Other
    agent Other
        state Resting
    agent Stranger
        state Away
    agent Door
        device entrance TagReader
        device lock Lock
        device contact Contact
        device lamp Dimmer
        device outside Temperature
        device bell Button
        device horn Siren
        belief tries: 0..2
        belief mode: day | night
        belief reading: number
        state Locked
";

/// The one problem of a design: the text that it points at, and its sentence.
fn problem(extra: &str) -> (String, String) {
    let problems = compile(&sketch(&format!("{SETTING}\n{extra}"))).expect_err(extra);
    assert_eq!(problems.len(), 1, "{extra}: {problems:#?}");
    let pointed = problems[0].excerpt.as_ref().map(|excerpt| excerpt.text[excerpt.span.clone()].to_owned());
    (pointed.unwrap_or_default(), problems[0].sentence())
}

fn check(cases: &[(&str, &str, &str)], prefix: &str) {
    for (text, pointed, says) in cases {
        let found = problem(&format!("{prefix}{text}"));
        assert!(found.0 == *pointed && found.1.contains(says), "{text}: {found:?}");
    }
}

#[test]
fn slips_in_labels_get_the_near_name() {
    check(
        &[
            ("helo", "helo", "did you mean `hello`"),
            ("hello(card, level) [card in staf]", "staf", "did you mean `staff`"),
            ("hello(card, level) [crad in staff]", "crad", "did you mean `card`"),
            ("hello from Otehr", "Otehr", "did you mean `Other`"),
            ("entrace.arrived", "entrace", "did you mean `entrance`"),
            ("entrance.arived(card) / log card", "arived", "did you mean `arrived`"),
            ("aftr 5s", "aftr", "did you mean `after`"),
            ("acquire printr", "printr", "did you mean `printer`"),
            ("when mode == nigth", "nigth", "did you mean `night`"),
            ("when contact == opne", "opne", "did you mean `open`"),
            ("when tries = 1", "=", "did you mean `==`"),
            ("after 1s / treis = 1", "treis", "did you mean `tries`"),
            ("after 1s / lock.unlok", "unlok", "did you mean `unlock`"),
            ("after 1s / sned hello to Other", "sned", "did you mean `send`"),
            ("after 1s / tries = clam(reading, 0, 2)", "clam", "did you mean `clamp`"),
            ("hello(card, n) / send hello(card, n) to other", "other", "did you mean `Other`"),
        ],
        "Locked: ",
    );
}

#[test]
fn a_name_is_never_taken_for_something_else() {
    check(
        &[
            ("schedule Locked\nLocked: after 1s [Locked]", "Locked", "could mean two things"),
            ("constant Locked = true\nLocked: after 1s [Locked]", "Locked", "could mean two things"),
            ("constant none = []\nLocked: after 1s [treis in none]", "treis", "did you mean `tries`"),
        ],
        "",
    );
}

#[test]
fn the_deepest_label_is_resolved_at_once_and_its_program_can_be_read_back() {
    let compiled = |label: String| compile(&sketch(&format!("{SETTING}\nLocked: after 1s / {label}")));
    let sum = |depth| compiled(format!("reading = reading{}", " + reading".repeat(depth)));
    let deepest = (1..).map_while(|depth| sum(depth).ok()).last().unwrap();
    let wrapped = format!("[[[[{}]]]]", serde_json::to_string(&deepest).unwrap());
    assert!(serde_json::from_str::<serde_json::Value>(&wrapped).is_ok());

    let mistaken = sketch(&format!("{SETTING}\nbelief odd: nothing..\nLocked: when odd{}", ".a".repeat(30)));
    assert_eq!(compile(&mistaken).unwrap_err().len(), 1);
}

#[test]
fn wrong_labels_say_what_is_wrong() {
    check(
        &[
            ("after 5", "5", "expected a unit"),
            ("after 1s [tries > 1", "", "`]` to close the guard"),
            ("after 1s / log \"oops", "\"oops", "no closing quote"),
            ("after 1s / tries = 1 lock.lock", "lock", "`;` between actions"),
            ("after 1s / tries = true", "true", "expected a number, but this is true or false"),
            ("after 1s [tries]", "tries", "expected true or false"),
            ("after 1s [0 < tries < 2]", "<", "join two comparisons"),
            ("after 1s [reading in staff]", "reading", "expected a tag"),
            ("after 1s / log sender", "sender", "only a message has a `sender`"),
            ("when lock == locked", "lock", "`lock.commanded` or `lock.reported`"),
            ("outside.changed", "outside.changed", "write `when outside > 20`"),
            ("lock.offline", "lock.offline", "write `when lock.offline`"),
            ("when bell", "bell", "its trigger is `bell.pressed`"),
            ("bell.pressed(how)", "how", "has no such field"),
            ("when lamp.levle > 1", "levle", "did you mean `level`"),
            ("when horn.reported == on", "reported", "write `horn.commanded` or `horn.offline`"),
            ("after 1s / lamp.dim", "dim", "one number, from 0 to 100"),
            ("after 1s / lamp.dim(50 + 51)", "50 + 51", "one number, from 0 to 100"),
            ("after 1s / lamp.dim(mode)", "mode", "expected a number"),
            ("after 1s / lamp.on(50)", "50", "takes no number"),
            ("contact.opened", "contact.opened", "write `when contact == open`"),
            ("when Other.Resting", "Resting", "not a shared belief of Other"),
            ("hello(card)", "hello", "has the fields (card, level), but this gives 1"),
            ("hello(card, tries)", "tries", "already means something"),
            ("hello(card, n) / send hello(card, n) to Stranger", "Stranger", "no link from Door to Stranger"),
            ("hello(card, n) / send hello(card, n) to tries", "tries", "expected an agent"),
            ("hello(card, n) [card == \"12345\"]", "\"12345\"", "not a tag id"),
        ],
        "Locked: ",
    );
}

#[test]
fn wrong_declarations_say_what_is_wrong() {
    check(
        &[
            ("belief x: boolean", "boolean", "did you mean `bool`"),
            ("belief x: 3..1", "3..1", "smaller end"),
            ("belief x: 0..100000", "0..100000", "at most 1001 values"),
            ("belief x: 0..3 = 4", "4", "outside the belief's range"),
            ("belief x: low | low", "low", "listed twice"),
            ("belief staff: bool", "staff", "already used by list staff"),
            ("belief send: bool", "send", "reserved word"),
            ("state Held open", "Held open", "only letters, digits"),
            ("device lock Lock", "lock", "already used by device lock of Door"),
            ("link Door Othr", "Othr", "did you mean `Other`"),
            ("link Door Other", "", "such a link already"),
            ("final Locked\nLocked: after 1s", "", "a final state has no transitions"),
            ("agent Empty", "", "no states yet"),
            ("property p: never Door.Lockd", "Lockd", "did you mean `Locked`"),
            ("property p: never Locked", "Locked", "did you mean `Door.Locked`"),
            ("property p: never outside > 3", "outside", "this is open data"),
            ("property p: never lamp.level > 3", "level", "this is open data"),
            ("property p: never Door.outside > 3", "outside", "this is open data"),
            ("property p: nevr Door.Locked", "nevr", "did you mean `never`"),
            ("property p: never Door.reading > 1", "reading", "open data"),
            ("property safe: never Door.Locked", "safe", "reserved word"),
        ],
        "",
    );
}

#[test]
fn mistakes_in_nesting_instances_and_goals_say_what_is_wrong() {
    let goal = "perform open\nplan Go for open\n";
    check(
        &[
            ("inside Locked: One\nmachine Side\nTwo -> One: after 1s", "", "stays within one machine"),
            ("failed Locked", "", "only a plan has"),
            ("defer Locked: helo", "helo", "did you mean `hello`"),
            ("defer Locked: hello\nLocked: hello", "", "defers this message"),
            ("entry Locked: tries = 1 / ", "", "expected a value"),
            ("entry Locked: log Locked", "Locked", "not in an action"),
            ("entry Locked: reply hello(\"1F00644BB6\", 1)", "hello", "only a message has a `sender`"),
            (
                "agent Many 2\nlink Many Many\nmessage hi\nS: after 1s / send hi to Many",
                "Many",
                "`Door[index]`, or use `broadcast`",
            ),
            ("agent Many 1001\nstate S", "", "from 1 to 1000 instances"),
            ("agent Many 2\nstate S\nproperty p: never Many.S", "Many", "say which instance"),
            ("agent Watcher\nS: when Door.tries > 1", "tries", "is not shared"),
            ("person porter\nLocked: porter.yse / ask porter 1 within 1s", "yse", "did you mean `yes`"),
            ("person porter\nentry Locked: ask porter 1", "", "`within` and a time-out"),
            ("input reset\nLocked: operator.rest", "rest", "did you mean `reset`"),
            ("belief r: (age: number)\nentry Locked: r.aeg = 1", "aeg", "did you mean `age`"),
            ("belief t: table of tag to text\nentry Locked: t[1] = \"x\"", "1", "expected a tag"),
            ("constant pause = tries", "tries", "not known here"),
            ("achieve open: tries > 1", "", "no plan yet"),
            ("maintain open\nplan Go for open\nfinal Gone", "", "needs a condition"),
            (&format!("{goal}entry Going: post opne"), "opne", "did you mean `open`"),
            (&format!("{goal}entry Going: post open"), "", "its own subgoal"),
        ],
        "",
    );
}

#[test]
fn all_problems_come_at_once_with_their_element_and_carets() {
    let text = DOOR.replace("card in staff", "card in staf").replace(", safe: Locked", "");
    let (design, _) = Design::parse(&text.replace("to: \"Unlocked\"", "to: \"Unlockd\"")).unwrap();
    let rendered: Vec<_> =
        compile(&design).unwrap_err().iter().map(|problem| problem.render(&design)).collect();
    assert_eq!(
        rendered,
        [
            "transition Ready → Ready of Database: `staf` is not known here; did you mean `staff`?\n    \
             is_staff(card) [card in staf] / was_staff = true; send yes to Decision\n                            ^^^^",
            "device lock of Door: choose its safe state, where it goes when the node stops: Locked or Unlocked",
            "transition Unlocking → Unlockd of Door: `Unlockd` is not a state of Door; did you mean `Unlocked`?\n    \
             Unlockd\n    ^^^^^^^",
        ]
    );
}

#[test]
fn a_design_that_unfolds_too_far_names_the_transition_to_blame() {
    let beliefs = "agent A\nbelief a: 0..999\nbelief b: 0..999\nbelief c: 0..999";
    let problems = compile(&sketch(&format!("{beliefs}\nS: after 1s\nS: after 2s / a = (a * b) % (c + 1)")))
        .unwrap_err();
    assert_eq!(problems[0].element, Element::Arrow(0.into(), 1.into()));
    assert!(problems[0].message.contains("limit of 500000"));
}

#[test]
fn a_step_that_touches_many_beliefs_grows_with_the_drawing() {
    let size = |count: usize| {
        let beliefs: String = (0..count).map(|at| format!("belief b{at}: 0..3\n")).collect();
        let actions: String = (0..count).map(|at| format!("b{at} = (b{at} + 1) % 4;")).collect();
        compile(&sketch(&format!("agent A\n{beliefs}S: after 1s / {actions}"))).unwrap().net.transitions.len()
    };
    assert!(size(40) <= 2 * size(20) + 10, "{} and {}", size(20), size(40));
}

#[test]
fn damaged_labels_never_panic() {
    let (door, _) = Design::parse(DOOR).unwrap();
    let pieces = [
        "(", ")", "[", "]", "/", ";", ".", "\"", "é", " not ", " in ", "-", "1e999", " sender", "\\", ",",
        "=",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut design = door.clone();
        let agent = &mut design.agents[random.usize(..4)];
        let at = random.usize(..agent.transitions.len());
        let label = &mut agent.transitions[at].label;
        let start = random.usize(..label.len());
        label.replace_range(
            start..(start + random.usize(..4)).min(label.len()),
            pieces[random.usize(..pieces.len())],
        );
        if let Err(problems) = compile(&design) {
            refused += usize::from(problems.iter().all(|problem| !problem.render(&design).is_empty()));
        }
    }
    assert!(refused > 2000);
    for deep in ["(".repeat(5000), "not ".repeat(2000), "1+".repeat(4000), "min(".repeat(2000)] {
        assert!(problem(&format!("Locked: when {deep}1")).1.contains("operations deep"));
    }
}

#[test]
fn what_can_never_have_a_value_is_refused() {
    check(
        &[
            ("never Pair[1].who == Pair[3]", "3", "numbered from 1 to 2"),
            ("never Pair[1].who == Pair[1 + 2]", "Pair[1 + 2]", "never has a value"),
            ("never Door.tries > 1 / 0", "1 / 0", "never has a value"),
        ],
        "agent Pair 2\nbelief who: Pair\nstate S\nproperty p: ",
    );
    let last_has_no_neighbour =
        "agent Row 2\nbelief next: Row\nS: after 1s / next = Row[index + 1] else nobody";
    compile(&sketch(last_has_no_neighbour)).unwrap();
}

#[test]
fn constants_and_quantifiers_that_multiply_are_refused_quickly() {
    for inside in ["@, @, @, @, @, @", "@"] {
        let constant =
            |at: usize| format!("constant c{} = [{}]\n", at + 1, inside.replace('@', &format!("c{at}")));
        let design =
            format!("constant c0 = 1\n{}agent A\nstate S", (0..60).map(constant).collect::<String>());
        assert!(compile(&sketch(&design)).unwrap_err()[0].sentence().contains("at most 100000 parts"));
    }
    let design = "agent A 100\nshared b: bool\nS: after 1s [every x in A: some y in A: x.b != y.b]";
    assert!(compile(&sketch(design)).unwrap_err()[0].sentence().contains("combinations"));
}

#[test]
fn a_property_names_an_instances_device_as_the_site_does() {
    let compiled = |condition: &str| {
        let text = format!(
            r#"Design(version: 1, properties: [(name: "p", claim: "never {condition}")], agents: [
                (name: "Hall", initial: "On", states: [(name: "On")]),
                (name: "Door", instances: 2, initial: "Shut", states: [(name: "Shut")], devices: [
                    (name: "contact", kind: Contact), (name: "heat", kind: Temperature), (name: "lock", kind: Lock, safe: Locked)])])"#
        );
        let program = compile(&Design::parse(&text).unwrap().0).map_err(|problems| problems[0].sentence())?;
        Ok::<_, String>(program.checks.last().unwrap().formula.clone())
    };
    let short = compiled("lock[2].reported == jammed and contact[1] == open").unwrap();
    assert_eq!(short, compiled("Door[2].lock.reported == jammed and Door[1].contact == open").unwrap());
    assert_ne!(short, compiled("lock[1].reported == jammed and contact[2] == open").unwrap());
    for (condition, reason) in [
        ("lock[3].reported == jammed", "from 1 to 2"),
        ("lock[1.5].reported == jammed", "from 1 to 2"),
        ("lock.reported == jammed", "as in `lock[1]`"),
        ("heat[1] > 3", "open data"),
    ] {
        assert!(compiled(condition).unwrap_err().contains(reason), "{condition}");
    }
}
