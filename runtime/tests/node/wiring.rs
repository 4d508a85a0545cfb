//! A folder, a door's emulated devices on pseudo-terminals, and a client for the node that drives them.

#![allow(dead_code, reason = "several tests and a benchmark each use a part")]
#![allow(clippy::panic, clippy::unwrap_used)]

#[path = "plug.rs"]
pub mod plug;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use netwright_model::device::DeviceState;
use netwright_model::site::Address;
use netwright_runtime::control::{Client, Home, NodeName, Status};
use netwright_runtime::emulator::{Make, Stick};
use plug::{Mute, Plug};
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(60);
pub const STAFF: &str = "1F00644BB6";
/// The frames of an RDM6300, which repeats itself while a card is held.
pub const STAFF_FRAME: &[u8] = b"\x021F00644BB686\x03";
pub const STRANGER_FRAME: &[u8] = b"\x020500207B326C\x03";

/// A process that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Wiring {
    pub client: Client,
    pub stick: Plug<Stick>,
    pub reader: Plug<Mute>,
    pub lock: Address,
    pub contact: Address,
    folder: TempDir,
}

impl Wiring {
    pub fn new() -> Self {
        Self::with_stick(Make::Znp)
    }

    /// With the door's site in `door.site.ron`.
    pub fn with_stick(make: Make) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut stick = Stick::new(make, true);
        let (lock, contact) = (stick.add_lock(), stick.add_contact());
        let (stick, reader) =
            (Plug::new(stick, folder.path().join("stick")), Plug::new(Mute, folder.path().join("reader")));
        let site = format!(
            r#"Site(
                version: 1,
                coordinator: "{}",
                roles: [
                    (name: "entrance", device: Em4100(port: "{}")),
                    (name: "lock", device: Zigbee(address: "{}")),
                    (name: "contact", device: Zigbee(address: "{}")),
                ],
                lists: [(name: "staff", tags: [(id: "{STAFF}")])],
            )"#,
            stick.path().display(),
            reader.path().display(),
            lock.ieee,
            contact.ieee,
        );
        std::fs::write(folder.path().join("door.site.ron"), site).unwrap();
        let client = Client::new(Home::under(folder.path(), NodeName::default()).unwrap());
        Self { client, stick, reader, lock, contact, folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{file} has no `{old}`");
        std::fs::write(self.path(file), text.replace(old, new)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let (mut command, folder) = (Command::new(program.as_ref()), self.folder.path());
        command
            .env("NETWRIGHT_HOME", folder)
            .env_remove("NOTIFY_SOCKET")
            .current_dir(folder)
            .stdin(Stdio::null());
        command
    }

    /// Starts a node, and waits until it listens.
    pub fn start(&self, node: &mut Command) -> Process {
        let node = Process(node.spawn().unwrap());
        poll("the node to listen", || self.connect().is_some());
        node
    }

    pub fn connect(&self) -> Option<std::os::unix::net::UnixStream> {
        std::os::unix::net::UnixStream::connect(self.in_home("socket")).ok()
    }

    pub fn in_home(&self, name: &str) -> PathBuf {
        self.client.home().folder().join(name)
    }

    pub fn status(&self) -> Status {
        self.client.status().unwrap().unwrap()
    }

    #[track_caller]
    pub fn await_status(&self, is_wanted: impl Fn(&Status) -> bool) -> Status {
        let (mut status, deadline) = (self.status(), Instant::now() + PATIENCE);
        while !is_wanted(&status) {
            let patience = deadline.checked_duration_since(Instant::now());
            assert!(patience.is_some(), "still waiting at {status:#?}");
            status = self.client.next_status(Some(&status), patience.unwrap()).unwrap().unwrap();
        }
        status
    }

    #[track_caller]
    pub fn await_door(&self, state: &str) -> Status {
        self.await_status(|status| {
            door_state(status) == state && status.roles.iter().all(|role| !role.pending)
        })
    }

    #[track_caller]
    pub fn await_log(&self, phrase: &str) -> Status {
        self.await_status(|status| status.log.iter().any(|line| line.text.contains(phrase)))
    }

    /// Until every device has answered, and the first lock command has been taken.
    pub fn await_ready(&self) {
        self.await_status(|status| status.roles.iter().all(|role| role.has_answered()));
        assert_eq!(self.next_lock_command(), DeviceState::Locked);
    }

    pub fn present(&self, frame: &[u8]) {
        self.reader.send(&frame.repeat(3));
    }

    pub fn unlock(&self) {
        self.present(STAFF_FRAME);
        assert_eq!(self.next_lock_command(), DeviceState::Unlocked);
        self.await_door("Unlocked");
    }

    pub fn set_door(&self, open: bool) {
        self.stick.with(|stick, _| stick.set_door(self.contact.ieee, open)).unwrap();
    }

    pub fn set_lock_answering(&self, answers: bool) {
        self.stick.with(|stick, _| stick.set_answering(self.lock.ieee, answers)).unwrap();
    }

    pub fn bolt(&self) -> DeviceState {
        self.stick.with(|stick, _| stick.state(self.lock.ieee)).unwrap()
    }

    /// The next ZCL lock or unlock to reach the coordinator, read here from its bytes.
    pub fn take_lock_command(&self, stick: &mut Stick) -> Option<DeviceState> {
        let mut frames =
            std::iter::from_fn(|| stick.take_received()).filter(|frame| frame.ieee == self.lock.ieee);
        frames.find_map(|frame| match (frame.cluster, &frame.bytes[..]) {
            (0x0101, [0x01, _, 0x00, 0x00]) => Some(DeviceState::Locked),
            (0x0101, [0x01, _, 0x01, 0x00]) => Some(DeviceState::Unlocked),
            _ => None,
        })
    }

    #[track_caller]
    pub fn next_lock_command(&self) -> DeviceState {
        let command = self.stick.wait_for(PATIENCE, |stick| self.take_lock_command(stick));
        command.unwrap_or_else(|| panic!("no command came: {:#?}", self.status()))
    }

    /// All that have arrived and were not taken yet.
    pub fn lock_commands(&self) -> Vec<DeviceState> {
        self.stick.with(|stick, _| std::iter::from_fn(|| self.take_lock_command(stick)).collect())
    }
}

pub fn send_signal(signal: &str, pid: u32) -> bool {
    let kill = Command::new("sh").arg("-c").arg(format!("kill -{signal} {pid}")).status();
    kill.is_ok_and(|status| status.success())
}

pub fn door_state(status: &Status) -> &str {
    status.agent("Door").and_then(|door| door.state.as_deref()).unwrap_or_default()
}

#[track_caller]
pub fn poll(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_done() {
        assert!(Instant::now() < deadline, "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// For tests in which the time itself is the cause.
pub fn let_pass(time: Duration) {
    std::thread::sleep(time);
}

/// The node that tests start by hand. A script may name another, such as one for another processor.
pub fn node_or(usual: &str) -> String {
    std::env::var("NETWRIGHT_TEST_NODE").unwrap_or(usual.to_owned())
}
