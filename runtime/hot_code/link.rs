//! Linux maps a program's code 64 kB at a time, so a node is as large in memory as its work is scattered.
//! `order.ld`, which `list` writes, puts the functions that every node runs side by side. Names in it that
//! no longer exist do no harm.

use std::{env::var, process::Command};

const PACKS_RELOCATIONS_SINCE: u32 = 36;

pub fn put_first_in(binary: &str) {
    let order = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/hot_code/order.ld");
    println!("cargo::rerun-if-changed={order}");
    let has = |name, text| var(name).is_ok_and(|it| it.contains(text));
    // Not every linker reads such a script.
    let is_usual_linker = !has("CARGO_ENCODED_RUSTFLAGS", "link");
    if has("PROFILE", "release") && has("CARGO_CFG_TARGET_OS", "linux") && is_usual_linker {
        println!("cargo::rustc-link-arg-bin={binary}=-T{order}");
        if var("HOST") == var("TARGET") && glibc_minor() >= Some(PACKS_RELOCATIONS_SINCE) {
            // Unpacked they are 600 kB, all of which a start reads.
            println!("cargo::rustc-link-arg-bin={binary}=-Wl,-z,pack-relative-relocs");
        }
    }
}

fn glibc_minor() -> Option<u32> {
    let version = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    String::from_utf8_lossy(&version).trim().strip_prefix("glibc 2.")?.parse().ok()
}
