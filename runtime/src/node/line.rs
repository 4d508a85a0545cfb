//! One serial port and its driver, on a thread of their own so that no device waits for another.

use std::{
    io::{self, ErrorKind, Read, Write},
    path::PathBuf,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use mio::Waker;
use serialport::{ClearBuffer, SerialPort};

use super::{
    freshness::Moment,
    pins,
    port::{Occupant, Port},
    usb::Identity,
};
use crate::{
    backoff::Backoff,
    driver::{Driver, Event, Order, Signal, earliest, expire},
    os::NativePort,
    sleeper::Sleeper,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const WRITE_WITHIN: Duration = Duration::from_secs(1);
/// A port that never falls silent still leaves time for orders.
const READS_IN_A_TURN: usize = 16;

/// Waking costs more than a report does. While reports come faster than this, they go in batches.
/// Any longer, and an EZSP stick would spend its time waiting for acknowledgements.
const NAP: Duration = Duration::from_millis(20);
/// The longest that such a report waits to be passed on.
const HOLD: Duration = Duration::from_millis(60);

/// Events, each with the earliest moment at which it can have happened.
pub type Batch = Vec<(Event, Moment)>;

enum Instruction {
    Order(Order),
    /// Use these settings, which name the same device. A closed port is tried again at once,
    /// and looks for this USB device rather than one that it opened in vain.
    Use(Port, Option<Identity>),
    Close,
}

/// Dropping it closes the port.
pub struct Line {
    instructions: Sender<Instruction>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

impl Line {
    /// `report` hears `Up` or `Down` after every attempt to open the port.
    pub fn start(port: Port, report: impl Fn(Event) + Send + 'static) -> io::Result<Self> {
        let driver = port.protocol.driver();
        Self::with_driver(port, driver, report)
    }

    pub fn with_driver(
        port: Port,
        driver: Box<dyn Driver>,
        report: impl Fn(Event) + Send + 'static,
    ) -> io::Result<Self> {
        let each = move |batch: Batch| batch.into_iter().for_each(|(event, _)| report(event));
        Self::for_occupant(port, driver, Occupant::default(), each)
    }

    pub fn for_occupant(
        port: Port,
        driver: Box<dyn Driver>,
        occupant: Occupant,
        report: impl Fn(Batch) + Send + 'static,
    ) -> io::Result<Self> {
        let (sleeper, waker) = Sleeper::new()?;
        let (instructions, inbox) = mpsc::channel();
        let pauses = Backoff::up_to(LONGEST_PAUSE);
        let worker = Worker {
            port,
            driver,
            occupant,
            device: PathBuf::new(),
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

    pub fn use_port(&self, port: Port, usb: Option<Identity>) {
        self.instruct(Instruction::Use(port, usb));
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
    occupant: Occupant,
    /// The one that was last opened.
    device: PathBuf,
    serial: Option<NativePort>,
    reopen_at: Option<Instant>,
    pauses: Backoff,
    sleeper: Sleeper,
    /// When the port last had nothing more to read.
    dry_at: Moment,
    /// Reports that came soon after others, and wait until `pass_at` to be passed on together.
    held: Batch,
    pass_at: Instant,
    report: R,
}

impl<R: Fn(Batch)> Worker<R> {
    fn run(mut self, inbox: &Receiver<Instruction>) {
        let mut nap = Duration::ZERO;
        loop {
            // Orders come first, so that no reply from the port sends a superseded command.
            match inbox.recv_timeout(std::mem::take(&mut nap)) {
                Ok(Instruction::Order(order)) => self.driver.order(order, Instant::now()),
                Ok(Instruction::Use(port, usb)) => self.adopt(port, usb),
                Ok(Instruction::Close) | Err(RecvTimeoutError::Disconnected) => return self.close(),
                Err(RecvTimeoutError::Timeout) if !self.turn() => {}
                Err(RecvTimeoutError::Timeout) if !self.held.is_empty() && self.driver.only_listens() => {
                    nap = self.pass_at.saturating_duration_since(Instant::now()).min(NAP);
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
        while let Some(mut event) = self.driver.poll_event() {
            if let Event::Coordinator(coordinator) = &event
                && let Err(reason) = self.occupant.confirm(coordinator.address)
            {
                event = Event::Down(reason);
            }
            match event {
                Event::Up if self.serial.is_none() => continue,
                Event::Up => {
                    self.pauses.reset();
                    self.held.push((Event::Occupied(self.occupant.clone(), self.device.clone()), since));
                }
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
        (self.report)(std::mem::take(&mut self.held));
        self.pass_at = Instant::now() + HOLD;
    }

    fn open(&mut self) {
        self.dry_at = Moment::now();
        let opened = self.port.open(&mut self.occupant);
        let watched = |opened: (NativePort, PathBuf)| {
            self.sleeper.watch(&opened.0).map(|()| opened).map_err(|error| error.to_string())
        };
        match opened.and_then(watched) {
            Ok((serial, device)) => {
                (self.serial, self.device) = (Some(serial), device);
                self.driver.opened(Instant::now());
            }
            Err(reason) => {
                self.pause();
                self.pass_on(Event::Down(reason), self.dry_at);
            }
        }
    }

    fn exchange(&mut self) -> io::Result<bool> {
        let Some(serial) = &mut self.serial else {
            self.driver.wake(Instant::now());
            return Ok(true);
        };
        let (mut buffer, mut is_dry) = ([0; 512], false);
        serial.set_timeout(Duration::ZERO)?;
        for number in 0..READS_IN_A_TURN {
            match serial.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::BrokenPipe.into()),
                Ok(count) => {
                    self.driver.receive(&buffer[..count], Instant::now());
                    // After a full read the system may be holding back more.
                    if number == 0 && count < buffer.len() {
                        is_dry = true;
                        break;
                    }
                }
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
                Signal::Pins { dtr, rts } => pins::work(serial, &self.port, dtr, rts),
            }
        }
        Ok(is_dry)
    }

    fn adopt(&mut self, port: Port, usb: Option<Identity>) {
        if self.serial.is_none() {
            self.occupant.usb = usb;
        }
        if port.pins != self.port.pins {
            self.close();
        }
        if port.protocol != self.port.protocol {
            self.close();
            self.driver = port.protocol.driver();
        }
        self.port = port;
        if self.serial.is_none() {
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
