//! `curvefold solve`: four contest problems, far past the contests' limits.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold_base::{InFile, Result};
use curvefold_contest::{Problem, Solution};
use curvefold_table::jobs::PictureFile;

use crate::failure::{tell, usage};
use crate::text::read_text;

/// Solve a contest problem about a curve, exactly
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  curvefold solve z 3 7 7                       prints 63
  curvefold solve walk 8 19 --explain           shows each level, and prints 2 6
  echo 1  0 0 0 30 | curvefold solve dragon     prints 535642584
  curvefold solve streets input.txt --plot streets.svg")]
pub struct Args {
    /// The problem, with the numbers that it reads
    #[arg(ignore_case = true, value_parser = problem())]
    problem: Problem,

    /// The numbers themselves, or one file that holds them; standard input if absent or -
    input: Vec<PathBuf>,

    /// Show how the answer comes about, on standard error
    #[arg(long)]
    explain: bool,

    /// Also draw the answer, as .svg or .png
    #[arg(long, value_name = "OUT")]
    plot: Option<PathBuf>,

    /// Replace the picture if it exists
    #[arg(long, requires = "plot")]
    force: bool,
}

fn problem() -> impl TypedValueParser<Value = Problem> {
    let value = |problem: Problem| PossibleValue::new(problem.name()).help(problem.summary());
    PossibleValuesParser::new(Problem::ALL.map(value))
        .try_map(|name| Problem::named(&name).ok_or("unknown problem"))
}

pub fn run(Args { problem, input, explain, plot, force }: Args) -> Result<()> {
    let picture = plot.map(|path| PictureFile::create(&path, force)).transpose()?;
    let solution = match &input[..] {
        [] => solve_typed(problem)?,
        [path] if path == "-" => solve_typed(problem)?,
        [path] if path.exists() || !starts_as_number(path) => {
            solve(problem, File::open(path).in_file(path)?).in_file(path)?
        }
        [first, ..] if !starts_as_number(first) => {
            return Err(usage("give one file, or else the numbers, as in: solve z 3 7 7"));
        }
        words => {
            problem.solve(&Vec::from_iter(words.iter().map(|w| w.to_string_lossy())).join(" "))?
        }
    };
    if let Some(picture) = picture {
        picture.save(|format| solution.plot(format))?;
    }
    if explain {
        // The answer matters more, and is printed even if standard error is closed.
        let _ = write_explanation(&solution);
    }
    let mut output = BufWriter::new(io::stdout().lock());
    solution.write(&mut output)?;
    Ok(output.flush()?)
}

/// True of `3` and of `"3 7 7"`, and not of `1.in`.
fn starts_as_number(word: &Path) -> bool {
    word.to_string_lossy()
        .split_whitespace()
        .next()
        .is_some_and(|first| first.chars().all(|c| c.is_ascii_digit() || "+-,.".contains(c)))
}

fn solve_typed(problem: Problem) -> Result<Solution> {
    if io::stdin().is_terminal() {
        tell(format_args!(
            "{}\nType the numbers, and then Ctrl-D on a line of its own.",
            problem.summary()
        ));
    }
    solve(problem, io::stdin())
}

fn solve(problem: Problem, source: impl Read) -> Result<Solution> {
    problem.solve(&read_text(source)?)
}

fn write_explanation(solution: &Solution) -> io::Result<()> {
    let mut out = BufWriter::new(io::stderr().lock());
    (0..solution.parts()).try_for_each(|part| writeln!(out, "{}", solution.explain(part)))?;
    out.flush()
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
                    let message = error.spelt(curvefold_base::Mention::as_flag);
                    let starts = ["line ", "the input is empty"];
                    prop_assert!(starts.iter().any(|start| message.starts_with(start)), "{message}");
                }
            }
        }
    }
}
