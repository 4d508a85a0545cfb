//! Takes requests from the socket, and signals, to the node's thread. It never waits for a client.

use std::{
    io,
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread,
    time::Duration,
};

use super::Input;
use crate::{
    control::wire::{self, Response},
    os::{self, UnixListener, UnixStream},
    threads,
};

const CLIENT_PATIENCE: Duration = Duration::from_secs(10);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A client's thread, which waits for the response. It drops the second part once it has written the first.
pub struct Caller(SyncSender<(Response, Sender<()>)>);

impl Caller {
    /// For what the node undertakes by itself.
    pub fn nobody() -> Self {
        Self(mpsc::sync_channel(1).0)
    }
}

/// Dropping it waits for the responses that are on their way out, so that an exit cuts none off.
pub struct Responder {
    writing: Option<Sender<()>>,
    written: Receiver<()>,
}

impl Responder {
    pub fn new() -> Self {
        let (writing, written) = mpsc::channel();
        Self { writing: Some(writing), written }
    }

    pub fn respond(&self, Caller(caller): Caller, response: Response) {
        if let Some(writing) = &self.writing {
            let _ = caller.send((response, writing.clone()));
        }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        self.writing = None;
        let _ = self.written.recv();
    }
}

pub fn forward_requests(listener: UnixListener, inputs: Sender<Input>) -> io::Result<()> {
    let accept = move || {
        for stream in listener.incoming() {
            let inputs = inputs.clone();
            if stream
                .and_then(|stream| threads::spawn("request", move || drop(serve_client(stream, &inputs))))
                .is_err()
            {
                // Out of descriptors or threads, which other clients will soon give back.
                thread::sleep(ACCEPT_PAUSE);
            }
        }
    };
    threads::spawn("socket", accept)
}

fn serve_client(stream: UnixStream, inputs: &Sender<Input>) -> io::Result<()> {
    stream.set_read_timeout(Some(CLIENT_PATIENCE))?;
    stream.set_write_timeout(Some(CLIENT_PATIENCE))?;
    match wire::receive(&stream) {
        Ok(request) => {
            let (caller, responses) = mpsc::sync_channel(1);
            inputs.send(Input::Request(request, Caller(caller))).map_err(io::Error::other)?;
            let (response, _writing) = responses.recv().map_err(io::Error::other)?;
            wire::send(&stream, &response)
        }
        Err(error) => {
            let reason = format!(
                "the node cannot read the request ({error}): if it is of an older Netwright, stop it first"
            );
            wire::send(&stream, &Response::Refused(reason))
        }
    }
}

pub fn forward_signals(inputs: Sender<Input>) -> io::Result<()> {
    let terminations = os::terminations()?;
    let forward = move || terminations.for_each(|()| drop(inputs.send(Input::Terminate)));
    threads::spawn("signals", forward)
}
