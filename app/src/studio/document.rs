//! What is open in the window, and its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use netwright_model::design::{Design, Typed};
use netwright_model::net::Net;
use netwright_model::pnml;
use netwright_model::text_file::FileError;

use super::editor::Editor;
use crate::analysis::Subject;

pub struct Document {
    pub path: Option<PathBuf>,
    pub content: Content,
    /// The design as its file has it, and the file's text.
    saved: (Design, Typed),
}

pub enum Content {
    Design(Box<Editor>),
    /// Read-only.
    Net(Arc<Net>),
}

impl Document {
    pub fn empty() -> Self {
        Self::of_design(None, (Design { name: "Untitled".to_owned(), ..Design::default() }, Typed::default()))
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let own = Some(path.to_owned());
        if Subject::is_net_file(path) {
            Ok(Self {
                path: own,
                content: Content::Net(Arc::new(pnml::open(path)?)),
                saved: Default::default(),
            })
        } else {
            Ok(Self::of_design(own, Design::open(path)?))
        }
    }

    fn of_design(path: Option<PathBuf>, saved: (Design, Typed)) -> Self {
        Self { path, content: Content::Design(Box::new(Editor::new(saved.0.clone()))), saved }
    }

    pub fn editor(&self) -> Option<&Editor> {
        if let Content::Design(editor) = &self.content { Some(editor) } else { None }
    }

    pub fn editor_mut(&mut self) -> Option<&mut Editor> {
        if let Content::Design(editor) = &mut self.content { Some(editor) } else { None }
    }

    pub fn title(&self) -> String {
        let name = self.path.as_deref().and_then(Path::file_name);
        name.map_or_else(|| "New design".to_owned(), |name| name.to_string_lossy().into_owned())
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.editor().is_some_and(|editor| editor.design != self.saved.0)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.path.as_deref().and_then(real).is_some_and(|own| Some(own) == real(path))
    }

    /// Whether the file is no longer what was last read or written.
    pub fn changed_on_disk(&self) -> bool {
        let text = |(design, typed): &(Design, Typed)| design.to_text(typed).ok();
        self.path
            .as_deref()
            .is_some_and(|path| Design::open(path).ok().as_ref().and_then(text) != text(&self.saved))
    }

    pub fn save(&mut self, path: &Path) -> Result<(), FileError> {
        if let Content::Design(editor) = &self.content {
            editor.design.save(path, &self.saved.1)?;
            self.saved = (editor.design.clone(), Design::open(path)?.1);
            self.path = Some(path.to_owned());
        }
        Ok(())
    }
}
