#[path = "../runtime/hot_code/link.rs"]
mod hot_code;

fn main() {
    hot_code::put_first_in("netwright-node");
}
