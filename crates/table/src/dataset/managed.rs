//! Delta, Iceberg and Hudi tables, where a log says which of the folder's files are live.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use curvefold_base::{Result, Watch, message, refusal};
use curvefold_remote::Place;

use super::unfinished::{SINK_LOG, sink_log};
use crate::store::paths::{is_partition, parent};

/// The folders that hold a log, in a table's own.
pub const LOGS: [&str; 3] = ["_delta_log", ".hoodie", "metadata"];

/// As in "t is a Delta table", and how to order such a table.
pub type Managed = Option<(String, &'static str)>;

const DELTA: &str = "give its top folder to optimize, to score, or to sort as an input";
const ICEBERG: &str = "optimize and score it from Python, with curvefold[iceberg] installed:

    import curvefold, pyiceberg.catalog
    table = pyiceberg.catalog.load_catalog(\"CATALOG\").load_table(\"NAMESPACE.TABLE\")
    curvefold.optimize(table, by=[\"x\", \"y\"])";
pub const OTHER: &str = "sort it in Spark with curvefold.spark.sort";

/// A store shows only the first names, among which may be nothing but manifests.
fn is_of_iceberg(name: &str) -> bool {
    let number = name.strip_suffix(".avro").and_then(|stem| stem.rsplit_once("-m"));
    name.contains(".metadata.json")
        || name.starts_with("snap-") && name.ends_with(".avro")
        || number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// What a path below `folder` shows of the table that it is in.
pub fn of_entry(folder: &Path, below: &Path) -> Managed {
    below.ancestors().find_map(|entry| {
        let (log, name) = (entry.parent()?, entry.file_name()?.to_string_lossy());
        let (kind, remedy) = match log.file_name()?.to_str()? {
            "_delta_log" => ("a Delta", DELTA),
            ".hoodie" => ("a Hudi", OTHER),
            "metadata" if is_of_iceberg(&name) => ("an Iceberg", ICEBERG),
            _ => return None,
        };
        let table = Some(log.parent()?).filter(|table| *table != Path::new(""));
        let table = table.map_or(folder.into(), |table| folder.join(table));
        Some((format!("{} is {kind} table", table.display()), remedy))
    })
}

pub fn describe(folder: &Path) -> Managed {
    let mut logs = LOGS.iter().filter(|log| folder.join(log).is_dir());
    logs.find_map(|log| {
        let entries = folder.join(log).read_dir().into_iter().flatten().flatten();
        // A log that is still empty counts too.
        let mut names = ["any".into()].into_iter().chain(entries.map(|entry| entry.file_name()));
        names.find_map(|name| of_entry(folder, &Path::new(log).join(name)))
    })
}

/// A link counts both where it is and where it leads.
pub fn around(path: &Path) -> Managed {
    let places = [path, parent(path)].map(Path::canonicalize);
    places.iter().flatten().flat_map(|real| real.ancestors()).find_map(describe)
}

/// The table's own folder, if `place` is below that.
fn likely_table(place: &Place) -> Option<Place> {
    let is_inner = |name: &OsStr| is_partition(name) || name == "data";
    let is_inside = place.name.extension().is_some() && !place.is_folder()
        || place.name.file_name().is_some_and(is_inner);
    place.parent().filter(|_| is_inside && !place.is_on_the_web()).map(|up| up.up_from(is_inner))
}

/// A user may have no right to list it, and then it shows nothing.
fn first_names(table: &Place, log: &str) -> Vec<PathBuf> {
    table.join(Path::new(log)).and_then(|log| log.first_names(100)).unwrap_or_default()
}

/// One guess at its table, which will do for a warning.
pub fn near_object(place: &Place) -> Managed {
    logged(&likely_table(place)?)
}

/// It looks in every folder above, as a table may keep its files in folders with random names.
pub fn around_object(place: &Place) -> Managed {
    let first = place.parent().filter(|_| !place.is_on_the_web());
    std::iter::successors(first, Place::parent).find_map(|above| logged(&above))
}

fn logged(table: &Place) -> Managed {
    let mut names = LOGS.iter().flat_map(|log| first_names(table, log));
    names.find_map(|name| of_entry(&table.name, name.strip_prefix(&table.name).ok()?))
}

/// The table that a folder in a store is, or is in.
pub fn at_object(folder: &Place) -> Managed {
    logged(folder).or_else(|| around_object(folder))
}

pub fn refuse_listing(table: Managed) -> Result<()> {
    table.map_or(Ok(()), |(table, remedy)| {
        Err(refusal!(
            "{table}, whose folder also holds files that are no longer part of it; {remedy}"
        ))
    })
}

pub fn stream(table: &Path) -> Managed {
    let table = table.display();
    Some((
        format!("{table} is the table of a Spark stream, with a log of its files in {SINK_LOG}"),
        OTHER,
    ))
}

pub fn refuse_replacing(path: &Path) -> Result<()> {
    let sink = || {
        let real = path.canonicalize().ok()?;
        stream(sink_log(if real.is_dir() { &real } else { real.parent()? })?.parent()?)
    };
    refuse_replacing_in(around(path).or_else(sink).filter(|_| path.exists()))
}

pub fn refuse_replacing_object(place: &Place) -> Result<()> {
    let sink = || likely_table(place).filter(|table| !first_names(table, SINK_LOG).is_empty());
    refuse_replacing_in(around_object(place).or_else(|| stream(&sink()?.name)))
}

pub fn refuse_replacing_in(table: Managed) -> Result<()> {
    table.map_or(Ok(()), |(table, remedy)| {
        Err(refusal!(
            "{table}, and replacing files in it would break it; write elsewhere, or {remedy}"
        ))
    })
}

pub fn warn_of_reading(table: Managed, watch: &Watch) {
    if let Some((table, _)) = table {
        watch.warn(message!(
            "{table}, so files named in it may hold rows that have been deleted or replaced"
        ));
    }
}
