//! The node alone, for a machine that needs no studio.

use std::process::ExitCode;

use clap::Parser;
use netwright_runtime::node;

#[derive(Parser)]
#[command(
    name = "netwright-node",
    version,
    about = "Runs a Netwright node: it resumes its deployed design, or waits for one"
)]
struct Arguments {
    #[command(flatten)]
    options: node::Options,
}

fn main() -> ExitCode {
    match node::run(Arguments::parse().options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
