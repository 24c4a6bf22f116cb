//! `curvefold solve`: four contest problems, far past the contests' limits.

mod input;
mod problems;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Context;

use input::Numbers;

/// Solve a contest problem about a curve, exactly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 3 7 7 | curvefold solve z                prints 63
  echo 1  0 0 0 30 | curvefold solve dragon     prints 535642584
  curvefold solve streets input.txt")]
pub struct Args {
    /// The problem, with the numbers that it reads
    problem: Problem,
    /// Whole numbers, separated by white space; standard input if absent or -
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Problem {
    /// N r c: when Z order visits row r, column c of a grid of side 2^N (BOJ 1074)
    Z,
    /// n m: the m-th cell of the Hilbert curve on a grid of side n (BOJ 14956)
    Walk,
    /// A count, then n h o for each: the distance between two cells of a Hilbert curve (BOJ 5405)
    Streets,
    /// A count, then x y d g for each: the squares with all corners on the dragons (BOJ 15685)
    Dragon,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let answers = match args.file.filter(|path| path.as_os_str() != "-") {
        Some(path) => File::open(&path)
            .map_err(anyhow::Error::from)
            .and_then(|file| solve(args.problem, file))
            .with_context(|| path.display().to_string())?,
        None => solve(args.problem, io::stdin())?,
    };
    let mut output = BufWriter::new(io::stdout().lock());
    for answer in answers {
        writeln!(output, "{answer}")?;
    }
    Ok(output.flush()?)
}

/// The lines to print. They are held back so that faulty input prints no answer at all.
fn solve(problem: Problem, source: impl Read) -> anyhow::Result<Vec<String>> {
    let text = input::read_text(source)?;
    let mut numbers = Numbers::new(&text);
    let answers = match problem {
        Problem::Z => vec![problems::z(&mut numbers)?],
        Problem::Walk => vec![problems::walk(&mut numbers)?],
        Problem::Streets => problems::streets(&mut numbers)?,
        Problem::Dragon => vec![problems::dragon(&mut numbers)?],
    };
    Ok(answers)
}
