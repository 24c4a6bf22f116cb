//! What the Python package's keywords share with the flags of the same names.

use std::error::Error as _;
use std::io;
use std::path::{Path, PathBuf};

use clap::Parser;
use curvefold_table::score::{Plot, Score};
use curvefold_table::sort::Summary;
use curvefold_table::{Error, Result, csv};

use crate::commands::sort::open_picture;
use crate::flags::CsvFlags;
use crate::picture::{PictureFile, groups};

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Alone {
    #[command(flatten)]
    csv: CsvFlags,
}

/// Parses flags such as `--delimiter=tab`. The error says what a wrong value should have been.
pub fn csv_options(flags: &[String]) -> Result<csv::Options, String> {
    match Alone::try_parse_from(flags) {
        Ok(parsed) => Ok(parsed.csv.options()),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

/// The file of `--plot`. It is opened before the work, so that a refusal comes at once.
pub struct Picture(PictureFile);

impl Picture {
    pub fn of_sort(path: &Path, inputs: &[PathBuf], output: &Path, force: bool) -> Result<Self> {
        open_picture(path, inputs, output, force).map(Self).map_err(typed)
    }

    pub fn of_score(path: &Path, force: bool) -> Result<Self> {
        PictureFile::create(path, force).map(Self).map_err(typed)
    }

    pub fn draw_sort(self, summary: &Summary) -> Result<()> {
        groups::draw_sort(self.0, summary).map_err(typed)
    }

    pub fn draw_score(self, score: &Score, plot: &Plot) -> Result<()> {
        groups::draw_score(self.0, score, plot).map_err(typed)
    }
}

fn typed(error: anyhow::Error) -> Error {
    let untyped = |error| Error::Data(format!("{error:#}"));
    error
        .downcast()
        .or_else(|error| error.downcast::<io::Error>().map(Error::Io))
        .unwrap_or_else(untyped)
}
