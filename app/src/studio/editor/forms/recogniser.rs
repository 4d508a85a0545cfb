//! The editor of a situation recogniser.

use std::mem::discriminant;

use egui::{DragValue, RichText, Ui};
use netwright_model::completion::Syntax;
use netwright_model::design::{
    Design, PartKind, Pattern, Reasoner, Recogniser, Relation, Rule, RuleStep, Situation,
};
use netwright_model::id::AgentId;
use netwright_model::program::knowledge;

use super::table::{add_button, chips, remove_button};
use super::{Form, title};
use crate::studio::field;
use crate::studio::tabular::{card, cells, heading};
use crate::studio::widgets::{self, hint};

const BUTTON: f32 = 22.0;
const EVENTS_IN_A_ROW: usize = 4;

pub fn example(_: &Design, _: AgentId) -> Reasoner {
    let [knock, clear, rattling, prowler] = ["knock", "clear", "rattling", "prowler"].map(str::to_owned);
    Reasoner::Recogniser(Recogniser {
        rules: vec![rule(rattling.clone(), Some(&knock))],
        situations: vec![Situation { ends: vec![clear.clone()], ..situation(prowler, Some(&rattling)) }],
        events: vec![knock, clear],
        ..Recogniser::default()
    })
}

fn step(event: Option<&String>) -> RuleStep {
    RuleStep { event: event.cloned().unwrap_or_default(), ..RuleStep::default() }
}

fn rule(name: String, event: Option<&String>) -> Rule {
    Rule {
        name,
        pattern: Pattern::Count(3),
        steps: vec![step(event)],
        within: "1min".to_owned(),
        ..Rule::default()
    }
}

fn situation(name: String, start: Option<&String>) -> Situation {
    Situation {
        name,
        starts: start.into_iter().cloned().collect(),
        ends: Vec::new(),
        lasts: "10min".to_owned(),
    }
}

pub fn usage(recogniser: &Recogniser) -> Vec<(String, &'static str)> {
    let event = recogniser.events.first().map_or("event", |it| it);
    let situation = recogniser.situations.first().map_or("situation", |it| &it.name);
    vec![
        (
            format!("{event}(key, value: …)"),
            "An action: tells it of an event. The value may be left out; ago: gives its age in seconds.",
        ),
        (
            situation.to_owned(),
            "Whether the situation holds for any key. As a goal's condition it starts a plan.",
        ),
        (format!("keys.{situation}"), "The keys for which it holds, oldest first."),
    ]
}

/// What a rule or a situation can refer to.
struct Names {
    /// Events, rules and situations.
    kinds: Vec<String>,
    relations: Vec<String>,
    situations: Vec<String>,
}

pub fn show(ui: &mut Ui, form: &mut Form, recogniser: &mut Recogniser) {
    let Recogniser { events, relations, rules, situations, lateness } = recogniser;
    let made = rules.iter().map(|it| &it.name).chain(situations.iter().map(|it| &it.name));
    let names = Names {
        kinds: events.iter().chain(made).cloned().collect(),
        relations: relations.iter().map(|it| it.name.clone()).collect(),
        situations: situations.iter().map(|it| it.name.clone()).collect(),
    };
    title(ui, "Events", "What the agent's actions tell it of, each with a key such as a door or a sender.");
    told(ui, form, events);
    title(ui, "Rules", "Each matches events that have the same key, and makes an event of its own name.");
    form.cards(
        ui,
        ("rule", PartKind::Rule),
        rules,
        |it| &it.name,
        |name| rule(name, events.first()),
        |ui, form, it, part| show_rule(ui, form, it, part, &names),
    );
    title(
        ui,
        "Situations",
        "Each holds for a key from one of its starts, until one of its ends or for as long as it lasts.",
    );
    let start = rules.last().map(|it| &it.name).or(events.first());
    let fresh = |name| situation(name, start);
    form.cards(
        ui,
        ("situation", PartKind::Situation),
        situations,
        |it| &it.name,
        fresh,
        |ui, form, it, part| show_situation(ui, form, it, part, &names),
    );
    title(ui, "Relations", "A step that joins by one counts its event under each group that the key is in.");
    let fresh = |name| Relation { name, ..Relation::default() };
    form.cards(ui, ("relation", PartKind::Relation), relations, |it| &it.name, fresh, show_relation);
    ui.add_space(12.0);
    let meaning = "How long it waits for events that are told late. All its conclusions wait for that long.";
    form.line(ui, ["Lateness", "none", meaning], lateness, Syntax::Constant);
}

/// The part on a card.
struct Card {
    kind: PartKind,
    at: usize,
    /// As in "rule 2".
    own: String,
    is_removed: bool,
}

