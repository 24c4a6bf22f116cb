//! The boxes of a table's row groups, over a sample of its rows.

use curvefold_table::score::{GroupBox, Panel, Plot, Score, Side, count, percent};
use curvefold_table::sort::Summary;
use indicatif::HumanCount;

use super::color::{self, Color};
use super::{AREA, Anchor, Canvas, Page, PictureFile, Point, Rect, Stroke, View, text_width};

/// Of more groups than this, an evenly spread choice is drawn.
const MAX_GROUPS: usize = 10_000;
/// Boxes that lie deeper than this on average get no shading, which would be too faint to add up.
const MAX_SHADED_DEPTH: f64 = 32.0;
const NEARLY_ALL: f64 = 0.9;
const ONE_PANEL: Point = [AREA, 0.72 * AREA];
const SHARED_PANEL: Point = [0.68 * AREA, 0.52 * AREA];
const TICK_TEXT: f64 = 15.0;
const NAME_TEXT: f64 = 18.0;

pub fn draw_score(file: PictureFile, score: &Score, plot: &Plot) -> anyhow::Result<()> {
    let groups = count(score.row_groups as u64, "row group");
    let title = format!("{} in {groups}", count(score.rows, "row"));
    let [matched, read] = [score.filters[0].matched, score.filters[0].read].map(percent);
    let note =
        format!("A query that matches {matched} of the rows reads {read}.{}", remarks([plot]));
    let page = match plot.panels.len() {
        1 => Page::of_panels(title, note, ONE_PANEL, Vec::new()),
        panels => {
            Page::of_panels(title, note, SHARED_PANEL, vec![String::new(); panels]).in_columns(2)
        }
    };
    save(file, &page, &[plot])
}

pub fn draw_sort(file: PictureFile, summary: &Summary) -> anyhow::Result<()> {
    let title = format!("{} sorted by {}", count(summary.rows, "row"), summary.by.join(", "));
    let (Some(change), Some((partition, comparison))) = (&summary.change, &summary.comparison)
    else {
        let note = match summary.rows {
            0 => "There is nothing to show.",
            _ => "No sampled row has all these values, or the statistics cannot be read.",
        };
        return save(file, &Page::of_panels(title, note.into(), [0.0; 2], Vec::new()), &[]);
    };
    let [before, after] = &change.plots()?;
    let groups = count(after.row_groups as u64, "row group");
    let mut note = match comparison.before {
        Some(_) => format!(
            "The boxes are {groups}, and the input's {}.",
            HumanCount(before.row_groups as u64)
        ),
        None => format!("The boxes are {groups}, and the input cut alike."),
    };
    note += &format!(" A query matches {} of the rows.", percent(comparison.matched));
    if !partition.as_os_str().is_empty() {
        note += &format!(" This is {}, the largest partition.", partition.display());
    }
    let mut headings = vec![
        format!("Before: a query reads {}", percent(comparison.before.unwrap_or(1.0))),
        format!("After: a query reads {}", percent(comparison.after)),
    ];
    headings.resize(2 * after.panels.len(), String::new());
    note += &remarks([before, after]);
    save(
        file,
        &Page::of_panels(title, note, SHARED_PANEL, headings).in_columns(2),
        &[before, after],
    )
}

/// What the picture leaves out, or cannot know.
fn remarks<const N: usize>(plots: [&Plot; N]) -> String {
    let panels = || plots.iter().flat_map(|plot| &plot.panels);
    let mut remarks = String::new();
    let outside = panels().map(|panel| panel.outside).fold(0.0, f64::max);
    if outside > 0.0 {
        remarks += &format!(" Off the chart: {} of the rows.", percent(outside));
    }
    if panels().flat_map(|panel| &panel.boxes).any(|group| !group.has_statistics) {
        remarks += " Grey boxes lack statistics.";
    }
    if let stride @ 2.. = plots.map(stride).into_iter().fold(1, usize::max) {
        remarks += &format!(" As few as one box in {stride} is drawn.");
    }
    remarks
}

fn stride(plot: &Plot) -> usize {
    plot.row_groups.div_ceil(MAX_GROUPS)
}

/// The plots stand side by side, each with its panels one under another.
fn save(file: PictureFile, page: &Page, plots: &[&Plot]) -> anyhow::Result<()> {
    file.save(page, |canvas| {
        for (column, plot) in plots.iter().enumerate() {
            for (row, panel) in plot.panels.iter().enumerate() {
                let view = chart(canvas, page.panel(row * plots.len() + column), &panel.sides);
                paint(canvas, &view, plot, panel);
            }
        }
        Ok(())
    })
}

