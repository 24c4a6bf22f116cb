//! What a picture of a table's row groups shows. Places run from 0 to 1 along each side.

use curvefold_base::words::{count, percent};
use curvefold_order::Sample;
use curvefold_order::ranks::{Rank, RankedAxis};
use curvefold_order::sample::positions;
use curvefold_order::zones::{RankedZones, Span};
use curvefold_picture::chart::{GroupBox, Panel, Plot, Side};

use super::ruler::Ruler;

const DOTS: u64 = 4096;
const UNTESTED: [Rank; 2] = [Rank::MIN, Rank::MAX];

/// The order of the rows in the groups.
#[derive(Clone, Copy)]
pub(super) enum Arrangement {
    AsSampled,
    Sorted,
}

/// `when` is "Before" or "After".
pub(super) fn heading(when: &str, read: f64) -> String {
    format!("{when}: a query reads {}", percent(read))
}

/// Each of the `queries` has its least and greatest rank on the first axes.
pub(super) fn plot(
    sample: &Sample,
    groups: &RankedZones,
    order: Arrangement,
    queries: &[Vec<[Rank; 2]>],
) -> Plot {
    // Geometries come first, so that no panel parts an x from its y.
    let (geometries, others): (Vec<_>, Vec<_>) =
        sample.axes.columns().partition(|(column, _)| column.is_geometry);
    let mut shown = Vec::new();
    for (column, axes) in geometries.into_iter().chain(others) {
        let suffixes = if column.is_geometry { [" x", " y"] } else { [""; 2] };
        shown.extend(axes.zip(suffixes).map(|(axis, suffix)| ShownAxis {
            ruler: Ruler::new(column.name() + suffix, &sample.ranked[axis]),
            sample: &sample.ranked[axis],
            spans: &groups.spans[axis],
            queries:
                queries.iter().map(|ranks| ranks.get(axis).copied().unwrap_or(UNTESTED)).collect(),
        }));
    }
    let panels = match &shown[..] {
        [only] => vec![only.against_order(&groups.rows, order)],
        _ => Vec::from_iter(shown.chunks(2).map(|pair| match pair {
            [x, y] => x.against(y),
            _ => shown[0].against(&pair[0]),
        })),
    };
    Plot { row_groups: groups.rows.len(), panels }
}

struct ShownAxis<'a> {
    ruler: Ruler<'a>,
    sample: &'a RankedAxis,
    spans: &'a [Span],
    queries: Vec<[Rank; 2]>,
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
        let panel = self.panel(up.ruler.side.clone(), boxes, |row, random| up.place(row, random));
        let tested =
            self.queries.iter().zip(&up.queries).filter(|(x, y)| [**x, **y] != [UNTESTED; 2]);
        Panel {
            queries: tested.map(|(&x, &y)| [self.between(x), up.between(y)]).collect(),
            ..panel
        }
    }

    fn against_order(&self, group_rows: &[u64], order: Arrangement) -> Panel {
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
            Arrangement::AsSampled => Some((row as f64 + 0.5) / ranks.len() as f64),
            // Rows without a value are sorted last.
            Arrangement::Sorted => {
                let (runs, rank) = (&self.sample.runs, ranks[row]?);
                let run = &runs[runs.partition_point(|run| run.rank < rank)];
                Some(with_values * within(self.sample.shares(run), random))
            }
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
        let dots = chosen.iter().filter_map(|&row| {
            Some([self.place(row as usize, &mut random)?, height(row as usize, &mut random)?])
        });
        let is_inside = |place: &[f64; 2]| place.iter().all(|at| (0.0..=1.0).contains(at));
        let (rows, outside): (Vec<_>, Vec<_>) = dots.partition(is_inside);
        let outside = outside.len() as f64 / chosen.len() as f64;
        let tested = self.queries.iter().filter(|&&ranks| ranks != UNTESTED);
        let queries = tested.map(|&ranks| [self.between(ranks), [0.0, 1.0]]).collect();
        Panel { sides: [self.ruler.side.clone(), up], rows, outside, boxes, queries }
    }

    /// What lies between two sampled values has their ranks the wrong way round.
    fn between(&self, [low, high]: [Rank; 2]) -> [f64; 2] {
        let (from, to) = (self.end(low, 0), self.end(high, 1));
        [from.min(to), from.max(to)]
    }

    fn end(&self, rank: Rank, end: usize) -> f64 {
        self.ruler.band(rank)[end].clamp(0.0, 1.0)
    }

    fn place(&self, row: usize, random: &mut fastrand::Rng) -> Option<f64> {
        Some(within(self.ruler.band(self.sample.ranks[row]?), random))
    }

    fn is_known(&self, group: usize) -> bool {
        !matches!(self.spans[group], Span::Unknown)
    }

    fn extents(&self, group: usize) -> Vec<[f64; 2]> {
        match self.spans[group] {
            Span::Unknown => vec![[0.0, 1.0]],
            Span::Empty => Vec::new(),
            Span::Between { low, high } => vec![self.between([low, high])],
            Span::Wrapped { low, high } => vec![[0.0, self.end(high, 1)], [self.end(low, 0), 1.0]],
        }
    }
}

/// Rows of one value spread over its band, so that they can be seen to be many.
fn within([from, to]: [f64; 2], random: &mut fastrand::Rng) -> f64 {
    from + (to - from) * random.f64()
}
