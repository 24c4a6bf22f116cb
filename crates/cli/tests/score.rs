//! `curvefold score`, on files from other writers. `score_data/make.py` describes them.

mod common;

use std::fs;

use assert_cmd::Command;
use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};
use serde_json::{Value, json};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/score_data");

fn score(arguments: &str) -> Command {
    let mut command = curvefold(&format!("score {arguments}"));
    command.current_dir(DATA);
    command
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&output(command.arg("--json"))).unwrap()
}

/// The shares read at each selectivity, by boxes on all the columns.
fn reads(arguments: &str) -> Vec<f64> {
    let score = json_of(&mut score(arguments));
    (0..3).map(|i| score["filters"][i]["read"].as_f64().unwrap()).collect()
}

#[test]
fn json_gives_exact_shares() {
    let score = json_of(&mut score("pyarrow.parquet --by x,y"));
    let counts = ["files", "rows", "row_groups", "sampled_rows"].map(|name| &score[name]);
    assert_eq!(counts, [1, 1024, 4, 1024]);
    assert_eq!(score["columns"][1], json!({"name": "y", "groups_without_statistics": 0}));
    let filter = |by: &[&str], matched: f64, read: f64| json!({"by": by, "selectivity": 0.001, "matched": matched, "read": read, "best": 0.25, "files_opened": 1.0});
    assert_eq!(score["filters"][0], filter(&["x", "y"], 1.0 / 1024.0, 0.25));
    assert_eq!(score["filters"][3], filter(&["x"], 1.0 / 32.0, 1.0));
    assert_eq!(score["filters"][6], filter(&["y"], 1.0 / 32.0, 0.25));
}

#[test]
fn the_table_has_the_columns_together_and_each_alone() {
    let table = output(&mut score("pyarrow.parquet --by x,y"));
    let lines = [
        "1,024 rows in 4 row groups, 1 file\n",
        "filter on  rows matched  rows read  at best\n",
        "x, y             0.098%        25%      25%\n",
        "x                  3.1%       100%      25%\n",
        "y                  3.1%        25%      25%\n",
    ];
    assert_mentions(&table, &lines);
}

#[test]
fn the_writer_does_not_change_the_score() {
    let expected = reads("pyarrow.parquet --by x,y");
    assert_eq!(reads("polars.parquet --by x,y"), expected);
    assert_eq!(reads("duckdb.parquet --by x,y")[0], expected[0]);
    assert_eq!(reads("pyarrow.parquet polars.parquet duckdb.parquet --by X,Y")[0], 0.25);
}

#[test]
fn the_primary_geometry_scores_as_its_coordinates_do() {
    let expected = reads("pyarrow.parquet --by x,y");
    for name in ["native", "covering", "point"] {
        assert_eq!(reads(&format!("{name}.parquet")), expected, "{name}");
    }
    assert_eq!(reads("covering.parquet --by extent.xmin,extent.ymax"), expected);
}

#[test]
fn a_column_without_statistics_is_read_whole_and_named() {
    for (arguments, name) in [("undeclared.parquet", "shape"), ("int96.parquet --by time", "time")]
    {
        assert_eq!(reads(arguments), [1.0; 3]);
        let note = format!("{name} has no usable statistics in 4 of 4 row groups");
        assert_mentions(&output(&mut score(arguments)), &[&note]);
    }
}

#[test]
fn a_folder_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    for year in ["year=2023", "year=2024"] {
        fs::create_dir(folder.path().join(year)).unwrap();
        let copy = folder.path().join(year).join("part-0.parquet");
        fs::copy(format!("{DATA}/pyarrow.parquet"), copy).unwrap();
    }
    fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    let score = json_of(score("--by y").arg(folder.path()));
    assert_eq!([&score["files"], &score["rows"], &score["row_groups"]], [2, 2048, 8]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let failure = |arguments, parts| assert_mentions(&refusal(&mut score(arguments), 1), parts);
    failure("pyarrow.parquet --by x,z", &["no column is named \"z\""]);
    failure("missing.parquet --by x", &["missing.parquet"]);
    assert_mentions(&refusal(score("--by latitude").arg(AIRPORTS), 1), &["Parquet"]);
    assert_mentions(&refusal(&mut score("pyarrow.parquet"), 2), &["no geometry", "--by"]);
    assert_mentions(&refusal(&mut score("pyarrow.parquet --by x,x"), 2), &["twice"]);

    let folder = tempfile::tempdir().unwrap();
    let cut = folder.path().join("cut.parquet");
    fs::write(&cut, &fs::read(format!("{DATA}/pyarrow.parquet")).unwrap()[..500]).unwrap();
    assert_mentions(&refusal(score("--by x").arg(cut), 1), &["cut.parquet"]);
}

#[test]
fn once_sorted_every_kind_of_geometry_lets_a_point_query_read_one_group() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["native", "covering", "point", "undeclared"] {
        let sorted = folder.path().join(format!("{name}.parquet"));
        let mut sort = curvefold(&format!("sort {name}.parquet --row-group-size 64 -o"));
        sort.current_dir(DATA).arg(&sorted).assert().success();
        let score = json_of(score("").arg(sorted));
        assert_eq!(score["filters"][0]["read"], 1.0 / 16.0, "{name}");
    }
}
