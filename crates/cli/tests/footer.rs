//! The footer is a stored format: every release must write and read the texts that are fixed here.

mod common;

use common::folder::Folder;
use common::{assert_mentions, refusal};
use serde_json::{Value, json};

fn footer_of(recipe: &str) -> String {
    format!(r#"{{"version":1,"keys":{{"key":{recipe}}}}}"#)
}

#[test]
fn each_kind_of_key_has_a_fixed_text_that_stands_for_its_flags() {
    for (flags, recipe) in [
        ("", r#"{"axes":2,"curve":"hilbert","bits":31}"#),
        (
            "--curve morton --bits 4 --bounds 0:16,-0.1:8",
            r#"{"axes":2,"curve":"morton","bits":4,"bounds":[[0.0,16.0],[-0.1,8.0]]}"#,
        ),
        ("--curve gilbert --size 40x22", r#"{"axes":2,"curve":"gilbert","size":[40,22]}"#),
        ("--scheme s2", r#"{"axes":2,"scheme":"s2","level":30}"#),
        ("--scheme pmtiles --level 9", r#"{"axes":2,"scheme":"pmtiles","level":9}"#),
        (
            "--scheme flatgeobuf --bounds 0:9,0:9",
            r#"{"axes":2,"scheme":"flatgeobuf","level":16,"bounds":[[0.0,9.0],[0.0,9.0]]}"#,
        ),
    ] {
        let folder = Folder::with("x,y\n3,5\n");
        let keyed = folder.run(&format!("encode in.csv --by x,y {flags}"));
        for name in ["out.parquet", "out.arrow"] {
            folder.run(&format!("encode in.csv --by x,y {flags} -o {name}"));
            assert_eq!(folder.footer(name), footer_of(recipe));
        }
        let folder = Folder::with(keyed);
        folder.add_footer(&footer_of(recipe));
        let by_flags = folder.run(&format!("decode in.csv --into a,b {flags}"));
        assert_eq!(folder.run("decode in.parquet --into a,b"), by_flags);
    }
}

#[test]
fn flags_win_over_the_footer_and_unknown_members_are_ignored() {
    let folder = Folder::with("key\n5\n");
    let decode = |flags| folder.run(&format!("decode in.parquet --into x,y {flags}"));
    folder.add_footer(&footer_of(r#"{"axes":2,"curve":"gilbert","size":[3,2],"note":1}"#));
    assert_eq!(decode(""), "key,x,y\n5,1,0\n");
    assert_eq!(decode("--size 9x1"), "key,x,y\n5,5,0\n");
    assert_eq!(decode("--curve morton"), "key,x,y\n5,3,0\n");
    folder.add_footer(&footer_of(r#"{"axes":2,"curve":"morton","bits":4,"bounds":[[0,1],[0,1]]}"#));
    assert_eq!(decode("--curve gilbert --size 3x2"), "key,x,y\n5,1,0\n");
}

#[test]
fn a_later_version_is_refused_and_never_relabelled() {
    let folder = Folder::with("key\n5\n");
    folder.add_footer(r#"{"version":2,"keys":[]}"#);
    folder.run("sort in.csv --by key -o first.parquet");
    for command in [
        "decode in.parquet --into x,y",
        "encode in.parquet --by key --column k",
        "sort in.parquet --by key -o out.parquet",
        "sort first.parquet in.parquet --by key -o out.parquet",
    ] {
        assert_mentions(&refusal(&mut folder.command(command), 1), &["version 2", "upgrade"]);
    }
}

#[test]
fn a_footer_that_does_not_tell_the_keys_is_refused() {
    let folder = Folder::with("key\n5\n");
    for (footer, part) in [
        ("{".to_owned(), "footer cannot be read"),
        ("{}".to_owned(), "no version"),
        (r#"{"version":1,"keys":3}"#.to_owned(), "no object"),
        (footer_of(r#"{"axes":2}"#), "does not say how"),
        (footer_of(r#"{"axes":2,"curve":"hilbert"}"#), "does not say how"),
        (footer_of(r#"{"axes":2,"curve":"peano","bits":3}"#), "\"peano\"; upgrade"),
        (footer_of(r#"{"axes":2,"scheme":"h3","level":3}"#), "\"h3\"; upgrade"),
    ] {
        folder.add_footer(&footer);
        assert_mentions(&refusal(&mut folder.command("decode in.parquet --into x,y"), 1), &[part]);
    }
}

#[test]
fn files_sorted_together_keep_only_the_recipes_that_they_share() {
    let folder = Folder::with("x,y\n3,5\n");
    folder.run("encode in.csv --by x,y --bits 4 -o in.parquet");
    folder.run("encode in.parquet --by x,y --column own --bounds 0:8,0:8 -o a.parquet");
    folder.run("encode in.parquet --by x,y --column own --bounds 0:9,0:9 -o b.parquet");
    folder.run("sort a.parquet b.parquet --by x -o out.parquet");
    let footer: Value = serde_json::from_str(&folder.footer("out.parquet")).unwrap();
    assert_eq!(footer["keys"], json!({"key": {"axes": 2, "curve": "hilbert", "bits": 4}}));
}

#[test]
fn the_footer_holds_each_key_columns_recipe_through_a_sort() {
    let folder = Folder::with("x,y\n-4.5,-2.5\n");
    folder.run("encode in.csv --by x,y --bits 4 --bounds -8:8,-8:8 -o a.parquet");
    folder.run("encode a.parquet --by x,y --scheme quadkey --level 3 --column tile -o b.parquet");
    folder.run("sort b.parquet --by key -o c.parquet");
    let footer: Value = serde_json::from_str(&folder.footer("c.parquet")).unwrap();
    assert_eq!(footer["version"], 1);
    let expected = json!({
        "key": {"axes": 2, "curve": "hilbert", "bits": 4, "bounds": [[-8.0, 8.0], [-8.0, 8.0]]},
        "tile": {"axes": 2, "scheme": "quadkey", "level": 3},
    });
    assert_eq!(footer["keys"], expected);
    assert_eq!(
        folder.run("decode c.parquet --into a,b"),
        "x,y,key,tile,a,b\n-4.5,-2.5,52,211,-4.5,-2.5\n"
    );
    assert_mentions(&refusal(&mut folder.command("decode c.parquet --into a,b,c"), 1), &["2 axes"]);
}