fn paint(canvas: &mut dyn Canvas, view: &View, plot: &Plot, panel: &Panel) {
    let shown = || panel.boxes.iter().filter(|group| group.group % stride(plot) == 0);
    let rect = |&GroupBox { extents: [x, y], .. }| view.rect([x[0], y[0]], [x[1], y[1]]);
    let color = |group: &GroupBox| match group.has_statistics {
        true => color::ramp((group.group as f64 + 0.5) / plot.row_groups as f64),
        false => color::MUTED,
    };
    let area = |GroupBox { extents: [x, y], .. }: &GroupBox| (x[1] - x[0]) * (y[1] - y[0]);
    let depth: f64 = shown().map(area).sum();
    if depth <= MAX_SHADED_DEPTH {
        let opacity = ((200.0 / depth.max(1.0)).round() / 1000.0).max(0.01) as f32;
        shown().for_each(|group| canvas.fill(rect(group), color(group).faded(opacity)));
    }

    // Deep piles of borders are lighter, or the last would hide the rest.
    let opacity = ((400.0 / depth.sqrt()).round() / 100.0).clamp(0.1, 1.0) as f32;
    let mut borders = shown().map(|group| Stroke {
        points: rect(group).border().into(),
        color: color(group).faded(opacity),
        during: None,
    });
    canvas.strokes((12.0 / (shown().count() as f64).sqrt()).clamp(0.6, 2.0), &mut borders);

    let rows = Vec::from_iter(panel.rows.iter().map(|&row| view.point(row)));
    let radius = (view.frame.size()[0] / 10.0 / (rows.len() as f64).sqrt()).clamp(1.0, 4.0);
    canvas.dots(&rows, radius, color::INK.faded(0.55));

    // Such boxes lie on one another, and would pass for one.
    let whole = panel.boxes.iter().filter(|group| area(group) > NEARLY_ALL).count();
    if whole >= (plot.row_groups / 4).max(2) {
        let text = format!("{} span nearly everything", count(whole as u64, "group"));
        canvas.tag(&text, view.point([0.5, 0.08]), TICK_TEXT);
    }
}

/// Draws the two sides inside `panel`, and gives the unit square between them.
fn chart(canvas: &mut dyn Canvas, panel: Rect, [across, up]: &[Side; 2]) -> View {
    const RULE: Color = color::PALE;
    let widest = up.ticks.iter().map(|(_, label)| text_width(label, TICK_TEXT)).fold(0.0, f64::max);
    let (left, bottom) = ((panel.min[0] + 44.0 + widest).round(), panel.max[1] - 56.0);
    let frame = Rect { min: [left, panel.min[1] + 4.0], max: [panel.max[0], bottom] };
    let view = View { data: Rect { min: [0.0; 2], max: [1.0; 2] }, frame, y_up: true };
    canvas.outline(frame, 1.0, RULE);

    // A label that would run into the one before it is left out.
    let mut free_from = panel.min[0];
    for (place, label) in &across.ticks {
        let ([x, _], half) = (view.point([*place, 0.0]), text_width(label, TICK_TEXT) / 2.0);
        if x - half >= free_from && x + half <= panel.max[0] + 24.0 {
            canvas.line(&[[x, bottom], [x, bottom + 6.0]], 1.0, RULE);
            canvas.text(label, [x, bottom + 18.0], TICK_TEXT, Anchor::Middle, color::MUTED);
            free_from = x + half + TICK_TEXT;
        }
    }
    let mut free_to = f64::INFINITY;
    for (place, label) in &up.ticks {
        let [_, y] = view.point([0.0, *place]);
        if y <= free_to {
            canvas.line(&[[left - 6.0, y], [left, y]], 1.0, RULE);
            canvas.text(label, [left - 10.0, y], TICK_TEXT, Anchor::End, color::MUTED);
            free_to = y - 1.2 * TICK_TEXT;
        }
    }

    let ([x, y], [width, height]) = (view.point([0.5; 2]), frame.size());
    let mut name = |side: &Side, at, room, anchor| {
        let name = format!("{}{}", side.name, if side.by_rank { ", by rank" } else { "" });
        canvas.fit(&name, at, NAME_TEXT, room, anchor, color::INK);
    };
    name(across, [x, panel.max[1] - 8.0], width, Anchor::Middle);
    name(up, [panel.min[0] + 9.0, y], height, Anchor::Upright);
    view
}
