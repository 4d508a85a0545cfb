//! The engine that fires a program, the device drivers and their emulators, and the node.
