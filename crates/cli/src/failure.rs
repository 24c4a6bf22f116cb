//! Turns an error into a message and an exit code.

use std::fmt::Display;
use std::io::{self, Write};

use curvefold_table::Error;

/// An error for flags that are wrong whatever the data. It exits with 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    Error::Usage(message.to_string()).into()
}

pub fn report(error: &anyhow::Error) -> u8 {
    let cause = error.downcast_ref().map(Error::cause);
    let io_error = match cause {
        Some(Error::Io(io_error)) => Some(io_error),
        _ => error.downcast_ref::<io::Error>(),
    };
    if io_error.is_some_and(|io_error| io_error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    // If standard error is closed too, the exit code is all that is left to say.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    if matches!(cause, Some(Error::Usage(_))) { 2 } else { 1 }
}
