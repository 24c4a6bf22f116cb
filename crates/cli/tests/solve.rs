//! `curvefold solve`. The cases of kind `sample` in `data/contest.jsonl` are from the statements of
//! Baekjoon Online Judge problems 1074, 14956, 5405 and 15685.

mod common;

use common::{assert_mentions, curvefold, output, refusal};

fn solve(problem: &str, input: impl Into<Vec<u8>>) -> String {
    output(curvefold("solve").arg(problem).write_stdin(input))
}

#[test]
fn every_contest_case_passes() {
    let cases: Vec<_> = include_str!("data/contest.jsonl").lines().collect();
    assert_eq!(cases.len(), 55);
    for line in cases {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let field = |name: &str| case[name].as_str().unwrap();
        assert_eq!(solve(field("problem"), field("input")), field("output"), "{line}");
    }
}

#[test]
fn answers_are_exact_at_the_limits() {
    let (side, cells) = ("18446744073709551616", "340282366920938463463374607431768211456");
    assert_eq!(solve("Z", "0 0 0"), "0\n");
    assert_eq!(solve("z", format!("64 {0} {0}", u64::MAX)), format!("{}\n", u128::MAX));
    assert_eq!(solve("walk", "1 1"), "1 1\n");
    assert_eq!(solve("walk", format!("{side} {cells}")), format!("{side} 1\n"));
    assert_eq!(solve("streets", format!("1 64 1 {cells}")), format!("{}0\n", u64::MAX));
    assert_eq!(solve("streets", "0"), "");
    assert_eq!(solve("dragon", "0"), "0\n");
    let far = 1u64 << 62;
    let corners = format!("2  {far} -{far} 1 24  -{far} {far} 2 24");
    assert_eq!(solve("dragon", corners), format!("{}\n", 2 * 8336924));
}

#[test]
fn input_reads_the_same_however_it_was_saved() {
    let clean = "2\n1 1 2\n3 4 33\n";
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for input in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        clean.replace('\n', "\r").into(),
        "\n\n 2\t1\u{a0}+1  02 \n\n3\n4 33".into(),
    ] {
        assert_eq!(solve("streets", input), "10\n50\n");
    }
}

#[test]
fn a_file_is_read_and_named_in_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.txt");
    assert_mentions(&refusal(curvefold("solve z").arg(&path), 1), &["case.txt"]);
    std::fs::write(&path, "2 3 1\n").unwrap();
    assert_eq!(output(curvefold("solve z").arg(&path)), "11\n");
    assert_mentions(&refusal(curvefold("solve walk").arg(&path), 1), &["case.txt: line 1"]);
    assert_eq!(output(curvefold("solve z -").write_stdin("2 3 1")), "11\n");
}

#[test]
fn the_numbers_may_follow_the_problem() {
    assert_eq!(output(&mut curvefold("solve z 3 7 7")), "63\n");
    assert_eq!(output(curvefold("solve z").arg("3 7 7")), "63\n");
    assert_eq!(output(&mut curvefold("solve dragon 1 -5 -5 2 3")), "3\n");
    assert_mentions(&refusal(&mut curvefold("solve z 3"), 1), &["where the row r should follow"]);
    assert_mentions(&refusal(&mut curvefold("solve z 3,7,7"), 1), &["a whole number, not \"3,7,7"]);
    assert_mentions(&refusal(&mut curvefold("solve z a.txt b.txt"), 2), &["one file, or else"]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("1"), "2 3 1").unwrap();
    assert_eq!(output(curvefold("solve z 1").current_dir(&folder)), "11\n");
    assert_eq!(output(curvefold("solve z 1 1 0").current_dir(&folder)), "2\n");
}

#[test]
fn errors_give_the_line_the_value_and_the_limit_and_no_answer() {
    let long = "9".repeat(1_000_000);
    for (problem, input, message) in [
        ("z", " \n", "the input is empty; it must start with the order N"),
        ("z", "65 0 0", "line 1: the order N must be from 0 to 64, not 65"),
        ("z", "2\r\n\r\n4 0", "line 3: the row r must be from 0 to 3, not 4"),
        ("z", "2\r0\r-1", "line 3: the column c must be from 0 to 3, not -1"),
        ("z", "2 1\n", "line 1: the input ends where the column c should follow"),
        ("z", "2 1 1\n7", "line 2: the input should end before \"7\""),
        ("z", "2 1.0 1", "the row r must be a whole number, not \"1.0\""),
        ("z", "9 1_0 1", "not \"1_0\""),
        ("z", "9 - 1", "not \"-\""),
        ("z", &long, "over the limit of 100 characters"),
        ("walk", "6 1", "line 1: the side n must be a power of two, not 6"),
        ("walk", "36893488147419103232 1", "from 1 to 18446744073709551616, not 3689"),
        ("walk", "4 17", "the step m must be from 1 to 16, not 17"),
        ("streets", "2\n1 1 2\n2 0 1", "line 3: the house h must be from 1 to 16, not 0"),
        ("streets", "1\n1 1 2\n2 1 1", "line 3: the input should end before \"2\", as the count"),
        ("streets", "10000000\n1 1 2\n", "the count is 10000000, but the input ends after 1"),
        ("dragon", "10000001\n0 0 0 0", "line 1: the count must be from 0 to 10000000, not"),
        ("dragon", "1\n0 0 4 0", "line 2: the direction d must be from 0 to 3, not 4"),
        ("dragon", "1\n0 0 0 35", "line 2: the generation g must be from 0 to 34, not 35"),
        ("dragon", "1\n0 4611686018427387905 0 0", "to 4611686018427387904, not"),
        ("dragon", "2\n0 0 0 34\n0 0 0 0", "line 3: generation 0 brings the steps to 17179869185"),
    ] {
        let run = curvefold("solve").arg(problem).write_stdin(input).assert().code(1).stdout("");
        assert_mentions(&String::from_utf8_lossy(&run.get_output().stderr), &[message]);
    }
}

#[test]
fn an_unknown_problem_is_wrong_usage() {
    assert_mentions(&refusal(&mut curvefold("solve peano"), 2), &["z, walk, streets, dragon"]);
}
