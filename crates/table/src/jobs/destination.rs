//! Where a sort's output and its picture go. What can be refused is refused before the work.

use std::path::{self, Path};

use curvefold_base::{Result, Setting, usage};
use curvefold_remote::{Place, Stores, is_url};

use super::options::SortOptions;
use super::picture::PictureFile;
use crate::dataset::{
    Commit, FileCommit, FolderCommit, Listing, ObjectCommit, PrefixCommit, StandardOutput,
};
use crate::format::Format;
use crate::store::paths::STANDARD_STREAM;

pub struct Destination {
    pub format: Format,
    pub commit: Box<dyn Commit>,
    pub picture: Option<PictureFile>,
}

impl Destination {
    /// Whatever the inputs are.
    pub fn is_folder(output: &Path, options: &SortOptions) -> bool {
        options.caps.cuts_files()
            || output.is_dir()
            || output.to_string_lossy().ends_with(path::is_separator)
    }

    pub fn open(
        output: &Path,
        inputs: &Listing,
        stores: &Stores,
        options: &SortOptions,
    ) -> Result<Self> {
        inputs.refuse_loose_files()?;
        let needs_folder = options.caps.cuts_files() || inputs.is_partitioned();
        let is_stream = output == STANDARD_STREAM;
        let place = is_url(output).then(|| stores.to_write(output)).transpose()?;
        let is_folder = needs_folder
            || Self::is_folder(output, options)
            || place.as_ref().is_some_and(Place::is_folder);
        let format = match (is_stream, is_folder) {
            (true, _) if needs_folder => {
                return Err(usage!(
                    "partitions, ",
                    Setting::FILE_SIZE,
                    " and ",
                    Setting::ROWS_PER_FILE,
                    " make several files, so ",
                    Setting::OUTPUT,
                    " must be a folder"
                ));
            }
            (true, _) => Format::Csv,
            (_, true) => Format::of_folder(output, &inputs.first().file, inputs.first().format)?,
            _ => Format::of_output(output, "end it with / for a folder")?,
        };
        if format == Format::Csv && options.order.queries.is_some() {
            return Err(usage!(
                "queries can skip nothing of CSV, so there is no order to fit to them; end ",
                Setting::OUTPUT,
                " with .parquet"
            ));
        }
        let picture = options
            .plot
            .as_deref()
            .map(|path| open_picture(path, output, format, options.force))
            .transpose()?;
        let commit: Box<dyn Commit> = match (place, is_folder) {
            _ if is_stream => Box::new(StandardOutput),
            (Some(place), true) => Box::new(PrefixCommit::new(place, format)?),
            (Some(place), false) => Box::new(ObjectCommit::new(place, options.force)?),
            (None, true) => Box::new(FolderCommit::new(output, format, options.force, inputs)?),
            (None, false) => Box::new(FileCommit::new(output, options.force)?),
        };
        Ok(Self { format, commit, picture })
    }
}

fn open_picture(path: &Path, output: &Path, format: Format, force: bool) -> Result<PictureFile> {
    let real = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
    if format != Format::Parquet {
        Err(usage!(
            Setting::PLOT,
            " shows row groups, so ",
            Setting::OUTPUT,
            " must be Parquet; end it with .parquet"
        ))
    } else if path::absolute(path)?.ancestors().any(|above| real(above) == real(output)) {
        Err(usage!(
            Setting::PLOT,
            " must be outside ",
            Setting::OUTPUT,
            ", which the sort replaces"
        ))
    } else {
        PictureFile::create(path, force)
    }
}
