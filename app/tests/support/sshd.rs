//! A gateway on loopback: a real sshd with its own keys, users and home, behind a cable that can be cut.

#![allow(dead_code, reason = "the command line's tests and the studio's each use a part")]
#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use netwright_model::site::Host;
use netwright_runtime::control::{Client, Home, NodeName, Status};
use netwright_runtime::threads;
use tempfile::TempDir;

pub const HOST: &str = "cupboard";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cable {
    #[default]
    Whole,
    /// Connections are closed.
    Cut,
    /// Connections stay open, and carry nothing.
    Dead,
}

#[derive(Default)]
struct Way {
    cable: Cable,
    streams: Vec<TcpStream>,
    connections: usize,
}

pub struct Sshd {
    folder: TempDir,
    process: Child,
    way: Arc<Mutex<Way>>,
}

pub fn write_script(path: &Path, line: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // By another process, or a child that this one forks meanwhile would keep the file busy.
    let write = Command::new("sh")
        .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#])
        .arg(path)
        .arg(line)
        .status();
    assert!(write.unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

impl Sshd {
    /// It has no `netwright-node` yet.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (at, owner) = (folder.path().display(), folder.path().metadata().unwrap());
        let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
        for key in ["host", "key"] {
            let made = Command::new("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", key])
                .current_dir(&folder)
                .status();
            assert!(made.unwrap().success());
        }
        let (way, cable) = (Arc::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (near, far) = (port_of(&cable), port_of(&TcpListener::bind("127.0.0.1:0").unwrap()));
        let (user, group) = (owner.uid(), owner.gid());
        fs::create_dir(folder.path().join("home")).unwrap();
        write(
            "passwd",
            format!("pi:x:{user}:{group}::{at}/home:/bin/sh\nsshd:x:65534:65534::/:/bin/false\n"),
        );
        write("group", format!("pi:x:{group}:\n"));
        write(
            "sshd_config",
            format!(
                "ListenAddress 127.0.0.1:{far}\nHostKey {at}/host\nAuthorizedKeysFile {at}/key.pub\nPidFile none\n\
                 StrictModes no\nUsePAM no\nSetEnv PATH=/usr/bin:/bin\n"
            ),
        );
        write(
            "known_hosts",
            format!("{HOST} {}", fs::read_to_string(folder.path().join("host.pub")).unwrap()),
        );
        write(
            "ssh_config",
            format!(
                "HostName 127.0.0.1\nPort {near}\nUser pi\nIdentityFile {at}/key\nIdentitiesOnly yes\nIdentityAgent none\n\
                 HostKeyAlias {HOST}\nUserKnownHostsFile {at}/known_hosts\nGlobalKnownHostsFile none\n"
            ),
        );
        write_script(
            &folder.path().join("bin/ssh"),
            &format!(r#"exec /usr/bin/ssh -F {at}/ssh_config "$@""#),
        );
        let process = Command::new(std::env::var("NETWRIGHT_SSHD").unwrap_or("/usr/sbin/sshd".to_owned()))
            .args(["-D", "-f", &format!("{at}/sshd_config"), "-E", &format!("{at}/log")])
            .env("LD_PRELOAD", "libnss_wrapper.so")
            .envs([
                ("NSS_WRAPPER_PASSWD", format!("{at}/passwd")),
                ("NSS_WRAPPER_GROUP", format!("{at}/group")),
            ])
            .spawn()
            .unwrap();
        let (sshd, began) = (Self { folder, process, way: Arc::clone(&way) }, Instant::now());
        while TcpStream::connect(("127.0.0.1", far)).is_err() {
            assert!(began.elapsed() < Duration::from_secs(60), "{:?}", fs::read_to_string(sshd.path("log")));
            std::thread::sleep(Duration::from_millis(5));
        }
        threads::spawn("cable", move || cable.incoming().flatten().for_each(|it| join(it, far, &way)))
            .unwrap();
        sshd
    }

    pub fn with_node(program: &str) -> Self {
        let sshd = Self::start();
        write_script(&sshd.node_program(), &format!(r#"exec {program} "$@""#));
        sshd
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn node_program(&self) -> PathBuf {
        self.path("home/.local/bin/netwright-node")
    }

    pub fn state(&self) -> PathBuf {
        self.path("home/.local/state/netwright")
    }

    /// One on which `ssh` leads here.
    pub fn search_path(&self) -> String {
        format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap())
    }

    pub fn host() -> Host {
        HOST.parse().unwrap()
    }

    /// For its node, as if logged in on the gateway.
    pub fn on_the_spot(&self) -> Client {
        Client::new(Home::under(&self.state(), NodeName::default()).unwrap())
    }

    pub fn set_cable(&self, cable: Cable) {
        let mut way = self.way.lock().unwrap();
        way.cable = cable;
        if cable == Cable::Cut {
            way.streams.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
    }

    pub fn connections(&self) -> usize {
        self.way.lock().unwrap().connections
    }
}

fn port_of(listener: &TcpListener) -> u16 {
    listener.local_addr().unwrap().port()
}

fn join(near: TcpStream, port: u16, way: &Arc<Mutex<Way>>) {
    let mut held = way.lock().unwrap();
    if held.cable == Cable::Cut {
        return;
    }
    let far = TcpStream::connect(("127.0.0.1", port)).unwrap();
    held.connections += 1;
    for (from, to) in [(&near, &far), (&far, &near)] {
        let (mut from, mut to, way) = (from.try_clone().unwrap(), to.try_clone().unwrap(), Arc::clone(way));
        to.set_nodelay(true).unwrap();
        let carry = move || {
            let (mut buffer, is_live) = ([0; 1 << 15], || way.lock().unwrap().cable != Cable::Dead);
            while let Ok(count @ 1..) = from.read(&mut buffer) {
                let _ = is_live().then(|| to.write_all(&buffer[..count]));
            }
            let _ = is_live().then(|| to.shutdown(Shutdown::Both));
        };
        threads::spawn("cable", carry).unwrap();
    }
    held.streams.extend([near, far]);
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.set_cable(Cable::Cut);
        let _ = (self.process.kill(), self.process.wait());
        for node in self.on_the_spot().with_siblings().unwrap_or_default() {
            if let Ok(Some(Status { pid: Some(pid), .. })) = node.status() {
                crate::power::cut_power(pid);
            }
        }
    }
}
