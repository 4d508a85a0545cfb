//! Asking Zigbee2MQTT for its devices.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use netwright_model::site::{Broker, directory_topic};

use super::{
    Announced, PairingError,
    remote::{Courier, Errand},
};
use crate::{
    control::Client,
    driver::mqtt::directory,
    mqtt::{Connection, News},
};

const LISTED_WITHIN: Duration = Duration::from_secs(8);

/// The devices under a `base_topic`. They are asked for from the node's machine, which has the
/// broker's password. Nothing is published.
pub fn announced(broker: &Broker, base: &str, node: &Client) -> Result<Vec<Announced>, PairingError> {
    if let Some(courier) = Courier::to(node)? {
        return courier.run(Errand::Announced(broker.clone(), base.to_owned()), &|| false);
    }
    let trouble = |reason: String| PairingError::Broker { broker: broker.to_string(), reason };
    broker.check().map_err(|error| trouble(error.to_string()))?;
    let ((sender, news), topic, deadline) =
        (mpsc::channel(), directory_topic(base), Instant::now() + LISTED_WITHIN);
    if topic.contains(['+', '#']) {
        return Err(trouble("a base topic has no + or #".to_owned()));
    }
    let _connection = Connection::open(broker.clone(), vec![topic.clone()], move |it| drop(sender.send(it)))?;
    loop {
        match news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(News::Up) => {}
            Ok(News::Down(error)) => return Err(trouble(error.to_string())),
            Ok(News::Message { payload, .. }) => {
                let unreadable = |error| trouble(format!("{topic} is no list of devices: {error}"));
                return directory::read(&payload, base).map_err(unreadable);
            }
            Err(_) => {
                return Err(trouble(format!(
                    "nothing is on {topic}: does Zigbee2MQTT have that base topic?"
                )));
            }
        }
    }
}
