//! What the benchmarks with several parts share.

use std::time::Duration;

pub fn spread(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |share: f64| times[(times.len() as f64 * share).ceil() as usize - 1].as_secs_f64() * 1e3;
    let (median, high, most) = (at(0.5), at(0.99), at(1.0));
    println!(
        "{what}: median {median:.2} ms, 99th percentile {high:.2} ms, most {most:.2} ms, of {}",
        times.len()
    );
}

/// Those that the command line names, or else all.
pub fn run_parts(parts: &[(&str, fn())]) {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            part();
        }
    }
}
