//! A document as one self-contained page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Cell, Document, KIND_OF_DOCUMENT, Step, Table, Tone, mark};
use super::figure;
use crate::diagram::{self, Scene};

const STYLE: &str = include_str!("../../../assets/report.css");

pub fn html(document: &Document) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (document.title) ": " (KIND_OF_DOCUMENT) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                p.kicker { (KIND_OF_DOCUMENT) }
                h1 { (document.title) }
                @for (number, part) in document.numbered() { "\n" (block(document, number, part)) }
                footer { (document.footer) }
            }
        }
    };
    page.into_string().replace(|c: char| c.is_control() && c != '\n', " ") + "\n"
}

fn block(document: &Document, number: usize, block: &Block) -> Markup {
    match block {
        Block::Heading(text) => html! { h2 id={ "section-" (number) } { span { (number) } " " (text) } },
        Block::Subheading(text) => html! { h3 { (text) } },
        Block::Paragraph(text) => html! { p { (text) } },
        Block::Aside(text) => html! { p.aside { (text) } },
        Block::Banner(standing, text) => {
            html! { p.banner.(standing.word()) { (mark(*standing)) " " (text) } }
        }
        Block::Facts(facts) => html! { dl { @for (name, fact) in facts { dt { (name) } dd { (fact) } } } },
        Block::Table(it) => html! { div.scroll { (table(it)) } },
        Block::Figure(scene, caption) => figure(number, scene, caption),
        Block::Steps(it) => steps(it),
        Block::Bullets(items) => html! { ul { @for item in items { li { (item) } } } },
        Block::Index(items) => html! { ul.index { @for item in items { li { (item) } } } },
        Block::Contents => html! {
            nav {
                h3 { "Contents" }
                ol { @for (number, title) in document.sections() { li { a href={ "#section-" (number) } { (title) } } } }
            }
        },
    }
}

fn figure(number: usize, scene: &Scene, caption: &str) -> Markup {
    html! {
        figure {
            @for part in figure::parts(scene) {
                div style={ "--width:" ((part.window.width() * part.scale).round()) "pt" } {
                    (PreEscaped(diagram::svg_within(scene, part.window, caption)))
                    @if let Some(remark) = &part.remark { p.aside { (remark) } }
                }
            }
            figcaption { "Figure " (number) ". " (caption) }
        }
    }
}

fn table(table: &Table) -> Markup {
    let tone = |cell: &Cell| match cell.tone {
        Tone::Plain => None,
        Tone::Faint => Some("faint"),
        Tone::Strong => Some("strong"),
        Tone::Verdict(standing) => Some(standing.word()),
    };
    let classes = |column: usize, tone: Option<&str>| {
        let all: Vec<_> =
            table.numeric.contains(&column).then_some("number").into_iter().chain(tone).collect();
        (!all.is_empty()).then(|| all.join(" "))
    };
    html! {
        table class=[table.is_dense.then_some("dense")] {
            thead { tr { @for (column, text) in table.head.iter().enumerate() { th class=[classes(column, None)] { (text) } } } }
            tbody {
                @for row in &table.rows {
                    "\n"
                    tr {
                        @for (column, cell) in row.iter().enumerate() {
                            td class=[classes(column, tone(cell))] {
                                (cell.text)
                                @if !cell.detail.is_empty() { " " small { (cell.detail) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn steps(steps: &[Step]) -> Markup {
    html! {
        ol.story {
            @for step in steps {
                li class=[step.repeats.then_some("repeats")] value=(step.number) {
                    strong { (step.title) }
                    @for detail in &step.details { div { (detail) } }
                    @for caveat in &step.caveats { div.caveat { (caveat) } }
                }
            }
        }
    }
}
