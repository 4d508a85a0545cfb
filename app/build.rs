#[path = "../runtime/hot_code/link.rs"]
mod hot_code;

fn main() {
    // A new sample must get into the program, too.
    println!("cargo::rerun-if-changed=../samples");
    hot_code::put_first_in("netwright-node");
}
