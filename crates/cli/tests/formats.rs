//! Between CSV and typed files, in `encode`, `decode` and `sort`.

mod common;

use std::fs;

use common::folder::Folder;
use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};

fn sorted(flags: &str, csv: &str) -> String {
    output(curvefold(&format!("sort - -o - {flags}")).write_stdin(csv))
}

#[test]
fn a_keys_type_follows_its_width_and_decode_follows_the_footer() {
    for (bits, key_type) in [(31, "Int64"), (32, "UInt64"), (64, "FixedSizeBinary(16)")] {
        for name in ["out.parquet", "out.arrow"] {
            let folder = Folder::with("x,y\n3,5\n,7\n2147483647,9\n");
            folder.run(&format!("encode in.csv --by x,y --curve morton --bits {bits} -o {name}"));
            assert_eq!(folder.types(name)[2], key_type);
            let decoded = folder.run(&format!("decode {name} --into a,b"));
            let ends: Vec<Vec<_>> =
                decoded.lines().map(|line| line.split(',').skip(3).collect()).collect();
            assert_eq!(ends, [["a", "b"], ["3", "5"], ["", ""], ["2147483647", "9"]]);
        }
    }
}

#[test]
fn gilbert_keys_come_back_from_every_format() {
    let cells = curvefold::Curve::gilbert(7, 4).unwrap().walk::<u8, 2>().unwrap();
    let (mut input, mut expected) = ("x,y\n".to_owned(), "x,y,key,a,b\n".to_owned());
    for (key, [x, y]) in cells.enumerate() {
        input += &format!("{x},{y}\n");
        expected += &format!("{x},{y},{key},{x},{y}\n");
    }
    let (folder, flags) = (Folder::with(input), "--curve gilbert --size 7x4");
    for (name, again) in [("out.csv", flags), ("out.parquet", ""), ("out.arrow", "")] {
        folder.run(&format!("encode in.csv --by x,y {flags} -o {name}"));
        assert_eq!(folder.run(&format!("decode {name} --into a,b {again}")), expected);
    }
}

#[test]
fn automatic_bounds_follow_the_order_of_the_axes() {
    let folder = Folder::with("a,note,b\n1,x,10\n2,y,20\n9,z,\n");
    folder.run("sort in.csv --by a -o in.parquet");
    let message = refusal(&mut folder.command("encode in.parquet --by b,a,b --bounds auto"), 0);
    assert_mentions(&message, &["--bounds=10.0:20.0,1.0:2.0,10.0:20.0"]);
}

#[test]
fn a_null_alone_in_its_row_is_no_empty_line() {
    let folder = Folder::with("n\nNA\n1\n");
    folder.run("sort in.csv --by n -o in.parquet");
    assert_eq!(folder.run("sort in.parquet --by n -o -"), "n\n1\n\"\"\n");
}

#[test]
fn text_keys_stay_text_with_their_zeros() {
    let folder = Folder::with("lon,lat\n-170,80\n");
    folder.run("encode in.csv --by lon,lat --scheme quadkey --level 3 -o out.parquet");
    assert_eq!(folder.types("out.parquet")[2], "Utf8");
    assert!(folder.run("decode out.parquet --into x,y").contains("\n-170,80,000,-157.5,"));
}

#[test]
fn a_bad_value_in_a_typed_file_is_named_by_its_row() {
    let (folder, csv) = (Folder::with(""), "x,y\n1,1\n,\t5\n2,2.5\n");
    output(folder.command("encode --by x,y --bounds auto -o out.parquet").write_stdin(csv));
    let message = refusal(&mut folder.command("encode out.parquet --by x,y --column k"), 1);
    assert_mentions(&message, &["out.parquet: row 3, column \"y\": \"2.5\"", "--bounds"]);
}

#[test]
fn the_first_bad_row_is_named_whichever_batch_or_group_it_is_in() {
    let x = |row| if [140_000, 200_000, 290_000].contains(&row) { -row } else { row };
    let rows = (1..=300_000).map(|row| format!("{row},{}\n", x(row)));
    let folder = Folder::with(format!("id,x\n{}", rows.collect::<String>()));
    for name in ["in.parquet", "in.arrow"] {
        folder.run(&format!("sort in.csv --by id -o {name}"));
        let encode = format!("encode {name} --by id,x -o out.parquet");
        let message = refusal(&mut folder.command(&encode), 1);
        assert_mentions(&message, &["row 140000, column \"x\": \"-140000\" is not a cell"]);
    }
}

