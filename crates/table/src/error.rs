//! The crate's errors. Each message names the cause and, where there is one, the remedy.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options are wrong, whatever the data.
    #[error("{0}")]
    Usage(String),
    /// The data cannot be used as it is.
    #[error("{0}")]
    Data(String),
    /// The file system stands in the way. Unlike `Io`, the message is ours, and has the remedy.
    #[error("{1}")]
    System(io::ErrorKind, String),
    #[error(
        "column {column:?} holds a value that is not a point, line, polygon or collection in WKB \
         or GeoArrow; repair or remove it"
    )]
    Geometry { column: String },
    #[error("interrupted")]
    Interrupted,
    #[error("{}: {cause}{}", path.display(), why_missing(path, cause))]
    File { path: PathBuf, cause: Box<Error> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Curve(#[from] curvefold::Error),
    #[error(transparent)]
    Arrow(#[from] arrow_schema::ArrowError),
    #[error(transparent)]
    Parquet(#[from] parquet::errors::ParquetError),
}

impl Error {
    pub(crate) fn exists(path: &Path) -> Self {
        let message = format!("{} already exists; pass --force to replace it", path.display());
        Self::System(io::ErrorKind::AlreadyExists, message)
    }

    /// The error without the file that it happened in.
    pub fn cause(&self) -> &Self {
        match self {
            Self::File { cause, .. } => cause,
            _ => self,
        }
    }
}

/// The likely reason that a path was not found, where the path itself shows one.
fn why_missing(path: &Path, cause: &Error) -> String {
    let text = path.to_string_lossy();
    let folder = crate::format::files::parent(path);
    if !matches!(cause, Error::Io(cause) if cause.kind() == io::ErrorKind::NotFound) {
        String::new()
    } else if text.contains("://") {
        "; only local files are read and written, so work on a copy".into()
    } else if text.contains('*') {
        "; curvefold does not expand *, so name the files or their folder".into()
    } else if !folder.exists() {
        format!("; there is no folder {}", folder.display())
    } else {
        String::new()
    }
}

pub trait InFile<T> {
    /// Names the file in the error, unless it already names one.
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| match error.into() {
            named @ Error::File { .. } => named,
            cause => Error::File { path: path.to_owned(), cause: Box::new(cause) },
        })
    }
}
