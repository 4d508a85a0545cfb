//! Designs and their files, the label language, the compiler, and Petri nets.

pub mod design;
pub mod device;
pub mod id;
pub mod net;
pub mod site;
pub mod tag;
pub mod expr;
pub mod formula;
pub mod label;
pub mod pnml;
pub mod problem;
pub mod program;
pub mod ron_file;
pub mod text_file;
pub mod value;
mod compile;
mod resolve;

pub use compile::compile;
