//! `score --plot` and `sort --plot`. `score_data/make.py` describes the files.

mod common;

use std::fs;

use assert_cmd::Command;
use common::{AIRPORTS, assert_mentions, curvefold, output, refusal};
use tempfile::TempDir;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/score_data");

/// A folder to run commands in, with `grid.parquet`: 32 × 32 points in four bands of y.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("grid.parquet", fs::read(format!("{DATA}/pyarrow.parquet")).unwrap());
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = curvefold(arguments);
        command.current_dir(&self.0);
        command
    }

    fn plot(&self, command: &mut Command) -> Picture {
        output(command.current_dir(&self.0).args(["--force", "--plot", "a.svg"]));
        Picture::parse(&fs::read_to_string(self.0.path().join("a.svg")).unwrap())
    }

    fn entries(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

struct Picture {
    texts: Vec<String>,
    /// The shaded boxes, as x, y, width and height.
    boxes: Vec<[f64; 4]>,
    dots: Vec<[f64; 2]>,
}

impl Picture {
    fn parse(svg: &str) -> Self {
        let document = roxmltree::Document::parse(svg).unwrap();
        let all = |name| document.descendants().filter(move |node| node.has_tag_name(name));
        let number = |text: &str| text.parse().unwrap();
        let boxes = all("rect").skip(1).map(|rect| {
            ["x", "y", "width", "height"].map(|name| number(rect.attribute(name).unwrap()))
        });
        let dots = all("path").filter(|path| path.has_attribute("stroke-width"));
        let dots = dots.flat_map(|path| path.attribute("d").unwrap().split_terminator("h0"));
        let dots = dots.map(|dot| <[_; 2]>::from(dot[1..].split_once(' ').unwrap()).map(number));
        Self {
            texts: all("text").map(|text| text.text().unwrap().into()).collect(),
            boxes: boxes.collect(),
            dots: dots.collect(),
        }
    }

    #[track_caller]
    fn assert_texts(&self, wanted: &[&str]) {
        for text in wanted {
            assert!(
                self.texts.iter().any(|own| own == text),
                "{text:?} is not in {:?}",
                self.texts
            );
        }
    }

    /// For each box, how many dots it holds, to within the rounding of the file's numbers.
    fn dots_in_boxes(&self) -> Vec<usize> {
        let within =
            |at: f64, from: f64, size: f64| (from - 0.02..from + size + 0.02).contains(&at);
        let held = |&[left, top, width, height]: &[f64; 4]| {
            let is_held = |[x, y]: &&[f64; 2]| within(*x, left, width) && within(*y, top, height);
            self.dots.iter().filter(is_held).count()
        };
        self.boxes.iter().map(held).collect()
    }

    #[track_caller]
    fn assert_boxes_hold(&self, rows: &[usize]) {
        let held = self.dots_in_boxes();
        let is_near = |(held, rows): (&usize, &usize)| (*rows..=rows + 2).contains(held);
        assert!(held.len() == rows.len() && held.iter().zip(rows).all(is_near), "{held:?}");
    }
}

#[test]
fn each_box_of_a_score_holds_the_rows_of_its_group() {
    let folder = Folder::new();
    let picture = folder.plot(&mut curvefold("score grid.parquet --by x,y"));
    picture.assert_texts(&["1,024 rows in 4 row groups", "x, by rank", "y, by rank"]);
    picture.assert_boxes_hold(&[256; 4]);
    assert!(picture.boxes.is_sorted_by(|a, b| a[1] > b[1]), "y grows upwards");
    for name in ["native", "covering", "point"] {
        let geometry = folder.plot(curvefold("score").arg(format!("{DATA}/{name}.parquet")));
        geometry.assert_texts(&["shape x, by rank", "shape y, by rank"]);
        assert_eq!(geometry.boxes, picture.boxes, "{name}");
    }
}

#[test]
fn a_sort_shows_the_inputs_groups_and_then_the_outputs() {
    let folder = Folder::new();
    for by in ["x,y", "y"] {
        let sort = format!("sort grid.parquet --by {by} --row-group-size 64 -o out.parquet");
        let picture = folder.plot(&mut curvefold(&sort));
        picture.assert_texts(&["Before: a query reads 25%", "After: a query reads 6.2%"]);
        picture.assert_boxes_hold(&[&[256; 4][..], &[64; 16]].concat());
        assert!(picture.boxes[0][0] + picture.boxes[0][2] < picture.boxes[4][0]);
    }
}

#[test]
fn csv_is_cut_as_the_output_is_and_names_stay_text() {
    let folder = Folder::new();
    let rows = (0..100).map(|row| format!("{},{}-01-01\n", row * 37 % 100, 1900 + row));
    folder.write("in.csv", format!("</text>&amp;,day\n{}", String::from_iter(rows)));
    let sort = "sort in.csv --by </text>&amp; --row-group-size 25 -o out.parquet";
    let picture = folder.plot(&mut curvefold(sort));
    picture.assert_texts(&["</text>&amp;", "Before: a query reads 100%", "0", "20", "80"]);
    picture.assert_boxes_hold(&[25; 8]);
    assert!(picture.boxes[0][2] > 3.0 * picture.boxes[4][2]);
    let picture = folder.plot(&mut curvefold("score out.parquet --by day"));
    picture.assert_texts(&["day", "1950-01-01", "place among the 100 rows"]);
}

#[test]
fn far_outliers_are_counted_and_skewed_columns_go_by_rank() {
    let folder = Folder::new();
    let airports = "sort --by longitude,latitude --row-group-size 64 -o out.parquet";
    let picture = folder.plot(curvefold(airports).arg(AIRPORTS));
    picture.assert_texts(&["longitude", "latitude", "-100"]);
    assert_mentions(&picture.texts.concat(), &["Off the chart: 0.12% of the rows"]);
    assert_eq!(picture.dots.len(), 2 * (3376 - 4));

    let rows = (0..100).map(|row| format!("1e{row},{}{row:02},{row}e306\n", "long ".repeat(9)));
    folder.write("in.csv", format!("steep,text,huge\n{}", String::from_iter(rows)));
    let picture = folder.plot(&mut curvefold("sort in.csv --by steep,text,huge -o out.parquet"));
    picture.assert_texts(&["steep, by rank", "1e49", "text, by rank", "…g 49", "huge", "2e307"]);
    assert_eq!(picture.dots.len(), 4 * 100, "three columns take two panels a side");
}

#[test]
fn groups_without_statistics_span_everything_and_say_so() {
    let picture = Folder::new().plot(curvefold("score").arg(format!("{DATA}/undeclared.parquet")));
    picture.assert_boxes_hold(&[1024; 4]);
    assert_mentions(&picture.texts.concat(), &["lack statistics", "4 groups span nearly"]);
}

#[test]
fn a_sort_with_nothing_to_show_still_succeeds() {
    let folder = Folder::new();
    for (rows, note) in [("", "nothing to show"), ("1,\n,2\n", "No sampled row")] {
        folder.write("in.csv", format!("x,y\n{rows}"));
        let picture = folder.plot(&mut curvefold("sort in.csv --by x,y -o out.parquet"));
        assert_mentions(&picture.texts.concat(), &[note]);
    }
}

#[test]
fn a_picture_that_cannot_be_made_is_refused_before_the_sort() {
    let folder = Folder::new();
    folder.write("mine.svg", "mine");
    folder.write("in.csv", "x\n1\n");
    fs::create_dir(folder.0.path().join("old")).unwrap();
    for (arguments, code, cause) in [
        ("grid.parquet -o out.parquet --plot mine.svg", 1, "--force"),
        ("grid.parquet -o out.parquet --plot a.jpg", 2, ".svg or .png"),
        ("grid.parquet -o out.parquet --plot absent/a.svg", 1, "absent/a.svg"),
        ("grid.parquet -o out.arrow --plot a.svg", 2, "must be Parquet"),
        ("grid.parquet -o - --plot a.svg", 2, "must be Parquet"),
        ("in.csv -o out/ --plot a.svg", 2, "must be Parquet"),
        ("grid.parquet -o old --force --plot ./old/a.svg", 2, "outside OUT"),
        ("grid.parquet -o a.svg --rows-per-file 9 --plot a.svg", 2, "outside OUT"),
        ("absent.parquet -o out.parquet --plot a.svg", 1, "absent.parquet"),
    ] {
        let message = refusal(&mut folder.command(&format!("sort --by x {arguments}")), code);
        assert_mentions(&message, &[cause]);
        assert_eq!(folder.entries(), 4, "{arguments}");
    }
    refusal(&mut folder.command("score grid.parquet --by x --plot mine.svg"), 1);
    assert_eq!(fs::read(folder.0.path().join("mine.svg")).unwrap(), b"mine");
}
