//! The report as one self-contained page. What it says is decided in [`super::content`].

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::content::{Block, KIND_OF_DOCUMENT, Table, TableKind, content, mark, repetition};
use crate::analysis::{Analysis, Story, Subject};
use crate::diagram;

const STYLE: &str = include_str!("../../../assets/report.css");

pub fn html(subject: &Subject, analysis: &Analysis) -> String {
    let content = content(subject, analysis);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (content.title) ": " (KIND_OF_DOCUMENT) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                p.kicker { (KIND_OF_DOCUMENT) }
                h1 { (content.title) }
                @for part in &content.blocks { (block(part)) }
            }
        }
    };
    page.into_string()
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Heading(text) => html! { h2 { (text) } },
        Block::Subheading(text) => html! { h3 { (text) } },
        Block::Paragraph(text) => html! { p { (text) } },
        Block::Headline(standing, text) => {
            html! { p.headline.(standing.word()) { (mark(*standing)) " " (text) } }
        }
        Block::Facts(facts) => html! { dl { @for (name, fact) in facts { dt { (name) } dd { (fact) } } } },
        Block::Table(it) => html! { div.scroll { (table(it)) } },
        Block::Story(it) => story(it),
        Block::Picture(scene, words) => html! { figure { (PreEscaped(diagram::svg(scene, words))) } },
        Block::Bullets(items) => html! { ul { @for item in items { li { (item) } } } },
        Block::Index(items) => html! { ul.places { @for item in items { li { (item) } } } },
    }
}

fn table(table: &Table) -> Markup {
    let class = match table.kind {
        TableKind::Checks(_) => "checks",
        TableKind::Matrix => "matrix",
        TableKind::Plain => "sparse",
    };
    let class_of = |row: usize, column: usize, cell: &str| match &table.kind {
        TableKind::Checks(standings) if column == 0 => standings.get(row).map(|standing| standing.word()),
        TableKind::Matrix if cell == "0" => Some("zero"),
        _ => None,
    };
    html! {
        table class=(class) {
            tr { @for cell in &table.head { th { (cell) } } }
            @for (row, cells) in table.rows.iter().enumerate() {
                tr { @for (column, cell) in cells.iter().enumerate() { td class=[class_of(row, column, cell)] { (cell) } } }
            }
        }
    }
}

fn story(story: &Story) -> Markup {
    html! {
        ol.story {
            @for (at, step) in story.steps.iter().enumerate() {
                li.repeats[story.repeats_from.is_some_and(|from| at >= from)] {
                    strong { (step.title) }
                    @for detail in &step.details { div { (detail) } }
                    @for caveat in &step.caveats { div.caveat { (caveat.text()) } }
                }
            }
        }
        @if let Some(text) = repetition(story) { p { (text) } }
    }
}