impl Card {
    /// The row with its name, the fields that `cell` is asked for by their titles, and the bin.
    fn head(
        &mut self,
        ui: &mut Ui,
        form: &mut Form,
        name: &str,
        columns: &[(&str, f32)],
        mut cell: impl FnMut(&mut Ui, &Form, usize, &str),
    ) {
        let shares: Vec<_> = [1.0].into_iter().chain(columns.iter().map(|it| it.1)).collect();
        let titles: Vec<_> = ["Name"].into_iter().chain(columns.iter().map(|it| it.0)).collect();
        cells(ui, &shares, BUTTON, |ui, column| {
            ui.spacing_mut().item_spacing.y = 2.0;
            heading(ui, titles.get(column).unwrap_or(&""));
            match titles.get(column).map(|title| format!("{title}, {}", self.own)) {
                Some(title) if column == 0 => form.name(ui, &title, self.kind, self.at, name),
                Some(title) => cell(ui, form, column - 1, &title),
                None => self.is_removed = remove_button(ui, &self.own),
            }
        });
    }

    /// Some of `known`, as chips, with a menu of the rest.
    fn choices(&self, ui: &mut Ui, title: &str, chosen: &mut Vec<String>, known: &[String], but: &str) {
        let whose = format!("{title}, {}", self.own);
        heading(ui, title);
        chips(ui, chosen, |name| format!("Remove {name} from {whose}"));
        let menu = ui.menu_button(RichText::new("+").size(12.0), |ui| {
            let free: Vec<_> =
                known.iter().filter(|it| !chosen.contains(it) && *it != but).cloned().collect();
            free.is_empty().then(|| hint(ui, "There is no other."));
            egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                chosen.extend(free.into_iter().filter(|name| ui.button(name).clicked()));
            });
        });
        widgets::name(&menu.response, &format!("Add to {whose}"));
        ui.add_space(12.0);
    }
}

impl Form<'_> {
    fn cards<T>(
        &mut self,
        ui: &mut Ui,
        (noun, kind): (&str, PartKind),
        parts: &mut Vec<T>,
        name: fn(&T) -> &String,
        fresh: impl FnOnce(String) -> T,
        show: impl Fn(&mut Ui, &mut Form, &mut T, &mut Card),
    ) {
        let mut numbers = 0..;
        parts.retain_mut(|part| {
            let at = numbers.next().unwrap_or(0);
            let mut own = Card { kind, at, own: format!("{noun} {}", at + 1), is_removed: false };
            ui.push_id((noun, at), |ui| card(ui, |ui| show(ui, self, part, &mut own)));
            !own.is_removed
        });
        if add_button(ui, noun) {
            let name = self.name_new(noun, kind, &parts.iter().map(name).collect::<Vec<_>>());
            parts.push(fresh(name));
        }
    }
}

fn told(ui: &mut Ui, form: &mut Form, events: &mut Vec<String>) {
    let mut removed = None;
    for first in (0..events.len()).step_by(EVENTS_IN_A_ROW) {
        cells(ui, &[1.0; EVENTS_IN_A_ROW], 0.0, |ui, column| {
            let at = first + column;
            let Some(name) = events.get(at).filter(|_| column < EVENTS_IN_A_ROW) else { return };
            cells(ui, &[1.0], BUTTON, |ui, part| match part {
                0 => form.name(ui, &format!("Name, event {}", at + 1), PartKind::Event, at, name),
                _ => removed = removed.or(remove_button(ui, &format!("event {}", at + 1)).then_some(at)),
            });
        });
    }
    removed.map(|at| events.remove(at));
    if add_button(ui, "event") {
        let name = form.name_new("event", PartKind::Event, &events.iter().collect::<Vec<_>>());
        events.push(name);
    }
}

fn pattern(ui: &mut Ui, title: &str, pattern: &mut Pattern) {
    let count = if let Pattern::Count(_) = pattern { *pattern } else { Pattern::Count(3) };
    let all = [
        (Pattern::Sequence, "Sequence: one after another"),
        (Pattern::All, "All: in any order"),
        (count, "Count: so many times"),
        (Pattern::Absence, "Absence: one, then not another"),
    ];
    widgets::pick(ui, title, pattern, all.map(|(it, words)| (it, words.to_owned())));
}

