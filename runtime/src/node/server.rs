//! Takes requests from the socket, and signals, to the node's thread. It never waits for a client.

use std::{
    io,
    os::unix::net::{UnixListener, UnixStream},
    sync::{Arc, atomic::AtomicBool, mpsc::Sender},
    thread::{self, JoinHandle},
    time::Duration,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM},
    iterator::Signals,
};

use super::Input;
use crate::{
    control::wire::{self, Response},
    threads,
};

const CLIENT_PATIENCE: Duration = Duration::from_secs(10);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A client that waits for its response.
pub struct Caller(UnixStream);

/// Responses on their way out. Dropping it waits for them, so that an exit cuts none off.
#[derive(Default)]
pub struct Responder(Vec<JoinHandle<io::Result<()>>>);

impl Responder {
    pub fn respond(&mut self, Caller(stream): Caller, response: Response) {
        threads::join_finished(&mut self.0);
        self.0.extend(thread::Builder::new().spawn(move || wire::send(&stream, &response)));
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|writer| drop(writer.join()));
    }
}

pub fn forward_requests(listener: UnixListener, inputs: Sender<Input>) -> io::Result<()> {
    let accept = move || {
        for stream in listener.incoming() {
            let inputs = inputs.clone();
            if stream
                .and_then(|stream| threads::spawn("request", move || drop(read_request(stream, &inputs))))
                .is_err()
            {
                // Out of descriptors or threads, which other clients will soon give back.
                thread::sleep(ACCEPT_PAUSE);
            }
        }
    };
    threads::spawn("socket", accept)
}

fn read_request(stream: UnixStream, inputs: &Sender<Input>) -> io::Result<()> {
    stream.set_read_timeout(Some(CLIENT_PATIENCE))?;
    stream.set_write_timeout(Some(CLIENT_PATIENCE))?;
    match wire::receive(&stream) {
        Ok(request) => inputs.send(Input::Request(request, Caller(stream))).map_err(io::Error::other),
        Err(error) => {
            let reason = format!(
                "the node cannot read the request ({error}): if it is of an older Netwright, stop it first"
            );
            wire::send(&stream, &Response::Refused(reason))
        }
    }
}

pub fn forward_signals(inputs: Sender<Input>) -> io::Result<()> {
    // A door keeps working when the terminal closes.
    signal_hook::flag::register(SIGHUP, Arc::new(AtomicBool::new(false)))?;
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    let forward = move || signals.forever().for_each(|_| drop(inputs.send(Input::Terminate)));
    threads::spawn("signals", forward)
}
