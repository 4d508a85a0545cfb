//! A ward whose node serves the page on loopback, and plain HTTP to it.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::rig::*;

pub struct Ward {
    pub rig: Rig,
    pub address: SocketAddr,
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// The status code, and the whole response.
pub fn response(mut stream: TcpStream) -> (u16, String) {
    let mut bytes = Vec::new();
    // A refusal may be followed by a reset.
    let _ = stream.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    (text.get(9..12).map_or(0, |code| code.parse().unwrap()), text)
}

pub fn news(stream: TcpStream) -> Value {
    let (code, text) = response(stream);
    assert_eq!(code, 200, "{text}");
    serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap()
}

impl Ward {
    /// With the page off. The persons are `one`, `two`, and `head`, who is a nurse with no selector.
    pub fn new() -> Self {
        let rig = Rig::new();
        fs::write(rig.path("ward.ron"), include_str!("../designs/ward.ron")).unwrap();
        fs::write(rig.path("ward.site.ron"), "Site(version: 1)").unwrap();
        for person in ["one nurse[1]", "two nurse[2]", "head nurse"] {
            rig.run(&format!("people add ward.site.ron {person}")).ends(0, &["Saved"]);
        }
        Self { rig, address: free_address() }
    }

    pub fn serving() -> Self {
        let ward = Self::new();
        ward.set_page(&format!("--listen {}", ward.address));
        ward.deploy().ends(0, &[]);
        ward
    }

    pub fn set_page(&self, options: &str) {
        self.rig.run(&format!("people page ward.site.ron {options}")).ends(0, &["Saved"]);
    }

    pub fn deploy(&self) -> Ran {
        self.rig.run("deploy ward.ron")
    }

    pub fn send(&self, input: &str) {
        self.rig.run(&format!("send {input}")).ends(0, &[]);
    }

    pub fn token(&self, name: &str) -> String {
        let link = self.rig.run(&format!("people link {name}")).ends(0, &[]).text;
        link.trim().strip_prefix(&format!("http://{}/#", self.address)).unwrap().to_owned()
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn request(&self, line: &str, token: &str, body: &str) -> TcpStream {
        let (mut stream, length) = (self.connect(), body.len());
        let head = format!("Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}");
        // One that is refused early is not read to its end.
        let _ = stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes());
        stream
    }

    pub fn works(&self, token: &str) -> bool {
        let (code, text) = response(self.request("GET /inbox", token, ""));
        assert!([200, 403].contains(&code), "{text}");
        code == 200
    }

    pub fn inbox(&self, token: &str) -> Value {
        news(self.request("GET /inbox", token, ""))["inbox"].take()
    }

    /// A request that is answered once the inbox is no longer as it is now.
    pub fn watch(&self, token: &str) -> TcpStream {
        let seen = news(self.request("GET /inbox", token, ""));
        self.request(&format!("GET /inbox?{}", seen["version"].as_str().unwrap()), token, "")
    }

    /// The questions, then the alerts, then the tasks.
    pub fn texts(&self, token: &str) -> Vec<String> {
        let inbox = self.inbox(token);
        let all = [("questions", "text"), ("alerts", "text"), ("tasks", "title")].into_iter();
        let texts =
            all.flat_map(|(list, field)| inbox[list].as_array().unwrap().iter().map(move |it| &it[field]));
        texts.map(|text| text.as_str().unwrap().to_owned()).collect()
    }

    pub fn question(&self, token: &str) -> u64 {
        self.inbox(token)["questions"][0]["number"].as_u64().unwrap()
    }

    pub fn answer(&self, token: &str, number: u64, answer: &str) -> u16 {
        let body = json!({"number": number, "answer": answer}).to_string();
        response(self.request("POST /answer", token, &body)).0
    }

    /// Whether the node's process holds any TCP socket.
    pub fn uses_the_network(&self) -> bool {
        let process = format!("/proc/{}", self.rig.status().pid.unwrap());
        let tables =
            ["tcp", "tcp6"].map(|it| fs::read_to_string(format!("{process}/net/{it}")).unwrap_or_default());
        let inodes =
            tables.iter().flat_map(|table| table.lines()).filter_map(|row| row.split_whitespace().nth(9));
        let sockets: Vec<_> = inodes.map(|inode| format!("socket:[{inode}]")).collect();
        let mut held =
            fs::read_dir(format!("{process}/fd")).unwrap().filter_map(|it| it.ok()?.path().read_link().ok());
        held.any(|target| sockets.iter().any(|socket| target.as_os_str() == &socket[..]))
    }
}
