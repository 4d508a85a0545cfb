//! What the readers of XML files share.

use std::path::Path;

use encoding_rs::Encoding;
use quick_xml::events::Event;
use roxmltree::{Document, Node};

use crate::text_file::{self, Cause};

const DEEPEST: usize = 256;

pub fn read(path: &Path, limit_mb: u64) -> Result<String, Cause> {
    let bytes = text_file::read_bytes(path, limit_mb)?;
    let encoding = declared_encoding(bytes.trim_ascii_start()).unwrap_or(encoding_rs::UTF_8);
    text_file::decode(&bytes, encoding).map(declaration_first)
}

/// Blank lines may not come before the declaration. Behind it, they keep the lines' numbers right.
fn declaration_first(text: String) -> String {
    let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
    match rest.split_once("?>").filter(|_| !blank.is_empty() && rest.starts_with("<?xml")) {
        Some((declaration, rest)) => format!("{declaration}?>{blank}{rest}"),
        None => text,
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration =
        std::str::from_utf8(bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?).ok()?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

pub fn parse(text: &str) -> Result<Document<'_>, Cause> {
    screen(text)?;
    Document::parse(text).map_err(|error| Cause::Malformed(format!("this is not XML: {error}")))
}

/// Refuses deep nesting and a DOCTYPE. Any other mistake is left for the parser to name.
fn screen(text: &str) -> Result<(), Cause> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    let line_at = |end: u64| text.bytes().take(end as usize).filter(|&byte| byte == b'\n').count() + 1;
    loop {
        let start = reader.buffer_position();
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == DEEPEST => {
                return Err(Cause::TooDeep { line: line_at(reader.buffer_position()), limit: DEEPEST });
            }
            Ok(Event::DocType(_)) => {
                let message =
                    "a <!DOCTYPE> is not supported, since it can change what the file says; remove it";
                return Err(Cause::Malformed(format!("line {}: {message}", line_at(start))));
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

pub fn is(node: Node, name: &str) -> bool {
    node.is_element() && node.tag_name().name() == name
}

pub fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| is(*child, name))
}

pub fn refuse(node: Node, message: &str) -> Cause {
    let at = node.document().text_pos_at(node.range().start);
    Cause::At { line: at.row as usize, column: at.col as usize, message: message.to_owned() }
}
