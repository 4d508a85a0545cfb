//! Links, and the files that the manual names.

use std::path::Path;

use crate::assert_none;
use crate::page::{Page, names_in, pages, root};

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    heading.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

fn leads_somewhere(link: &str, from: &Page, pages: &[Page]) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let own = root().join(&from.name);
    let Ok(target) = if file.is_empty() { own } else { own.with_file_name(file) }.canonicalize() else {
        return false;
    };
    let page = pages.iter().find(|page| root().join(&page.name).canonicalize().unwrap() == target);
    wanted.is_empty() || page.is_some_and(|page| page.headings.iter().any(|it| anchor(it) == wanted))
}

#[test]
fn every_link_leads_to_a_file_and_to_its_heading() {
    let pages = pages();
    let links = pages.iter().flat_map(|page| page.links.iter().map(move |link| (page, link)));
    let links: Vec<_> = links.filter(|(_, link)| !link.contains("://")).collect();
    assert!(links.len() > 100);
    let dead = links.into_iter().filter(|(page, link)| !leads_somewhere(link, page, &pages));
    assert_none(dead.map(|(page, link)| page.fault(link)));
}

#[test]
fn the_readme_leads_to_every_page() {
    let pages = pages();
    let readme = pages.iter().find(|page| page.name == "README.md").unwrap();
    let others = pages.iter().filter(|page| page.name != readme.name);
    assert_none(
        others.filter(|page| !readme.links.contains(&page.name)).map(|page| page.fault("not linked")),
    );
}

#[test]
fn every_file_or_script_that_is_named_from_the_root_is_there() {
    let (folders, mut faults) = (names_in(&root()), Vec::new());
    let is_there = |path: &Path| path.exists() || path.with_extension("rs").exists();
    for page in pages() {
        let is_path = |code: &&str| {
            let folder = code.split_once('/').map(|(folder, _)| folder.to_owned());
            folder.is_some_and(|it| it != "target" && folders.contains(&it)) && !code.contains('*')
        };
        let paths = page.inline_code().filter_map(|code| code.split(' ').next()).filter(is_path);
        faults.extend(paths.filter(|path| !is_there(&root().join(path))).map(|path| page.fault(path)));
    }
    assert_none(faults);
}
