//! `netwright emulate`: one device on a pseudo-terminal, worked by lines on standard input.

use std::error::Error;
use std::io::BufRead;
use std::time::Duration;
use std::{io, thread};

use clap::{Args, Parser, Subcommand};
use netwright_model::device::DeviceKind;
use netwright_model::site::Function;
use netwright_model::tag::TagId;
use netwright_runtime::control::Stimulus;
use netwright_runtime::driver::em4100::Framing;
use netwright_runtime::driver::r200::Dialect;
use netwright_runtime::emulator::{Glitch, Make, Mishap, Model, Pty, Quirks, Reader, Stick};

use super::{Ending, say};

#[derive(Subcommand)]
pub enum Emulate {
    /// A 125 kHz reader. Type `show ID` to show it a card, or `help`
    Em4100 {
        /// How it frames an id
        #[arg(long, value_enum, default_value_t)]
        framing: Framing,
    },
    /// A 13.56 MHz reader. Type `show ID` to show it a card, or `help`
    Pn532,
    /// A UHF reader. Type `show ID` to show it a tag, or `help`
    R200 {
        /// How it frames its messages
        #[arg(long, value_enum, default_value_t)]
        dialect: Dialect,
    },
    /// A Z-Stack stick with ZigBee devices. Type `help` for what can be done to them
    Znp(Network),
    /// A Silicon Labs stick with ZigBee devices. Type `help` for what can be done to them
    Ezsp {
        /// Its version of EZSP
        #[arg(long, default_value_t = 13, value_parser = clap::value_parser!(u8).range(4..=19))]
        version: u8,
        #[command(flatten)]
        network: Network,
    },
}

#[derive(Args)]
pub struct Network {
    /// The stick holds no network, and the devices wait to join one
    #[arg(long)]
    blank: bool,
    /// Their kinds, such as dimmer, smoke or temperature
    #[arg(long, value_name = "KINDS", value_delimiter = ',', default_value = "lock,contact", value_parser = kind)]
    devices: Vec<DeviceKind>,
}

#[derive(Parser)]
#[command(multicall = true, disable_help_flag = true)]
enum Typed {
    #[command(flatten)]
    Stick(Mishap),
    /// A new device waits to join
    Join {
        #[arg(value_parser = kind)]
        kind: DeviceKind,
        /// It answers only for a moment after it has spoken
        #[arg(long)]
        sleeps: bool,
    },
    /// Wake a sleeping device
    Wake,
    /// A device leaves the network
    Leave,
    #[command(flatten)]
    Device(Stimulus),
}

#[derive(Parser)]
#[command(multicall = true, disable_help_flag = true)]
enum AtReader {
    /// Hold a tag to it for a moment
    Show { tag: TagId },
    /// Leave a tag on it
    Hold { tag: TagId },
    /// Take away one tag that is held, or all
    Remove { tag: Option<TagId> },
    #[command(flatten)]
    Glitch(Glitch),
}

/// `None` once help has been printed.
fn understand<'a, T: Parser>(words: impl Iterator<Item = &'a str>) -> Result<Option<T>, Box<dyn Error>> {
    match T::try_parse_from(words) {
        Ok(typed) => Ok(Some(typed)),
        Err(help) if !help.use_stderr() => Ok(help.print().map(|()| None)?),
        Err(error) => Err(error.to_string().trim().trim_start_matches("error: ").into()),
    }
}

fn name(kind: DeviceKind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn kind(text: &str) -> Result<DeviceKind, String> {
    let kinds = DeviceKind::ALL.into_iter().filter(|kind| *kind != DeviceKind::TagReader);
    let known = || format!("the kinds are {}", kinds.clone().map(name).collect::<Vec<_>>().join(", "));
    kinds.clone().find(|kind| name(*kind).eq_ignore_ascii_case(text)).ok_or_else(known)
}

type Obeyed = Result<(), Box<dyn Error>>;

impl Emulate {
    pub fn run(self) -> Ending {
        match self {
            Self::Em4100 { framing } => reader(Model::Em4100(framing)),
            Self::Pn532 => reader(Model::Pn532),
            Self::R200 { dialect } => reader(Model::R200(dialect)),
            Self::Znp(network) => stick(Make::Znp, network),
            Self::Ezsp { version, network } => stick(Make::Ezsp(version), network),
        }
    }
}

fn reader(model: Model) -> Ending {
    let pty = Pty::start(Reader::new(model))?;
    say(pty.path().display());
    obey(|line| {
        let Some(typed) = understand(line.splitn(2, ' '))? else { return Ok(()) };
        Ok(pty.with(|reader, now| match typed {
            AtReader::Show { tag } => reader.show(&tag, now),
            AtReader::Hold { tag } => reader.hold(&tag, now),
            AtReader::Remove { tag } => {
                reader.remove(tag.as_ref());
                Ok(())
            }
            AtReader::Glitch(glitch) => reader.suffer(glitch, now),
        })?)
    })
}

fn introduce(device: &Function) {
    say(format!("{}: {}", name(device.kind), device.address));
}

fn stick(make: Make, network: Network) -> Ending {
    let mut stick = Stick::new(make, !network.blank);
    let mut devices: Vec<_> =
        network.devices.iter().map(|&kind| stick.add(kind, Quirks::default())).collect();
    let pty = Pty::start(stick)?;
    say(pty.path().display());
    devices.iter().for_each(introduce);
    thread::scope(|scope| {
        scope.spawn(|| {
            loop {
                pty.wait_for(Duration::MAX, Stick::take_received).into_iter().for_each(say);
            }
        });
        obey(|line| pty.with(|stick, _| work(stick, &mut devices, line)))
    })
}

/// A line may begin with a kind. It is for the newest device of that kind, or else the first that it suits.
fn work(stick: &mut Stick, devices: &mut Vec<Function>, line: &str) -> Obeyed {
    let mut words = line.split_whitespace().peekable();
    let named = words.next_if(|word| kind(word).is_ok()).map(kind).transpose()?;
    let Some(typed) = understand(words)? else { return Ok(()) };
    let act = |stick: &mut Stick, device: &Function| match &typed {
        Typed::Device(stimulus) => stick.stimulate(device.address.ieee, stimulus),
        Typed::Leave => stick.dismiss(device.address.ieee),
        _ => stick.nudge(device.address.ieee),
    };
    match (&typed, named) {
        (Typed::Stick(mishap), _) => stick.suffer(*mishap),
        (&Typed::Join { kind, sleeps }, _) => {
            let device = stick.offer(kind, Quirks { sleeps, ..Quirks::default() });
            introduce(&device);
            devices.push(device);
        }
        (_, Some(kind)) => {
            act(stick, devices.iter().rfind(|it| it.kind == kind).ok_or("there is no such device")?)?
        }
        (_, None) => {
            devices.iter().find_map(|device| act(stick, device).ok()).ok_or("that suits no device here")?
        }
    }
    Ok(())
}

/// The device stays plugged in after the input ends, as it does in the background of a script.
fn obey(mut act: impl FnMut(&str) -> Obeyed) -> ! {
    for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let Some(Err(error)) = Some(line.trim()).filter(|line| !line.is_empty()).map(&mut act) {
            eprintln!("error: {error}");
        }
    }
    loop {
        thread::park();
    }
}
