//! What `encode` and `decode` have in common.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use curvefold::Grid;
use curvefold_table::keys::{self, Mapping, System, Table};
use curvefold_table::names;

use crate::failure::usage;
use crate::flags::{CsvFlags, CurveFlags, intervals};

#[derive(Clone)]
pub enum Bounds {
    Auto,
    Given(Vec<(f64, f64)>),
}

#[derive(Args)]
pub struct SystemFlags {
    #[command(flatten)]
    curve: CurveFlags,

    /// The range of each axis, or "auto" to take it from the data [default: values are cells]
    #[arg(long, value_name = "LO:HI,LO:HI", allow_hyphen_values = true, value_parser = bounds)]
    pub bounds: Option<Bounds>,

    /// Put values outside the bounds in the cell at the edge
    #[arg(long, requires = "bounds")]
    clamp: bool,
}

fn bounds(text: &str) -> Result<Bounds, String> {
    if text.eq_ignore_ascii_case("auto") {
        Ok(Bounds::Auto)
    } else {
        intervals(text).map(Bounds::Given)
    }
}

impl SystemFlags {
    /// `measure` finds the bounds of the data. It is called last, as it can take long.
    pub fn system(
        &self,
        axes: usize,
        measure: impl FnOnce() -> Result<Vec<(f64, f64)>>,
    ) -> Result<System> {
        let curve = self.curve.curve(axes)?;
        let bounds = match &self.bounds {
            None => return Ok(System::Cells(curve)),
            Some(Bounds::Auto) => measure()?,
            Some(Bounds::Given(bounds)) if bounds.len() == axes => bounds.clone(),
            Some(Bounds::Given(bounds)) => {
                let given = bounds.len();
                return Err(usage(format!(
                    "--bounds needs one LO:HI for each of {axes} axes, not {given}"
                )));
            }
        };
        let grid = Grid::new(&bounds, curve.bits()).map_err(usage)?;
        Ok(System::Floats(curve, if self.clamp { grid.clamping() } else { grid }))
    }
}

#[derive(Args)]
#[group(id = "table")]
pub struct TableFlags {
    /// The table [default: standard input]
    file: Option<PathBuf>,

    /// Where to write the table [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,

    /// The column of keys
    #[arg(long, value_name = "NAME", default_value = "key")]
    pub column: String,

    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl TableFlags {
    pub fn open(&self, csv: &CsvFlags) -> Result<Table> {
        if self.file.is_none() && io::stdin().is_terminal() {
            return Err(usage("name a file, or pipe a table in; to type one, name -"));
        }
        Ok(Table::new(self.file.as_deref(), csv.options(), self.threads))
    }

    pub fn extend(
        &self,
        table: &Table,
        mapping: &Mapping,
        read: &[String],
        added: &[String],
    ) -> Result<()> {
        for (index, name) in added.iter().enumerate() {
            if name.trim().is_empty()
                || added[..index].iter().any(|other| names::alike(other, name))
            {
                return Err(usage(format!(
                    "each new column needs a name of its own, not {name:?}"
                )));
            }
        }
        Ok(table.extend(mapping, read, added, self.output.as_deref(), self.force)?)
    }
}

pub fn print_one(mapping: &Mapping, values: &[String]) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", keys::map_values(mapping, values)?)?)
}
