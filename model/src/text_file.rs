//! Reading a user's text file within a size limit, and replacing one atomically.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use encoding_rs::Encoding;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("the file is larger than the limit of {0} MB")]
    TooLarge(u64),
    #[error("line {line}: the file is nested deeper than the limit of {limit} levels")]
    TooDeep { line: usize, limit: usize },
    #[error("line {line} is not {encoding} text: save the file as UTF-8")]
    Encoding { line: usize, encoding: &'static str },
    #[error("line {line}, column {column}: {message}")]
    At { line: usize, column: usize, message: String },
    #[error(
        "the file has format version {found}, and this Netwright reads up to version {known}: update Netwright"
    )]
    Newer { found: u32, known: u32 },
    #[error("{0}")]
    Malformed(String),
}

impl Cause {
    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), cause: self }
    }
}

pub fn read_bytes(path: &Path, limit_mb: u64) -> Result<Vec<u8>, Cause> {
    let limit = limit_mb << 20;
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > limit {
        return Err(Cause::TooLarge(limit_mb));
    }
    // A pipe has no length to ask for.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(Cause::TooLarge(limit_mb)) } else { Ok(bytes) }
}

/// As UTF-8, unless it has another byte-order mark.
pub fn read(path: &Path, limit_mb: u64) -> Result<String, Cause> {
    decode(&read_bytes(path, limit_mb)?, encoding_rs::UTF_8)
}

/// A byte-order mark overrides `encoding`.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Cause> {
    let (text, used, damaged) = encoding.decode(bytes);
    if damaged {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(Cause::Encoding { line, encoding: used.name() });
    }
    Ok(text.into_owned())
}

/// Leaves either the old file or the whole new one. A symbolic link keeps pointing at it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    write_with(path, |file| file.write_all(contents.as_ref()))
}

/// The same, for contents that are made as they are written.
pub fn write_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, FileError> {
    let replace = || {
        let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
        let outcome = fill(&mut file)?;
        file.commit().map(|()| outcome)
    };
    replace().map_err(|error| Cause::Io(error).in_file(path))
}
