//! Notices when the open file, its site or one of its scenarios is changed by another program.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use egui::Context;
use netwright_model::scenario::Scenario;
use netwright_model::site::Site;

use super::background::{Background, Reporter};

const INTERVAL: Duration = Duration::from_millis(500);

/// When a file was last written, and its length; `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Watch(Option<(PathBuf, Background<()>)>);

pub type Stamps = Vec<(Stamp, PathBuf)>;

fn stamped(path: PathBuf) -> (Stamp, PathBuf) {
    (path.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len()))), path)
}

/// Of a design's site and its scenarios.
pub fn stamps_beside(path: &Path) -> Stamps {
    let scenarios = Scenario::all_beside(path).unwrap_or_default();
    [Site::path_beside(path)].into_iter().chain(scenarios).map(stamped).collect()
}

fn stamps(path: &Path) -> Stamps {
    [vec![stamped(path.to_owned())], stamps_beside(path)].concat()
}

impl Watch {
    /// Whether any of them may have changed since the last call.
    pub fn has_news(&mut self, ctx: &Context, path: Option<&Path>) -> bool {
        if self.0.as_ref().map(|(watched, _)| watched.as_path()) != path {
            self.0 = path.map(|path| {
                let (own, mut last) = (path.to_owned(), stamps(path));
                let watch = move |reporter: &Reporter<()>| {
                    while !reporter.is_cancelled() {
                        std::thread::sleep(INTERVAL);
                        let now = stamps(&own);
                        if std::mem::replace(&mut last, now) != last {
                            reporter.report(());
                        }
                    }
                };
                (path.to_owned(), Background::start(ctx, watch))
            });
            return true;
        }
        self.0.as_mut().and_then(|(_, job)| job.take()).is_some()
    }
}
