//! Finds the objects that URLs stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use curvefold_base::{InFile, Result, Watch, refusal};
use curvefold_remote::{Object, Place};

use super::members::{self, Listed, is_ignored};
use super::search::{Found, Search};
use super::{managed, unfinished};
use crate::format::Format;
use crate::store::InputFile;
use crate::store::paths::{is_partition, parent};

pub fn find(urls: &[&PathBuf], search: &Search, watch: &Watch) -> Result<Vec<Found>> {
    let Search { stores, scratch, .. } = search;
    let places = urls.iter().map(|url| stores.to_read(url)).collect::<Result<Vec<_>>>()?;
    let (mut found, mut folders) = (Vec::new(), HashSet::new());
    for (place, object) in places.iter().zip(Object::find(&places)?) {
        // An empty object may only mark a folder.
        let is_file = place.is_on_the_web() || object.as_ref().is_some_and(|one| one.bytes() > 0);
        if let Some(table) =
            (!is_file).then(|| search.delta(&place.name, watch)).transpose()?.flatten()
        {
            found.push(table);
            continue;
        }
        let below = if is_file { Vec::new() } else { Object::list(place)? };
        found.push(match object {
            _ if !below.is_empty() => Found::new(&place.name, in_folder(place, below, watch)?),
            None => return Err(place.not_found()),
            Some(object) => {
                let folder = parent(&place.name).to_owned();
                if folders.insert(folder.clone()) {
                    managed::warn_of_reading(managed::near_object(place), watch);
                }
                let file = InputFile::of_object(object).with_ranges(scratch)?;
                Found::new(&folder, vec![Listed::new(file.clone(), Format::of_named(&file)?)])
            }
        });
    }
    Ok(found)
}

fn in_folder(folder: &Place, objects: Vec<Object>, watch: &Watch) -> Result<Vec<Listed>> {
    let mut files = Vec::from_iter(objects.into_iter().map(InputFile::of_object));
    let below = |file: &InputFile| {
        file.path.strip_prefix(&folder.name).map(Path::to_owned).unwrap_or_default()
    };
    let own = files.iter().find_map(|file| managed::of_entry(&folder.name, &below(file)));
    managed::refuse_listing(own.or_else(|| managed::around_object(folder)))?;

    // A writer may lack the right to delete its claim.
    let has_ended =
        |claim: &Path| files.iter().any(|one| one.path == claim.with_file_name("_SUCCESS"));
    let is_unfinished =
        |file: &&InputFile| file.path.ends_with(unfinished::CLAIM) && !has_ended(&file.path);
    if let Some(claim) = files.iter().find(is_unfinished) {
        return Err(refusal!(
            "a sort is writing it, or was stopped halfway, so rows may be missing"
        ))
        .in_file(parent(&claim.path));
    }
    let committed = match sink_log(folder, &files)? {
        log if log.is_empty() => None,
        log => Some(unfinished::listed_in(&log)?),
    };
    files.retain(|file| !below(file).iter().any(is_ignored));
    members::of_table(&folder.name, &files, committed.as_ref(), watch)
}

/// The files in which Spark's streaming sink lists those that it has committed.
fn sink_log(folder: &Place, files: &[InputFile]) -> Result<Vec<InputFile>> {
    let log = folder.up_from(is_partition).join(Path::new(unfinished::SINK_LOG))?;
    if log.name.starts_with(&folder.name) {
        return Ok(files.iter().filter(|file| file.path.starts_with(&log.name)).cloned().collect());
    }
    // A user may have the right to list only one partition.
    Ok(Object::list(&log).unwrap_or_default().into_iter().map(InputFile::of_object).collect())
}
