//! A site's persons, and the page on which they answer. Their links are the node's secret.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Site;
use crate::addressee::Addressee;
use crate::design::is_default;

const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub name: String,
    /// As designs address them: `porter`, or `occupant[2]`.
    pub is: Vec<Addressee>,
}

/// Where one node serves its page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageSettings {
    #[serde(default = "usual_address")]
    pub listen: SocketAddr,
    /// What links begin with, where that is not the address above.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// PEM files on the node's machine.
    #[serde(default, skip_serializing_if = "is_default")]
    pub certificate: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PeopleProblem {
    #[error("the page listens on {0}, which others can reach, so it needs a `certificate` and a `key`")]
    NeedsTls(SocketAddr),
    #[error("the page needs both a `certificate` and a `key`, or neither")]
    HalfTls,
    // What stands there may be the key itself, so it is not repeated.
    #[error("the page's `{0}` must be the full path of a file on the node's machine")]
    NotAPath(&'static str),
    #[error("the page needs a port other than 0, or its links would change at every start")]
    NoPort,
    #[error(
        "the page listens on every address, so its links need a `url`, such as \"https://gateway.example:{0}\""
    )]
    NoUrl(u16),
    #[error("the page's `url` must begin with https:// and a host, and have no space, `?` or `#`")]
    BadUrl,
    #[error("a person's name is 1 to {LONGEST_NAME} characters on one line, with no space at either end")]
    BadName,
    #[error("there is more than one person named `{0}`")]
    Repeated(String),
    #[error("`{0}` is `{1}`, which has an empty selector")]
    EmptySelector(String, Addressee),
}

fn usual_address() -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 8470).into()
}

pub fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

impl Default for PageSettings {
    fn default() -> Self {
        Self { listen: usual_address(), url: None, certificate: None, key: None }
    }
}

impl PageSettings {
    /// The certificate's file, and the key's.
    pub fn tls(&self) -> Option<(&Path, &Path)> {
        self.certificate.as_deref().zip(self.key.as_deref())
    }

    /// It ends with a slash.
    pub fn address(&self) -> String {
        let own = || format!("http{}://{}", if self.tls().is_some() { "s" } else { "" }, self.listen);
        format!("{}/", self.url.clone().unwrap_or_else(own).trim_end_matches('/'))
    }

    pub fn problems(&self) -> Vec<PeopleProblem> {
        let is_no_path = |path: &Option<PathBuf>| path.as_ref().is_some_and(|path| !path.has_root());
        let (listen, is_plain) = (self.listen, self.certificate.is_none() && self.key.is_none());
        let rules = [
            (is_plain && !is_loopback(listen.ip()), PeopleProblem::NeedsTls(listen)),
            (!is_plain && self.tls().is_none(), PeopleProblem::HalfTls),
            (is_no_path(&self.certificate), PeopleProblem::NotAPath("certificate")),
            (is_no_path(&self.key), PeopleProblem::NotAPath("key")),
            (listen.port() == 0, PeopleProblem::NoPort),
            (listen.ip().is_unspecified() && self.url.is_none(), PeopleProblem::NoUrl(listen.port())),
            (self.url.as_deref().is_some_and(|url| !keeps_links_secret(url)), PeopleProblem::BadUrl),
        ];
        rules.into_iter().filter_map(|(is_broken, problem)| is_broken.then_some(problem)).collect()
    }
}

/// Without TLS only for a tunnel's end on the browser's own machine.
fn keeps_links_secret(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let authority = rest.split('/').next().unwrap_or_default();
    let host = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let is_local = ["localhost", "127.0.0.1", "[::1]"].contains(&host.map_or(authority, |(host, _)| host));
    let is_plain = url.chars().all(|c| c.is_ascii_graphic() && !"?#".contains(c));
    is_plain && (scheme == "https" && !authority.is_empty() || scheme == "http" && is_local)
}

impl Person {
    pub fn gets(&self, to: &Addressee) -> bool {
        self.is.iter().any(|own| to.reaches(own))
    }

    /// What they are, between commas.
    pub fn what(&self) -> String {
        self.is.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }

    pub fn problem(&self) -> Option<PeopleProblem> {
        let name = &self.name;
        let is_plain = name.trim() == name && !name.contains(char::is_control);
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Some(PeopleProblem::BadName);
        }
        let empty = self.is.iter().find(|own| own.is_missing());
        empty.map(|own| PeopleProblem::EmptySelector(name.clone(), own.clone()))
    }
}

impl Site {
    pub fn person(&self, name: &str) -> Option<&Person> {
        self.persons.iter().find(|person| person.name == name)
    }

    pub fn people_problems(&self) -> Vec<PeopleProblem> {
        let mut names = HashSet::new();
        let persons = self.persons.iter().filter_map(|person| {
            let is_repeated = !names.insert(&person.name);
            person.problem().or_else(|| is_repeated.then(|| PeopleProblem::Repeated(person.name.clone())))
        });
        let pages = self.page.iter().chain(self.nodes.iter().filter_map(|node| node.page.as_ref()));
        let mut problems = Vec::new();
        // A node's share of a site has its page twice.
        for problem in pages.flat_map(PageSettings::problems).chain(persons) {
            problems.extend(Some(problem).filter(|it| !problems.contains(it)));
        }
        problems
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ron_file;

    fn site(fields: &str) -> Site {
        ron_file::parse(&format!("Site(version: 1, {fields})")).unwrap()
    }

    #[test]
    fn the_page_is_off_then_on_loopback_and_goes_further_only_with_tls() {
        assert_eq!(site("").page, None);
        assert_eq!(site("page: ()").page.unwrap().address(), "http://127.0.0.1:8470/");
        let tls = r#"certificate: "/a.pem", key: "/b.pem""#;
        for (page, problem) in [
            (r#"listen: "[::1]:1""#, None),
            (r#"url: "http://localhost:9000""#, None),
            (r#"url: "https://gateway.example/people/""#, None),
            (&format!(r#"listen: "192.0.2.1:443", {tls}"#), None),
            (r#"listen: "192.0.2.1:80""#, Some("needs a `certificate` and a `key`")),
            (r#"listen: "[::]:80", url: "https://gateway.example""#, Some("others can reach")),
            (&format!(r#"listen: "0.0.0.0:443", {tls}"#), Some("need a `url`")),
            (r#"key: "/b.pem""#, Some("both")),
            (r#"certificate: "/a.pem", key: "b.pem""#, Some("`key` must be the full path")),
            (r#"listen: "127.0.0.1:0""#, Some("other than 0")),
            (r#"url: "http://gateway.example""#, Some("https://")),
            (r#"url: "http://localhost:1@gateway.example""#, Some("https://")),
            (r#"url: "https://gateway.example/#a""#, Some("https://")),
        ] {
            let found = site(&format!("page: ({page})")).people_problems();
            assert_eq!(found.len(), problem.iter().len(), "{page}: {found:?}");
            assert!(found.iter().zip(problem).all(|(it, words)| it.to_string().contains(words)), "{page}");
        }
    }

    #[test]
    fn persons_have_names_of_their_own_and_whole_selectors() {
        let persons = r#"persons: [(name: "A", is: []), (name: "A", is: ["nurse"]), (name: "", is: []),
            (name: "B", is: ["nurse[]"])]"#;
        use PeopleProblem::*;
        assert!(matches!(site(persons).people_problems()[..], [Repeated(_), BadName, EmptySelector(..)]));
    }
}
