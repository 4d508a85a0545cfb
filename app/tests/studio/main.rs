//! The studio, as a designer uses it.
#![cfg(test)]

mod checking;
mod drawing;
mod files;
mod language;
mod manners;
mod nets;
mod pictures;
mod playing;
mod random;
mod running;
mod window;
