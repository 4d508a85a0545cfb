//! The connection to a broker, against a real Mosquitto.

use std::sync::mpsc::{self, Receiver};

use netwright_model::site::Broker;
use netwright_runtime::mqtt::{Connection, News};

use crate::mosquitto::Mosquitto;
use crate::wiring::PATIENCE;

fn connect(broker: Broker) -> (Connection, Receiver<News>) {
    let (sender, news) = mpsc::channel();
    (Connection::open(broker, vec!["echo".to_owned()], move |it| drop(sender.send(it))).unwrap(), news)
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_connection_comes_back_and_sends_nothing_late() {
    let mut mosquitto = Mosquitto::start();
    let (connection, news) = connect(mosquitto.broker.clone());
    let next = || news.recv_timeout(PATIENCE).unwrap();
    assert!(matches!(next(), News::Up));
    mosquitto.kill();
    assert!(matches!(next(), News::Down(_)));
    assert!(!connection.publish("echo", b"late".into()));
    mosquitto.revive();
    while !matches!(next(), News::Up) {}
    assert!(connection.publish("echo", b"fresh".into()));
    assert!(matches!(next(), News::Message { payload, .. } if payload == b"fresh"));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_wrong_password_and_an_unknown_certificate_are_named() {
    let (mosquitto, other) = (Mosquitto::start(), Mosquitto::start());
    for (broker, cause) in [
        (Broker { password_file: None, ..mosquitto.broker.clone() }, "refuses the user or the password"),
        (Broker { authority: other.broker.authority.clone(), ..mosquitto.broker.clone() }, "certificate"),
        (Broker { authority: None, ..mosquitto.broker.clone() }, "certificate"),
    ] {
        let (_connection, news) = connect(broker);
        let News::Down(error) = news.recv_timeout(PATIENCE).unwrap() else { panic!("it connected") };
        assert!(error.to_string().contains(cause), "{error}");
    }
}
