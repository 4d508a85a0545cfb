//! Designs and their files, the label language, the compiler, and Petri nets.

pub mod addressee;
mod compile;
pub mod completion;
pub mod contest_formulas;
pub mod design;
pub mod device;
pub mod experiment;
pub mod expr;
pub mod formula;
pub mod id;
pub mod label;
pub mod net;
pub mod pnml;
pub mod probe;
pub mod problem;
pub mod program;
pub mod protocol;
pub mod rdf;
mod resolve;
pub mod ron_file;
pub mod scenario;
pub mod site;
pub mod tag;
pub mod text_file;
pub mod value;
pub mod words;
mod xml;

pub use compile::{compile, compile_for};
