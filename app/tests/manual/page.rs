//! The manual's pages, taken apart.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

#[derive(Default)]
pub struct Page {
    /// From the repository's root.
    pub name: String,
    pub code: Vec<Code>,
    pub links: Vec<String>,
    pub headings: Vec<String>,
}

pub struct Code {
    /// `None` for code within a sentence or a table.
    pub language: Option<String>,
    pub text: String,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

pub fn pages() -> Vec<Page> {
    let docs = names_in(&root().join("docs")).into_iter().filter(|name| name.ends_with(".md"));
    let names =
        docs.map(|name| format!("docs/{name}")).chain(["README.md", "samples/README.md"].map(String::from));
    names.map(Page::read).collect()
}

impl Page {
    fn read(name: String) -> Self {
        let source = fs::read_to_string(root().join(&name)).unwrap();
        let (mut page, mut words, mut language) = (Self { name, ..Self::default() }, String::new(), None);
        for event in TextMergeStream::new(Parser::new_ext(&source, Options::ENABLE_TABLES)) {
            match event {
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(words.clone()),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(it))) => language = Some(it.to_string()),
                Event::Text(text) if language.is_some() => {
                    page.code.push(Code { language: language.take(), text: text.to_string() })
                }
                Event::Text(text) => words.push_str(&text),
                Event::Code(text) => {
                    words.push_str(&text);
                    page.code.push(Code { language: None, text: text.to_string() });
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let sources = html.split("src=\"").skip(1);
                    page.links.extend(sources.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())));
                }
                _ => {}
            }
        }
        page
    }

    pub fn inline_code(&self) -> impl Iterator<Item = &str> {
        self.code.iter().filter(|code| code.language.is_none()).map(|code| &code.text[..])
    }

    pub fn fault(&self, what: impl std::fmt::Display) -> String {
        format!("{}: {what}", self.name)
    }
}
