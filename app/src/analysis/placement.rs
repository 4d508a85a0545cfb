//! A design as a site splits it over nodes, and which findings come of that.

use std::path::Path;

use netwright_model::site::Site;
use netwright_verifier::{Limits, Verdict};

use super::{Analysis, LoadError, Subject};

impl Subject {
    /// As `site` places it, or else the site beside the design. What else is wrong with that one is for a deployment to say.
    pub fn open_on_site(path: &Path, site: Option<&Path>) -> Result<Self, LoadError> {
        let site = match site {
            Some(site) => Site::open(site)?,
            None => Site::open(&Site::path_beside(path)).unwrap_or_default(),
        };
        Self::open_for(path, &site.nodes)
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
