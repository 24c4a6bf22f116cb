//! The `curvefold` command, as a function that the binary and the Python package both call.
//!
//! This crate's Rust API is internal: it may change in any release.

mod commands;
mod failure;
mod flags;
mod key_flags;
#[cfg(doctest)]
mod manual;
mod progress;
mod sort_flags;
mod table_flags;
mod text;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use curvefold::internal::Backend;

/// Space-filling curves at memory speed: points to keys, boxes to key ranges, tables to files that
/// queries can mostly skip.
#[derive(Parser)]
#[command(name = "curvefold", version = version(), max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn version() -> String {
    format!("{} (kernels: {})", env!("CARGO_PKG_VERSION"), Backend::best().name())
}

/// The commands and their flags.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command and returns its exit code. `args` starts with the program's name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::parse_from(args).command.run(command) {
        Ok(()) => 0,
        Err(error) => failure::report(&error),
    }
}
