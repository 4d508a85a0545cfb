//! What comes with the program, however it was installed: samples, completions and man pages.

use std::path::PathBuf;

use clap::{Args, Command, CommandFactory, Subcommand};
use clap_complete::Shell;
use netwright_model::text_file::Cause;
use netwright_runtime::{control::ServiceAction, node};

use super::{Arguments, Ending, say};
use crate::analysis::Standing;
use crate::samples;

#[derive(Args)]
pub struct Samples {
    /// Files that it has already stay as they are
    #[arg(default_value = "samples")]
    folder: PathBuf,
}

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read it
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// Such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Samples {
    pub fn run(self) -> Ending {
        let kept = samples::copy_all(&self.folder)?;
        say(format!("The samples are in {}, and README.md there lists them.", self.folder.display()));
        if kept > 0 {
            say(format!(
                "Files that were there already, or go with a design that differs, stay as they were: {kept}."
            ));
        }
        Ok(Standing::Holds)
    }
}

impl Completions {
    pub fn run(self) -> Ending {
        let mut command = match self.shell {
            // Its script would take a command's name for the optional file, and complete nothing after it.
            Shell::Zsh => super::Command::augment_subcommands(Command::new("netwright")),
            _ => Arguments::command(),
        };
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "netwright", &mut script);
        say(String::from_utf8(script)?.trim_end());
        Ok(Standing::Holds)
    }
}

impl Man {
    pub fn run(self) -> Ending {
        let service = ServiceAction::augment_subcommands(Command::new("service"))
            .about("Have systemd keep the node running");
        let node = node::Options::augment_args(Command::new("netwright-node")).subcommand(service);
        let write = || {
            std::fs::create_dir_all(&self.folder)?;
            clap_mangen::generate_to(Arguments::command(), &self.folder)?;
            clap_mangen::generate_to(node, &self.folder)
        };
        write().map_err(|error| Cause::Io(error).in_file(&self.folder))?;
        Ok(Standing::Holds)
    }
}
