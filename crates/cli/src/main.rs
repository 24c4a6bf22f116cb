//! The `curvefold` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(curvefold_cli::run(std::env::args_os()))
}
