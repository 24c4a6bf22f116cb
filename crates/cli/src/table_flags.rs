//! The table that `encode` or `decode` reads, and where its longer copy goes.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use curvefold_base::{Result, Watch, names};
use curvefold_table::jobs::{KeyInput, is_url};
use curvefold_table::keys::Addition;

use crate::failure::usage;
use crate::flags::{CsvFlags, StoreFlags};
use crate::progress::cancel_on_signals;

#[derive(Args)]
#[group(id = "table", args = ["file", "output", "force", "column", "threads"])]
pub struct TableFlags {
    /// The table, by path or URL [default: standard input]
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

    #[command(flatten)]
    stores: StoreFlags,
}

impl TableFlags {
    pub fn open<'a>(&self, csv: &CsvFlags, watch: &'a Watch) -> Result<KeyInput<'a>> {
        if self.file.is_none() && io::stdin().is_terminal() {
            return Err(usage("name a file, or pipe a table in; to type one, name -"));
        }
        // A local file that is cut short leaves no trace, but an upload must be aborted.
        if self.output.as_deref().is_some_and(is_url) {
            cancel_on_signals(watch)?;
        }
        KeyInput::open(
            self.file.as_deref(),
            csv.options(),
            self.threads,
            &self.stores.options(),
            watch,
        )
    }

    pub fn extend(&self, input: KeyInput, addition: &Addition) -> Result<()> {
        let added = addition.added;
        for (index, name) in added.iter().enumerate() {
            if name.trim().is_empty()
                || added[..index].iter().any(|other| names::alike(other, name))
            {
                return Err(usage(format!(
                    "each new column needs a name of its own, not {name:?}"
                )));
            }
        }
        input.extend(addition, self.output.as_deref(), self.force)
    }
}