#[test]
fn signed_and_unsigned_keys_come_back_from_parquet() {
    // This point's S2 id has its highest bit set.
    let folder = Folder::with("lon,lat\n-90,10\n,5\n");
    for scheme in ["s2", "s2-signed"] {
        folder.run(&format!("encode in.csv --by lon,lat --scheme {scheme} -o {scheme}.parquet"));
        folder.run(&format!("encode in.csv --by lon,lat --scheme {scheme} -o {scheme}.csv"));
        let typed = folder.run(&format!("decode {scheme}.parquet --into x,y"));
        assert_eq!(typed, folder.run(&format!("decode {scheme}.csv --into x,y --scheme {scheme}")));
        assert_eq!(typed.contains(",10,-"), scheme == "s2-signed");
    }
}

#[test]
fn a_sorted_csv_keeps_its_text() {
    let top = "\u{feff}Stock\r\n\r\nZip;Price;flag;day\r\n";
    let rows = ["00501;10,50;T;01/02/2020\r\n", "\"7\"; 9,5 ;\"a\nb\"\r\n", "12;;F;x\r\n"];
    let input = format!("{top}{}{}\r\n;;;\r\n{}", rows[2], rows[0], rows[1].trim_end());
    assert_eq!(sorted("--by price", &input), [top, rows[1], rows[0], rows[2]].concat());
    assert_eq!(sorted("--by zip", &input), [top, rows[1], rows[2], rows[0]].concat());
}

#[test]
fn in_parquet_a_column_gets_a_type_only_if_nothing_is_lost() {
    let folder = Folder::with(
        "n,zip,price,flag,day,unclear,at\n\
         2,00501,1.50,T,2020-02-01,01/02/2020,2020-02-01 10:00:00.123456789+02:00\n\
         1,10001,NA,F,1 Mar 2021,02/03/2020,\n",
    );
    folder.run("sort in.csv --by n -o out.parquet");
    let types = ["Int64", "Utf8", "Float64", "Utf8", "Date32", "Utf8", "Timestamp(ns, \"UTC\")"];
    assert_eq!(folder.types("out.parquet"), types);
    let last = "\n2,00501,1.5,T,2020-02-01,01/02/2020,2020-02-01T08:00:00.123456789Z\n";
    assert!(folder.run("sort out.parquet --by n -o -").ends_with(last));
}

#[test]
fn a_long_whole_number_keeps_every_digit() {
    let folder = Folder::with("n;mixed\n9 007 199 254 740 993;9007199254740993\n−5;0.5\n");
    folder.run("sort in.csv --by n -o out.parquet");
    assert_eq!(folder.types("out.parquet"), ["Int64", "Utf8"]);
    let rows = "n,mixed\n-5,0.5\n9007199254740993,9007199254740993\n";
    assert_eq!(folder.run("sort out.parquet --by n -o -"), rows);
    let message = refusal(&mut folder.command("sort in.csv --by mixed -o more.parquet"), 1);
    assert_mentions(&message, &["line 2", "lose digits", "--type"]);
}

#[test]
fn short_rows_under_a_wide_header_are_read_a_batch_at_a_time() {
    let header = |columns| Vec::from_iter((0..columns).map(|i: u32| format!("c{i}"))).join(",");
    let rows: String = (0..5000).map(|row| format!("\"{row}\"\r\n")).collect();
    let folder = Folder::with(format!("{}\r\n{rows}", header(200)));
    let table = folder.table("in.csv");
    let batches: Vec<_> = table.all_columns().read(0, None).unwrap().map(Result::unwrap).collect();
    assert!(batches.iter().all(|batch| batch.get_array_memory_size() < 6 << 20));
    assert_eq!(batches.iter().map(|batch| batch.num_rows()).sum::<usize>(), 5000);

    let folder = Folder::with(format!("{}\n1\n", header(16_385)));
    assert!(folder.run("sort in.csv --by c0 -o -").ends_with("\n1\n"));
    let message = refusal(&mut folder.command("sort in.csv --by c0 -o out.parquet"), 1);
    assert_mentions(&message, &["16385 columns", "16384"]);
}

