//! A connection to an MQTT broker that keeps coming back.
//!
//! The broker is asked to keep nothing, and whatever has not left when a connection breaks is
//! forgotten, so nothing is ever sent late. Whoever needs a message to arrive repeats it.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use netwright_model::site::Broker;
use rumqttc::{
    Client, ConnectReturnCode, ConnectionError, MqttOptions, NetworkOptions, Outgoing, Packet, QoS,
    SubscribeFilter, SubscribeReasonCode, TlsConfiguration, Transport,
};
use rustls::{
    ClientConfig, RootCertStore,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, pem::PemObject},
};

use crate::{
    backoff::Backoff,
    threads::{self, locked},
};

pub const LARGEST_PACKET: usize = 16 << 20;
const MOST_QUEUED: usize = 4096;
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub enum News {
    /// The broker has accepted the subscriptions.
    Up,
    /// After each attempt that fails, too.
    Down(MqttError),
    Message {
        topic: String,
        payload: Vec<u8>,
        is_retained: bool,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum MqttError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} holds no certificate in PEM form", .0.display())]
    NoCertificate(PathBuf),
    #[error("it refuses the user or the password")]
    Credentials,
    #[error("it does not let this user subscribe")]
    Subscription,
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    #[error(transparent)]
    Connection(Box<ConnectionError>),
}

/// Dropping it disconnects.
pub struct Connection(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    /// Present while the connection is up.
    client: Option<Client>,
    is_dropped: bool,
}

impl Connection {
    /// `topics` must not be empty. `tell` is called on the connection's own thread.
    pub fn open(
        broker: Broker,
        topics: Vec<String>,
        mut tell: impl FnMut(News) + Send + 'static,
    ) -> io::Result<Self> {
        let connection = Self(Arc::default());
        let shared = Arc::clone(&connection.0);
        threads::spawn("mqtt", move || {
            let mut backoff = Backoff::up_to(LONGEST_PAUSE);
            while !locked(&shared).is_dropped {
                let Err(error) = converse(&broker, &topics, &shared, &mut tell) else { return };
                if locked(&shared).client.take().is_some() {
                    backoff.reset();
                }
                tell(News::Down(error));
                thread::sleep(backoff.pause());
            }
        })?;
        Ok(connection)
    }

    /// Never waits. False if the connection is down or too far behind, or if the message would break it.
    pub fn publish(&self, topic: &str, payload: Vec<u8>) -> bool {
        let (client, fits) = (&locked(&self.0).client, topic.len() + payload.len() + 16 < LARGEST_PACKET);
        client
            .as_ref()
            .filter(|_| fits)
            .is_some_and(|it| it.try_publish(topic, QoS::AtMostOnce, false, payload).is_ok())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut shared = locked(&self.0);
        shared.is_dropped = true;
        shared.client.take().into_iter().for_each(|client| drop(client.try_disconnect()));
    }
}

/// One connection, until it breaks or is no longer wanted.
fn converse(
    broker: &Broker,
    topics: &[String],
    shared: &Mutex<Shared>,
    tell: &mut impl FnMut(News),
) -> Result<(), MqttError> {
    let (client, mut connection) = Client::new(options(broker)?, MOST_QUEUED);
    let mut network = NetworkOptions::new();
    network.set_tcp_nodelay(true);
    connection.eventloop.set_network_options(network);
    let filters = topics.iter().map(|topic| SubscribeFilter::new(topic.clone(), QoS::AtMostOnce));
    client.try_subscribe_many(filters).map_err(|_| MqttError::Subscription)?;
    for event in connection.iter() {
        match event {
            Ok(rumqttc::Event::Incoming(Packet::Publish(it))) => {
                tell(News::Message { topic: it.topic, payload: it.payload.into(), is_retained: it.retain })
            }
            Ok(rumqttc::Event::Incoming(Packet::SubAck(answer))) => {
                if answer.return_codes.contains(&SubscribeReasonCode::Failure) {
                    return Err(MqttError::Subscription);
                }
                locked(shared).client = Some(client.clone());
                tell(News::Up);
            }
            Ok(rumqttc::Event::Outgoing(Outgoing::Disconnect)) => break,
            Ok(rumqttc::Event::Incoming(_)) if locked(shared).is_dropped => break,
            Ok(_) => {}
            Err(ConnectionError::ConnectionRefused(
                ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized,
            )) => return Err(MqttError::Credentials),
            Err(error) => return Err(MqttError::Connection(Box::new(error))),
        }
    }
    Ok(())
}

/// The files are read for each attempt, so that a new password or certificate needs no deployment.
fn options(broker: &Broker) -> Result<MqttOptions, MqttError> {
    let mut options = MqttOptions::new(format!("nw{:016x}", fastrand::u64(..)), &broker.host, broker.port());
    options.set_keep_alive(KEEP_ALIVE).set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET);
    if !broker.user.is_empty() {
        let text = broker.password_file.as_deref().map(read).transpose()?.unwrap_or_default();
        options.set_credentials(&broker.user, text.lines().next().unwrap_or_default());
    }
    if !broker.plain {
        let config = ClientConfig::builder_with_provider(ciphers())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(trusted(broker.authority.as_deref())?)
            .with_no_client_auth();
        options.set_transport(Transport::Tls(TlsConfiguration::Rustls(Arc::new(config))));
    }
    Ok(options)
}

#[expect(
    deprecated,
    reason = "the post-quantum provider is several times the size, and the node must stay small"
)]
pub(crate) fn ciphers() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn trusted(authority: Option<&Path>) -> Result<RootCertStore, MqttError> {
    let mut roots = RootCertStore::empty();
    let Some(path) = authority else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        return Ok(roots);
    };
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(read(path)?.as_bytes()).flatten());
    if roots.is_empty() { Err(MqttError::NoCertificate(path.to_owned())) } else { Ok(roots) }
}

fn read(path: &Path) -> Result<String, MqttError> {
    let text = fs::read_to_string(path).map_err(|cause| MqttError::File { path: path.to_owned(), cause })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
