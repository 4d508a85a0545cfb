//! `netwright emulate`: one device on a pseudo-terminal, worked by lines on standard input.

use std::error::Error;
use std::io::BufRead;
use std::time::Duration;
use std::{io, thread};

use clap::Subcommand;
use netwright_runtime::driver::em4100::Framing;
use netwright_runtime::emulator::{Pty, Reader, Stick};

use super::{Ending, say};

#[derive(Subcommand)]
pub enum Emulate {
    /// A 125 kHz reader. Type `show ID` to show it a card
    Em4100 {
        #[arg(long, value_enum, default_value_t)]
        framing: Framing,
    },
    /// A Z-Stack stick with a lock and a contact. Type `open`, `close`, `silence`, `answer` or `reset`
    Znp,
}

type Obeyed = Result<(), Box<dyn Error>>;

impl Emulate {
    pub fn run(self) -> Ending {
        match self {
            Self::Em4100 { framing } => reader(framing),
            Self::Znp => stick(),
        }
    }
}

fn reader(framing: Framing) -> Ending {
    let pty = Pty::start(Reader::new(framing))?;
    say(pty.path().display());
    obey(|line| {
        let tag =
            line.strip_prefix("show ").ok_or("type `show` and a card's id, such as 1F00644BB6")?.parse()?;
        Ok(pty.with(|reader, now| reader.show(&tag, now))?)
    })
}

fn stick() -> Ending {
    let mut stick = Stick::with_network();
    let (lock, contact) = (stick.add_lock(), stick.add_contact());
    let pty = Pty::start(stick)?;
    say(format!("{}\nlock: {lock}\ncontact: {contact}", pty.path().display()));
    thread::scope(|scope| {
        scope.spawn(|| {
            loop {
                pty.wait_for(Duration::MAX, Stick::take_received).into_iter().for_each(say);
            }
        });
        obey(|line| {
            pty.with(|stick, _| {
                match line {
                    "open" | "close" => stick.set_door(contact.ieee, line == "open")?,
                    "silence" | "answer" => stick.set_answering(lock.ieee, line == "answer")?,
                    "reset" => stick.reset(),
                    _ => return Err(
                        "type `open` or `close` for the door, `silence` or `answer` for the lock, or `reset`"
                            .into(),
                    ),
                }
                Ok(())
            })
        })
    })
}

/// The device stays plugged in after the input ends, as it does in the background of a script.
fn obey(act: impl Fn(&str) -> Obeyed) -> ! {
    for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let Some(Err(error)) = Some(line.trim()).filter(|line| !line.is_empty()).map(&act) {
            eprintln!("error: {error}");
        }
    }
    loop {
        thread::park();
    }
}
