//! What a new user gets wrong first. Each message names the cause and the remedy.

mod common;

use common::folder::Folder;
use common::{assert_mentions, curvefold, refusal};

const POINTS: &str = "x,y\n-120,40\n3,5\n";

#[test]
fn a_well_known_format_is_not_read_as_csv() {
    let folder = Folder::with(POINTS);
    for (name, remedy) in [("a.gpkg", "GeoParquet"), ("a.csv.XZ", "unpack"), ("a.xlsx", "export")] {
        std::fs::write(folder.0.path().join(name), POINTS).unwrap();
        for command in ["sort", "encode"] {
            let arguments = format!("{command} {name} --by x,y -o out.csv");
            assert_mentions(&refusal(&mut folder.command(&arguments), 1), &[name, remedy]);
        }
    }
}

#[test]
fn a_missing_path_says_why_if_it_shows() {
    let folder = Folder::with(POINTS);
    for (paths, why) in [
        ("*.csv -o out.csv", "does not expand *"),
        ("in.csv -o new/out.csv", "there is no folder new"),
    ] {
        for command in ["sort", "encode --bounds auto"] {
            let arguments = format!("{command} {paths} --by x,y");
            assert_mentions(&refusal(&mut folder.command(&arguments), 1), &[why]);
        }
    }
}

#[test]
fn swapped_axes_are_suspected() {
    let swapped = "encode --point 40,-120 --bounds -180:180,-90:90";
    let message = curvefold(swapped).assert().failure().get_output().stderr.clone();
    assert_mentions(&String::from_utf8(message).unwrap(), &["in the order of the axes"]);
    let note = |query| {
        refusal(&mut curvefold(&format!("ranges --box {query} --bounds -180:180,-90:90")), 0)
    };
    assert_mentions(&note("40:42,-120:-118"), &["outside --bounds", "same order"]);
    assert_eq!(note("-120:-118,40:42"), "");
}

#[test]
fn sort_reports_only_what_the_output_has() {
    let folder = Folder::with(POINTS);
    let report = |out| refusal(&mut folder.command(&format!("sort in.csv --by x,y -o {out}")), 0);
    let report = |out| report(out).split("It took").next().unwrap().to_owned();
    assert_eq!(report("-"), "Sorted 2 rows by x, y.\n");
    assert_eq!(report("out.csv"), "Sorted 2 rows by x, y into 1 file.\n");
    assert_eq!(report("out.arrow"), "Sorted 2 rows by x, y into 1 row group in 1 file.\n");
}
