//! The thread that holds a coordinator's port, or speaks to the node that does.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use egui::Context;
use netwright_model::site::Ieee;
use netwright_runtime::control::Client;
use netwright_runtime::pairing::{self, Formed, Forming, PairingError, Roster, Session};

use crate::studio::background::{Background, Reporter};

/// How long an order, or the end, waits to be noticed.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct Heard {
    pub formed: Option<Formed>,
    /// `None` until the coordinator runs.
    pub roster: Option<Roster>,
    pub is_through_node: bool,
    /// Why the conversation has ended.
    pub failure: Option<String>,
}

pub struct Radio {
    pub port: PathBuf,
    pub job: Background<Heard>,
    orders: Sender<Order>,
}

pub enum Order {
    /// For so many seconds; 0 closes the network.
    PermitJoining(u8),
    Remove(Ieee),
}

impl Radio {
    /// Adopts the stick's network, or with an order to form one, does that first.
    pub fn open(ctx: &Context, port: &Path, node: &Client, forming: Option<Forming>) -> Self {
        let ((sender, orders), own, node) = (mpsc::channel(), port.to_owned(), node.clone());
        let job = Background::start(ctx, move |reporter| {
            let mut heard = Heard::default();
            let formed = forming.map(|forming| pairing::form(&own, &forming, &node)).transpose();
            let ending = formed.and_then(|formed| {
                heard.formed = formed;
                reporter.report(heard.clone());
                listen(&Session::open(&own, &node)?, &orders, &mut heard, reporter)
            });
            reporter.report(Heard { failure: ending.err().map(|error| error.to_string()), ..heard });
        });
        Self { port: port.to_owned(), job, orders: sender }
    }

    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }
}

/// Reports each change, and nothing else, so that a quiet network leaves the window idle.
fn listen(
    session: &Session,
    orders: &Receiver<Order>,
    heard: &mut Heard,
    reporter: &Reporter<Heard>,
) -> Result<(), PairingError> {
    heard.is_through_node = session.is_through_node();
    let mut roster = session.roster()?;
    while !reporter.is_cancelled() {
        if heard.roster.as_ref() != Some(&roster) {
            heard.roster = Some(roster.clone());
            reporter.report(heard.clone());
        }
        roster = match orders.try_recv() {
            Ok(Order::PermitJoining(seconds)) => session.permit_joining(seconds)?,
            Ok(Order::Remove(device)) => session.remove(device)?,
            Err(_) => session.next_roster(&roster, PATIENCE)?,
        };
    }
    Ok(())
}
