//! The engine's one error. Its message names the cause and, where there is one, the remedy.

use std::io;
use std::path::{Path, PathBuf};

use crate::message;
use crate::message::{Mention, Message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// The settings are wrong, whatever the data.
    Usage,
    /// The data cannot be used as it is.
    Data,
    /// The table has no column of this name.
    NoColumn(String),
    /// The column of this name holds a damaged geometry, in a row that is not known yet.
    Geometry(String),
    /// The system stands in the way, with its own number for the cause if it gave one.
    Io(io::ErrorKind, Option<i32>),
    Interrupted,
}

/// It has no `Display`, as only a front end can spell the settings that it mentions.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Kind,
    pub message: Message,
    pub file: Option<PathBuf>,
}

/// A [`Kind::Usage`] error, from the phrases of a [`message!`].
#[macro_export]
macro_rules! usage {
    ($($phrases:tt)+) => { $crate::Error::new($crate::Kind::Usage, $crate::message!($($phrases)+)) };
}

/// A [`Kind::Data`] error, from the phrases of a [`message!`].
#[macro_export]
macro_rules! refusal {
    ($($phrases:tt)+) => { $crate::Error::new($crate::Kind::Data, $crate::message!($($phrases)+)) };
}

impl Error {
    pub fn new(kind: Kind, message: Message) -> Self {
        Self { kind, message, file: None }
    }

    /// For an input that is no longer the one that was found.
    pub fn changed() -> Self {
        refusal!(
            "it was changed or removed while it was being read, so nothing was written; \
            run this again once its writer has finished"
        )
    }

    pub fn reworded(self, reword: impl FnOnce(Message) -> Message) -> Self {
        Self { message: reword(self.message), ..self }
    }

    pub fn spelt(&self, spell: impl Fn(&Mention) -> String) -> String {
        let file = self.file.as_ref().map(|file| format!("{}: ", file.display()));
        file.unwrap_or_default() + &self.message.spelt(spell)
    }
}

/// A full disk or a closed pipe is the same error, whichever library passed it on.
impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let outermost: &dyn std::error::Error = &error;
        let mut causes = std::iter::successors(Some(outermost), |cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) => Self::new(Kind::Io(cause.kind(), cause.raw_os_error()), message!(cause)),
            None => Self::new(Kind::Data, message!(error)),
        }
    }
}

pub trait InFile<T> {
    /// Names the file in the error, unless it already names one.
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            Error { file: error.file.or_else(|| Some(path.to_owned())), ..error }
        })
    }
}
