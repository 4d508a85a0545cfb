//! Notices when the open file, or its site, is changed by another program.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use egui::Context;
use netwright_model::site::Site;

use super::background::{Background, Reporter};

const INTERVAL: Duration = Duration::from_millis(500);

/// When a file was last written, and its length; `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub struct Watch(Option<(PathBuf, Background<()>)>);

fn stamps(path: &Path) -> [Stamp; 2] {
    [path, &Site::path_beside(path)]
        .map(|it| it.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len()))))
}

impl Watch {
    /// Whether either file may have changed since the last call.
    pub fn has_news(&mut self, ctx: &Context, path: Option<&Path>) -> bool {
        if self.0.as_ref().map(|(watched, _)| watched.as_path()) != path {
            self.0 = path.map(|path| {
                let (own, mut last) = (path.to_owned(), stamps(path));
                let watch = move |reporter: &Reporter<()>| {
                    while !reporter.is_cancelled() {
                        std::thread::sleep(INTERVAL);
                        let now = stamps(&own);
                        if std::mem::replace(&mut last, now) != now {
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
