//! The samples, which every copy of the program holds.

use std::path::Path;

use include_dir::{Dir, File, include_dir};
use netwright_model::text_file::{self, Cause, FileError};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../samples");

/// Gives the number of files that were not written: those that the folder had, and the company of a changed design.
pub fn copy_all(folder: &Path) -> Result<usize, FileError> {
    copy(files(&SAMPLES), folder)
}

/// The same for one sample, with its sites and scenarios.
pub fn copy_one(name: &Path, folder: &Path) -> Result<usize, FileError> {
    let prefix = format!("{}.", name.with_extension("").display());
    copy(files(&SAMPLES).filter(|file| file.path().to_string_lossy().starts_with(&prefix)), folder)
}

fn files(folder: &'static Dir) -> Box<dyn Iterator<Item = &'static File<'static>>> {
    Box::new(folder.files().chain(folder.dirs().flat_map(files)))
}

fn copy(files: impl Iterator<Item = &'static File<'static>>, folder: &Path) -> Result<usize, FileError> {
    // A design of the user's own must not be given a sample's site, with its cards.
    let is_foreign =
        |design: &File| std::fs::read(folder.join(design.path())).is_ok_and(|it| it != design.contents());
    let is_kept = |file: &&File| {
        let stem = file.path().to_string_lossy().split('.').next().map(|stem| format!("{stem}.ron"));
        folder.join(file.path()).exists() || stem.and_then(|it| SAMPLES.get_file(it)).is_some_and(is_foreign)
    };
    let (kept, missing): (Vec<_>, _) = files.partition(is_kept);
    for file in missing {
        let path = folder.join(file.path());
        let parent = path.parent().unwrap_or(folder);
        std::fs::create_dir_all(parent).map_err(|error| Cause::Io(error).in_file(parent))?;
        text_file::write(&path, file.contents())?;
    }
    Ok(kept.len())
}
