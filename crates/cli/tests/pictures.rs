//! `draw` and `--plot`. The tests read the shapes back from the files.

mod common;

use std::io::Cursor;

use common::{assert_mentions, curvefold, output, refusal};
use curvefold::Curve;

/// What a command prints, and the file that it makes when given a path as its last argument.
fn picture(arguments: &str, input: &str, name: &str) -> (String, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let printed = output(curvefold(arguments).arg(folder.path().join(name)).write_stdin(input));
    (printed, std::fs::read(folder.path().join(name)).unwrap())
}

fn svg(arguments: &str, input: &str) -> String {
    String::from_utf8(picture(arguments, input, "a.svg").1).unwrap()
}

/// These attributes of each `element` that is filled with `color`.
fn shapes<const N: usize>(
    svg: &str,
    element: &str,
    color: &str,
    names: [&str; N],
) -> Vec<[f64; N]> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let nodes = document.descendants().filter(|node| node.has_tag_name(element));
    nodes
        .filter(|node| node.attribute("fill") == Some(color))
        .map(|node| names.map(|name| node.attribute(name).unwrap().parse().unwrap()))
        .collect()
}

const INK: &str = "#1c2230";
const PAPER: &str = "#ffffff";
const HIGHLIGHT: &str = "#ffe39a";

#[test]
fn labels_stand_in_the_order_of_the_curve() {
    for (arguments, curve, y_sign) in [
        ("hilbert --order 3", Curve::hilbert(2, 3), -1.0),
        ("morton --order 3", Curve::morton(2, 3), 1.0),
        ("Z --order 3", Curve::morton(2, 3), 1.0),
        ("gilbert --size 8x5", Curve::gilbert(8, 5), -1.0),
    ] {
        let svg = svg(&format!("draw {arguments} --mark 7 -o"), "");
        let labels = shapes(&svg, "circle", PAPER, ["cx", "cy"]);
        let [x0, y0] = labels[0];
        let cells = labels.iter().map(|[x, y]| [(x - x0) / 128.0, y_sign * (y - y0) / 128.0]);
        assert!(cells.eq(curve.unwrap().walk().unwrap().map(|cell: [u8; 2]| cell.map(f64::from))));
        assert_eq!(shapes(&svg, "circle", INK, ["cx", "cy"]), [labels[7]]);
    }
}

#[test]
fn only_an_animation_has_timings() {
    let animated = svg("draw dragon --order 6 --animate -o", "");
    roxmltree::Document::parse(&animated).unwrap();
    assert_mentions(&animated, &["@keyframes", "animation-delay:0.0000s", "animation-delay:7.9"]);
    assert!(!svg("draw dragon --order 6 -o", "").contains("animation"));
}

#[test]
fn a_png_has_its_caption_and_runs_from_cold_to_warm() {
    let (_, png) = picture("draw gilbert --size 256x1 -o", "", "a.PNG");
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let rows: Vec<_> = bytes.chunks(frame.line_size).map(|row| row.as_chunks::<4>().0).collect();
    assert_eq!((frame.width, frame.height), (2240, 360));
    assert!(rows[104].contains(&[0x1c, 0x22, 0x30, 0xff]), "the title is missing");
    let [start, end, margin] = [102, 2138, 50].map(|x| rows[260][x]);
    assert!(start[2] > 2 * start[0] && end[0] > 2 * end[2] && margin == [255; 4]);
}

#[test]
fn the_shaded_squares_are_the_counted_ones() {
    // Both are eight points high, so a square's side is 128 pixels.
    for top in [0, (1i64 << 62) - 8] {
        let [a, b, c] = [top + 3, top + 2, top + 7];
        let input = format!("4  3 {a} 0 1  4 {b} 1 3  4 {b} 2 1  2 {c} 3 4");
        let (printed, svg) = picture("solve dragon --plot", &input, "a.svg");
        let runs = shapes(str::from_utf8(&svg).unwrap(), "rect", HIGHLIGHT, ["width", "height"]);
        let squares: f64 = runs.iter().map(|[width, height]| width * height / 16384.0).sum();
        assert_eq!((printed.as_str(), squares), ("11\n", 11.0));
    }
}

#[test]
fn answers_are_marked_at_any_order() {
    // The panel's corner is at 48, 128, and its side is 1024.
    let marks = |problem, input| {
        shapes(&svg(&format!("solve {problem} --plot"), input), "circle", INK, ["cx", "cy"])
    };
    assert_eq!(marks("z", "3 5 2"), [[48.0 + 2.5 * 128.0, 128.0 + 5.5 * 128.0]]);
    assert_eq!(marks("z", "64 0 9223372036854775808"), [[560.0, 128.0]]);
    let last = "18446744073709551616 340282366920938463463374607431768211456";
    assert_eq!(marks("walk", last), [[1072.0, 1152.0]]);
    assert_eq!([marks("walk", "1 1").len(), marks("z", "0 0 0").len()], [1, 1]);
    let houses = marks("streets", "2  3 4 33  1 1 1");
    assert_eq!((houses[1][0] - houses[0][0]).hypot(houses[1][1] - houses[0][1]), 5.0 * 64.0);
    assert_eq!(houses[2], houses[3]);
}