fn show_rule(ui: &mut Ui, form: &mut Form, rule: &mut Rule, card: &mut Card, names: &Names) {
    let Rule { name, pattern: chosen, steps, within, during, unless } = rule;
    let before = *chosen;
    let times = if let Pattern::Count(_) = chosen { "Times" } else { "" };
    let columns = [("Pattern", 1.7), ("Within", 0.8), (times, 0.4)];
    card.head(ui, form, name, &columns, |ui, form, column, title| match (column, &mut *chosen) {
        (0, chosen) => pattern(ui, title, chosen),
        (1, _) => form.text(ui, title, within, Syntax::Constant, "e.g. 1min"),
        (_, Pattern::Count(count)) => {
            let field = DragValue::new(count).range(1..=knowledge::Recogniser::MOST_COUNT).speed(0.05);
            widgets::name(&ui.add(field.clamp_existing_to_range(false)), title)
        }
        _ => {}
    });
    // Steps are added for a new pattern, but none is taken away unasked.
    if discriminant(&before) != discriminant(chosen) && *chosen == Pattern::Absence && steps.len() < 2 {
        steps.resize(2, step(names.kinds.get(1)));
    }
    let (shares, mut removed) = ([0.55, 1.1, 1.15, 1.2], None);
    for (at, RuleStep { event, by, with }) in steps.iter_mut().enumerate() {
        let own = format!("step {} in {}", at + 1, card.own);
        let lead = match (*chosen, at) {
            (Pattern::Count(_), 0) => "Counts",
            (Pattern::All, 0) => "Needs",
            (_, 0) => "First",
            (Pattern::Sequence, _) => "then",
            (Pattern::Absence, _) => "then no",
            _ => "and",
        };
        cells(ui, &shares, BUTTON, |ui, column| match column {
            0 => drop(ui.horizontal(|ui| ui.label(lead))),
            1 => {
                let kinds = names.kinds.iter().filter(|it| *it != name).map(|it| (it.clone(), it.clone()));
                widgets::pick(ui, &format!("Event, {own}"), event, kinds)
            }
            2 => {
                let relations = names.relations.iter().map(|it| (it.clone(), format!("by {it}")));
                let fixed = [("", "by its key"), (Relation::ANYWHERE, "anywhere")];
                let fixed = fixed.map(|(it, words)| (it.to_owned(), words.to_owned()));
                widgets::pick(ui, &format!("Join, {own}"), by, fixed.into_iter().chain(relations))
            }
            3 => form.text(ui, &format!("With, {own}"), with, Syntax::Filter, "with any value"),
            _ => removed = removed.or(remove_button(ui, &own).then_some(at)),
        });
    }
    removed.map(|at| steps.remove(at));
    ui.horizontal_wrapped(|ui| {
        if chosen.allows(steps.len() + 1) || steps.is_empty() {
            let button = ui.small_button("+ step");
            widgets::name(&button, &format!("Add a step to {}", card.own));
            steps.extend(button.clicked().then(|| step(names.kinds.first())));
            ui.add_space(12.0);
        }
        card.choices(ui, "Only during", during, &names.situations, "");
        card.choices(ui, "Unless", unless, &names.situations, "");
    });
}

fn show_situation(ui: &mut Ui, form: &mut Form, situation: &mut Situation, card: &mut Card, names: &Names) {
    let Situation { name, starts, ends, lasts } = situation;
    card.head(ui, form, name, &[("Lasts", 2.9)], |ui, form, _, title| {
        form.text(ui, title, lasts, Syntax::Constant, "until it is ended")
    });
    ui.horizontal_wrapped(|ui| {
        card.choices(ui, "Starts at", starts, &names.kinds, name);
        card.choices(ui, "Ends at", ends, &names.kinds, name);
    });
}

fn show_relation(ui: &mut Ui, form: &mut Form, relation: &mut Relation, card: &mut Card) {
    let Relation { name, groups } = relation;
    card.head(ui, form, name, &[("", 2.9)], |ui, _, _, _| {
        hint(
            ui,
            "Each group has a name, and keys between commas. An instance's key is its name, as in Door[2].",
        );
    });
    for (at, (group, keys)) in groups.clone().into_iter().enumerate() {
        let own = format!("group {} in {}", at + 1, card.own);
        cells(ui, &[1.0, 2.9], BUTTON, |ui, column| match column {
            0 => {
                let unused = |text: &str| match text {
                    "" => Err("A group needs a name."),
                    _ if text != group && groups.contains_key(text) => Err("Another group has this name."),
                    _ => Ok(text.to_owned()),
                };
                if let Some(new) = field::value(ui, &format!("Name, {own}"), "", &group, unused) {
                    groups.remove(&group);
                    groups.insert(new, keys.clone());
                }
            }
            1 => {
                let split = |text: &str| {
                    let keys = text.split(',').map(str::trim).filter(|it| !it.is_empty());
                    Ok::<_, &str>(keys.map(str::to_owned).collect())
                };
                let new =
                    field::value(ui, &format!("Keys, {own}"), "e.g. front, back", &keys.join(", "), split);
                groups.extend(new.map(|keys| (group.clone(), keys)));
            }
            _ => _ = remove_button(ui, &own).then(|| groups.remove(&group)),
        });
    }
    let button = ui.small_button("+ group");
    widgets::name(&button, &format!("Add a group to {}", card.own));
    if button.clicked() {
        let unused = (groups.len() + 1..).map(|it| format!("group{it}")).find(|it| !groups.contains_key(it));
        groups.extend(unused.map(|name| (name, Vec::new())));
    }
}
