//! The site file as it was last read, and the edits on their way into it.
//!
//! The studio holds no unsaved site: the command line and text editors change the same file.

use std::collections::VecDeque;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;
use jiff::civil::Date;
use netwright_model::program::{Digest, Program};
use netwright_model::site::{Enrolled, Site, SiteProblem};
use netwright_model::text_file::FileError;
use netwright_runtime::bundle::site_problems;

use super::undoing::{Undoing, Way};
use crate::records;
use crate::site_file::{self, Change};
use crate::studio::background::Background;
use crate::studio::widgets::Sign;
use crate::tags::{self, Outcome, TagError};

/// What an edit did, or why it was not made.
pub type Saved = Result<Done, String>;
type Edit = Box<dyn FnOnce() -> Saved + Send>;
type Reading = Result<Arc<Loaded>, String>;
/// It makes an edit, if there is one, and then reads the file.
type Job = Background<(Option<Saved>, Reading)>;

pub enum Done {
    /// With anything to tell the designer.
    Site(Option<(Sign, String)>),
    Tags(Box<Outcome>),
}

/// A site, with what would be too slow to work out in every frame.
pub struct Loaded {
    /// Without a file, the one that the first edit begins with.
    pub site: Site,
    /// Of the site that a deployment would use.
    pub digest: Digest,
    /// By holder.
    pub tags: Vec<Enrolled>,
    pub today: Date,
    pub problems: Vec<SiteProblem>,
    /// Those of the site's that are not there. A gateway's are not looked for.
    pub absent_ports: Vec<PathBuf>,
    /// Whether that is every one of them, and there is no broker either.
    pub is_unplugged: bool,
    /// For a split site: each node's share of the program, and the site as that node has it.
    pub shares: Vec<(Arc<Program>, Arc<Loaded>)>,
}

#[derive(Default)]
pub struct Store {
    path: Option<PathBuf>,
    program: Option<Arc<Program>>,
    reading: Option<Reading>,
    is_stale: bool,
    edits: VecDeque<Edit>,
    /// With the file that it reads.
    job: Option<(Option<PathBuf>, Job)>,
    is_job_an_edit: bool,
    undoing: Undoing,
}

impl Loaded {
    fn read(path: Option<&Path>, program: Option<&Program>) -> Result<Self, FileError> {
        let (digest, site) = match path.filter(|path| Site::is_at(path)) {
            Some(path) => Site::open(path).map(|site| (site.digest(), site))?,
            None => {
                let site = program.map(records::blank_site).unwrap_or_default();
                (program.map(Site::invented_for).unwrap_or_default().digest(), site)
            }
        };
        let mut tags: Vec<_> = site.tags().into_values().collect();
        tags.sort_by_cached_key(|it| it.tag.holder.to_lowercase());
        let ports = || site.coordinator.as_deref().into_iter().chain(site.readers().map(|(_, port, _)| port));
        let is_here = site.host.is_none() && site.nodes.is_empty();
        let absent_ports: Vec<_> =
            ports().filter(|port| is_here && !port.exists()).map(Path::to_owned).collect();
        let is_unplugged =
            site.broker.is_none() && !absent_ports.is_empty() && absent_ports.len() == ports().count();
        let problems = program.map(|it| site_problems(&site, it, false)).unwrap_or_default();
        let today = tags::today(&site);
        let view = |share: Program| {
            let (site, problems, digest) = (site.for_share(&share), problems.clone(), digest.clone());
            let (tags, absent_ports, is_unplugged, shares) = Default::default();
            (
                Arc::new(share),
                Arc::new(Self { site, digest, tags, today, problems, absent_ports, is_unplugged, shares }),
            )
        };
        let shares = program.into_iter().flat_map(|it| (0..).map_while(|node: usize| it.share(node.into())));
        let shares = shares.map(view).collect();
        Ok(Self { digest, tags, today, problems, absent_ports, is_unplugged, shares, site })
    }
}

impl Store {
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn program(&self) -> Option<&Arc<Program>> {
        self.program.as_ref()
    }

    /// `None` until the file has been read.
    pub fn reading(&self) -> Option<&Reading> {
        self.reading.as_ref()
    }

    pub fn loaded(&self) -> Option<&Arc<Loaded>> {
        self.reading()?.as_ref().ok()
    }

    /// Whether the reading has every edit in it, and is for the design on screen.
    pub fn is_settled(&self) -> bool {
        self.job.is_none() && !self.is_stale && !self.has_edits()
    }

