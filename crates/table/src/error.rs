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
    #[error("interrupted")]
    Interrupted,
    #[error("{}: {cause}", path.display())]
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
