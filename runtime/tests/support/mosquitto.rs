//! A real Mosquitto on a loopback port of its own, with TLS and a password.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use netwright_model::site::Broker;
use tempfile::TempDir;

const PASSWORD: &str = "a password for one test";

pub struct Mosquitto {
    pub broker: Broker,
    folder: TempDir,
    process: Option<Child>,
}

impl Mosquitto {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let run = |program: &str, words: &[&str]| {
            let output = Command::new(program).args(words).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        };
        let certify = |words: &str| {
            let common = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            run("openssl", &common.split(' ').chain(words.split(' ')).collect::<Vec<_>>());
        };
        certify("-subj /CN=authority -keyout authority.key -out authority.pem");
        certify(
            "-subj /CN=broker -keyout broker.key -out broker.pem -CA authority.pem -CAkey authority.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
        );
        run("mosquitto_passwd", &["-c", "-b", "users", "node", PASSWORD]);
        fs::write(folder.path().join("password"), format!("{PASSWORD}\r\n")).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        // Under root it would otherwise become a user who cannot read the folder.
        let settings = format!(
            "user root\nset_tcp_nodelay true\npassword_file users\nacl_file rules\nlistener {port} 127.0.0.1\n\
             certfile broker.pem\nkeyfile broker.key\n"
        );
        fs::write(folder.path().join("settings"), settings).unwrap();
        let broker = Broker {
            host: "127.0.0.1".to_owned(),
            port: Some(port),
            plain: false,
            authority: Some(folder.path().join("authority.pem")),
            user: "node".to_owned(),
            password_file: Some(folder.path().join("password")),
        };
        let mut mosquitto = Self { broker, folder, process: None };
        mosquitto.allow("topic readwrite #");
        mosquitto
    }

    /// Restarts it with these rules of access.
    pub fn allow(&mut self, rules: &str) {
        self.kill();
        fs::write(self.folder.path().join("rules"), format!("user node\n{rules}\n")).unwrap();
        self.revive();
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = (process.kill(), process.wait());
        }
    }

    /// Starts it on the same port, unless it runs.
    pub fn revive(&mut self) {
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        let mut command = Command::new("mosquitto");
        command.env("PATH", path).args(["-c", "settings"]).current_dir(&self.folder).stderr(Stdio::null());
        self.process.get_or_insert_with(|| command.spawn().unwrap());
        let began = Instant::now();
        while TcpStream::connect(("127.0.0.1", self.broker.port())).is_err() {
            assert!(began.elapsed() < Duration::from_secs(60), "Mosquitto does not start");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        self.kill();
    }
}