    /// Of the site that the design on screen would use. `None` while that is not known.
    pub fn digest(&self) -> Option<&Digest> {
        self.loaded().filter(|_| self.is_settled() && self.program.is_some()).map(|it| &it.digest)
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Whether an edit has yet to say how it went.
    pub fn is_editing(&self) -> bool {
        self.has_edits() || self.job.is_some() && self.is_job_an_edit
    }

    pub fn read_again(&mut self) {
        self.is_stale = true;
    }

    pub fn aim_at(&mut self, path: Option<PathBuf>, program: Option<&Arc<Program>>) {
        if path != self.path {
            (self.path, self.reading, self.is_stale) = (path, None, true);
            self.undoing = Undoing::default();
        }
        if program.map(Arc::as_ptr) != self.program.as_ref().map(Arc::as_ptr) {
            (self.program, self.is_stale) = (program.cloned(), true);
        }
    }

    /// Does one thing at a time, and tells how an edit went.
    pub fn advance(&mut self, ctx: &Context) -> Option<Saved> {
        let mut saved = None;
        if let Some((path, job)) = &mut self.job {
            match job.take() {
                Some((outcome, reading)) => {
                    saved = outcome;
                    self.reading = Some(reading).filter(|_| *path == self.path);
                }
                None if job.has_ended() => saved = Some(Err("work on the site file crashed".to_owned())),
                None => return None,
            }
            self.job = None;
        }
        if std::mem::take(&mut self.is_stale) || self.has_edits() {
            let (edit, path, program) = (self.edits.pop_front(), self.path.clone(), self.program.clone());
            self.is_job_an_edit = edit.is_some();
            let job = Background::compute(ctx, move || {
                let saved = edit.map(|edit| edit());
                let loaded = Loaded::read(path.as_deref(), program.as_deref());
                (saved, loaded.map(Arc::new).map_err(|error| error.to_string()))
            });
            self.job = Some((self.path.clone(), job));
        }
        saved
    }

    pub fn change(&mut self, changes: impl IntoIterator<Item = Change>) {
        let changes: Vec<_> = changes.into_iter().collect();
        if !changes.is_empty() {
            let undoing = self.undoing.clone();
            self.edit(move |path, seen| {
                undoing.note(path, || site_file::change(path, seen, changes))?;
                Ok(Done::Site(None))
            });
        }
    }

    /// An edit that is on its way can be taken back too.
    pub fn can_step(&self, way: Way) -> bool {
        self.loaded().is_some() && (self.undoing.can_go(way) || self.is_editing())
    }

    /// Undoes or redoes a [`Self::change`].
    pub fn step(&mut self, way: Way) {
        let undoing = self.undoing.clone();
        self.edit(move |path, _| {
            let undone = match way {
                Way::Back => "Not undone",
                Way::Forward => "Not redone",
            };
            Ok(Done::Site(undoing.go(path, way).err().map(|error| (Sign::Bad, format!("{undone}: {error}")))))
        });
    }

    pub fn change_tags(&mut self, change: impl FnOnce(&Path) -> Result<Outcome, TagError> + Send + 'static) {
        self.edit(|path, _| Ok(Done::Tags(Box::new(change(path)?))));
    }

    pub(super) fn change_records(&mut self, change: super::wish::RecordEdit) {
        self.edit(|_, _| {
            let outcome = change()?;
            let sign = if outcome.untold.is_none() { Sign::Good } else { Sign::Doubtful };
            Ok(Done::Site(Some((sign, outcome.to_string()))))
        });
    }

    pub fn edit(&mut self, edit: impl FnOnce(&Path, &Site) -> Result<Done, Box<dyn Error>> + Send + 'static) {
        let target = self.path.clone().zip(self.loaded().cloned());
        self.edits.push_back(Box::new(move || {
            let (path, seen) = target.ok_or("there is no site file that can be read")?;
            // A site that has tags, roles, records or persons was read from a file. If that has gone, it is not brought back.
            if seen.site.roles.is_empty()
                && seen.tags.is_empty()
                && seen.site.persons.is_empty()
                && seen.site.tables.iter().all(|it| it.rows.is_empty())
            {
                site_file::create(&path, &seen.site).map_err(|error| error.to_string())?;
            }
            edit(&path, &seen.site).map_err(|error| error.to_string())
        }));
    }
}
