//! The studio, as a designer uses it.
#![cfg(test)]

mod care;
mod checking;
mod diagrams;
mod drawing;
mod evaluating;
mod files;
mod hardware;
mod keeping;
mod knowledge;
mod language;
mod manners;
mod nets;
mod newcomer;
mod people;
mod pictures;
mod playing;
mod random;
mod reasoners;
mod replaying;
mod roles;
mod running;
mod window;
