//! Taking a revocation, or its lifting, to every node that this machine knows of.

use std::collections::BTreeSet;
use std::thread;

use netwright_runtime::control::{Client, ClientError, Revocation};

use super::Outcome;

/// A node's title with its answer, or why it gave none.
type Reply = Result<(String, Revocation), String>;

impl Outcome {
    /// The nodes on this machine, on the site's gateways, and on any gateway that was deployed to from here.
    pub(super) fn tell(mut self, node: &Client) -> Self {
        if self.revoked.is_empty() && self.reinstated.is_empty() {
            return self;
        }
        let known = node.home().gateways().map_err(|error| self.untold.push(error.to_string()));
        let hosts: BTreeSet<_> = known.iter().flatten().chain(&self.hosts).map(Some).chain([None]).collect();
        // All at once, so that no door waits for a gateway that does not answer.
        let replies: Vec<Reply> = thread::scope(|scope| {
            let this = &self;
            let jobs: Vec<_> = hosts
                .into_iter()
                .map(|host| scope.spawn(move || this.tell_machine(&node.on(host))))
                .collect();
            let crashed = |_| vec![Err("telling a gateway crashed".to_owned())];
            jobs.into_iter().flat_map(|job| job.join().unwrap_or_else(crashed)).collect()
        });
        for reply in replies {
            match reply {
                Ok((title, Revocation { is_news, known })) => {
                    self.unknown.retain(|id| !known.contains(id));
                    self.told.extend(is_news.then_some(title));
                }
                Err(reason) => self.untold.push(reason),
            }
        }
        self
    }

    fn tell_machine(&self, first: &Client) -> Vec<Reply> {
        let reply = |node: Client| match self.tell_one(&node) {
            Ok(answer) => Ok((node.title(), answer)),
            Err(error) => Err(format!("{}: {error}", node.title())),
        };
        match first.with_siblings() {
            Ok(nodes) => nodes.into_iter().map(reply).collect(),
            Err(error) => vec![Err(error.to_string())],
        }
    }

    /// No edit both revokes and reinstates.
    fn tell_one(&self, node: &Client) -> Result<Revocation, ClientError> {
        if self.reinstated.is_empty() {
            node.revoke(&self.revoked)
        } else {
            Ok(Revocation { is_news: node.reinstate(&self.reinstated)?, known: BTreeSet::new() })
        }
    }
}
