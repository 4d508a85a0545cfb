//! The studio, as a designer uses it.
#![cfg(test)]

mod drawing;
mod files;
mod running;
mod window;
