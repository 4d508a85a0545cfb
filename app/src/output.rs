//! Files that the user asks for by name: the ending chooses the format.

use std::path::{Path, PathBuf};

use netwright_model::text_file::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("cannot write {}: its name must end in .{}", path.display(), endings.join(", ."))]
    Format { path: PathBuf, endings: Vec<&'static str> },
    #[error("{} is the input; write to another file", .0.display())]
    IsInput(PathBuf),
    #[error("the PDF could not be made: {0}")]
    Pdf(String),
    #[error("the bundled fonts cannot be read")]
    Fonts,
    #[error("this diagram is too large for a PNG that can be read; write it as .svg")]
    TooLarge,
    #[error("`{0}` has no run to chart: it is not violated, or no single run shows why")]
    NoRun(String),
    #[error(transparent)]
    File(#[from] FileError),
}

pub fn refuse_input(path: &Path, input: &Path) -> Result<(), OutputError> {
    if path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path)) {
        return Err(OutputError::IsInput(path.to_owned()));
    }
    Ok(())
}

pub fn choose<T: Copy>(path: &Path, input: &Path, formats: &[(&'static str, T)]) -> Result<T, OutputError> {
    refuse_input(path, input)?;
    let found =
        formats.iter().find(|(ending, _)| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending)));
    let unknown = || OutputError::Format {
        path: path.to_owned(),
        endings: formats.iter().map(|(ending, _)| *ending).collect(),
    };
    found.map(|(_, format)| *format).ok_or_else(unknown)
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), OutputError> {
    Ok(text_file::write(path, contents)?)
}

pub struct Rendered {
    pub bytes: Vec<u8>,
    /// The codes of the characters that the file's fonts lack.
    pub lacking: Option<String>,
}

impl From<String> for Rendered {
    fn from(text: String) -> Self {
        Self { bytes: text.into(), lacking: None }
    }
}

impl Rendered {
    /// Gives a warning if the file could not show every character.
    pub fn write(self, path: &Path) -> Result<Option<String>, OutputError> {
        write(path, self.bytes)?;
        Ok(self.lacking.map(|codes| {
            format!("The file's fonts lack {codes}, so it has stand-ins. HTML and SVG show them.")
        }))
    }
}
