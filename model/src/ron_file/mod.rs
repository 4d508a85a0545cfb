//! Versioned RON files: designs, sites and scenarios are all read and written here.

mod merge;
mod scan;
mod tree;

use std::path::{Path, PathBuf};

use ron::extensions::Extensions;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::scan::scan;
use crate::problem::nearest;
use crate::text_file::{self, Cause, FileError};

pub const LIMIT_MB: u64 = 16;
const DEEPEST: usize = 32;

/// A kind of file. Its outermost struct has a field `version`.
pub trait Format: Serialize + DeserializeOwned {
    /// The name before the opening bracket, such as `Design`.
    const NAME: &'static str;
    const VERSION: u32;
}

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

/// The `.ron` files in a folder, by name.
pub fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron")));
    paths.sort();
    Ok(paths)
}

/// Gives the value, and the text to pass to [`write`] later.
pub fn read<T: Format>(path: &Path) -> Result<(T, String), FileError> {
    let read = || {
        let text = text_file::read(path, LIMIT_MB)?;
        Ok((parse(&text)?, text))
    };
    read().map_err(|cause: Cause| cause.in_file(path))
}

pub fn parse<T: Format>(text: &str) -> Result<T, Cause> {
    if text.trim().is_empty() {
        return Err(Cause::Malformed("the file is empty".to_owned()));
    }
    if let Some(at) = scan::deeper_than(DEEPEST, text) {
        return Err(Cause::TooDeep { line: text[..at].matches('\n').count() + 1, limit: DEEPEST });
    }
    // An editor shows a new line there, while to the parser the comment goes on, and hides it.
    let hides = |line: &str| line.split_once("//").is_some_and(|(_, rest)| rest.trim_end().contains('\r'));
    if let Some(line) = text.lines().position(hides) {
        let advice = "save the file with LF or CRLF line ends";
        return Err(Cause::Malformed(format!("line {}: a comment ends in a bare CR: {advice}", line + 1)));
    }
    // A newer file may hold fields that are unknown here, so its version is the better message.
    match version(text) {
        Some(found) if found > T::VERSION => Err(Cause::Newer { found, known: T::VERSION }),
        Some(0) => Err(Cause::Malformed("there is no format version 0".to_owned())),
        _ => options().from_str(text).map_err(|error| explain(error, text)),
    }
}

fn version(text: &str) -> Option<u32> {
    let ron::Value::Map(mut fields) = options().from_str(text).ok()? else { return None };
    fields.remove(&"version".into())?.into_rust().ok()
}

fn explain(error: ron::error::SpannedError, text: &str) -> Cause {
    let mut message = error.code.to_string();
    if let ron::Error::NoSuchStructField { expected, found, .. }
    | ron::Error::NoSuchEnumVariant { expected, found, .. } = &error.code
        && let Some(near) = nearest(found, expected.iter().copied())
    {
        message = format!("`{found}` is not known here; did you mean `{near}`?");
    }
    // Pasted text brings these, and no editor shows them.
    let is_unseen = |c: &char| matches!(c, '\u{A0}' | '\u{200B}' | '\r' | '\x1B');
    let line = text.lines().nth(error.span.end.line.saturating_sub(1)).unwrap_or_default();
    if let Some(unseen) = line.chars().find(is_unseen) {
        message += &format!("; the line has the invisible character U+{:04X}", u32::from(unseen));
    }
    Cause::At { line: error.span.end.line, column: error.span.end.col, message }
}

/// The file's text. Whatever `value` still has in common with `earlier`, the text that it was
/// read from, stays as it was typed, comments included.
pub fn to_text<T: Format>(value: &T, earlier: &str) -> Result<String, Cause> {
    let compact = |value: &T| options().to_string(value).map_err(|error| Cause::Malformed(error.to_string()));
    let wanted = compact(value)?;
    let wanted_tree = scan(&wanted);
    if earlier.is_empty() {
        return Ok(format!("{}{}\n", T::NAME, wanted_tree.pretty("")));
    }
    let base = compact(&parse(earlier)?)?;
    let text = merge::merge(earlier, &scan(earlier), &scan(&base), &wanted_tree);
    if compact(&parse(&text)?)? == wanted {
        Ok(text)
    } else {
        Err(Cause::Malformed("the changes could not be merged into the file's text".to_owned()))
    }
}

/// A part of a file, as [`to_text`] would write it.
pub(crate) fn part_to_text(part: &impl Serialize) -> Option<String> {
    Some(scan(&options().to_string(part).ok()?).pretty(""))
}

/// Saves atomically. `earlier` is empty for a new file.
pub fn write<T: Format>(path: &Path, value: &T, earlier: &str) -> Result<(), FileError> {
    text_file::write(path, to_text(value, earlier).map_err(|cause| cause.in_file(path))?)
}
