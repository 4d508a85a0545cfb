//! Times every feature through the command line and the studio, on designs of three sizes and on a sample:
//! `cargo bench --workspace --bench features [WORDS…]`. docs/speed.md has the method.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cases;
mod command_line;
mod designs;
mod figures;
mod reasoners;
mod stopwatch;
mod studio;
mod table;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/studio/window.rs"]
mod window;

use std::process::ExitCode;

use cases::Size;
use figures::Figures;
use table::Row;

/// One feature, through one interface.
pub struct Job {
    pub group: &'static str,
    pub name: String,
    pub measure: Box<dyn Fn(Size) -> Result<Figures, String>>,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    if let [flag, job, size] = &arguments[..]
        && flag == studio::CHILD
    {
        studio::perform(job.parse().unwrap(), Size::ALL[size.parse::<usize>().unwrap()]);
        return ExitCode::SUCCESS;
    }
    let mut rows = Vec::new();
    eprintln!("{}", table::HEAD);
    for (interface, jobs) in [("command", command_line::jobs()), ("studio", studio::jobs())] {
        for Job { group, name, measure } in jobs {
            let title = format!("{interface}: {group}: {name}");
            if arguments.is_empty() || arguments.iter().any(|words| title.contains(words)) {
                let row = Row { interface, group, name, sizes: Size::ALL.map(measure) };
                eprintln!("{}", table::line(&title, &[&row]));
                row.failures().for_each(|reason| eprintln!("{title} failed: {reason}"));
                rows.push(row);
            }
        }
    }
    println!("\n{}", table::by_group(&rows));
    ExitCode::from(u8::from(rows.iter().any(|row| row.failures().next().is_some())))
}
