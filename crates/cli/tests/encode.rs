//! `encode` and `decode`, for one point and for CSV.

mod common;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};
use curvefold::{Curve, Grid};

const WORLD: &str = "--bounds -180:180,-90:90";

fn encode(flags: &str, csv: &str) -> String {
    output(curvefold(&format!("encode --by x,y --bits 4 {flags}")).write_stdin(csv))
}

fn encode_refusal(flags: &str, csv: impl Into<Vec<u8>>) -> String {
    refusal(curvefold(&format!("encode --by x,y --bits 4 {flags}")).write_stdin(csv), 1)
}

#[test]
fn one_point_and_one_key() {
    let run = |arguments| output(&mut curvefold(arguments));
    assert_eq!(run("encode --point 3,5 --bits 4"), "52\n");
    assert_eq!(run("decode --key 52 --axes 2 --bits 4"), "3,5\n");
    assert_eq!(run("encode --point 3,5 --curve morton"), "39\n");
    assert_eq!(run("encode --point 1,0 --curve gilbert --size 3x2"), "5\n");
    assert_eq!(run("decode --key 5 --curve gilbert --size 3x2"), "1,0\n");
    let largest = "encode --point 4294967295,0 --curve gilbert --size 4294967296x4294967296";
    assert_eq!(run(largest), format!("{}\n", u64::MAX));
    assert_eq!(run("encode --point 2147483647,0"), format!("{}\n", (1u64 << 62) - 1));
    assert_eq!(run("encode --point 18446744073709551615,0 --bits 64"), format!("{}\n", u128::MAX));
    assert_eq!(run("encode --point -4.5,-2.5 --bits 4 --bounds -8:8,-8:8"), "52\n");
    assert_eq!(run("decode --key 52 --bits 4 --bounds=-8:8,-8:8"), "-4.5,-2.5\n");
}

#[test]
fn wrong_usage_exits_with_2_and_a_bad_value_with_1() {
    for (arguments, code, part) in [
        ("encode --point 1,2,3 --bits 63,63,3", 2, "at most 128"),
        ("encode --point 1,2 --bounds 0:9", 2, "each of 2 axes"),
        ("encode --point 1,2 --bounds 9:0,0:9", 2, "the lower first"),
        ("encode --point 1,2 -o out.csv", 2, "cannot be used with"),
        ("encode --by x,y -o out.csv.gz", 2, "must name its format"),
        ("decode --into x,X", 2, "a name of its own"),
        ("decode --key 1 --bounds auto", 2, "encode printed"),
        ("encode --point 1,2 --curve gilbert", 2, "needs --size"),
        ("encode --point 1,2 --size 3x3", 2, "--curve gilbert"),
        ("encode --point 1,2 --curve gilbert --size 3x3 --bits 2", 2, "not --bits"),
        ("encode --point 1,2 --curve gilbert --size 3x3 --bounds 0:9,0:9", 2, "no --bounds"),
        ("encode --point 1,2,0 --curve gilbert --size 3x3", 2, "2 axes"),
        ("encode --point 1,2 --curve gilbert --size 4294967297x3", 2, "1 to 4294967296"),
        ("ranges --box 0:1,0:1 --curve gilbert", 2, "only encode, decode and draw"),
        ("sort - -o - --by x,y --curve Gilbert", 2, "only encode, decode and draw"),
        ("encode --point 1,2 --curve gilbert --size 3x2", 1, "\"2\" is outside --size 3x2"),
        ("decode --key 6 --curve gilbert --size 3x2", 1, "above 5"),
        ("encode --point -1,0", 1, "--bounds"),
        ("encode --point 4294967296,0 --bits 32", 1, "4294967295"),
        ("decode --key 256 --bits 4", 1, "255"),
        ("decode --key 1.23457E+18", 1, "written in full"),
    ] {
        assert_mentions(&refusal(&mut curvefold(arguments), code), &[part]);
    }
}

#[test]
fn the_version_names_the_back_end() {
    assert_mentions(
        &output(&mut curvefold("--version")),
        &[curvefold::internal::Backend::best().name()],
    );
}

