//! A table's row groups, placed among the ranks of its sample.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use parquet::file::metadata::ParquetMetaDataReader;

use super::boxes::{Rank, Span};
use super::column::Column;
use super::ranks::RankedAxis;
use super::statistics::Footer;
use crate::format::decoding;
use crate::{InFile, Result};

#[derive(Debug)]
pub struct Groups {
    pub rows: Vec<u64>,
    /// By axis, and then by group.
    pub spans: Vec<Vec<Span>>,
}

impl Groups {
    /// Reads only the footers, one at a time.
    pub fn read(files: &[PathBuf], columns: &[Column], axes: &[RankedAxis]) -> Result<Self> {
        let mut groups = Self { rows: Vec::new(), spans: vec![Vec::new(); axes.len()] };
        for path in files {
            decoding(|| groups.add_file(path, columns, axes)).in_file(path)?;
        }
        Ok(groups)
    }

    /// The groups that the sampled table would have, if it were cut as it stands into these sizes.
    pub fn of_sample(rows: &[u64], axes: &[RankedAxis]) -> Self {
        let total: u128 = rows.iter().copied().map(u128::from).sum();
        let spans = |RankedAxis { ranks, .. }: &RankedAxis| {
            let mut passed = 0;
            let spans = rows.iter().map(|&rows| {
                let start = (passed * ranks.len() as u128 / total) as usize;
                passed += u128::from(rows);
                let end = (passed * ranks.len() as u128).div_ceil(total) as usize;
                let held = ranks[start..end].iter().flatten();
                let ends = held.clone().min().zip(held.max());
                ends.map_or(Span::Empty, |(&low, &high)| Span::Between { low, high })
            });
            spans.collect()
        };
        Self { rows: rows.to_vec(), spans: axes.iter().map(spans).collect() }
    }

    fn add_file(&mut self, path: &Path, columns: &[Column], axes: &[RankedAxis]) -> Result<()> {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(path)?)?;
        let footer = Footer::new(&metadata);
        self.rows.extend(footer.groups.iter().map(|group| group.num_rows().unsigned_abs()));
        for column in columns {
            let only_nulls = footer.only_nulls(column);
            for axis in column.axes.clone() {
                let extents = footer.extents(column, axis - column.axes.start)?;
                let lows = axes[axis].at_or_above(&extents.minima)?;
                let highs = axes[axis].at_or_below(&extents.maxima)?;
                self.spans[axis].extend((0..lows.len()).map(|i| match (lows[i], highs[i]) {
                    (None, None) if only_nulls[i] => Span::Empty,
                    (None, None) => Span::Unknown,
                    (Some(low), Some(high)) if extents.wrapped[i] => Span::Wrapped { low, high },
                    (low, high) => Span::Between {
                        low: low.unwrap_or(Rank::MIN),
                        high: high.unwrap_or(Rank::MAX),
                    },
                }));
            }
        }
        Ok(())
    }

    pub fn without_statistics(&self, axes: Range<usize>) -> usize {
        let spans = &self.spans[axes];
        let is_unknown = |&group: &usize| spans.iter().any(|s| matches!(s[group], Span::Unknown));
        (0..self.rows.len()).filter(is_unknown).count()
    }

    /// The mean share of the table that is in the group of a random row.
    pub fn share_around_a_row(&self) -> f64 {
        let rows = || self.rows.iter().map(|&rows| rows as f64);
        rows().map(|rows| rows * rows).sum::<f64>() / rows().sum::<f64>().powi(2)
    }
}
