//! `curvefold completions`: the script with which a shell completes commands and flags.

use std::io::{self, Write};

use clap_complete::Shell;
use curvefold_base::Result;

/// Print the script with which a shell completes commands and flags
#[derive(clap::Args)]
#[command(after_help = "Examples:
  curvefold completions bash > ~/.local/share/bash-completion/completions/curvefold
  curvefold completions fish > ~/.config/fish/completions/curvefold.fish")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, mut whole: clap::Command) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut whole, "curvefold", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