#[test]
fn the_airports_get_the_librarys_keys_and_decode_to_where_they_are() {
    let encoded =
        output(curvefold(&format!("encode --by longitude,latitude {WORLD}")).arg(AIRPORTS));
    let decoded = output(curvefold(&format!("decode --into x,y {WORLD}")).write_stdin(encoded));
    let original = fs::read_to_string(AIRPORTS).unwrap();
    assert_eq!(decoded.lines().count(), 3377);

    let grid = Grid::new(&[(-180.0, 180.0), (-90.0, 90.0)], 31).unwrap();
    for (before, after) in original.lines().zip(decoded.lines()).skip(1) {
        assert!(after.starts_with(before));
        let last: Vec<_> = after.rsplit(',').take(5).collect();
        let [y, x, _, lon, lat] = std::array::from_fn(|i| last[i].parse::<f64>().unwrap());
        let mut cell = [0u32; 2];
        grid.cell(&[lon, lat], &mut cell).unwrap();
        assert_eq!(last[2].parse().ok(), Curve::hilbert(2, 31).unwrap().encode::<u64>(&cell).ok());
        assert!((x - lon).abs() < 1e-7 && (y - lat).abs() < 1e-7);
    }
}

#[test]
fn a_file_as_people_save_it_gets_the_same_key_and_keeps_its_bytes() {
    // `@` stands where the new field belongs.
    for expected in [
        "x;y;v@\n3;5;1,50@\n",
        "x\ty@\r\n3\t5@\r\n",
        "y|x@\r5|3@",
        "\u{feff}\"x\",\"y\"@\n\"3\",\"5\"@\n",
        " X , Y @\n 3 , \"5\" @\n",
        "Survey, 2024\n\nx and y in metres\nx,y@\n\n  \n3.0,5@\n\n",
        "x,y,note@\n3,5,\"two\nlines, \"\"quoted\"\"\"@\n3,5,6\" nail@\n",
        "x,y@\n3,5@,\n",
    ] {
        let delimiter = [";", "\t", "|", ","].into_iter().find(|d| expected.contains(d)).unwrap();
        let keyed = expected.replacen('@', &format!("{delimiter}key"), 1);
        assert_eq!(
            encode("", &expected.replace('@', "")),
            keyed.replace('@', &format!("{delimiter}52"))
        );
    }
}

#[test]
fn encodings_are_kept() {
    let run = |flags: &str, input: Vec<u8>| {
        let mut command = curvefold(&format!("encode --bits 4 {flags}"));
        command.write_stdin(input).assert().success().get_output().stdout.clone()
    };
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let input = utf16("\u{feff}x\ty\tcity\r\n3\t5\t東京🗼\r\n");
        assert_eq!(
            run("--by x,y", input),
            utf16("\u{feff}x\ty\tcity\tkey\r\n3\t5\t東京🗼\t52\r\n")
        );
    }
    let (input, keyed) = (b"x,H\xf6he,y\n3,5,5\n", b"x,H\xf6he,y,key\n3,5,5,52\n");
    assert_eq!(run("--by x,y", input.into()), keyed);
    assert_eq!(run("--by x,höhe --encoding latin1", input.into()), keyed);
}

#[test]
fn decimal_commas_are_read_unless_they_could_group_thousands() {
    let bounds = "--bounds 0:16,0:16";
    assert_eq!(encode(bounds, "x;y\n3,250;5,5\n"), "x;y;key\n3,250;5,5;52\n");
    assert_mentions(&encode_refusal(bounds, "x;y\n3,250;5\n"), &["line 2", "3,250", "--decimal"]);
    assert!(encode(&format!("{bounds} --decimal comma"), "x;y\n3,250;5\n").ends_with(";52\n"));
    assert_mentions(&encode_refusal(bounds, "x,y\n3,25,5,5\n"), &["line 2", "4 fields"]);
}

#[test]
fn a_null_gives_a_null_and_a_short_row_keeps_its_columns() {
    let input = "x,y,v\n,5,a\n3,NaN,b\n,,\n3,5\n";
    assert_eq!(encode("", input), "x,y,v,key\n,5,a,\n3,NaN,b,\n,,,\n3,5,,52\n");
    assert_eq!(encode("", "x,y"), "x,y,key");
    let mut decode = curvefold("decode --into x,y --bits 4");
    assert_eq!(output(decode.write_stdin("id,key\n1,\n2,52\n")), "id,key,x,y\n1,,,\n2,52,3,5\n");
}

#[test]
fn without_a_header_columns_go_by_number() {
    let mut command = curvefold("encode --no-header --by 2,3 --bits 4 --bounds 0:16,0:16");
    assert_eq!(output(command.write_stdin("a;3,5;5,5\n")), "a;3,5;5,5;52\n");
}

#[test]
fn a_new_columns_name_stays_one_field() {
    assert_eq!(encode("--column a,\"b", "x,y\n3,5\n"), "x,y,\"a,\"\"b\"\n3,5,52\n");
}

