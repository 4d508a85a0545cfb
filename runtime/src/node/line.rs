//! One serial port and its driver, on a thread of their own so that no device waits for another.

use std::{
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use mio::Waker;
use netwright_model::site::{Location, Reader};
use serialport::{ClearBuffer, SerialPort, TTYPort};

use super::{
    freshness::Moment,
    usb::{Identity, ports},
};
use crate::{
    backoff::Backoff,
    driver::{Driver, Event, Order, Signal, coordinator, earliest, expire, reader, zigbee::Network},
    sleeper::Sleeper,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const WRITE_WITHIN: Duration = Duration::from_secs(1);
/// A port that never falls silent still leaves time for orders.
const READS_IN_A_TURN: usize = 16;

/// Waking costs more than a report does. While reports come faster than this, they go in batches.
/// Any longer, and an EZSP stick would spend its time waiting for acknowledgements.
const NAP: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Reader(Reader),
    /// Of either make.
    Coordinator,
}

impl Protocol {
    /// Whatever its settings.
    pub fn noun(self) -> String {
        match self {
            Self::Reader(reader) => format!("{} reader", reader.kind()),
            Self::Coordinator => "coordinator".to_owned(),
        }
    }

    fn driver(self) -> Box<dyn Driver> {
        match self {
            Self::Reader(reader) => Box::new(reader::Reader::new(reader)),
            Self::Coordinator => Box::new(Network::default()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub path: PathBuf,
    pub baud: u32,
    pub protocol: Protocol,
}

impl Port {
    pub fn of(location: &Location) -> Self {
        match location {
            Location::Reader { port, reader } => Self::of_reader(port, *reader),
            Location::Zigbee { port, .. } => Self::of_coordinator(port),
        }
    }

    pub fn of_reader(path: &Path, reader: Reader) -> Self {
        Self { path: path.to_owned(), baud: reader.baud(), protocol: Protocol::Reader(reader) }
    }

    pub fn of_coordinator(path: &Path) -> Self {
        Self { path: path.to_owned(), baud: coordinator::BAUD, protocol: Protocol::Coordinator }
    }

    /// Whether both paths lead to one device, as a link in /dev/serial/by-id and its target do.
    pub fn is_same_device(&self, other: &Self) -> bool {
        let target = |port: &Self| port.path.canonicalize().unwrap_or_else(|_| port.path.clone());
        target(self) == target(other)
    }

    fn open(&self) -> Result<TTYPort, String> {
        let open = || {
            // A Parallax reader reads only while DTR is on.
            let serial =
                serialport::new(self.path.to_string_lossy(), self.baud).dtr_on_open(true).open_native()?;
            // A card that was shown while nobody listened must not open the door now.
            serial.clear(ClearBuffer::Input)?;
            if self.path.canonicalize()?.starts_with("/dev/pts") {
                // A pseudo-terminal would stay closed to others after this process was killed.
                // Dropping a clone lifts that, and leaves the advisory lock, which ends with it.
                drop(serial.try_clone_native()?);
            }
            Ok(serial)
        };
        open().map_err(|error: serialport::Error| self.explain(&error))
    }

    fn explain(&self, error: &serialport::Error) -> String {
        use serialport::ErrorKind::{Io, NoDevice};
        match error.kind() {
            Io(ErrorKind::NotFound) => "there is no such port: is the device plugged in?".to_owned(),
            Io(ErrorKind::PermissionDenied) => {
                let group = self.group().map_or("that owns the port".to_owned(), |name| format!("`{name}`"));
                format!("permission denied: join the group {group}, then log in again")
            }
            NoDevice => "the port is in use, perhaps by another node, Zigbee2MQTT or ModemManager".to_owned(),
            _ => format!("it cannot be opened as a serial port: {error}"),
        }
    }

    fn group(&self) -> Option<String> {
        let id = std::os::unix::fs::MetadataExt::gid(&self.path.metadata().ok()?);
        Some(nix::unistd::Group::from_gid(id.into()).ok()??.name)
    }
}

enum Instruction {
    Order(Order),
    /// Use these settings, which name the same device. A closed port is tried again at once.
    Use(Port),
    Close,
}

/// Dropping it closes the port.
pub struct Line {
    instructions: Sender<Instruction>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

impl Line {
    /// `report` hears `Up` or `Down` after every attempt to open the port, and with each event the
    /// earliest moment at which it can have happened.
    pub fn start(port: Port, report: impl Fn(Event, Moment) + Send + 'static) -> io::Result<Self> {
        let driver = port.protocol.driver();
        Self::with_driver(port, driver, report)
    }

    pub fn with_driver(
        port: Port,
        driver: Box<dyn Driver>,
        report: impl Fn(Event, Moment) + Send + 'static,
    ) -> io::Result<Self> {
        let (sleeper, waker) = Sleeper::new()?;
        let (instructions, inbox) = mpsc::channel();
        let pauses = Backoff::up_to(LONGEST_PAUSE);
        let worker = Worker {
            port,
            driver,
            identity: None,
            serial: None,
            reopen_at: Some(Instant::now()),
            pauses,
            sleeper,
            dry_at: Moment::now(),
            held: Vec::new(),
            pass_at: Instant::now(),
            report,
        };
        let thread = thread::Builder::new().name("line".to_owned()).spawn(move || worker.run(&inbox))?;
        Ok(Self { instructions, waker, thread: Some(thread) })
    }

    pub fn order(&self, order: Order) {
        self.instruct(Instruction::Order(order));
    }

    pub fn use_port(&self, port: Port) {
        self.instruct(Instruction::Use(port));
    }

    fn instruct(&self, instruction: Instruction) {
        let _ = self.instructions.send(instruction);
        let _ = self.waker.wake();
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.instruct(Instruction::Close);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Worker<R> {
    port: Port,
    driver: Box<dyn Driver>,
    /// Of the USB device that was on the port. From then on it is looked for, and not the path.
    identity: Option<Identity>,
    serial: Option<TTYPort>,
    reopen_at: Option<Instant>,
    pauses: Backoff,
    sleeper: Sleeper,
    /// When the port last had nothing more to read.
    dry_at: Moment,
    /// Reports that came soon after others, and wait until `pass_at` to be passed on together.
    held: Vec<(Event, Moment)>,
    pass_at: Instant,
    report: R,
}

impl<R: Fn(Event, Moment)> Worker<R> {
    fn run(mut self, inbox: &Receiver<Instruction>) {
        let mut nap = Duration::ZERO;
        loop {
            // Orders come first, so that no reply from the port sends a superseded command.
            match inbox.recv_timeout(std::mem::take(&mut nap)) {
                Ok(Instruction::Order(order)) => self.driver.order(order, Instant::now()),
                Ok(Instruction::Use(port)) => self.adopt(port),
                Ok(Instruction::Close) | Err(RecvTimeoutError::Disconnected) => return self.close(),
                Err(RecvTimeoutError::Timeout) if !self.turn() => {}
                Err(RecvTimeoutError::Timeout) if !self.held.is_empty() && self.driver.only_listens() => {
                    nap = self.pass_at.saturating_duration_since(Instant::now());
                }
                Err(RecvTimeoutError::Timeout) => {
                    let look = self.serial.as_ref().map(|_| self.dry_at.next_look());
                    let pass = self.held.first().map(|_| self.pass_at);
                    self.sleeper.sleep(earliest([self.driver.deadline(), self.reopen_at, look, pass]));
                }
            }
        }
    }

    /// Says whether the port has been read dry.
    fn turn(&mut self) -> bool {
        if expire(&mut self.reopen_at, Instant::now()) {
            self.open();
        }
        let (since, looked, exchanged) = (self.dry_at, Moment::now(), self.exchange());
        if let Ok(true) = exchanged {
            self.dry_at = looked;
        }
        while let Some(event) = self.driver.poll_event() {
            match event {
                Event::Up => self.pauses.reset(),
                Event::Down(_) => self.pause(),
                _ => {}
            }
            self.pass_on(event, since);
        }
        if !self.held.is_empty() && self.pass_at <= Instant::now() {
            self.pass_held();
        }
        exchanged.unwrap_or_else(|error| {
            self.pause();
            self.pass_on(Event::Down(format!("the port was lost: {error}")), since);
            false
        })
    }

    /// Only a report may wait, and nothing overtakes it.
    fn pass_on(&mut self, event: Event, since: Moment) {
        let may_wait = matches!(event, Event::Reported(..) | Event::Measured(..));
        self.held.push((event, since));
        if !may_wait {
            self.pass_held();
        }
    }

    fn pass_held(&mut self) {
        self.held.drain(..).for_each(|(event, since)| (self.report)(event, since));
        self.pass_at = Instant::now() + NAP;
    }

    fn open(&mut self) {
        self.dry_at = Moment::now();
        let opened = self.find_and_open();
        let watched =
            |serial: TTYPort| self.sleeper.watch(&serial).map(|()| serial).map_err(|error| error.to_string());
        match opened.and_then(watched) {
            Ok(serial) => {
                self.serial = Some(serial);
                self.driver.opened(Instant::now());
            }
            Err(reason) => {
                self.pause();
                self.pass_on(Event::Down(reason), self.dry_at);
            }
        }
    }

    fn find_and_open(&mut self) -> Result<TTYPort, String> {
        if let Some(identity) = &self.identity {
            let path = identity
                .find(&ports())
                .ok_or("the USB device that was on it is gone: is it plugged in?")?
                .to_owned();
            return Port { path, ..self.port.clone() }.open();
        }
        let serial = self.port.open()?;
        let device = self.port.path.canonicalize().ok().filter(|device| !device.starts_with("/dev/pts"));
        self.identity = device.and_then(|device| Identity::of(&device, &ports()));
        Ok(serial)
    }

    fn exchange(&mut self) -> io::Result<bool> {
        let Some(serial) = &mut self.serial else {
            self.driver.wake(Instant::now());
            return Ok(true);
        };
        let (mut buffer, mut is_dry) = ([0; 512], false);
        serial.set_timeout(Duration::ZERO)?;
        for _ in 0..READS_IN_A_TURN {
            match serial.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::BrokenPipe.into()),
                Ok(count) => self.driver.receive(&buffer[..count], Instant::now()),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::TimedOut => {
                    is_dry = true;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        self.driver.wake(Instant::now());
        serial.set_timeout(WRITE_WITHIN)?;
        while let Some(signal) = self.driver.poll_signal() {
            match signal {
                Signal::Bytes(bytes) => serial.write_all(&bytes)?,
                // A port that cannot have this speed has no stick that does.
                Signal::Baud(baud) => drop(serial.set_baud_rate(baud)),
                // Not every port has these pins.
                Signal::Pins { dtr, rts } => {
                    drop((serial.write_data_terminal_ready(dtr), serial.write_request_to_send(rts)));
                }
            }
        }
        Ok(is_dry)
    }

    fn adopt(&mut self, port: Port) {
        if port.protocol != self.port.protocol {
            self.close();
            self.driver = port.protocol.driver();
        }
        self.port = port;
        if self.serial.is_none() {
            // A deployment may be there to replace the device.
            self.identity = None;
            self.reopen_at = Some(Instant::now());
        }
    }

    fn pause(&mut self) {
        self.close();
        self.reopen_at = Some(Instant::now() + self.pauses.pause());
    }

    fn close(&mut self) {
        if let Some(serial) = self.serial.take() {
            // Closing waits for unsent bytes, which a stuck device never takes.
            let _ = serial.clear(ClearBuffer::Output);
        }
        self.driver.closed();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_port_names_the_group_that_owns_it() {
        let port = Port::of_reader(Path::new("/dev/null"), Reader::Pn532);
        let denied = serialport::Error::new(serialport::ErrorKind::Io(ErrorKind::PermissionDenied), "");
        assert!(port.explain(&denied).contains(&format!("join the group `{}`", port.group().unwrap())));
    }
}
