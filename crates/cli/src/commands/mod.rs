//! One module for each command, with its flags as `Args` and its work as `run`.

mod completions;
mod decode;
mod dragon;
mod draw;
mod encode;
mod ranges;
mod score;
mod solve;
pub mod sort;

#[derive(clap::Subcommand)]
pub enum Command {
    Encode(encode::Args),
    Decode(decode::Args),
    Ranges(ranges::Args),
    Sort(sort::Args),
    Score(score::Args),
    Draw(draw::Args),
    Dragon(dragon::Args),
    Solve(solve::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Encode(args) => encode::run(args),
            Self::Decode(args) => decode::run(args),
            Self::Ranges(args) => ranges::run(args),
            Self::Sort(args) => sort::run(args),
            Self::Score(args) => score::run(args),
            Self::Draw(args) => draw::run(args),
            Self::Dragon(args) => dragon::run(args),
            Self::Solve(args) => solve::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
