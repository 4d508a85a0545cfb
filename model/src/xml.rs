//! What the readers of XML files share.

use std::path::Path;

use encoding_rs::Encoding;
use roxmltree::{Document, Node};

use crate::text_file::{self, Cause};

pub fn read(path: &Path, limit_mb: u64) -> Result<String, Cause> {
    let bytes = text_file::read_bytes(path, limit_mb)?;
    text_file::decode(&bytes, declared_encoding(&bytes).unwrap_or(encoding_rs::UTF_8))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration =
        std::str::from_utf8(bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?).ok()?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

pub fn parse(text: &str) -> Result<Document<'_>, Cause> {
    Document::parse(text.trim_start()).map_err(|error| Cause::Malformed(format!("this is not XML: {error}")))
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