/// Each text, with its x and y, in the order of painting.
fn texts(svg: &str) -> Vec<(String, f64, f64)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let at = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse().unwrap();
    texts.map(|node| (node.text().unwrap().into(), at(node, "x"), at(node, "y"))).collect()
}

#[test]
fn the_axes_number_the_answer_as_the_contest_does() {
    let far = (1i64 << 62) - 8;
    for (problem, input, [across, up]) in [
        ("z", "3 5 2".into(), ["2".into(), "5".into()]),
        ("walk", "8 19".into(), ["2".into(), "6".into()]),
        (
            "z",
            format!("64 {} {}", 1u64 << 62, 1u64 << 63),
            [1u64 << 63, 1 << 62].map(|at| at.to_string()),
        ),
        ("dragon", format!("1 -7 {far} 0 2"), ["-7".into(), far.to_string()]),
    ] {
        let svg = svg(&format!("solve {problem} --plot"), &input);
        let ([x, y], texts) = (shapes(&svg, "circle", INK, ["cx", "cy"])[0], texts(&svg));
        // A text's y is its baseline, 5 below its middle.
        assert!(
            texts.iter().any(|text| text.0 == across && text.1 == x && text.2 > y + 20.0),
            "{input}"
        );
        assert!(
            texts.iter().any(|text| text.0 == up && text.1 < x && (text.2 - y - 5.0).abs() < 0.1),
            "{input}"
        );
    }
}

#[test]
fn dragons_have_a_legend_and_show_the_edges_that_they_share() {
    let shared = "an edge that dragons share";
    let apart = svg("solve dragon --plot", "2  0 0 0 0  0 0 1 1");
    assert_mentions(
        &apart,
        &["1: from 0, 0 heading right, generation 0", "2: from 0, 0 heading up"],
    );
    assert!(!apart.contains(shared));
    // The second runs back along the first's one edge, of 256 pixels, which shows both by halves.
    let together = svg("solve dragon --plot", "2  0 0 0 0  1 0 2 1");
    assert_mentions(&together, &[shared, &format!("h256\" stroke=\"{INK}\"")]);
    assert_eq!(together.matches("h128\"").count(), 2);
}

#[test]
fn the_tags_of_close_houses_keep_apart() {
    let texts = texts(&svg("solve streets --plot", "1  64 123 456"));
    let [a, b] = ["123", "456"].map(|name| texts.iter().find(|text| text.0 == name).unwrap().2);
    assert!((a - b).abs() >= 30.0);
}

#[test]
fn no_line_is_painted_over_a_label() {
    for (problem, input) in [("streets", "1  3 4 33"), ("walk", "8 19"), ("z", "3 5 2")] {
        let svg = svg(&format!("solve {problem} --plot"), input);
        assert!(svg.rfind("<path").unwrap() < svg.find("<circle").unwrap(), "{problem}");
    }
}

#[test]
fn the_shaded_cells_are_those_of_the_printed_ranges() {
    for flags in ["--max-ranges 4", "--max-ranges 0", "--curve morton", "--max-ranges 1"] {
        let arguments = format!("ranges --box 3:8,3:10 --bits 5 {flags} --plot");
        let (printed, svg) = picture(&arguments, "", "a.svg");
        let keys = printed.lines().skip(1).map(|line| {
            let ends: Vec<f64> = line.split(',').take(2).map(|end| end.parse().unwrap()).collect();
            ends[1] - ends[0] + 1.0
        });
        let document = roxmltree::Document::parse(str::from_utf8(&svg).unwrap()).unwrap();
        let squares = document.descendants().filter(|node| node.has_tag_name("rect")).skip(1);
        let sides: Vec<f64> =
            squares.map(|node| node.attribute("width").unwrap().parse().unwrap()).collect();
        let cell = sides.iter().copied().fold(f64::INFINITY, f64::min);
        let shaded: f64 = sides.iter().map(|side| (side / cell).powi(2)).sum();
        assert_eq!(shaded, keys.sum::<f64>(), "{flags}");
    }
}

