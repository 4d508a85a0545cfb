//! `netwright records`: the records in a site's tables.

use std::error::Error;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use netwright_model::site::{Cells, Site};

use super::columns::lined_up;
use super::node::Named;
use super::{Ending, say};
use crate::analysis::{Standing, Subject};
use crate::records::{Keeper, Outcome};

#[derive(Subcommand)]
pub enum Records {
    /// List a table's records
    List {
        #[command(flatten)]
        table: Chosen,
        /// Print a JSON list
        #[arg(long)]
        json: bool,
    },
    /// Add a record, or change the one that has this key, in the file and at once on the node
    Set {
        #[command(flatten)]
        table: Chosen,
        /// Such as `id=36 priority=3`
        #[arg(required = true, value_name = "COLUMN=VALUE", value_parser = cell)]
        cells: Vec<(String, String)>,
    },
    /// Remove records, in the file and at once on the node
    Remove {
        #[command(flatten)]
        table: Chosen,
        /// Their cells in the table's first column
        #[arg(required = true)]
        keys: Vec<String>,
    },
    /// Add and change records from a CSV whose headings name the columns, in the file and at once on the node
    Import {
        #[command(flatten)]
        table: Chosen,
        /// In UTF-8, with commas, semicolons or tabs
        csv: PathBuf,
    },
}

#[derive(Args)]
pub struct Chosen {
    /// A design (.ron)
    file: PathBuf,
    /// One of its tables
    table: String,
    /// The site's file [default: DESIGN.site.ron beside the design]
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    #[command(flatten)]
    node: Named,
}

fn cell(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("write it as COLUMN=VALUE")?;
    Ok((column.to_owned(), value.to_owned()))
}

impl Chosen {
    fn site(&self) -> PathBuf {
        self.site.clone().unwrap_or_else(|| Site::path_beside(&self.file))
    }

    /// With `creates`, a design that has no site beside it gets one.
    fn keeper(&self, creates: bool) -> Result<Keeper, Box<dyn Error>> {
        let Subject::Design { program, .. } = Subject::open(&self.file)? else {
            return Err("only a design has tables: a plain net has none".into());
        };
        let keeper = Keeper::new(&program, &self.table, &self.site(), &self.node.client()?)?;
        Ok(if creates && self.site.is_none() { keeper.creating_site() } else { keeper })
    }
}

impl Records {
    pub fn run(self) -> Ending {
        match self {
            Self::List { table, json } => list(&table, json),
            Self::Set { table, cells } => {
                let distinct: Cells = cells.iter().cloned().collect();
                if distinct.len() < cells.len() {
                    return Err("a column is given twice".into());
                }
                tell(&table.keeper(true)?.set(&distinct)?)
            }
            Self::Remove { table, keys } => tell(&table.keeper(false)?.remove(&keys)?),
            Self::Import { table, csv } => tell(&table.keeper(true)?.import(&csv)?),
        }
    }
}

fn tell(outcome: &Outcome) -> Ending {
    say(outcome);
    Ok(if outcome.untold.is_none() { Standing::Holds } else { Standing::Unknown })
}

fn list(chosen: &Chosen, json: bool) -> Ending {
    let (keeper, site) = (chosen.keeper(false)?, Site::open(&chosen.site())?);
    let names: Vec<_> = keeper.table().columns.iter().map(|it| &*it.name).collect();
    let records = site.records(&chosen.table).into_iter();
    let rows = records
        .flat_map(|it| it.rows.iter().map(|row| names.iter().map(|name| it.cell(row, name)).collect()));
    let rows: Vec<Vec<_>> = rows.collect();
    if json {
        let record = |row: &Vec<&str>| {
            names.iter().zip(row).map(|(name, cell)| (name.to_string(), cell.to_string())).collect()
        };
        say(serde_json::to_string(&rows.iter().map(record).collect::<Vec<Cells>>())?);
        return Ok(Standing::Holds);
    }
    lined_up(&[vec![names], rows].concat()).iter().for_each(say);
    Ok(Standing::Holds)
}
