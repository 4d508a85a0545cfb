//! Designs and their files, the label language, the compiler, and Petri nets.

mod compile;
pub mod design;
pub mod device;
pub mod expr;
pub mod formula;
pub mod id;
pub mod label;
pub mod net;
pub mod pnml;
pub mod problem;
pub mod program;
mod resolve;
pub mod ron_file;
pub mod site;
pub mod tag;
pub mod text_file;
pub mod value;

pub use compile::compile;
