//! How long `netwright report` takes on a net of 2,000 places: `cargo bench -p netwright --bench report`.
#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const PHILOSOPHERS: usize = 400;
const ROUNDS: usize = 3;

/// Each may take either fork first, so they can deadlock.
fn philosophers() -> String {
    let mut text =
        format!("<pnml><net id='n'><name><text>{PHILOSOPHERS} dining philosophers</text></name>\n");
    for own in 0..PHILOSOPHERS {
        let places = ["Think", "Fork", "Left", "Right", "Eat"].map(|name| format!("{name}_{own}"));
        for (id, tokens) in places.iter().zip([1, 1, 0, 0, 0]) {
            text +=
                &format!("<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>\n");
        }
        let ([think, fork, left, right, eat], other) =
            (&places, &format!("Fork_{}", (own + 1) % PHILOSOPHERS));
        for (name, takes, gives) in [
            ("TakeLeft", vec![think, fork], vec![left]),
            ("TakeRight", vec![think, other], vec![right]),
            ("ThenRight", vec![left, other], vec![eat]),
            ("ThenLeft", vec![right, fork], vec![eat]),
            ("Finish", vec![eat], vec![think, fork, other]),
        ] {
            text += &format!("<transition id='{name}_{own}'/>\n");
            text.extend(takes.iter().map(|it| format!("<arc source='{it}' target='{name}_{own}'/>\n")));
            text.extend(gives.iter().map(|it| format!("<arc source='{name}_{own}' target='{it}'/>\n")));
        }
    }
    text + "</net></pnml>\n"
}

fn main() {
    let net = Path::new(env!("CARGO_TARGET_TMPDIR")).join("philosophers.pnml");
    std::fs::write(&net, philosophers()).unwrap();
    for ending in ["", "html", "pdf", "md", "json", "xml"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_netwright"));
        match ending {
            "" => command.arg("verify").arg(&net),
            _ => command.arg("report").arg(&net).arg("-o").arg(net.with_extension(ending)),
        };
        let mut times = [(); ROUNDS].map(|()| {
            let started = Instant::now();
            let output = command.output().unwrap();
            assert!(
                String::from_utf8_lossy(&output.stdout).contains("3 of 6 checks are violated."),
                "{output:?}"
            );
            started.elapsed()
        });
        times.sort();
        let name = if ending.is_empty() { "verify" } else { ending };
        println!(
            "{name:8} median {:.2?}   from {:.2?} to {:.2?}",
            times[ROUNDS / 2],
            times[0],
            times[ROUNDS - 1]
        );
    }
}
