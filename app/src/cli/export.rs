//! `netwright export`.

use std::path::PathBuf;

use clap::Args;

use super::Ending;
use crate::analysis::{Standing, Subject};
use crate::{export, output};

#[derive(Args)]
pub struct Export {
    /// A design (.ron) or a net (.pnml)
    file: PathBuf,
    /// The file to write; its ending chooses the format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Export {
    pub fn run(self) -> Ending {
        let render = output::choose(&self.output, &self.file, export::FORMATS)?;
        output::write(&self.output, render(&Subject::open(&self.file)?))?;
        Ok(Standing::Holds)
    }
}
