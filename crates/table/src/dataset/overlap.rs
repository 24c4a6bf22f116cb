//! Refuses an output that overlaps the input so that rows could be lost or doubled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use curvefold_base::{Error, InFile, Result, Setting, Watch, message, refusal};
use curvefold_remote::{canonical, is_url, shown};

use super::listing::Listing;
use crate::store::paths::STANDARD_STREAM;

pub fn check(inputs: &[PathBuf], listing: &Listing, output: &Path, watch: &Watch) -> Result<()> {
    let is_below = |real: &Path, folder: PathBuf| folder != real && real.starts_with(folder);
    if let Some(real) = canonical(output) {
        let is_inside =
            inputs.iter().filter_map(|input| canonical(input)).any(|input| is_below(&real, input));
        return if is_inside && has_object(listing, output) {
            Err(inside_input(output))
        } else {
            Ok(())
        };
    }
    let is_file_job = output != STANDARD_STREAM && listing.first().file.stamp.is_some();
    let Some(real) = output.canonicalize().ok().filter(|_| is_file_job) else { return Ok(()) };
    let (read, name) = (real_files(listing)?, output.display());
    if !read.iter().any(|(_, file)| file.starts_with(&real)) {
        return Ok(());
    }
    if inputs
        .iter()
        .filter_map(|input| input.canonicalize().ok())
        .any(|input| is_below(&real, input))
    {
        return Err(inside_input(output));
    }
    let part = listing.common.strip_prefix(&real).ok().filter(|part| part.iter().next().is_some());
    let own = part.map(|part| {
        message!("pass ", Setting::OUTPUT.to(output.join(part).join("").display()), ", ")
    });
    if real.is_dir() && !real_files(&Listing::find(&[real], watch)?)?.is_subset(&read) {
        return Err(refusal!(
            "all of {name} would be replaced, but only part of it is an input; sort it whole, ",
            own.unwrap_or_default(),
            "or write elsewhere"
        ));
    }
    Ok(())
}

/// Whether `url` names one of the inputs.
pub fn has_object(listing: &Listing, url: &Path) -> bool {
    let wanted = canonical(url);
    wanted.is_some() && listing.files().any(|listed| canonical(&listed.file.path) == wanted)
}

fn inside_input(output: &Path) -> Error {
    refusal!(
        shown(output).display(),
        " is inside an input folder, where it may be part of the table or an earlier result; write \
         elsewhere, or remove it first"
    )
}

/// Refuses to replace a folder that has these `partitions` by what is plainly just one of them.
pub(super) fn check_not_one_partition(
    listing: &Listing,
    output: &Path,
    partitions: &BTreeSet<PathBuf>,
) -> Result<()> {
    let key = |path: &Path| Some(path.iter().next()?.to_str()?.split_once('=')?.0.to_owned());
    let Some(outermost) = partitions.iter().find_map(|partition| key(partition)) else {
        return Ok(());
    };
    let has_it = |path: &Path| key(path).is_some_and(|key| key == outermost);
    let folders =
        Vec::from_iter(listing.common.iter().map(Path::new).filter(|name| key(name).is_some()));
    match folders.iter().rposition(|name| has_it(name)) {
        Some(first) if !listing.partitions.keys().any(|partition| has_it(partition)) => {
            let (name, own) =
                (output.display(), output.join(PathBuf::from_iter(&folders[first..])));
            Err(refusal!(
                "all of {name} would be replaced, but the input is only one partition; to replace \
                that alone, pass ",
                Setting::OUTPUT.to(own.join("").display())
            ))
        }
        _ => Ok(()),
    }
}

/// Each file's partition and real path.
fn real_files(listing: &Listing) -> Result<BTreeSet<(PathBuf, PathBuf)>> {
    let partitions = listing.partitions.iter();
    let files = partitions
        .flat_map(|(values, files)| files.iter().map(move |one| (values, &one.file.path)))
        .filter(|(_, path)| !is_url(path));
    files.map(|(values, path)| Ok((values.clone(), path.canonicalize().in_file(path)?))).collect()
}
