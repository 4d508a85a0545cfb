//! The command line.

mod bundled;
mod columns;
mod emulate;
mod evaluate;
mod export;
mod gateway;
mod node;
mod people;
mod progress;
mod protocol;
mod record;
mod records;
mod simulate;
mod status;
mod tags;
mod verify;
mod zigbee;

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::analysis::Standing;

/// Draw agents, verify their Petri net, and deploy it.
#[derive(Parser)]
#[command(name = "netwright", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 all is well; 1 a check, a scenario or the run has failed; 2 bad input or usage; 3 undecided or unconfirmed."
)]
struct Arguments {
    /// A design or a PNML net to open in the studio
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Check a design or a PNML net
    Verify(verify::Verify),
    /// Check a design or a net, and write a report (.html, .pdf, .md, .json, or .xml for JUnit)
    Report(verify::Report),
    /// Write the net (.pnml or .dot), a diagram (.svg or .png) or a matrix (.csv)
    Export(export::Export),
    /// Run a design's scenarios in virtual time
    Simulate(simulate::Simulate),
    /// Verify and simulate the combinations of behaviours that fit each policy, and rank them
    Evaluate(evaluate::Evaluate),
    /// List, show, keep and apply protocols
    #[command(subcommand)]
    Protocol(protocol::Protocol),
    /// Verify a design, and run it on a node
    Deploy(node::Deploy),
    /// Show what a node is doing
    Status(node::Status),
    /// Print a node's log
    Logs(node::Named),
    /// Print or export what happened on a node, and why
    Record(record::Record),
    /// Go back to the design that a node ran before, with today's cards and schedules
    Rollback(node::Named),
    /// Have systemd keep a node running
    Service(node::Service),
    /// Put the node's program on a gateway, and list or forget gateways
    #[command(subcommand)]
    Gateway(gateway::Gateway),
    /// Put a node's actuators in their safe states, and end its run
    Stop(node::Named),
    /// Send one of the running design's inputs, as its operator
    Send(node::Send),
    /// Answer a question that `status` shows
    Answer(node::Answer),
    /// Work one of a node's emulated devices
    Act(node::Act),
    /// List, add, revoke, reinstate, import and enrol a site's tags
    #[command(subcommand)]
    Tags(tags::Tags),
    /// List, set, remove and import the records in a site's tables
    #[command(subcommand)]
    Records(records::Records),
    /// Set up the page on which people answer, and list, show and revoke their links
    #[command(subcommand)]
    People(people::People),
    /// List the serial ports
    Ports(zigbee::Ports),
    /// Say what is on a port, changing nothing on it
    Probe(zigbee::Probe),
    /// Form a new ZigBee network on a stick
    Form(zigbee::Form),
    /// Let devices join a stick's network, and list the roles that each fits
    Pair(zigbee::Pair),
    /// Tell a device to leave a stick's network
    Unpair(zigbee::Unpair),
    /// Emulate a device on a pseudo-terminal, whose path is the first line printed
    #[command(subcommand)]
    Emulate(emulate::Emulate),
    /// Copy the samples, with their sites and scenarios, into a folder
    Samples(bundled::Samples),
    /// Print a shell's completion script
    Completions(bundled::Completions),
    /// Write the man pages into a folder
    Man(bundled::Man),
    #[command(hide = true)]
    Node(netwright_runtime::node::Options),
}

/// What a command ends with. An error is bad input or usage.
type Ending = Result<Standing, Box<dyn Error>>;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let ending = match arguments.command {
        None => open_studio(arguments.file),
        Some(Command::Verify(command)) => command.run(),
        Some(Command::Report(command)) => command.run(),
        Some(Command::Export(command)) => command.run(),
        Some(Command::Simulate(command)) => command.run(),
        Some(Command::Evaluate(command)) => command.run(),
        Some(Command::Protocol(command)) => command.run(),
        Some(Command::Send(command)) => command.run(),
        Some(Command::Answer(command)) => command.run(),
        Some(Command::Deploy(command)) => command.run(),
        Some(Command::Status(command)) => command.run(),
        Some(Command::Logs(node)) => node.logs(),
        Some(Command::Record(command)) => command.run(),
        Some(Command::Rollback(node)) => node.rollback(),
        Some(Command::Service(command)) => command.run(),
        Some(Command::Gateway(command)) => command.run(),
        Some(Command::Stop(node)) => node.stop(),
        Some(Command::Act(command)) => command.run(),
        Some(Command::Tags(command)) => command.run(),
        Some(Command::Records(command)) => command.run(),
        Some(Command::People(command)) => command.run(),
        Some(Command::Ports(command)) => command.run(),
        Some(Command::Probe(command)) => command.run(),
        Some(Command::Form(command)) => command.run(),
        Some(Command::Pair(command)) => command.run(),
        Some(Command::Unpair(command)) => command.run(),
        Some(Command::Emulate(command)) => command.run(),
        Some(Command::Samples(command)) => command.run(),
        Some(Command::Completions(command)) => command.run(),
        Some(Command::Man(command)) => command.run(),
        Some(Command::Node(options)) => node::serve(options),
    };
    ExitCode::from(match ending {
        Ok(Standing::Holds | Standing::Warning) => 0,
        Ok(Standing::Violated) => 1,
        Ok(Standing::Unknown) => 3,
        Err(error) => {
            eprintln!("error: {error}");
            2
        }
    })
}

fn open_studio(file: Option<PathBuf>) -> Ending {
    crate::studio::run(file)?;
    Ok(Standing::Holds)
}

/// Prints a line, and does not mind a reader such as `head` that has stopped listening.
fn say(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
