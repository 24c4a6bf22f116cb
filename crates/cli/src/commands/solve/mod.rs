//! `curvefold solve`: four contest problems, far past the contests' limits.

mod input;
mod plot;
mod problems;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use curvefold_base::{InFile, Result};
use curvefold_table::jobs::PictureFile;

use crate::text::read_text;
use input::Numbers;
use problems::Solution;

/// Solve a contest problem about a curve, exactly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 3 7 7 | curvefold solve z                prints 63
  echo 1  0 0 0 30 | curvefold solve dragon     prints 535642584
  curvefold solve streets input.txt --plot streets.svg")]
pub struct Args {
    /// The problem, with the numbers that it reads
    #[arg(ignore_case = true)]
    problem: Problem,
    /// Whole numbers, separated by white space; standard input if absent or -
    file: Option<PathBuf>,

    /// Also draw the answer, as .svg or .png
    #[arg(long, value_name = "OUT")]
    plot: Option<PathBuf>,

    /// Replace the picture if it exists
    #[arg(long, requires = "plot")]
    force: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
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

pub fn run(args: Args) -> Result<()> {
    let picture = args.plot.map(|path| PictureFile::create(&path, args.force)).transpose()?;
    let solution = match args.file.filter(|path| path.as_os_str() != "-") {
        Some(path) => solve(args.problem, File::open(&path).in_file(&path)?).in_file(&path)?,
        None => solve(args.problem, io::stdin())?,
    };
    if let Some(picture) = picture {
        plot::draw(picture, &solution)?;
    }
    let mut output = BufWriter::new(io::stdout().lock());
    solution.write(&mut output)?;
    Ok(output.flush()?)
}

fn solve(problem: Problem, source: impl Read) -> Result<Solution> {
    let text = read_text(source)?;
    let mut numbers = Numbers::new(&text);
    match problem {
        Problem::Z => problems::z(&mut numbers),
        Problem::Walk => problems::walk(&mut numbers),
        Problem::Streets => problems::streets(&mut numbers),
        Problem::Dragon => problems::dragon(&mut numbers),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::*;

    const SOUND: [(Problem, &str); 4] = [
        (Problem::Z, "64 18446744073709551615 7\n"),
        (Problem::Walk, "18446744073709551616 340282366920938463463374607431768211456\n"),
        (Problem::Streets, "2\r\n1 1 2\r\n64 4 33\r\n"),
        (Problem::Dragon, "2\n-4611686018427387904 3 0 1\n4 2 1 3\n"),
    ];

    fn scrap() -> impl Strategy<Value = Vec<u8>> {
        let marks: Vec<&[u8]> = vec![b"\xff\xfe", b"\xfe\xff", "\u{feff}".as_bytes()];
        prop_oneof![
            "[-+0-9 \r\n\u{a0}\u{2028}é]{0,2}".prop_map(String::into_bytes),
            "[0-9é]{0,120}".prop_map(String::into_bytes),
            prop::collection::vec(any::<u8>(), 0..3),
            select(marks).prop_map(Vec::from),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn mangled_input_gets_an_answer_or_a_placed_error(
            (problem, text) in select(&SOUND),
            edits in prop::collection::vec((any::<Index>(), 0..4usize, scrap()), 1..4),
        ) {
            let mut bytes = Vec::from(text);
            for (place, removed, scrap) in edits {
                let start = place.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + removed), scrap);
            }
            match solve(problem, &bytes[..]) {
                Ok(solution) => solution.write(&mut io::sink())?,
                Err(error) => {
                    let message = error.spelt(crate::failure::as_flag);
                    let starts = ["line ", "the input is empty"];
                    prop_assert!(starts.iter().any(|start| message.starts_with(start)), "{message}");
                }
            }
        }
    }
}
