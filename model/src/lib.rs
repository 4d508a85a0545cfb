//! Designs and their files, the label language, the compiler, and Petri nets.

pub mod design;
pub mod device;
pub mod id;
pub mod net;
pub mod tag;
