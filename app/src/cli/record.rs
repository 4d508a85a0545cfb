//! `netwright record`: what happened on a node, on the terminal or as CSV.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;

use clap::Args;
use netwright_model::words::printable;
use netwright_runtime::control::ClientError;
use netwright_runtime::record::{self as kept, KEPT_MB, RecordError};

use super::node::Named;
use super::{Ending, say};
use crate::analysis::Standing;
use crate::record::{BadTime, Filter, local, span};

#[derive(Args)]
pub struct Record {
    /// Only this second, minute or day, such as 03:12 or 2027-01-31
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with_all = ["from", "to"])]
    at: Option<[u64; 2]>,
    /// Nothing before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<[u64; 2]>,
    /// Nothing after this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<[u64; 2]>,
    /// Only entries with these words, such as a card's id or its holder
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    /// Write a .csv file
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Set how many megabytes of disk the record may take [at first: 64]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(KEPT_MB))]
    #[arg(conflicts_with_all = ["at", "from", "to", "find", "output"])]
    keep: Option<u64>,
    #[command(flatten)]
    named: Named,
}

fn time(text: &str) -> Result<[u64; 2], BadTime> {
    span(text, &jiff::ZonedDateTime::now())
}

impl Record {
    pub fn run(self) -> Ending {
        let client = self.named.client()?;
        let mut record = client.record()?.ok_or_else(|| ClientError::NothingDeployed(client.title()))?;
        if let Some(megabytes) = self.keep {
            client.cap_record(megabytes)?;
            say(format!("From its next page on, the record keeps its latest {megabytes} MB."));
            return Ok(Standing::Holds);
        }
        let filter = Filter {
            from: self.at.or(self.from).map(|[first, _]| first),
            to: self.at.or(self.to).map(|[_, last]| last),
            words: self.find.unwrap_or_default(),
        };
        if filter.from.zip(filter.to).is_some_and(|(from, to)| to < from) {
            return Err("--to is before --from: give their dates too".into());
        }
        let lost = match &self.output {
            Some(path) => filter.export(&mut record, path)?,
            None => match print(&filter, &mut record) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Vec::new(),
                printed => printed?,
            },
        };
        lost.iter().for_each(|error| eprintln!("warning: a page is left out: {error}"));
        Ok(if lost.is_empty() { Standing::Holds } else { Standing::Unknown })
    }
}

fn print(filter: &Filter, record: &mut kept::Record) -> io::Result<Vec<RecordError>> {
    let mut out = BufWriter::new(io::stdout().lock());
    let lost = filter.visit(record, |told| {
        let time = local(told.entry.unix_millis).strftime("%F %T%.3f").to_string();
        let mark = if told.head.emulated.is_empty() { "" } else { "[emulated] " };
        for (at, sentence) in told.sentences().iter().map(|it| printable(it)).enumerate() {
            match at {
                0 => writeln!(out, "{time}  {mark}{sentence}")?,
                _ => writeln!(out, "{:1$}    {sentence}", "", time.len())?,
            }
        }
        Ok(())
    })?;
    out.flush().map(|()| lost)
}
