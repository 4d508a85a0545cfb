//! What is open in the window, and its file.

use std::error::Error;
use std::path::{Path, PathBuf};

use netwright_model::design::{Design, Typed};
use netwright_model::net::Net;

use netwright_model::pnml;
use netwright_model::scenario::Scenario;
use netwright_model::site::{Node, Site};
use netwright_model::text_file::{self, Cause, FileError};
use netwright_model::words::UNTITLED;
use netwright_runtime::record::Recorded;
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::nets::NetEditor;
use super::renaming::{self, Backlog, Renaming};
use crate::analysis::Subject;

pub struct Document {
    pub path: Option<PathBuf>,
    pub content: Content,
    /// As its file has it; or, with no file, as it began.
    saved: Version,
    /// Those made before the last save. The files beside the design have them, or else `backlog` does.
    followed: Vec<Renaming>,
    backlog: Backlog,
    /// For a design from a node's record: where its agents ran.
    recorded_nodes: Vec<Node>,
    /// Whether its file is gone, cannot be read, or holds a version that the designer has turned down.
    is_only_copy: bool,
}

pub enum Content {
    Design(Box<Editor>),
    Net(Box<NetEditor>),
}

#[derive(Clone)]
enum Version {
    Design(Box<Design>, Typed),
    Net(Net),
}

/// Unsaved work, for another thread to write down.
pub struct Snapshot {
    path: Option<PathBuf>,
    saved: Version,
    now: Version,
    renamings: Vec<Renaming>,
    backlog: Backlog,
    runs: Vec<Scenario>,
}

/// A [`Snapshot`] as text.
#[derive(Serialize, Deserialize)]
pub struct Rescue {
    pub path: Option<PathBuf>,
    is_net: bool,
    saved: String,
    now: String,
    /// Those made since the last save.
    renamings: Vec<Renaming>,
    backlog: Backlog,
    /// Simulations with expectations that no file has.
    pub runs: Vec<Scenario>,
}

/// What became of the files beside one that was saved.
pub enum Beside {
    /// With the words for any that have taken new names.
    InStep(Option<String>),
    /// Why some still have old names.
    Behind(String),
    /// They stay with the file that the design had before.
    LeftWith(PathBuf),
}

/// NaN differs from itself, so a design with one would seem to be edited in every frame.
pub fn refuse_nan(design: &Design) -> Result<(), Cause> {
    match design.eq(design) {
        true => Ok(()),
        false => Err(Cause::Malformed("it has `NaN` in place of a number".to_owned())),
    }
}

impl Version {
    fn of_design((design, typed): (Design, Typed)) -> Result<Self, Cause> {
        refuse_nan(&design).map(|()| Self::Design(Box::new(design), typed))
    }

    fn open(path: &Path) -> Result<Self, FileError> {
        match Subject::is_net_file(path) {
            true => pnml::open(path).map(Self::Net),
            false => Self::of_design(Design::open(path)?).map_err(|cause| cause.in_file(path)),
        }
    }

    fn parse(text: &str, is_net: bool) -> Result<Self, Cause> {
        match is_net {
            true => pnml::parse(text).map(Self::Net),
            false => Self::of_design(Design::parse(text)?),
        }
    }

    fn text(&self) -> Result<String, Cause> {
        match self {
            Self::Design(design, typed) => design.to_text(typed),
            Self::Net(net) => Ok(pnml::to_text(net)),
        }
    }
}

impl Snapshot {
    pub fn rescue(self) -> Option<Rescue> {
        let is_net = matches!(self.now, Version::Net(_));
        let (saved, now) = (self.saved.text().ok()?, self.now.text().ok()?);
        let Self { path, renamings, backlog, runs, .. } = self;
        Some(Rescue { path, is_net, saved, now, renamings, backlog, runs })
    }
}

impl Document {
    fn new(path: Option<PathBuf>, saved: Version) -> Self {
        let content = match &saved {
            Version::Design(design, typed) => {
                Content::Design(Box::new(Editor::new(Design::clone(design), typed.clone())))
            }
            Version::Net(net) => Content::Net(Box::new(NetEditor::new(net.clone()))),
        };
        let (followed, backlog, recorded_nodes) = Default::default();
        Self { path, content, saved, followed, backlog, recorded_nodes, is_only_copy: false }
    }

