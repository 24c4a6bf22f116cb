//! Tells whether a hidden work folder still has its files' times.
//!
//! Clearing up after a killed run knows a file by its size and its time. After `cp -r`, or a backup
//! that rounds times, every old file would pass for one that had just arrived, and its rows would be
//! put back a second time. The witness is a file that holds its own time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

const NAME: &str = "witness";

/// Call it before the folder gets anything that a later run would act on.
pub fn leave(folder: &Path) -> io::Result<()> {
    let mut file = File::create(folder.join(NAME))?;
    let time = file.metadata()?.modified()?;
    file.write_all(&serde_json::to_vec(&time)?)?;
    file.set_modified(time)?;
    file.sync_all()
}

pub fn check(folder: &Path) -> io::Result<()> {
    let path = folder.join(NAME);
    let stated =
        fs::read(&path).ok().and_then(|text| serde_json::from_slice::<SystemTime>(&text).ok());
    match stated.is_some() && stated == path.metadata()?.modified().ok() {
        true => Ok(()),
        false => Err(cannot_tell()),
    }
}

/// For a work folder that only a person can make sense of.
pub fn cannot_tell() -> io::Error {
    io::Error::other(
        "a killed run left this hidden folder, and its files are not as that run recorded them. It may \
         have been copied or changed since, or another writer may have deleted a file just then. Move \
         back any rows that the table lacks, delete again any that were deleted, and remove this folder",
    )
}
