//! The groups that an order would give, as far as the sample can tell.

use super::probes::Probe;
use super::sizes::Sizes;
use super::space::{Corner, Extent, FAR, Space, greatest, least};
use crate::keys::{Keys, MISSING, cell_edge};

/// A real group has far more rows than the sample shows of it, and so a larger box. Each side is
/// moved out as far as this many sampled rows reach in from it, which for a value that repeats is
/// not at all.
const DEPTH: usize = 4;

pub(super) struct Group {
    pub rows: usize,
    pub extent: Extent,
}

/// Where groups end.
pub(super) enum Ends<'a> {
    /// At the cap, as other tools have it.
    Full,
    /// At the edges of large cells, and before rows without a value.
    Cells,
    /// The same within each leaf, given by its least key and its cell.
    Leaves(&'a [u64], &'a [Extent]),
}

pub(super) struct Simulator<'a> {
    pub space: &'a Space<'a>,
    pub sizes: Sizes,
}

impl Simulator<'_> {
    /// `words` are the sampled rows' keys.
    pub fn groups(&self, words: Vec<u64>, ends: Ends) -> Vec<Group> {
        let keys = Keys { words: words.into(), ties: None };
        let order = keys.argsort();
        let word = |place: usize| keys.words[order[place] as usize];
        let first_from = |key: u64| order.partition_point(|&row| keys.words[row as usize] < key);
        let (mut groups, mut start, cap) =
            (Vec::new(), 0, self.sizes.simulated_cap().round() as usize);
        while start < order.len() {
            let (barrier, cell) = match ends {
                Ends::Full => (None, &Extent::EVERYTHING),
                Ends::Cells => {
                    (Some(MISSING).filter(|&key| key > word(start)), &Extent::EVERYTHING)
                }
                Ends::Leaves(starts, cells) => {
                    let next = starts.partition_point(|&key| key <= word(start));
                    (starts.get(next).copied(), &cells[next - 1])
                }
            };
            let last = barrier.map_or(order.len(), first_from);
            let end = match ends {
                _ if last - start <= cap => last,
                Ends::Full => start + cap,
                _ => cell_edge(word(start + cap.div_ceil(2) - 1), word(start + cap))
                    .map_or(start + cap, first_from),
            };
            groups.push(Group { rows: end - start, extent: self.extent(&order[start..end], cell) });
            start = end;
        }
        groups
    }

    fn extent(&self, rows: &[u32], cell: &Extent) -> Extent {
        let (mut lows, mut highs, mut nulls) =
            ([Extent::EMPTY.low; DEPTH], [Extent::EMPTY.high; DEPTH], 0);
        for &row in rows {
            let Extent { mut low, mut high, nulls: own } = self.space.rows[row as usize];
            for (lowest, highest) in lows.iter_mut().zip(&mut highs) {
                (*lowest, low) = (least(lowest, &low), greatest(lowest, &low));
                (*highest, high) = (greatest(highest, &high), least(highest, &high));
            }
            nulls |= own;
        }
        let widened = |ends: [Corner; DEPTH], limit: &Corner| -> Corner {
            std::array::from_fn(|axis| {
                let (outer, inner) = (ends[0][axis], ends[DEPTH - 1][axis]);
                match outer + (outer - inner) {
                    _ if self.sizes.is_exact || outer.abs().max(inner.abs()) >= FAR => outer,
                    wider => {
                        let last_run = self.space.axes[axis].runs.len() as f32 - 1.0;
                        wider
                            .clamp(outer.min(limit[axis]), outer.max(limit[axis]))
                            .clamp(0.0, last_run)
                    }
                }
            })
        };
        Extent { low: widened(lows, &cell.low), high: widened(highs, &cell.high), nulls }
    }
}

/// The rows that the queries read, each counted by its weight.
pub(super) fn cost(groups: &[Group], probes: &[Probe]) -> f64 {
    let rows = |probe: &Probe| -> usize {
        groups.iter().filter(|group| probe.meets(&group.extent)).map(|group| group.rows).sum()
    };
    probes.iter().map(|probe| f64::from(probe.weight) * rows(probe) as f64).sum()
}
