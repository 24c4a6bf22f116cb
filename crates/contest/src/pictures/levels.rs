//! The picture of one level: a square, its quarters in order, and the chosen one.

use curvefold::internal::CurveKind;
use curvefold_picture::curves::{center, grid};
use curvefold_picture::pen::Pen;
use curvefold_picture::{Axes, Canvas, Point, Rect, View, color};

use super::cells::axes;
use crate::place::{Level, ORDINALS, Place};

/// The picture has at most 2^this tiles on a side. It stops closing in when they are single cells.
const TILE_BITS: u32 = 4;

pub fn paint(canvas: &mut dyn Canvas, room: Rect, place: Place, level: &Level) {
    let shown_bits = (level.bits + 1).max(place.order.min(TILE_BITS));
    let unit_bits = shown_bits.saturating_sub(TILE_BITS);
    let side = 1u64 << (shown_bits - unit_bits);
    let corner = place.cell().map(|at| at.unbounded_shr(shown_bits).unbounded_shl(shown_bits));
    let first_key = place.key.unbounded_shr(2 * shown_bits).unbounded_shl(2 * shown_bits);
    let data = Rect { min: [0.0; 2], max: [side as f64; 2] };
    let view = View::fitted(data, room, place.kind != CurveKind::Morton);
    let tile = |cell: [u64; 2]| [0, 1].map(|axis| (cell[axis] - corner[axis]) >> unit_bits);
    let rect = |cell: [u64; 2], bits: u32| {
        let min: Point = tile(cell).map(|at| at as f64);
        view.rect(min, min.map(|at| at + f64::from(bits - unit_bits).exp2()))
    };

    let quarters = level.quarters.map(|cell| rect(cell, level.bits));
    quarters[..level.skipped].iter().for_each(|&quarter| canvas.fill(quarter, color::FAINT));
    canvas.fill(quarters[level.skipped], color::HIGHLIGHT);
    grid(canvas, &view, data);
    Axes { origin: corner.map(i128::from), unit_bits, ..axes(place) }.draw(canvas, &view);

    let at =
        |step: u64| center(tile(place.cell_of(first_key + (u128::from(step) << (2 * unit_bits)))));
    Pen::plain(color::PALE).draw(canvas, &view, side * side, (0..side * side).map(at));
    let passed = ((level.total - first_key) >> (2 * unit_bits)) as u64;
    Pen::default().draw(canvas, &view, passed + 1, (0..=passed).map(at));

    quarters.iter().for_each(|&quarter| canvas.outline(quarter, 2.0, color::INK));
    let within = |axis: usize| (place.cell()[axis] - corner[axis]) as f64 + 0.5;
    let target = view.point([0, 1].map(|axis| within(axis) / f64::from(unit_bits).exp2()));
    canvas.dot(target, 9.0, color::PAPER);
    canvas.dot(target, 6.5, color::INK);
    for (Rect { min, max }, ordinal) in quarters.into_iter().zip(ORDINALS) {
        // A quarter of one cell has its path in the middle, so its tag stands outside the square.
        let [x, y] = [0, 1].map(|axis| min[axis].midpoint(max[axis]));
        let is_upper = quarters.iter().any(|other| other.min[1] > min[1]);
        match level.bits {
            0 => canvas.tag(&ordinal[..1], [x, if is_upper { min[1] } else { max[1] }], 12.0),
            _ => canvas.tag(ordinal, [x, y], (max[0] - min[0]).sqrt().clamp(11.0, 18.0)),
        }
    }
}
