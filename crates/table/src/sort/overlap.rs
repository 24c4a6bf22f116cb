//! Refuses an output that overlaps the input so that rows could be lost or doubled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::format::files::{self, Partitions};
use crate::{Error, InFile, Result};

pub fn check(inputs: &[PathBuf], found: &Partitions, output: &Path) -> Result<()> {
    let Some(real) = output.canonicalize().ok().filter(|_| output != "-") else { return Ok(()) };
    if inputs.iter().any(|input| files::is_stream(input)) {
        return Ok(());
    }
    let read = real_files(found)?;
    if !read.iter().any(|(_, file)| file.starts_with(&real)) {
        return Ok(());
    }
    let encloses = |folder: PathBuf| folder != real && real.starts_with(folder);
    if inputs.iter().filter_map(|input| input.canonicalize().ok()).any(encloses) {
        return Err(Error::Data(format!(
            "{} is inside an input folder, where it may be part of the table or an earlier result; \
             write elsewhere, or remove it first",
            output.display()
        )));
    }
    if real.is_dir() && !real_files(&files::find(&[real])?)?.is_subset(&read) {
        return Err(Error::Data(format!(
            "all of {} would be replaced, but only part of it is an input; sort it whole, or write \
             elsewhere",
            output.display()
        )));
    }
    Ok(())
}

/// Each file's partition and real path.
fn real_files(partitions: &Partitions) -> Result<BTreeSet<(PathBuf, PathBuf)>> {
    let files =
        partitions.iter().flat_map(|(values, paths)| paths.iter().map(move |p| (values, p)));
    files.map(|(values, path)| Ok((values.clone(), path.canonicalize().in_file(path)?))).collect()
}
