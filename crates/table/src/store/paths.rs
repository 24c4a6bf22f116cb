//! Small facts about paths.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use curvefold_base::{Error, InFile, Kind, Result, message};
use curvefold_remote::{is_url, shown};

/// As an input it is standard input, and as an output standard output.
pub const STANDARD_STREAM: &str = "-";

pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a folder's name is like `year=2024`.
pub fn is_partition(name: &OsStr) -> bool {
    name.to_string_lossy().contains('=')
}

/// The folder itself, or the one above it if it is a partition.
pub fn table_of(folder: &Path) -> &Path {
    folder.ancestors().find(|above| !above.file_name().is_some_and(is_partition)).unwrap_or(folder)
}

/// In small letters, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Names the path in the error, and if it was not found, the reason that the path itself suggests.
pub fn explained<T>(outcome: io::Result<T>, path: &Path) -> Result<T> {
    let text = path.to_string_lossy();
    outcome.in_file(&shown(path)).map_err(|error: Error| {
        let hint = if !matches!(error.kind, Kind::Io(io::ErrorKind::NotFound, _)) {
            return error;
        } else if is_url(path) {
            message!("only a table can be at a URL, so give a local path")
        } else if text.contains('*') {
            message!("curvefold does not expand *, so name the files or their folder")
        } else if !parent(path).exists() {
            message!("there is no folder ", parent(path).display())
        } else {
            return error;
        };
        error.reworded(|cause| message!(cause, "; ", hint))
    })
}
