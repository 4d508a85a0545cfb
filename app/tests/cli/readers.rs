//! Each reader's limits on size, nesting and version.

use std::fs::{self, File};
use std::path::Path;

use crate::{Ran, run, sample};

struct Reader {
    file: &'static str,
    limit_mb: u64,
    read: fn(&Path) -> Ran,
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

const RON: [Reader; 4] = [
    Reader { file: "design.ron", limit_mb: 16, read: |it| run("verify", it, &[]) },
    Reader {
        file: "site.ron",
        limit_mb: 16,
        read: |it| run("simulate", &sample("door.ron"), &["--site", text(it)]),
    },
    Reader {
        file: "scenario.ron",
        limit_mb: 16,
        read: |it| run("simulate", &sample("door.ron"), &["--scenario", text(it)]),
    },
    Reader {
        file: "protocol.ron",
        limit_mb: 16,
        read: |it| run("protocol", Path::new("add"), &["mine", text(it)]),
    },
];
const XML: [Reader; 2] = [
    Reader { file: "net.pnml", limit_mb: 256, read: |it| run("verify", it, &[]) },
    Reader {
        file: "formulas.xml",
        limit_mb: 64,
        read: |it| run("verify", &sample("nets/smart-house-1.pnml"), &["--formulas", text(it)]),
    },
];
const TAGS: Reader = Reader {
    file: "tags.csv",
    limit_mb: 8,
    read: |it| {
        let site = it.with_file_name("door.site.ron");
        fs::copy(sample("door.site.ron"), &site).unwrap();
        run("tags", Path::new("import"), &[text(&site), text(it)])
    },
};

#[track_caller]
fn refuses(reader: &Reader, write: impl Fn(&Path), says: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(reader.file);
    write(&path);
    let ran = (reader.read)(&path);
    assert!(
        ran.status == 2 && ran.stderr.contains(reader.file) && ran.stderr.contains(says),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_file_past_its_size_is_refused() {
    for reader in RON.iter().chain(&XML).chain([&TAGS]) {
        let write = |path: &Path| File::create(path).unwrap().set_len((reader.limit_mb << 20) + 1).unwrap();
        refuses(reader, write, &format!("larger than the limit of {} MB", reader.limit_mb));
    }
}

#[test]
fn a_file_past_its_nesting_is_refused_with_the_line() {
    for (readers, opening, limit) in [(&RON[..], "([", 32), (&XML, "<a>", 256)] {
        let write = |path: &Path| fs::write(path, format!("\n\n{}", opening.repeat(200_000))).unwrap();
        let says = format!("line 3: the file is nested deeper than the limit of {limit} levels");
        readers.iter().for_each(|reader| refuses(reader, write, &says));
    }
}

#[test]
fn brackets_in_a_text_or_a_comment_are_no_nesting() {
    let (folder, many) = (tempfile::tempdir().unwrap(), "([".repeat(40));
    let name = format!("// {many}\n/* {many} */ about: r#\"\"{many}\"#, name: \"\\\"{many}");
    assert_eq!(
        run("verify", &crate::altered(&folder, "door.ron", "name: \"Door\",\n    about: \"", &name), &[])
            .status,
        0
    );
}

#[test]
fn a_newer_file_says_so_whatever_else_it_holds() {
    for reader in &RON {
        let write = |path: &Path| fs::write(path, "(future: [Thing(1)], version: 99)").unwrap();
        refuses(reader, write, "format version 99");
    }
}
