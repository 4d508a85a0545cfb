//! Numbered lines of JSON in both directions, with empty lines as a heartbeat.
//!
//! A pulled cable closes no connection, so each side takes silence for the other's end.

use std::{
    io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use serde::Serialize;

use crate::{control::wire::LONGEST_MESSAGE, threads};

/// The relay's first line is this and its version. A login may print other lines before it.
pub const GREETING: &str = "netwright-relay ";
const BEAT_EVERY: Duration = Duration::from_secs(2);
pub const LONGEST_SILENCE: Duration = Duration::from_secs(15);
const CHUNK: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Outbox(Sender<Vec<u8>>);

pub struct Inbox(BufReader<Patient>);

/// A reader that gives up after a silence.
struct Patient {
    chunks: Receiver<Vec<u8>>,
    rest: Cursor<Vec<u8>>,
    patience: Duration,
}

impl Outbox {
    /// The writer is closed once every clone is dropped.
    pub fn new(mut writer: impl Write + Send + 'static) -> io::Result<Self> {
        let (sender, lines) = mpsc::channel();
        threads::spawn("outbox", move || {
            let next = || match lines.recv_timeout(BEAT_EVERY) {
                Err(RecvTimeoutError::Timeout) => Some(vec![b'\n']),
                line => line.ok(),
            };
            let _ = std::iter::from_fn(next).try_for_each(|line| writer.write_all(&line).and(writer.flush()));
        })?;
        Ok(Self(sender))
    }

    /// It never waits. If the other side is gone, the inbox tells.
    pub fn send(&self, number: u64, json: &[u8]) {
        let _ = self.0.send([format!("{number} ").as_bytes(), json, b"\n"].concat());
    }
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(message)?)
}

impl Inbox {
    pub fn new(mut reader: impl Read + Send + 'static, patience: Duration) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        threads::spawn("inbox", move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                match reader.read(&mut buffer) {
                    Ok(count @ 1..) if sender.send(buffer[..count].to_vec()).is_ok() => {}
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self(BufReader::new(Patient { chunks, rest: Cursor::default(), patience })))
    }

    pub fn set_patience(&mut self, patience: Duration) {
        self.0.get_mut().patience = patience;
    }

    /// Without its line break.
    pub fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.0).take(LONGEST_MESSAGE).read_until(b'\n', &mut line)?;
        line.pop_if(|last| *last == b'\n').map(|_| line).ok_or(ErrorKind::UnexpectedEof.into())
    }

    /// The next number, with its JSON.
    pub fn receive(&mut self) -> io::Result<(u64, Vec<u8>)> {
        loop {
            let mut line = self.line()?;
            if line.is_empty() {
                continue;
            }
            let json = line.split_off(line.iter().position(|byte| *byte == b' ').unwrap_or(0));
            return Ok((serde_json::from_slice(&line).or(Err(ErrorKind::InvalidData))?, json));
        }
    }
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.fill_buf()?.is_empty() {
            match self.chunks.recv_timeout(self.patience) {
                Ok(chunk) => self.rest = Cursor::new(chunk),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.rest.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heartbeats_are_passed_over_and_silence_junk_and_half_a_line_are_errors() {
        let (reader, mut writer) = io::pipe().unwrap();
        let mut inbox = Inbox::new(reader, Duration::from_secs(60)).unwrap();
        writer.write_all(b"\n\n7 \"a b\"\njunk\n").unwrap();
        assert_eq!(inbox.receive().unwrap(), (7, b" \"a b\"".to_vec()));
        assert_eq!(inbox.receive().unwrap_err().kind(), ErrorKind::InvalidData);
        inbox.set_patience(Duration::from_millis(1));
        assert_eq!(inbox.receive().unwrap_err().kind(), ErrorKind::TimedOut);
        inbox.set_patience(Duration::from_secs(60));
        writer.write_all(b"8 1").unwrap();
        drop(writer);
        assert_eq!(inbox.receive().unwrap_err().kind(), ErrorKind::UnexpectedEof);
    }
}
