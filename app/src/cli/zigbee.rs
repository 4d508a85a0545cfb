//! `netwright ports`, `probe`, `form`, `pair` and `unpair`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use netwright_model::site::{Function, Host, Ieee};
use netwright_runtime::control::{Client, HomeError};
use netwright_runtime::pairing::{self, Forming, Paired, PairingError, Probed, Roster, Session, Stage};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::node::Name;
use super::{Ending, say};
use crate::analysis::Standing;

/// Once the network has closed, `pair` ends when nothing has been learned for so long.
const QUIET: Duration = Duration::from_secs(2);

/// A port is this machine's unless the command says otherwise, wherever the last deployment went.
#[derive(Args)]
struct Place {
    /// The gateway that has the ports, as ssh names it [default: this machine]
    #[arg(long)]
    host: Option<Host>,
    #[command(flatten)]
    node: Name,
}

#[derive(Args)]
pub struct Ports {
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Probe {
    /// A serial port, as `ports` lists it
    port: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Form {
    /// A serial port, as `ports` lists it
    port: PathBuf,
    /// From 11 to 26
    #[arg(long, default_value_t = 15)]
    channel: u8,
    /// Destroy the network that the stick holds, after saving it. Its devices must be paired again
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Pair {
    /// A serial port, as `ports` lists it
    port: PathBuf,
    /// How long devices may join. With 0, only those on the network are listed
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u8).range(..=i64::from(pairing::LONGEST_JOINING)))]
    seconds: u8,
    /// Print one JSON object, at the end
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Unpair {
    /// A serial port, as `ports` lists it
    port: PathBuf,
    /// The device's IEEE address, as `pair` lists it
    address: Ieee,
    #[command(flatten)]
    place: Place,
}

impl Place {
    fn client(&self) -> Result<Client, HomeError> {
        self.node.on(self.host.as_ref())
    }
}

impl Ports {
    pub fn run(self) -> Ending {
        let ports = pairing::ports(&self.place.client()?)?;
        let line = |port: &pairing::PortInfo| {
            let usb = port.usb_id.map(|[vendor, product]| format!("  USB {vendor:04X}:{product:04X}"));
            let product = port.product.as_ref().map(|name| format!("  {}", name.escape_debug()));
            format!("{}{}{}", port.path.display(), usb.unwrap_or_default(), product.unwrap_or_default())
        };
        match self.json {
            true => say(serde_json::to_string(&ports)?),
            false if ports.is_empty() => eprintln!("There are no serial ports."),
            false => ports.iter().map(line).for_each(say),
        }
        Ok(Standing::Holds)
    }
}

impl Probe {
    pub fn run(self) -> Ending {
        let probed = pairing::probe(&self.port, &self.place.client()?, &|| false)?;
        match &probed {
            _ if self.json => say(serde_json::to_string(&probed)?),
            Probed::Coordinator(coordinator) => say(coordinator),
            Probed::Reader(reader) => say(reader),
            Probed::Unknown => {
                say("Nothing answers. If it is an EM4100 reader, hold a card to it and probe again.")
            }
        }
        Ok(if probed == Probed::Unknown { Standing::Unknown } else { Standing::Holds })
    }
}

impl Form {
    pub fn run(self) -> Ending {
        let formed = match pairing::form(
            &self.port,
            &Forming { channel: self.channel, replaces: self.replace },
            &self.place.client()?,
        ) {
            Err(error @ PairingError::HoldsNetwork(_)) => {
                return Err(
                    format!("{error}: `netwright pair` adopts it, and `--replace` destroys it").into()
                );
            }
            formed => formed?,
        };
        formed.fate_of_old().into_iter().for_each(say);
        say(format!("Formed: {}", formed.coordinator));
        Ok(Standing::Holds)
    }
}

impl Pair {
    pub fn run(self) -> Ending {
        let session = Session::open(&self.port, &self.place.client()?)?;
        // So that the network is closed on the way out. A second signal ends the program at once.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_interrupted))?;
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))?;
        }
        let mut roster =
            if self.seconds > 0 { session.permit_joining(self.seconds)? } else { session.roster()? };
        let tell = |text: String| {
            if !self.json {
                say(text)
            }
        };
        let holder = if session.is_through_node() { ", held by the node" } else { "" };
        roster.coordinator.iter().for_each(|coordinator| tell(format!("{coordinator}{holder}")));
        if self.seconds > 0 {
            tell(format!("Devices may join for {} s. Put each in its pairing mode.", self.seconds));
        }
        let (mut shown, mut warned, mut changed) = (BTreeMap::new(), roster.warnings.clone(), Instant::now());
        loop {
            for device in roster.devices.iter().filter(|device| device.stage != Stage::Answering) {
                let text = describe(device);
                if shown.insert(device.address, text.clone()).as_ref() != Some(&text) {
                    tell(text);
                }
            }
            roster
                .warnings
                .iter()
                .filter(|it| !warned.contains(it))
                .for_each(|it| eprintln!("warning: {it}"));
            if let Some(trouble) = &roster.trouble {
                return Err(format!("{}: {trouble}", self.port.display()).into());
            }
            if is_interrupted.load(Ordering::Relaxed) || is_over(&roster) && changed.elapsed() >= QUIET {
                break;
            }
            let next = session.next_roster(&roster, QUIET / 8)?;
            if next.devices != roster.devices {
                changed = Instant::now();
            }
            warned = std::mem::replace(&mut roster, next).warnings;
        }
        if self.json {
            say(serde_json::json!({"coordinator": roster.coordinator, "devices": roster.devices}));
        } else if roster.devices.is_empty() {
            say("No devices were found.");
        }
        Ok(Standing::Holds)
    }
}

impl Unpair {
    pub fn run(self) -> Ending {
        let (session, address) = (Session::open(&self.port, &self.place.client()?)?, self.address);
        let mut roster = session.remove(address)?;
        if roster.stage_of(address) == Some(Stage::Leaving) {
            let seconds = pairing::LEAVE_WITHIN.as_secs();
            say(format!("{address} is told to leave. If it sleeps, press its button within {seconds} s."));
        }
        while roster.stage_of(address) == Some(Stage::Leaving) {
            roster = session.next_roster(&roster, QUIET)?;
        }
        if roster.stage_of(address) == Some(Stage::Left) {
            say(format!("{address} has left the network."));
            return Ok(Standing::Holds);
        }
        say(format!("{address} did not leave: it is asleep, out of reach, or not on this network."));
        Ok(Standing::Unknown)
    }
}

fn is_over(roster: &Roster) -> bool {
    roster.joining_seconds == 0 && roster.devices.iter().all(|device| device.stage != Stage::Answering)
}

/// With what a site file says for each role that it fits.
fn describe(device: &Paired) -> String {
    let names: String = device.maker.iter().chain(&device.model).map(|name| format!(" {name}")).collect();
    let remark = match device.stage {
        Stage::Asleep => " does not answer: press its button to wake it",
        Stage::Leaving => " has been told to leave",
        Stage::Left => " has left",
        _ if device.fits.is_empty() => " fits no role",
        _ => "",
    };
    let fit = |fit: &Function| format!("\n    {:<12} {}", format!("{:?}", fit.kind), fit.binding());
    let fits: String = device.fits.iter().filter(|_| device.stage != Stage::Left).map(fit).collect();
    format!("\n{}{names}{remark}{fits}", device.address)
}
