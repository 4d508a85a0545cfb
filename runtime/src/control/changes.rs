//! What a deployment would do to a node, and what it had to leave undone.

use std::fmt;

use netwright_model::device::DeviceState;
use serde::{Deserialize, Serialize};

/// What a deployment would do to the run that a node has now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    /// The name of the running design.
    pub running: String,
    /// If not, the program is the same, and its agents carry on.
    pub ends_run: bool,
    /// Whether real devices would be left without a program, for emulated ones.
    pub leaves_real_devices: bool,
    pub moves: Vec<Move>,
    /// Each as `Agent.belief`.
    pub resets: Vec<String>,
    /// Likewise, those that get other triples or rules while the run carries on.
    pub revised: Vec<String>,
    /// What a rollback takes from the earlier site, because today's lacks it.
    pub revived: Vec<String>,
    /// The tags that the site would let in, but that the node keeps revoked.
    pub still_revoked: Vec<String>,
    /// The tags whose last day had passed before the node's clock went back.
    pub unexpired: Vec<String>,
    /// Each role that gets the reader which another has had, with that other.
    pub exchanges: Vec<[String; 2]>,
    /// The persons who have a link, and whom the site no longer has.
    pub unlinked: Vec<String>,
    /// The nodes of a split site that will have nothing to run.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub role: String,
    pub from: DeviceState,
    pub to: DeviceState,
}

/// An actuator that was let go before it had confirmed its safe state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unconfirmed {
    pub role: String,
    pub safe: DeviceState,
}

impl Changes {
    /// The changes in sentences; none if nothing would move or start again.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.ends_run {
            lines.push(format!("The run of {} will end, and every agent will start afresh.", self.running));
        }
        lines.extend(self.left_out.iter().map(|node| {
            format!("The node {node} will be stopped, and its actuators will go to their safe states.")
        }));
        if self.leaves_real_devices {
            lines.push("The real devices will be left with no program.".to_owned());
        }
        lines.extend(
            self.moves.iter().map(|Move { role, from, to }| format!("{role} will go from {from} to {to}.")),
        );
        if self.ends_run && self.moves.is_empty() && self.left_out.is_empty() {
            lines.push("No actuator will move.".to_owned());
        }
        lines.extend(
            self.exchanges
                .iter()
                .map(|[role, other]| format!("{role} will get the reader that {other} had.")),
        );
        if !self.resets.is_empty() {
            lines.push(format!("These beliefs will reset: {}.", self.resets.join(", ")));
        }
        if !self.revised.is_empty() {
            let revised = self.revised.join(", ");
            lines.push(format!("These take new triples or rules, without restarting any agent: {revised}."));
        }
        if !self.still_revoked.is_empty() {
            lines.push(format!(
                "These tags stay revoked, although the site does not say so: {}. If one is to work again, \
                 use `netwright tags reinstate`, or revoke and reinstate it in the studio.",
                self.still_revoked.join(", ")
            ));
        }
        if !self.unexpired.is_empty() {
            let tags = self.unexpired.join(", ");
            lines.push(format!(
                "The clock has gone back. By its date these expired tags will work again: {tags}."
            ));
        }
        if !self.unlinked.is_empty() {
            let persons = self.unlinked.join(", ");
            lines.push(format!("The site no longer has these persons, so their links will end: {persons}."));
        }
        if !self.revived.is_empty() {
            let revived = self.revived.join(", ");
            lines.push(format!("Today's site lacks these, so they will be as they were then: {revived}."));
        }
        lines
    }
}

impl fmt::Display for Unconfirmed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} did not confirm that it is {}", self.role, self.safe)
    }
}