#[test]
fn dates_sort_as_dates_in_the_spellings_that_people_use() {
    for (flags, early, late) in [
        ("", "31/01/2020", "1/2/2020"),
        ("", "9/30/19", "10/1/19"),
        ("", "24.12.2019", "01.02.2020"),
        ("", "9 Sep 2020", "\"October 10, 2020\""),
        ("", "2020-01-01 9:05 AM", "2020-01-01 1:00 PM"),
        ("", "2020-01-01T12:00+05:00", "2020-01-01T08:00Z"),
        ("--type d=dmy", "02/01/2020", "01/02/2020"),
        ("--type d=mdy", "01/02/2020", "02/01/2020"),
        ("--type d=ymd", "23-Jan-15", "24-Jan-01"),
        ("--type d=ymd", "99/12/31", "00/01/01"),
        ("--type d=ymd", "24.01.15 9:00", "2024-01-15 10:00"),
    ] {
        let input = format!("d,v\n{late},1\n{early},2\n");
        assert_eq!(
            sorted(&format!("--by d {flags}"), &input),
            format!("d,v\n{early},2\n{late},1\n")
        );
    }
}

#[test]
fn a_doubtful_column_is_refused_and_never_sorted_as_text() {
    for (csv, parts) in [
        ("d\n01/01/2020\n01/02/2020\n", ["line 3", "day or the month"]),
        ("d\n9\n10\nunknown\n", ["line 4", "\"unknown\" is not a number"]),
        ("d\n$9\n$10\n", ["line 2", "a unit"]),
        ("d\n9\n10 kg\n", ["line 3", "a unit"]),
        ("d\n13/01/2020\n01/13/2020\n14/01/2020\n", ["line 3", "not a date"]),
    ] {
        let message = refusal(curvefold("sort - -o - --by d").write_stdin(csv), 1);
        assert_mentions(&message, &[parts[0], parts[1], "--type"]);
    }
    assert_eq!(sorted("--by d --type d=text", "d\n9\n10\nunknown\n"), "d\n10\n9\nunknown\n");
}

#[test]
fn text_that_is_not_utf8_needs_its_encoding_only_for_a_typed_file() {
    let folder = Folder::with(b"n,city\n2,K\xf6ln\n1,Bonn\n");
    folder
        .command("sort in.csv --by city -o -")
        .assert()
        .stdout(&b"n,city\n1,Bonn\n2,K\xf6ln\n"[..]);
    assert_mentions(
        &refusal(&mut folder.command("sort in.csv --by n -o out.parquet"), 1),
        &["--encoding"],
    );
    folder.run("sort in.csv --by n -o out.parquet --encoding latin1");
    assert_eq!(folder.run("sort out.parquet --by n -o -"), "n,city\n1,Bonn\n2,Köln\n");
}

#[test]
fn several_long_csv_files_sort_as_one() {
    let airports = fs::read_to_string(AIRPORTS).unwrap();
    let (header, rows) = airports.split_once('\n').unwrap();
    let folder = Folder::with(format!("{header}\n{}", rows.repeat(11)));
    fs::copy(AIRPORTS, folder.0.path().join("more.csv")).unwrap();
    let result = folder.run("sort in.csv more.csv --by longitude,latitude -o -");
    let all = format!("{header}\n{}", rows.repeat(12));
    let (mut found, mut expected): (Vec<_>, Vec<_>) =
        (result.lines().collect(), all.lines().collect());
    assert!(found[1..].chunks(12).all(|copies| copies.iter().all(|copy| *copy == copies[0])));
    found.sort_unstable();
    expected.sort_unstable();
    assert!(found == expected);
}

#[test]
fn a_second_sort_into_a_folder_of_csv_replaces_only_its_own_files() {
    let folder = Folder::with("n\n3\n1\n2\n");
    folder.run("sort in.csv --by n -o out/ --rows-per-file 1");
    folder.run("sort in.csv --by n -o out/ --force");
    assert_eq!(folder.run("sort out --by n -o -"), "n\n1\n2\n3\n");
    fs::write(folder.0.path().join("out/part-00000.csv"), "n\n9\n").unwrap();
    assert_mentions(
        &refusal(&mut folder.command("sort in.csv --by n -o out/ --force"), 1),
        &["did not write"],
    );
}
