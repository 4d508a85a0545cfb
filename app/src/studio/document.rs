//! What is open in the window, and its file.

use std::error::Error;
use std::path::{Path, PathBuf};

use netwright_model::design::{Design, Typed};
use netwright_model::net::Net;

use netwright_model::pnml;
use netwright_model::text_file::{self, Cause, FileError};
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::nets::NetEditor;
use super::renaming::{self, Renaming};
use crate::analysis::Subject;

pub struct Document {
    pub path: Option<PathBuf>,
    pub content: Content,
    /// As its file has it; or, with no file, as it began.
    saved: Version,
    /// Those that the files beside the design have followed.
    followed: Vec<Renaming>,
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
}

/// A [`Snapshot`] as text.
#[derive(Serialize, Deserialize)]
pub struct Rescue {
    pub path: Option<PathBuf>,
    is_net: bool,
    saved: String,
    now: String,
}

impl Version {
    fn open(path: &Path) -> Result<Self, FileError> {
        match Subject::is_net_file(path) {
            true => pnml::open(path).map(Self::Net),
            false => Design::open(path).map(|(design, typed)| Self::Design(Box::new(design), typed)),
        }
    }

    fn parse(text: &str, is_net: bool) -> Result<Self, Cause> {
        match is_net {
            true => pnml::parse(text).map(Self::Net),
            false => Design::parse(text).map(|(design, typed)| Self::Design(Box::new(design), typed)),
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
        Some(Rescue { path: self.path, is_net, saved: self.saved.text().ok()?, now: self.now.text().ok()? })
    }
}

impl Document {
    fn new(path: Option<PathBuf>, saved: Version) -> Self {
        let content = match &saved {
            Version::Design(design, _) => Content::Design(Box::new(Editor::new(Design::clone(design)))),
            Version::Net(net) => Content::Net(Box::new(NetEditor::new(net.clone()))),
        };
        Self { path, content, saved, followed: Vec::new() }
    }

    pub fn of_design(design: Design) -> Self {
        Self::new(None, Version::Design(Box::new(design), Typed::default()))
    }

    pub fn empty() -> Self {
        Self::of_design(Design { name: "Untitled".to_owned(), ..Design::default() })
    }

    pub fn empty_net() -> Self {
        Self::new(None, Version::Net(Net { name: "Untitled".to_owned(), ..Net::default() }))
    }

    /// A copy, with no file yet.
    pub fn of_text(text: &str, is_net: bool) -> Result<Self, Cause> {
        Ok(Self::new(None, Version::parse(text, is_net)?))
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self::new(Some(path.to_owned()), Version::open(path)?))
    }

    pub fn recover(rescue: &Rescue) -> Result<Self, Cause> {
        let mut document = Self::new(rescue.path.clone(), Version::parse(&rescue.saved, rescue.is_net)?);
        document.take_on(Version::parse(&rescue.now, rescue.is_net)?);
        Ok(document)
    }

    /// Undo brings back what was there before.
    pub fn reload(&mut self) -> Result<(), FileError> {
        if let Some(path) = &self.path {
            self.saved = Version::open(path)?;
            self.take_on(self.saved.clone());
            self.followed = self.editor().map(|editor| editor.renamings().to_vec()).unwrap_or_default();
        }
        Ok(())
    }

    fn take_on(&mut self, version: Version) {
        match (&mut self.content, version) {
            (Content::Design(editor), Version::Design(design, _)) => editor.replace(*design),
            (Content::Net(editor), Version::Net(net)) => editor.replace(net),
            _ => {}
        }
    }

    fn now(&self) -> Version {
        match (&self.content, &self.saved) {
            (Content::Design(editor), Version::Design(_, typed)) => {
                Version::Design(Box::new(editor.design.clone()), typed.clone())
            }
            (Content::Net(editor), _) => Version::Net(editor.net.clone()),
            (_, saved) => saved.clone(),
        }
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        let path = || self.path.as_deref().and_then(|path| std::path::absolute(path).ok());
        self.has_unsaved_work().then(|| Snapshot { path: path(), saved: self.saved.clone(), now: self.now() })
    }

    pub fn editor(&self) -> Option<&Editor> {
        if let Content::Design(editor) = &self.content { Some(editor) } else { None }
    }

    pub fn editor_mut(&mut self) -> Option<&mut Editor> {
        if let Content::Design(editor) = &mut self.content { Some(editor) } else { None }
    }

    /// The text that the design was read from.
    pub fn typed(&self) -> Typed {
        if let Version::Design(_, typed) = &self.saved { typed.clone() } else { Typed::default() }
    }

    pub fn title(&self) -> String {
        match (self.path.as_deref().and_then(Path::file_name), &self.content) {
            (Some(name), _) => name.to_string_lossy().into_owned(),
            (None, Content::Design(editor)) => editor.design.name.clone(),
            (None, Content::Net(editor)) => editor.net.name.clone(),
        }
    }

    pub fn has_unsaved_work(&self) -> bool {
        match (&self.content, &self.saved) {
            (Content::Design(editor), Version::Design(saved, _)) => editor.design != **saved,
            (Content::Net(editor), Version::Net(saved)) => editor.net != *saved,
            _ => true,
        }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.path.as_deref().and_then(real).is_some_and(|own| Some(own) == real(path))
    }

    /// Whether the file is no longer what was last read or written.
    pub fn changed_on_disk(&self) -> bool {
        self.path.as_deref().is_some_and(|path| {
            Version::open(path).ok().and_then(|it| it.text().ok()) != self.saved.text().ok()
        })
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

    /// Returns what was done to the files beside it, or what could not be.
    pub fn save(&mut self, path: &Path) -> Result<Option<Result<String, String>>, Box<dyn Error>> {
        let is_own = self.is_at(path);
        match (self.now(), Subject::is_net_file(path)) {
            (Version::Design(design, typed), false) => {
                design.save(path, &typed)?;
                self.saved = Version::Design(design, Design::open(path)?.1);
            }
            (Version::Net(net), true) => {
                text_file::write(path, pnml::to_text(&net))?;
                self.saved = Version::Net(net);
            }
            (Version::Design(..), true) => return Err("a design is saved as .ron, not as a net".into()),
            (Version::Net(_), false) => return Err("a net is saved as .pnml".into()),
        }
        self.path = Some(path.to_owned());
        let renamings = self.editor().map(|editor| editor.renamings().to_vec()).unwrap_or_default();
        let followed = std::mem::replace(&mut self.followed, renamings);
        Ok(is_own.then(|| renaming::follow(path, &followed, &self.followed).transpose()).flatten())
    }
}
