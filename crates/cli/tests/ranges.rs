//! `curvefold ranges`. Its predicates run on real databases in tests/test_databases.py.

mod common;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use common::{assert_mentions, curvefold, output, refusal};

const WORLD: &str = "--bounds -180:180,-90:90";

fn ranges(arguments: &str) -> String {
    output(&mut curvefold(&format!("ranges {arguments}")))
}

#[test]
fn exact_ranges_are_printed_as_csv() {
    let keys = "10,10 26,28 31,48 51,53 69,69 122,124 127,128 131,132 210,221 227,229";
    let rows: String = keys.split(' ').map(|range| format!("{range},true\n")).collect();
    let printed = ranges("--box 3:8,3:10 --bits 5 --max-ranges 0");
    assert_eq!(printed, format!("start,end,inside\n{rows}"));
}

#[test]
fn the_cap_defaults_to_32() {
    assert_eq!(ranges("--box 1234:56789,4321:98765").lines().count(), 1 + 32);
    assert_eq!(
        ranges("--box 3:8,3:10 --bits 5 --max-ranges 1"),
        "start,end,inside\n10,229,false\n"
    );
}

#[test]
fn wide_keys_keep_every_digit() {
    let whole = format!("--box 0:{0},0:{0} --bits 64", u64::MAX);
    assert_eq!(ranges(&whole), format!("start,end,inside\n0,{},true\n", u128::MAX));
    assert_mentions(&ranges(&format!("{whole} --format json")), &[&u128::MAX.to_string()]);
}

#[test]
fn json_is_an_array_of_objects() {
    let printed = ranges("--box 0:1,0:2 --bits 2 --curve morton --format json");
    let expected = serde_json::json!([
        {"start": 0, "end": 3, "inside": true},
        {"start": 8, "end": 9, "inside": true},
    ]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap(), expected);
}

#[test]
fn sql_is_bracketed_and_quotes_the_column() {
    assert_eq!(
        ranges(r#"--box 3:8,3:10 --bits 5 --max-ranges 2 --format sql --column a"b"#),
        "(\"a\"\"b\" BETWEEN 10 AND 132 OR \"a\"\"b\" BETWEEN 210 AND 229)\n"
    );
}

#[test]
fn sql_holds_the_same_ranges_as_csv_however_they_are_grouped() {
    for cap in [1, 2, 32, 33, 1024, 1025] {
        let query = format!("--box 1234:56789,4321:98765 --max-ranges {cap}");
        let term = |row: &str| {
            let keys: Vec<_> = row.split(',').collect();
            format!("\"key\" BETWEEN {} AND {}", keys[0], keys[1])
        };
        let terms: Vec<_> = ranges(&query).lines().skip(1).map(term).collect();
        assert_eq!(terms.len(), cap);
        let predicate = ranges(&format!("{query} --format sql"));
        assert_eq!(predicate.replace(['(', ')', '\n'], ""), terms.join(" OR "));
    }
}

#[test]
fn a_box_beyond_the_bounds_has_no_ranges_unless_keys_were_clamped() {
    let beyond = format!("--box 181:190,-90:90 {WORLD} --bits 1");
    assert_eq!(ranges(&beyond), "start,end,inside\n");
    assert_eq!(ranges(&format!("{beyond} --format json")), "[]\n");
    assert_eq!(ranges(&format!("{beyond} --format sql")), "(1 = 0)\n");
    assert_eq!(ranges(&format!("{beyond} --clamp")), "start,end,inside\n2,3,false\n");
}

#[test]
fn a_wrapped_box_takes_both_ends_of_the_axis() {
    let both_ends = "start,end,inside\n0,0,{}\n15,15,{}\n";
    assert_eq!(ranges("--box 3:0,0:0 --bits 2 --wrap 0"), both_ends.replace("{}", "true"));
    let floats = format!("--box 170:-170,-90:-80 {WORLD} --bits 2 --wrap 0");
    assert_eq!(ranges(&floats), both_ends.replace("{}", "false"));
}

#[test]
fn negative_numbers_work_with_or_without_an_equals_sign() {
    let joined = ranges("--box=-75:-73,-inf:42 --bounds=-180:180,-90:90");
    assert_eq!(ranges(&format!("--box -75:-73,-inf:42 {WORLD}")), joined);
}

#[test]
fn endless_exact_ranges_stream_and_end_quietly_with_the_pipe() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_curvefold"))
        .args(["ranges", "--max-ranges=0", "--box=1:2000000,1:2000000,1:2000000"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(3).count(), 3);
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), vec![]));
}

#[test]
fn wrong_usage_names_the_cause_and_the_remedy() {
    for (arguments, parts) in [
        ("--box 170:-170,0:1 --bounds -180:180,-90:90", &["backwards", "--wrap 0"][..]),
        ("--box 170:190,0:1 --bounds -180:180,-90:90 --wrap 0", &["190.0", "larger first"]),
        ("--box 0:1,0:1 --wrap 2", &["from 0 to 1, not 2"]),
        ("--box 0.5:2,0:1", &["--bounds"]),
        ("--box -1:2,0:1", &["--bounds"]),
        ("--box 0:32,0:1 --bits 5", &["32 on axis 0", "0 to 31"]),
        ("--box 1,2", &["--box", "LO:HI"]),
        ("--box nan:1 --bounds 0:1", &["NaN"]),
        ("--box 0:1 --bounds 1:0", &["the lower first"]),
        ("--box 0:1 --bounds auto", &["encode"]),
        ("--box 0:1,0:1 --bounds 0:1", &["--bounds", "2 and 1"]),
        ("--box 0:1 --clamp", &["--bounds"]),
        ("--box 0:1,0:1,0:1 --bits 63", &["at most 128 bits", "--bits"]),
        ("--box 0:1,0:1 --bits 32 --format sql", &["63 bits", "--bits"]),
        ("--box 0:1 --format sql --column=", &["--column"]),
        ("--box 1:99999999,1:99999999 --format sql --max-ranges 0", &["--max-ranges", "1048576"]),
    ] {
        assert_mentions(&refusal(&mut curvefold(&format!("ranges {arguments}")), 2), parts);
    }
}
