//! The boxes of a table's row groups, over a sample of its rows. Places run from 0 to 1 along
//! each side.

use curvefold_base::Result;
use curvefold_base::words::{count, percent};

use crate::canvas::{Anchor, Canvas, Point, Rect, Stroke};
use crate::color::{self, Color};
use crate::font::text_width;
use crate::format::Format;
use crate::layout::{AREA, Page, View};

/// Of more groups than this, an evenly spread choice is drawn.
const MAX_GROUPS: usize = 10_000;
/// Boxes that lie deeper than this on average get no shading, which would be too faint to add up.
const MAX_SHADED_DEPTH: f64 = 32.0;
const NEARLY_ALL: f64 = 0.9;
const ONE_PANEL: Point = [AREA, 0.72 * AREA];
const SHARED_PANEL: Point = [0.68 * AREA, 0.52 * AREA];
const TICK_TEXT: f64 = 15.0;
const NAME_TEXT: f64 = 18.0;

/// One arrangement of a table's rows in groups.
#[derive(Debug)]
pub struct Plot {
    pub row_groups: usize,
    /// One for each two axes.
    pub panels: Vec<Panel>,
}

#[derive(Debug)]
pub struct Panel {
    /// Across, and then up. A single axis is shown against the rows' order.
    pub sides: [Side; 2],
    pub rows: Vec<[f64; 2]>,
    /// The sampled rows that are too far out to be shown, as a share of the sample.
    pub outside: f64,
    pub boxes: Vec<GroupBox>,
    /// From and to, on each side.
    pub queries: Vec<[[f64; 2]; 2]>,
}

/// A group has two of these if it crosses the antimeridian, and none if it holds only nulls.
#[derive(Debug)]
pub struct GroupBox {
    pub group: usize,
    /// From and to, on each side. Without statistics, that is all of it.
    pub extents: [[f64; 2]; 2],
    pub has_statistics: bool,
}

/// A side of a plot, which runs from 0 to 1.
#[derive(Clone, Debug)]
pub struct Side {
    pub name: String,
    /// Whether values are spaced by their quantiles, and not by their size.
    pub by_rank: bool,
    /// Ascending places, with their values.
    pub ticks: Vec<(f64, String)>,
}

/// Each plot comes with its heading. Several stand side by side, with their panels one under another.
pub fn draw(
    format: Format,
    title: String,
    note: String,
    plots: &[(String, Plot)],
) -> Result<Vec<u8>> {
    let note = note + &remarks(plots);
    let panels = plots.iter().map(|(_, plot)| plot.panels.len()).sum();
    let mut headings = Vec::from_iter(plots.iter().map(|(heading, _)| heading.clone()));
    headings.resize(panels, String::new());
    let page = match panels {
        0 => Page::of_panels(title, note, [0.0; 2], Vec::new()),
        1 => Page::of_panels(title, note, ONE_PANEL, Vec::new()),
        _ => Page::of_panels(title, note, SHARED_PANEL, headings).in_columns(2),
    };
    format.render(&page, |canvas| {
        for (column, (_, plot)) in plots.iter().enumerate() {
            for (row, panel) in plot.panels.iter().enumerate() {
                let view = chart(canvas, page.panel(row * plots.len() + column), &panel.sides);
                paint(canvas, &view, plot, panel);
            }
        }
        Ok(())
    })
}

/// What the picture leaves out, or cannot know.
fn remarks(plots: &[(String, Plot)]) -> String {
    let panels = || plots.iter().flat_map(|(_, plot)| &plot.panels);
    let mut remarks = String::new();
    let outside = panels().map(|panel| panel.outside).fold(0.0, f64::max);
    if outside > 0.0 {
        remarks += &format!(" Off the chart: {} of the rows.", percent(outside));
    }
    if panels().flat_map(|panel| &panel.boxes).any(|group| !group.has_statistics) {
        remarks += " Grey boxes lack statistics.";
    }
    if let stride @ 2.. = plots.iter().map(|(_, plot)| stride(plot)).fold(1, usize::max) {
        remarks += &format!(" As few as one box in {stride} is drawn.");
    }
    remarks
}

fn stride(plot: &Plot) -> usize {
    plot.row_groups.div_ceil(MAX_GROUPS)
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

    for [x, y] in &panel.queries {
        const LEAST_SIDE: f64 = 0.008;
        let widened = |[from, to]: [f64; 2]| {
            let more = (LEAST_SIDE - (to - from)).max(0.0) / 2.0;
            [from - more, to + more]
        };
        let [x, y] = [*x, *y].map(widened);
        let frame = view.rect([x[0], y[0]], [x[1], y[1]]);
        canvas.outline(frame, 4.5, color::PAPER.faded(0.7));
        canvas.outline(frame, 2.5, color::INK);
    }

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
