//! The node alone, which takes less memory than `netwright` does as a node.

use std::{error::Error, process::ExitCode};

use clap::{Parser, Subcommand};
use netwright_runtime::{
    control::{Client, Home, Launcher, NODE_VERSION, ServiceAction},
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
}

fn run(Arguments { options, command }: Arguments) -> Result<(), Box<dyn Error>> {
    match command {
        None => node::run(options)?,
        Some(Command::Service(action)) => {
            let itself = Launcher { program: std::env::current_exe()?, arguments: &[] };
            println!("{}", action.perform(&Client::new(Home::of(options.node)?), &itself)?.trim_end());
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
