//! A folder, a door's emulated devices on pseudo-terminals, and the real binaries run against them.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use netwright_model::device::DeviceState;
use netwright_model::site::Address;
use netwright_runtime::control::{Client, Home, NodeName, Status};
use netwright_runtime::emulator::{Emulator, Pty, Stick};
use tempfile::TempDir;

pub const NETWRIGHT: &str = env!("CARGO_BIN_EXE_netwright");
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const STAFF: &str = "1F00644BB6";
/// The frames of an RDM6300, which repeats itself while a card is held.
pub const STAFF_FRAME: &[u8] = b"\x021F00644BB686\x03";
pub const STRANGER_FRAME: &[u8] = b"\x020500207B326C\x03";

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name)
}

/// A serial device that says exactly what it is told to.
#[derive(Default)]
pub struct Wire(Vec<u8>);

impl Emulator for Wire {
    fn receive(&mut self, _: &[u8], _: Instant) {}

    fn transmit(&mut self, _: Instant) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ran {
    #[track_caller]
    pub fn ends(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        phrases
            .iter()
            .for_each(|phrase| assert!(self.text.contains(phrase), "no `{phrase}` in:\n{}", self.text));
        self
    }
}

pub struct Rig {
    pub client: Client,
    pub stick: Pty<Stick>,
    pub lock: Address,
    pub contact: Address,
    reader: Option<Pty<Wire>>,
    folder: TempDir,
}

impl Rig {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut stick = Stick::with_network();
        let (lock, contact) = (stick.add_lock(), stick.add_contact());
        let client = Client::new(Home::under(folder.path(), NodeName::default()).unwrap());
        let mut rig = Self { client, stick: Pty::start(stick).unwrap(), lock, contact, reader: None, folder };
        rig.plug_reader_in();
        symlink(rig.stick.path(), rig.path("stick")).unwrap();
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
            rig.path("stick").display(),
            rig.path("reader").display(),
            lock.ieee,
            contact.ieee,
        );
        fs::write(rig.path("door.site.ron"), site).unwrap();
        fs::copy(sample("door.ron"), rig.path("door.ron")).unwrap();
        rig
    }

    /// A deployed door that stays unlocked for `time`, and whose first lock command has been taken.
    pub fn deployed(time: &str) -> Self {
        let rig = Self::new();
        rig.edit("door.ron", "after 5s", &format!("after {time}"));
        rig.deploy();
        rig
    }

    pub fn deploy(&self) {
        self.run("deploy door.ron").ends(0, &["Door is running"]);
        self.await_ready();
    }

    pub fn await_ready(&self) {
        self.await_status(|status| status.roles.iter().all(netwright::deploy::has_answered));
        assert_eq!(self.next_lock_command(), DeviceState::Locked);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{file} has no `{old}`");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env("NETWRIGHT_HOME", self.folder.path())
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let output = self.command(NETWRIGHT).args(arguments.split(' ')).output().unwrap();
        Ran {
            code: output.status.code().unwrap(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    /// Starts `netwright-node`, and waits until it listens.
    pub fn start_node(&self) -> Process {
        let program = Path::new(NETWRIGHT).with_file_name("netwright-node");
        let node =
            Process(self.command(program).spawn().expect("`cargo test --workspace` builds netwright-node"));
        let socket = self.client.home().folder().join("socket");
        poll("the node to listen", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
        node
    }

    pub fn signal_node(&self, signal: &str) {
        let pid = self.status().pid.unwrap();
        assert!(send_signal(signal, pid));
        self.await_status(|status| status.pid.is_none());
    }

    pub fn store(&self) -> PathBuf {
        self.client.home().folder().join("state.redb")
    }

    pub fn has_node(&self) -> bool {
        self.client.home().folder().join("socket").exists()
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

    pub fn present(&self, frame: &[u8]) {
        self.reader.as_ref().unwrap().with(|wire, _| wire.0.extend(frame.repeat(3)));
    }

    pub fn unlock(&self) {
        self.present(STAFF_FRAME);
        assert_eq!(self.next_lock_command(), DeviceState::Unlocked);
        self.await_door("Unlocked");
    }

    pub fn unplug_reader(&mut self) {
        fs::remove_file(self.path("reader")).unwrap();
        self.reader = None;
    }

    pub fn plug_reader_in(&mut self) {
        let reader = Pty::start(Wire::default()).unwrap();
        symlink(reader.path(), self.path("reader")).unwrap();
        self.reader = Some(reader);
    }

    pub fn set_lock_answering(&self, answers: bool) {
        self.stick.with(|stick, _| stick.set_answering(self.lock.ieee, answers)).unwrap();
    }

    pub fn bolt(&self) -> DeviceState {
        self.stick.with(|stick, _| stick.state(self.lock.ieee)).unwrap()
    }

    /// The next ZCL lock or unlock to reach the coordinator, read here from its bytes.
    fn take_lock_command(&self, stick: &mut Stick) -> Option<DeviceState> {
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

impl Drop for Rig {
    fn drop(&mut self) {
        if let Ok(Some(Status { pid: Some(pid), .. })) = self.client.status() {
            send_signal("KILL", pid);
        }
    }
}

fn send_signal(signal: &str, pid: u32) -> bool {
    Command::new("sh")
        .arg("-c")
        .arg(format!("kill -{signal} {pid}"))
        .status()
        .is_ok_and(|status| status.success())
}

pub fn door_state(status: &Status) -> &str {
    status.agent("Door").and_then(|door| door.state.as_deref()).unwrap_or_default()
}

#[track_caller]
pub fn poll(what: &str, is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_done() {
        assert!(Instant::now() < deadline, "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
