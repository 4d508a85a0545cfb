//! The node alone, which takes less memory than `netwright` does as a node.

use std::{error::Error, process::ExitCode};

use clap::{Parser, Subcommand};
use netwright_runtime::{
    control::{self, Home, Launcher, NODE_VERSION, ServiceAction},
    node,
};

#[derive(Parser)]
#[command(
    name = "netwright-node",
    version = NODE_VERSION,
    about = "Runs a Netwright node: it resumes its deployed design, or waits for one"
)]
struct Arguments {
    #[command(flatten)]
    options: node::Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Have systemd keep the node running
    #[command(subcommand)]
    Service(ServiceAction),
    /// Serve a `netwright` on another machine, over standard input and output
    #[command(hide = true)]
    Relay,
}

fn run(Arguments { options, command }: Arguments) -> Result<(), Box<dyn Error>> {
    match command {
        None => node::run(options)?,
        Some(Command::Relay) => control::relay(Home::of(options.node)?)?,
        Some(Command::Service(action)) => {
            let itself = Launcher { program: std::env::current_exe()?, arguments: &[] };
            println!("{}", action.perform_for(Home::of(options.node)?, &itself)?.trim_end());
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
