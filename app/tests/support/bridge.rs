//! A stand-in for Zigbee2MQTT, with a lock and a contact, on a real Mosquitto.

#![allow(dead_code, reason = "the command line's tests and the studio's each use a part")]
#![allow(clippy::unwrap_used)]

use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use netwright_model::site::Broker;
use netwright_runtime::mqtt::{Connection, News};

use crate::mosquitto::Mosquitto;

const PATIENCE: Duration = Duration::from_secs(60);
pub const LOCK: &str = r#"{"state":"LOCK"}"#;
pub const UNLOCK: &str = r#"{"state":"UNLOCK"}"#;

#[derive(Default)]
pub struct Things {
    pub is_unlocked: bool,
    pub is_open: bool,
    pub is_deaf: bool,
    /// Each payload on the lock's command topic, and whether the broker had kept it.
    pub commands: Vec<(String, bool)>,
    connection: Option<Connection>,
}

pub struct Bridge {
    pub mosquitto: Mosquitto,
    things: Arc<Mutex<Things>>,
    connected: Receiver<()>,
}

impl Things {
    fn report(&self, name: &str) {
        let payload = match (name, self.is_unlocked) {
            ("front/lock", true) => r#"{"lock_state":"unlocked","state":"UNLOCK"}"#.to_owned(),
            ("front/lock", false) => r#"{"lock_state":"locked","state":"LOCK"}"#.to_owned(),
            _ => format!(r#"{{"contact":{},"linkquality":80}}"#, !self.is_open),
        };
        self.connection.as_ref().unwrap().publish(&format!("zigbee2mqtt/{name}"), payload.into_bytes());
    }

    /// As a real lock does, it reports only a change, or when it is asked.
    fn hear(&mut self, topic: &str, payload: String, is_retained: bool) {
        let (name, verb) = topic.strip_prefix("zigbee2mqtt/").unwrap().rsplit_once('/').unwrap();
        if verb == "set" {
            self.commands.push((payload.clone(), is_retained));
        }
        let is_unlocked = if verb == "set" { payload == UNLOCK } else { self.is_unlocked };
        if !self.is_deaf
            && (std::mem::replace(&mut self.is_unlocked, is_unlocked) != is_unlocked || verb == "get")
        {
            self.report(name);
        }
    }
}

impl Bridge {
    pub fn start() -> Self {
        let (mosquitto, things, (up, connected)) =
            (Mosquitto::start(), Arc::<Mutex<Things>>::default(), mpsc::channel());
        let shared = Arc::downgrade(&things);
        let tell = move |news| match (news, Weak::upgrade(&shared)) {
            (News::Up, _) => _ = up.send(()),
            (News::Message { topic, payload, is_retained }, Some(things)) => {
                things.lock().unwrap().hear(&topic, String::from_utf8(payload).unwrap(), is_retained)
            }
            _ => {}
        };
        let topics = ["zigbee2mqtt/front/+/set", "zigbee2mqtt/front/+/get"].map(str::to_owned).to_vec();
        let mut held = things.lock().unwrap();
        held.connection = Some(Connection::open(mosquitto.broker.clone(), topics, tell).unwrap());
        drop(held);
        let bridge = Self { mosquitto, things, connected };
        bridge.announce();
        bridge
    }

    /// Once it is connected, which it is again after each start of the broker.
    pub fn announce(&self) {
        self.connected.recv_timeout(PATIENCE).unwrap();
        self.keep(
            "zigbee2mqtt/bridge/devices",
            include_str!("../../../runtime/tests/support/announced.json"),
        );
        self.keep("zigbee2mqtt/bridge/state", r#"{"state":"online"}"#);
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut Things) -> T) -> T {
        act(&mut self.things.lock().unwrap())
    }

    pub fn publish(&self, topic: &str, payload: &str) {
        assert!(self.with(|it| it.connection.as_ref().unwrap().publish(topic, payload.into())));
    }

    /// Publishes a message that the broker retains.
    pub fn keep(&self, topic: &str, payload: &str) {
        assert!(
            self.client("mosquitto_pub")
                .args(["-r", "-q", "1", "-t", topic, "-m", payload])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The topics on which the broker retains something.
    pub fn kept_topics(&self) -> String {
        let output =
            self.client("mosquitto_sub").args(["-t", "#", "--retained-only", "-W", "1", "-F", "%t"]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    fn client(&self, program: &str) -> Command {
        let (broker, mut command) = (&self.mosquitto.broker, Command::new(program));
        let password = std::fs::read_to_string(broker.password_file.as_ref().unwrap()).unwrap();
        command.args([
            "-h",
            &broker.host,
            "-p",
            &broker.port().to_string(),
            "-u",
            &broker.user,
            "-P",
            password.trim(),
        ]);
        command.arg("--cafile").arg(broker.authority.as_ref().unwrap());
        command
    }

    /// As a site file has it.
    pub fn site_entry(&self) -> String {
        let Broker { host, port, authority, user, password_file, .. } = &self.mosquitto.broker;
        format!(
            "broker: (host: {host:?}, port: {port:?}, authority: {authority:?}, user: {user:?}, password_file: {password_file:?})"
        )
    }
}
