//! The nodes that a name stood for, and no longer does. Stops and revocations still have to reach them.

use super::{Client, ClientError, NodeStatus, Unconfirmed, crew::all_unconfirmed, whereabouts::Former};

impl Client {
    fn as_former(&self, may_run: bool) -> Former {
        Former { node: self.home().name().clone(), host: self.host().cloned(), may_run }
    }

    pub fn is_same_node(&self, other: &Self) -> bool {
        self.as_former(false) == other.as_former(false)
    }

    /// Before the name stops standing for them, so that no interruption loses track of one.
    pub(super) fn note_leaving(&self, nodes: &[Self], may_run: bool) -> Result<(), ClientError> {
        Ok(self.home().note_formers(nodes.iter().map(|node| node.as_former(may_run)).collect())?)
    }

    /// Leaves out those that are in use again, and those on a gateway that was given up.
    fn formers(&self, is_wanted: impl Fn(&Former) -> bool) -> Result<Vec<Self>, ClientError> {
        let mut formers = if self.is_alone() { Vec::new() } else { self.home().formers()? };
        formers.retain(is_wanted);
        if formers.is_empty() {
            return Ok(Vec::new());
        }
        let (known, present) = (self.home().gateways()?, self.present_nodes()?);
        formers.retain(|it| it.host.as_ref().is_none_or(|host| known.contains(host)));
        let nodes = formers.into_iter().map(|it| self.of(it.node, it.host.as_ref()).map(Self::alone));
        let mut nodes = nodes.collect::<Result<Vec<_>, _>>()?;
        nodes.retain(|node| !present.iter().any(|it| it.is_same_node(node)));
        Ok(nodes)
    }

    pub(super) fn present_nodes(&self) -> Result<Vec<Self>, ClientError> {
        Ok(match self.on(None).crew()? {
            Some(crew) => crew.members.into_iter().map(|(_, node)| node).collect(),
            None => vec![self.as_last_deployed()?],
        })
    }

    /// Those that the name stands for, and then those that it has stood for.
    pub fn present_and_former_nodes(&self) -> Result<Vec<Self>, ClientError> {
        Ok([self.present_nodes()?, self.formers(|_| true)?].concat())
    }

    /// Those that were left out, and have not confirmed that they stopped.
    pub(super) fn stragglers(&self) -> Result<Vec<Self>, ClientError> {
        self.formers(|it| it.may_run)
    }

    pub(super) fn straggler_statuses(&self) -> Result<Vec<NodeStatus>, ClientError> {
        let trouble = "it was left out, but may still run the earlier design: deploy again, or stop";
        let status = |node: &Self| NodeStatus {
            name: node.home().name().to_string(),
            host: node.host().cloned(),
            trouble: Some(trouble.to_owned()),
            ..NodeStatus::default()
        };
        Ok(self.stragglers()?.iter().map(status).collect())
    }

    pub(super) fn stop_stragglers(&self, known: Vec<Unconfirmed>) -> Result<Vec<Unconfirmed>, ClientError> {
        let nodes = self.stragglers()?;
        let stop = |node: &Self| {
            // It may have been given a design of its own since.
            let unconfirmed = if node.deployment()?.is_some() { node.stop()? } else { None };
            self.note_leaving(std::slice::from_ref(node), false).map(|()| unconfirmed.unwrap_or_default())
        };
        let titles: Vec<_> = nodes.iter().map(Self::title).collect();
        let stopped =
            all_unconfirmed(known, titles.iter().map(String::as_str).zip(nodes.iter().map(stop)).collect());
        let what = "these nodes, which the site no longer uses, were not stopped";
        let advice = "If a gateway is gone for good, run `netwright gateway forget HOST`.";
        stopped.map_err(|failures| ClientError::Refused(format!("{what}:{failures}\n{advice}")))
    }
}
