//! CSV that could be read in two ways is refused or stays text, and never changes in silence.

mod common;

use std::fs;

use common::folder::Folder;
use common::{assert_mentions, output, refusal};

/// The rows, as CSV, of the Parquet that `sort` writes.
fn through_parquet(flags: &str, csv: &str) -> String {
    let folder = Folder::with(csv);
    folder.run(&format!("sort in.csv --by n -o out.parquet {flags}"));
    folder.run("sort out.parquet --by n -o -")
}

fn refused(arguments: &str, csv: &str) -> String {
    refusal(&mut Folder::with(csv).command(arguments), 1)
}

#[test]
fn a_row_of_data_is_not_taken_for_the_header() {
    for (by, csv, line) in [
        ("1,2", "5,5\n7,3\n0,9\n1,2\n4,4\n8,1\n", "line 4 holds"),
        ("1,2", "5,5\n\n1,2\n\n4,4\n", "line 3 holds"),
        ("1,2", "x,y\n1,2\n4,4\n", "line 2 holds"),
        ("city", "name,kind,n\na,town,3\nb,,2\nc,city,1\nd,town,5\n", "line 4 holds"),
        ("city", "name,kind\r\na,town\r\nc,city\r\n", "line 3 holds"),
        ("x,y", "1,2\nx,y\n3,4\n", "line 2 holds"),
    ] {
        for command in ["encode", "sort"] {
            let message = refused(&format!("{command} in.csv --by {by} -o out.parquet"), csv);
            assert_mentions(&message, &[line, "line 1 looks", "--no-header"]);
        }
    }
}

#[test]
fn titles_stay_titles() {
    for title in ["Stock\n", "Stock,\n,\n", "Stock, 2024\n", "By,Ann\nRows,1\n\n", "1,2\n,\n"] {
        assert_eq!(through_parquet("", &format!("{title}n,v\n1,a\n")), "n,v\n1,a\n");
    }
    assert_eq!(through_parquet("", "Stock\nn\n1\n"), "n\n1\n");
    assert_eq!(through_parquet("", "Stock,,\nn,2019,2020\n1,2,3\n"), "n,2019,2020\n1,2,3\n");
}

#[test]
fn a_mark_has_one_meaning_in_a_column() {
    let people = "n;v\n1;3.645.000\n2;246.794\n3;950\n";
    assert_eq!(through_parquet("", people), people.replace(';', ","));
    assert_eq!(through_parquet("--decimal comma", people), "n,v\n1,3645000\n2,246794\n3,950\n");
    for flags in ["", "--decimal point"] {
        let rows = through_parquet(flags, "n;v\n1.5;1.234,5\n2.5;2.500\n");
        assert_eq!(rows, "n,v\n1.5,\"1.234,5\"\n2.5,2.500\n");
    }
    let rows = through_parquet("--decimal comma", "n;v\n1;1.5\n2;1.250\n");
    assert_eq!(rows, "n,v\n1,1.5\n2,1.250\n");

    for csv in [people, "n;v\n1.5;1.234,5\n2.5;246.794\n"] {
        for command in ["encode --bounds auto", "encode --bounds auto -o o.parquet", "sort -o -"] {
            let message = refused(&format!("{command} in.csv --by n,v"), csv);
            assert_mentions(&message, &["line 3", "246.794", "--decimal"]);
        }
    }
}

#[test]
fn a_mark_has_one_meaning_in_all_files() {
    let folder = Folder::with("n;v\n1;1,5\n2;2.500,25\n");
    fs::write(folder.0.path().join("more.csv"), "n;v\n3;1.250\n").unwrap();
    let sort = "sort in.csv more.csv --by v -o -";
    assert_mentions(&refusal(&mut folder.command(sort), 1), &["more.csv", "1.250", "--decimal"]);
    let rows = folder.run(&format!("{sort} --decimal comma"));
    assert_eq!(rows, "n;v\n1;1,5\n3;1.250\n2;2.500,25\n");
}

#[test]
fn a_value_that_a_type_would_change_stays_text() {
    for value in [
        "1.10.2",
        "1/31/5",
        "2020-02-01 10:00-11:30 room A",
        "2020-02-01T10:00:00+01:00 room A",
        "2020-02-01 10:00-11:30",
        "+0044123456",
        "-007",
        "−007",
        "12345678901234567.89",
        "1E400",
    ] {
        let csv = format!("n,v\n1,{value}\n");
        assert_eq!(through_parquet("", &csv), csv);
    }
    // As text, these would be in the wrong order.
    let message = refused("sort in.csv --by n -o out.parquet", "n\n-007\n-012\n");
    assert_mentions(&message, &["-007", "zeros", "--type"]);
}

#[test]
fn short_years_and_zones_are_read_as_the_manual_says() {
    for (written, read) in [
        ("31.12.69", "2069-12-31"),
        ("1/31/70", "1970-01-31"),
        ("2020-02-01T10:00-05:00", "2020-02-01T15:00:00Z"),
        ("2020-02-01 10:00:00 -0500", "2020-02-01T15:00:00Z"),
        ("2020-02-01 10:00+02", "2020-02-01T08:00:00Z"),
    ] {
        assert_eq!(through_parquet("", &format!("n,v\n1,{written}\n")), format!("n,v\n1,{read}\n"));
    }
}

#[test]
fn a_column_of_text_gives_the_key_that_csv_does() {
    let encode = "encode --by x,y --bounds 0:9999,0:9999";
    let last = |csv: String| csv.trim_end().rsplit([',', ';']).next().unwrap().to_owned();
    for (flags, csv, point) in
        [("--decimal comma", "x;y\n1,5;1.250\n", "1.5,1250"), ("", "x;y\n1,5;1,250\n", "1.5,1.25")]
    {
        let folder = Folder::with(csv);
        let key = last(folder.run(&format!("encode --point {point} --bounds 0:9999,0:9999")));
        assert_eq!(last(folder.run(&format!("{encode} in.csv {flags}"))), key);
        let typed = format!("{encode} {flags} --type y=text -o out.parquet");
        output(folder.command(&typed).write_stdin(csv));
        assert_eq!(last(folder.run("sort out.parquet --by x -o -")), key);
        let again = format!("{encode} out.parquet --column again --decimal comma");
        assert_eq!(last(folder.run(&again)), key);
    }
}

#[test]
fn a_cell_that_a_spreadsheet_has_cut_short_is_refused_in_every_format() {
    for name in ["out.csv", "out.parquet"] {
        let encode = format!("encode in.csv --by x,y --bits 64 -o {name}");
        assert_mentions(&refused(&encode, "x,y\n1.23457E+18,1\n"), &["written in full"]);
    }
}

#[test]
fn only_a_row_with_nothing_in_it_is_left_out_of_parquet() {
    let folder = Folder::with("x,y\n3,5\n,\n4,\nNA,NA\n");
    let encode = "encode in.csv --by x,y --bits 4";
    assert_eq!(folder.run(encode), "x,y,key\n3,5,52\n,,\n4,,\nNA,NA,\n");
    folder.run(&format!("{encode} -o out.parquet"));
    assert_eq!(folder.run("sort out.parquet --by x -o -"), "x,y,key\n3,5,52\n4,,\n,,\n");
}
