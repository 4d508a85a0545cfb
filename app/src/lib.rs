//! The studio, the command line, reports and deployment.

pub mod analysis;
pub mod cli;
pub mod deploy;
pub mod diagram;
pub mod evaluation;
pub mod export;
pub mod output;
pub mod people;
pub mod record;
pub mod records;
pub mod report;
mod samples;
pub mod site_file;
pub mod spreadsheet;
pub mod studio;
pub mod tags;