#[test]
fn a_refusal_says_where_and_what_to_do() {
    let cases: [(&str, &[u8], &[&str]); 12] = [
        (
            "",
            b"t\n\nx,y\n,1\n3,1.5\n",
            &["standard input: line 5, column \"y\": \"1.5\"", "--bounds"],
        ),
        ("", b"x,y\r,1\r16,1\r", &["line 3, column \"x\": \"16\"", "15", "--bits"]),
        ("", b"x,y\n1,north\n", &["line 2", "\"north\" is not a number"]),
        (WORLD, b"x,y\n181,0\n", &["\"181\"", "-180.0:180.0", "--clamp"]),
        ("", b"x,y,Key\n", &["\"Key\"", "--column"]),
        ("", b"x,y,x\n", &["columns 1 and 3"]),
        ("", b"x,yy\n", &["did you mean \"yy\""]),
        ("", b"3,5\n", &["--no-header"]),
        ("", b"x y\n3 5\n", &["--delimiter"]),
        ("", b"x\0,\0y\0\n\0", &["--encoding utf-16le"]),
        ("", b"x,y,v\n1,2,a\n1,2,\"b\n1,2,c\n", &["line 3", "never closed"]),
        ("", b"", &["empty"]),
    ];
    for (flags, input, parts) in cases {
        assert_mentions(&encode_refusal(flags, input), parts);
    }
    assert_eq!(encode(&format!("{WORLD} --clamp"), "x,y\n181,-91\n"), "x,y,key\n181,-91,255\n");
}

#[test]
fn automatic_bounds_print_the_flag_that_repeats_the_run() {
    for (input, keys) in [("x,y\n5,3\n5,1\n5,2\n", 3), ("x,y\n-0.1,1e300\n", 1)] {
        let mut command = curvefold("encode --by x,y --bits 4 --bounds auto");
        let first = command.write_stdin(input).output().unwrap();
        let (table, note) =
            (String::from_utf8(first.stdout).unwrap(), String::from_utf8(first.stderr).unwrap());
        assert_eq!(encode(note.split_whitespace().last().unwrap(), input), table);
        let distinct: std::collections::HashSet<_> =
            table.lines().map(|l| l.rsplit(',').next()).collect();
        assert_eq!(distinct.len(), 1 + keys);
    }
}

/// Several chunks of rows whose quotes and line ends fall everywhere.
fn long_table() -> (String, String) {
    let (mut input, mut keyed) = ("x,v,y\r\n".to_owned(), "x,v,y,key\r\n".to_owned());
    for i in 0..150_000 {
        let row = format!(
            "3,{},5",
            ["\"a\r\n\"\"b,\n\"", "6\"", "\"\"\"\n\"\"x\"", "plain text"][i % 7 % 4]
        );
        input += &format!("{row}\r\n");
        keyed += &format!("{row},52\r\n");
    }
    (input, keyed)
}

#[test]
fn a_long_table_keeps_its_order_and_its_line_numbers() {
    let (input, keyed) = long_table();
    assert!(encode("", &input) == keyed && encode("--threads 1", &input) == keyed);
    let line = format!("line {},", input.lines().count() + 1);
    assert_mentions(&encode_refusal("", input + "99,,0"), &[&line]);
}

#[test]
fn a_record_may_be_large_but_not_past_the_limit() {
    let row = |bytes| format!("x,y,v\n3,5,\"{}\"\n", "a".repeat(bytes));
    assert!(encode("", &row(3 << 20)).ends_with("a\",52\n"));
    assert_mentions(&encode_refusal("", row(64 << 20)), &["line 2", "64 MiB"]);
}

#[test]
fn an_output_appears_only_whole_and_is_replaced_only_by_force() {
    let folder = tempfile::tempdir().unwrap();
    let run = |flags: &str, input: String| {
        let mut command = curvefold(&format!("encode --by x,y --bits 4 -o out.csv {flags}"));
        command.current_dir(&folder).write_stdin(input).assert()
    };
    let content = || fs::read_to_string(folder.path().join("out.csv")).unwrap();
    run("", long_table().0 + "99,,0").code(1);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    run("", "x,y\n3,5\n".into()).success();
    run("", "x,y\n".into()).code(1).stderr(predicates::str::contains("--force"));
    run("--force", "x,y\n99,0\n".into()).code(1);
    assert_eq!(content(), "x,y,key\n3,5,52\n");
    run("--force out.csv --column again", String::new()).success();
    assert_eq!(content(), "x,y,key,again\n3,5,52,52\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_curvefold"))
        .args(["encode", AIRPORTS, "--by", "longitude,latitude", "--bounds=-180:180,-90:90"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
}