    pub fn of_design(design: Design, typed: Typed) -> Result<Self, Cause> {
        Ok(Self::new(None, Version::of_design((design, typed))?))
    }

    pub fn empty() -> Self {
        let design = Design { name: UNTITLED.to_owned(), ..Design::default() };
        Self::new(None, Version::Design(Box::new(design), Typed::default()))
    }

    pub fn empty_net() -> Self {
        Self::new(None, Version::Net(Net { name: UNTITLED.to_owned(), ..Net::default() }))
    }

    /// A copy of a design that once ran, with no file yet.
    pub fn of_record(recorded: &Recorded) -> Result<Self, Cause> {
        let copy = Self::new(None, Version::parse(&recorded.drawing, false)?);
        Ok(Self { recorded_nodes: recorded.program.nodes(), ..copy })
    }

    /// Where the agents run, for as long as there is no file beside which a site could say so.
    pub fn own_nodes(&self) -> Option<&[Node]> {
        self.path.is_none().then_some(&self.recorded_nodes)
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self::new(Some(path.to_owned()), Version::open(path)?))
    }

    pub fn recover(rescue: &Rescue) -> Result<Self, Cause> {
        let mut document = Self::new(rescue.path.clone(), Version::parse(&rescue.saved, rescue.is_net)?);
        document.take_on(Version::parse(&rescue.now, rescue.is_net)?, rescue.renamings.clone());
        document.backlog = rescue.backlog.clone();
        document.keep_over_file();
        Ok(document)
    }

    /// Undo brings back what was there before.
    pub fn reload(&mut self) -> Result<(), FileError> {
        if let Some(path) = &self.path {
            (self.saved, self.is_only_copy) = (Version::open(path)?, false);
            self.take_on(self.saved.clone(), self.followed.clone());
        }
        Ok(())
    }

    fn take_on(&mut self, version: Version, renamings: Vec<Renaming>) {
        match (&mut self.content, version) {
            (Content::Design(editor), Version::Design(design, typed)) => {
                editor.take_on(*design, &typed, renamings)
            }
            (Content::Net(editor), Version::Net(net)) => editor.replace(net),
            _ => {}
        }
    }

    fn now(&self) -> Version {
        match &self.content {
            Content::Design(editor) => {
                Version::Design(Box::new(editor.design.clone()), editor.typed().clone())
            }
            Content::Net(editor) => Version::Net(editor.net.clone()),
        }
    }

    fn renamings(&self) -> &[Renaming] {
        self.editor().map_or(&[], Editor::renamings)
    }

    fn unsaved_renamings(&self) -> Vec<Renaming> {
        renaming::between(&self.followed, self.renamings())
    }

    /// Whether the site still has a name that the design on screen has changed.
    pub fn is_ahead_of(&self, site: &Site) -> bool {
        self.backlog.for_site(&self.unsaved_renamings()).concern(site)
    }

    /// Why it must not be saved in its own file as it is.
    pub fn hindrance(&self) -> Option<String> {
        self.backlog.hindrance(self.path.as_ref()?, &self.unsaved_renamings())
    }

    pub fn snapshot(&self, runs: Vec<Scenario>) -> Option<Snapshot> {
        (self.has_unsaved_work() || !runs.is_empty()).then(|| Snapshot {
            runs,
            path: self.path.as_deref().and_then(|path| std::path::absolute(path).ok()),
            saved: self.saved.clone(),
            now: self.now(),
            renamings: self.unsaved_renamings(),
            backlog: self.backlog.clone(),
        })
    }

    pub fn editor(&self) -> Option<&Editor> {
        if let Content::Design(editor) = &self.content { Some(editor) } else { None }
    }

    pub fn editor_mut(&mut self) -> Option<&mut Editor> {
        if let Content::Design(editor) = &mut self.content { Some(editor) } else { None }
    }

    pub fn title(&self) -> String {
        match (self.path.as_deref().and_then(Path::file_name), &self.content) {
            (Some(name), _) => name.to_string_lossy().into_owned(),
            (None, Content::Design(editor)) => editor.design.name.clone(),
            (None, Content::Net(editor)) => editor.net.name.clone(),
        }
    }

    /// Its own path, or one that it might get.
    pub fn likely_path(&self) -> PathBuf {
        let title = self.title().to_lowercase();
        let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let (usual, ending) = if self.editor().is_some() { ("design", "ron") } else { ("net", "pnml") };
        let stem =
            if words.is_empty() || self.title() == UNTITLED { usual.to_owned() } else { words.join("-") };
        let path = self.path.clone().unwrap_or_else(|| format!("{stem}.{ending}").into());
        std::path::absolute(&path).unwrap_or(path)
    }

    pub fn has_unsaved_work(&self) -> bool {
        match (&self.content, &self.saved) {
            _ if self.is_only_copy || self.backlog.is_site_behind() => true,
            (Content::Design(editor), Version::Design(saved, _)) => editor.design != **saved,
            (Content::Net(editor), Version::Net(saved)) => editor.net != *saved,
            _ => true,
        }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.path
            .as_deref()
            .is_some_and(|own| own == path || real(own).is_some_and(|it| Some(it) == real(path)))
    }

    /// Whether the file is no longer what was last read or written.
    fn changed_on_disk(&self) -> bool {
        let (Some(path), saved) = (&self.path, self.saved.text().ok()) else { return false };
        // Reading may tidy a net's names, and drops what only other tools know.
        std::fs::read_to_string(path).ok() != saved
            && Version::open(path).ok().and_then(|it| it.text().ok()) != saved
    }

    /// What has become of the file, if it is no longer what was last read or written.
    pub fn look_at_disk(&mut self) -> Option<&'static str> {
        let Some(path) = self.path.as_deref().filter(|_| self.changed_on_disk()) else {
            self.is_only_copy = false;
            return None;
        };
        self.is_only_copy |= Version::open(path).is_err();
        Some(if path.exists() { "has changed on disk" } else { "is no longer on disk" })
    }

    /// Until it is saved, or found to be what its file has, the document counts as unsaved work.
    pub fn keep_over_file(&mut self) {
        self.is_only_copy = self.path.is_some();
    }

    /// Why the designer should be asked before the document's own file is replaced.
    pub fn reason_to_ask(&self) -> Option<&'static str> {
        match &self.saved {
            _ if self.changed_on_disk() => Some("was changed by another program since it was opened"),
            Version::Net(net)
                if std::fs::read(self.path.as_ref()?).ok()? != pnml::to_text(net).as_bytes() =>
            {
                Some(
                    "was written by another tool. Its pages, comments and that tool's own data would be lost",
                )
            }
            _ => None,
        }
    }

    pub fn save(&mut self, path: &Path) -> Result<Beside, Box<dyn Error>> {
        let is_own = self.is_at(path);
        // Reports and the node's status go by the design's name.
        if let (None, Content::Design(editor), Some(stem)) = (&self.path, &mut self.content, path.file_stem())
            && editor.design.name == UNTITLED
        {
            editor.amend(|design| design.name = stem.to_string_lossy().into_owned());
        }
        match (self.now(), Subject::is_net_file(path)) {
            (Version::Design(design, typed), false) => {
                design.save(path, &typed)?;
                // Not read back: another program may have written to the file already.
                let (_, written) = Design::parse(&design.to_text(&typed)?)?;
                self.editor_mut().into_iter().for_each(|editor| editor.note_saved(written.clone()));
                self.saved = Version::Design(design, written);
            }
            (Version::Net(net), true) => {
                text_file::write(path, pnml::to_text(&net))?;
                self.saved = Version::Net(net);
            }
            (Version::Design(..), true) => return Err("a design is saved as .ron, not as a net".into()),
            (Version::Net(_), false) => return Err("a net is saved as .pnml".into()),
        }
        let left = self.path.replace(path.to_owned()).filter(|_| !is_own);
        self.is_only_copy = false;
        let changes = self.unsaved_renamings();
        self.followed = self.renamings().to_vec();
        if let (true, Content::Design(editor)) = (is_own, &self.content) {
            return Ok(self
                .backlog
                .follow(path, &editor.design, &changes)
                .map_or_else(Beside::Behind, Beside::InStep));
        }
        self.backlog = Backlog::default();
        // A copy of the site would go on admitting a card that is revoked in the other.
        let has_company =
            |it: &PathBuf| Site::path_beside(it).exists() || Scenario::folder_beside(it).exists();
        Ok(left.filter(has_company).map_or(Beside::InStep(None), Beside::LeftWith))
    }
}
