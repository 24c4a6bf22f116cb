//! One module for each command, with its flags as `Args` and its work as `run`.

mod completions;
mod decode;
mod dragon;
mod draw;
mod encode;
mod optimize;
mod ranges;
mod score;
mod solve;
mod sort;

use curvefold_base::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Encode(encode::Args),
    Decode(decode::Args),
    Ranges(ranges::Args),
    Sort(sort::Args),
    Optimize(optimize::Args),
    Score(score::Args),
    Draw(draw::Args),
    Dragon(dragon::Args),
    Solve(solve::Args),
    Completions(completions::Args),
}

impl Command {
    /// `whole` describes the whole command line.
    pub fn run(self, whole: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Encode(args) => encode::run(args),
            Self::Decode(args) => decode::run(args),
            Self::Ranges(args) => ranges::run(args),
            Self::Sort(args) => sort::run(args),
            Self::Optimize(args) => optimize::run(args),
            Self::Score(args) => score::run(args),
            Self::Draw(args) => draw::run(args),
            Self::Dragon(args) => dragon::run(args),
            Self::Solve(args) => solve::run(args),
            Self::Completions(args) => completions::run(args, whole()),
        }
    }
}
