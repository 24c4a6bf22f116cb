//! The `curvefold` command.

mod commands;
mod failure;
mod flags;
mod key_flags;
mod picture;

use std::process::ExitCode;

use clap::Parser;
use curvefold::Backend;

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

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}
