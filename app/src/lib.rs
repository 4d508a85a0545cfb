//! The studio, the command line, reports and deployment.

pub mod diagram;
