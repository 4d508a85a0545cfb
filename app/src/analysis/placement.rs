//! A design as a site splits it over nodes, and which findings come of that.

use std::path::Path;

use netwright_model::site::Site;
use netwright_verifier::{Limits, Verdict};

use super::{Analysis, LoadError, Subject};

impl Subject {
    /// As `site` places it, or else the site beside the design. One that cannot be read is an error,
    /// since what holds on one node need not hold on several.
    pub fn open_on_site(path: &Path, site: Option<&Path>) -> Result<Self, LoadError> {
        let design = Some(path).filter(|path| !Self::is_net_file(path));
        let site = Site::find(site, design).as_deref().map(Site::open).transpose()?;
        Self::open_for(path, &site.unwrap_or_default().nodes)
    }

    /// Marks the violations that the same design does not have on one node.
    pub(super) fn blame_placement(&self, analysis: &mut Analysis, limits: &Limits) -> Option<()> {
        let Self::Design { design, program } = self else { return None };
        program.placement.as_ref()?;
        let violated = analysis.findings.iter().filter(|it| matches!(it.verdict, Verdict::Violated(_)));
        let ids = Some(violated.map(|it| it.id.clone()).collect::<Vec<_>>()).filter(|ids| !ids.is_empty())?;
        let together = Self::compile((**design).clone()).ok()?.analyse_only(&ids, &[], limits).ok()?;
        for finding in &mut analysis.findings {
            if together.findings.iter().any(|it| it.id == finding.id && it.verdict == Verdict::Holds) {
                finding.is_from_placement = true;
                finding.explanation.insert_str(0, "This comes from the placement: it holds on one node. ");
            }
        }
        Some(())
    }
}
