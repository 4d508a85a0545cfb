//! Digests the sources of a node, so that two programs can tell whether they hold the same one.

#[path = "hot_code/link.rs"]
mod hot_code;

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
};

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().try_for_each(|path| digest(path, hasher))?;
    } else if path.is_file()
        && path.extension().is_some_and(|it| ["rs", "html", "css", "js"].iter().any(|own| it == *own))
    {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}

fn main() -> io::Result<()> {
    hot_code::put_first_in("test-node");
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "../model/src"] {
        println!("cargo::rerun-if-changed={folder}");
        digest(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=NODE_SOURCES={:016x}", hasher.finish());
    Ok(())
}
