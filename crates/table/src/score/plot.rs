//! What a picture of a table's row groups shows. Places run from 0 to 1 along each side.

use super::boxes::Span;
use super::column::Column;
use super::groups::Groups;
use super::ranks::RankedAxis;
use super::report::count;
use super::scale::{Scale, Side};
use crate::sample::positions;

const DOTS: u64 = 4096;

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
}

/// A group has two of these if it crosses the antimeridian, and none if it holds only nulls.
#[derive(Debug)]
pub struct GroupBox {
    pub group: usize,
    /// From and to, on each side. Without statistics, that is all of it.
    pub extents: [[f64; 2]; 2],
    pub has_statistics: bool,
}

/// The order of the rows in the groups.
#[derive(Clone, Copy)]
pub(super) enum Order {
    AsSampled,
    Sorted,
}

impl Plot {
    pub(super) fn new(
        columns: &[Column],
        axes: &[RankedAxis],
        groups: &Groups,
        order: Order,
    ) -> Self {
        // Geometries come first, so that no panel parts an x from its y.
        let (geometries, others): (Vec<_>, Vec<_>) = columns.iter().partition(|c| c.is_geometry());
        let mut shown = Vec::new();
        for column in geometries.into_iter().chain(others) {
            let suffixes = if column.is_geometry() { [" x", " y"] } else { [""; 2] };
            shown.extend(column.axes.clone().zip(suffixes).map(|(axis, suffix)| ShownAxis {
                scale: Scale::new(format!("{}{suffix}", column.name), &axes[axis]),
                sample: &axes[axis],
                spans: &groups.spans[axis],
            }));
        }
        let panels = match &shown[..] {
            [only] => vec![only.against_order(&groups.rows, order)],
            _ => Vec::from_iter(shown.chunks(2).map(|pair| match pair {
                [x, y] => x.against(y),
                _ => shown[0].against(&pair[0]),
            })),
        };
        Self { row_groups: groups.rows.len(), panels }
    }
}

struct ShownAxis<'a> {
    scale: Scale<'a>,
    sample: &'a RankedAxis,
    spans: &'a [Span],
}

impl ShownAxis<'_> {
    fn against(&self, up: &Self) -> Panel {
        let mut boxes = Vec::new();
        for group in 0..self.spans.len() {
            let has_statistics = self.is_known(group) && up.is_known(group);
            for x in self.extents(group) {
                let extents = up.extents(group).into_iter().map(|y| [x, y]);
                boxes.extend(extents.map(|extents| GroupBox { group, extents, has_statistics }));
            }
        }
        self.panel(up.scale.side.clone(), boxes, |row, random| up.place(row, random))
    }

    fn against_order(&self, group_rows: &[u64], order: Order) -> Panel {
        let total: u64 = group_rows.iter().sum();
        let (mut boxes, mut end) = (Vec::new(), 0);
        for (group, rows) in group_rows.iter().enumerate() {
            let y = [end, end + rows].map(|row| row as f64 / total as f64);
            let (extents, has_statistics) = (self.extents(group), self.is_known(group));
            boxes.extend(extents.iter().map(|&x| GroupBox {
                group,
                extents: [x, y],
                has_statistics,
            }));
            end += rows;
        }
        let ticks = (0..=4).map(|quarter| (f64::from(quarter) / 4.0, format!("{}%", 25 * quarter)));
        let name = format!("place among the {}", count(total, "row"));
        let side = Side { name, by_rank: false, ticks: ticks.collect() };
        let ranks = &self.sample.ranks;
        let with_values = ranks.iter().flatten().count() as f64 / ranks.len() as f64;
        self.panel(side, boxes, |row, random| match order {
            Order::AsSampled => Some((row as f64 + 0.5) / ranks.len() as f64),
            // Rows without a value are sorted last.
            Order::Sorted => Some(with_values * within(self.sample.shares(ranks[row]?), random)),
        })
    }

    fn panel(
        &self,
        up: Side,
        boxes: Vec<GroupBox>,
        height: impl Fn(usize, &mut fastrand::Rng) -> Option<f64>,
    ) -> Panel {
        let mut random = fastrand::Rng::with_seed(0);
        let chosen = positions(self.sample.ranks.len() as u64, DOTS);
        let places = chosen.iter().filter_map(|&row| {
            Some([self.place(row as usize, &mut random)?, height(row as usize, &mut random)?])
        });
        let is_inside = |place: &[f64; 2]| place.iter().all(|at| (0.0..=1.0).contains(at));
        let (rows, outside): (Vec<_>, Vec<_>) = places.partition(is_inside);
        let outside = outside.len() as f64 / chosen.len() as f64;
        Panel { sides: [self.scale.side.clone(), up], rows, outside, boxes }
    }

    fn place(&self, row: usize, random: &mut fastrand::Rng) -> Option<f64> {
        Some(within(self.scale.band(self.sample.ranks[row]?), random))
    }

    fn is_known(&self, group: usize) -> bool {
        !matches!(self.spans[group], Span::Unknown)
    }

    fn extents(&self, group: usize) -> Vec<[f64; 2]> {
        let end = |rank, end: usize| self.scale.band(rank)[end].clamp(0.0, 1.0);
        match self.spans[group] {
            Span::Unknown => vec![[0.0, 1.0]],
            Span::Empty => Vec::new(),
            // A group that lies between two sampled values has them the wrong way round.
            Span::Between { low, high } => {
                let (from, to) = (end(low, 0), end(high, 1));
                vec![[from.min(to), from.max(to)]]
            }
            Span::Wrapped { low, high } => vec![[0.0, end(high, 1)], [end(low, 0), 1.0]],
        }
    }
}

/// Rows of one value spread over its band, so that they can be seen to be many.
fn within([from, to]: [f64; 2], random: &mut fastrand::Rng) -> f64 {
    from + (to - from) * random.f64()
}
