//! Tells the user of errors and remarks, with settings spelt as flags.

use std::fmt::Display;
use std::io::{self, Write};

use curvefold_base::{Error, Kind, Mention, Remark, Watch};

/// An error for flags that are wrong whatever the data. It exits with 2.
pub fn usage(message: impl Display) -> Error {
    curvefold_base::usage!(message)
}

/// Writes a line to standard error. The work matters more, and goes on even if that is closed.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn tell_remarks(watch: &Watch) {
    for (kind, remark) in watch.remarks() {
        let label = if kind == Remark::Note { "note" } else { "warning" };
        tell(format_args!("{label}: {}", remark.spelt(Mention::as_flag)));
    }
}

/// Gives the exit code.
pub fn report(error: &Error) -> u8 {
    let code = match error.kind {
        // The reader of standard output has seen enough. Commands write their files before that.
        Kind::Io(io::ErrorKind::BrokenPipe, _) => return 0,
        Kind::Usage => 2,
        _ => 1,
    };
    tell(format_args!("error: {}", error.spelt(Mention::as_flag)));
    code
}