#[test]
fn ranges_are_drawn_at_the_extremes() {
    let last = u64::MAX;
    for (flags, note, boxes) in [
        (format!("0:{last},0:{last} --bits 64"), "One range holds 1.00 times", 1),
        (format!("{last}:{last},0:0 --bits 64"), "One range holds 1.00 times", 1),
        (format!("{last}:0,{last}:0 --bits 64 --wrap 0,1"), "4 ranges hold 1.00 times", 4),
        ("170:-170,-20:0 --bounds -180:180,-90:90 --wrap 0".into(), "32 ranges hold", 2),
        ("0.6:0.55,0:1 --bounds 0:1,0:1 --bits 1 --wrap 0".into(), "One range holds 1.00", 1),
        ("2:3,2:3 --bounds 0:1,0:1".into(), "no ranges", 0),
    ] {
        let svg = svg(&format!("ranges --box {flags} --plot"), "");
        assert_mentions(&svg, &[note]);
        assert_eq!(svg.matches(&format!("stroke=\"{INK}\"/>")).count(), boxes, "{flags}");
    }
}

#[test]
fn a_shape_is_drawn_over_its_ranges_in_any_keys() {
    let world = "--bounds -180:180,-90:90";
    for (flags, note, lines) in [
        ("--circle 9,9,5 --bits 5".into(), "its 4 ranges", 1),
        ("--circle -50,0,1".into(), "no ranges", 0),
        (format!("--polygon - {world}"), "its 4 ranges", 2),
        (format!("--near 180,0 --within 900km {world}"), "its 4 ranges", 3),
        ("--near 180,0 --within 900km --scheme s2".into(), "Longitude 1", 1),
        ("--near 0,90 --within 900km --scheme geohash".into(), "Longitude -180 to 180", 1),
        ("--near 9,9 --within 0m --scheme quadkey --level 3".into(), "its one range", 1),
        ("--polygon - --scheme geopandas --bounds 0:9,0:9".into(), "x 0.0", 2),
        ("--circle 0,0,1e308 --scheme geopandas --bounds 0:0,0:0".into(), "its one range", 0),
    ] {
        let polygon = "POLYGON((1 1,8 1,5 8,1 1),(4 2,6 2,5 4,4 2))";
        let svg = svg(&format!("ranges {flags} --max-ranges 4 --plot"), polygon);
        assert_mentions(&svg, &[note]);
        assert!(svg.matches(&format!("stroke=\"{INK}\"/>")).count() >= lines, "{flags}");
        assert!(!svg.contains("NaN"), "{flags}");
    }
}

#[test]
fn refusals_name_the_limit_and_leave_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let many_cases = format!("17{}", " 1 1 2".repeat(17));
    for (arguments, input, code, cause) in [
        ("draw hilbert --order 3 -o a.gif", "", 2, ".svg or .png"),
        ("draw hilbert -o a.svg", "", 2, "--order"),
        ("draw gilbert --order 3 -o a.svg", "", 2, "--size"),
        ("draw gilbert --size 0x3 -o a.svg", "", 2, "1 to 4096"),
        ("draw morton --order -1 -o a.png", "", 2, "for '--order"),
        ("draw morton --order 13 -o a.png", "", 2, "1 to 12"),
        ("draw hilbert --order 10 -o a.svg", "", 2, "2^18"),
        ("draw dragon --order 62 -o a.png", "", 2, "2^24"),
        ("draw dragon --order 3 --animate -o a.png", "", 2, "--animate"),
        ("draw dragon --order 3 --mark 9 -o a.svg", "", 2, "0 to 8, not 9"),
        ("ranges --box 0:1,0:1,0:1 --plot a.svg", "", 2, "two axes"),
        ("ranges --box 1:999999,1:999999 --max-ranges 0 --plot a.svg", "", 2, "1024 ranges"),
        ("ranges --box 0:1,0:1 --bits 40 --format sql --plot a.svg", "", 2, "63"),
        ("solve streets --plot a.svg", &many_cases, 1, "1 to 16"),
        ("solve dragon --plot a.svg", "0", 1, "1 to 1000"),
        ("solve dragon --plot a.png", "2  0 0 0 0  5000 0 0 0", 1, "at most 1024"),
    ] {
        let message = refusal(curvefold(arguments).current_dir(&folder).write_stdin(input), code);
        assert_mentions(&message, &[cause]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{arguments}");
    }
}

#[test]
fn a_picture_is_replaced_only_with_force() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.svg");
    std::fs::write(&path, "mine").unwrap();
    let mut command = curvefold("draw morton --order 1 -o");
    assert_mentions(&refusal(command.arg(&path), 1), &["--force"]);
    assert_eq!(std::fs::read(&path).unwrap(), b"mine");
    output(command.arg("--force"));
    assert!(std::fs::read(&path).unwrap().starts_with(b"<svg"));
}
