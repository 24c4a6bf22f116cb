//! A sort that another engine carries out: it brings a sample, and gets each row's partition and key.
//!
//! Partitions are ranges of keys. Rows of one key are told apart by a *salt*, a number that the
//! engine derives from the row, so that a key too frequent for one partition can span several.

use arrow_array::RecordBatch;
use serde::{Deserialize, Serialize};

use super::cuts::Cuts;
use super::{Axes, Keying, Options};
use crate::format::Description;
use crate::{Error, Result};

/// It is fitted in one process and used in others.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    keying: Keying,
    /// The first key's word, tie and salt in each partition but the first.
    splitters: Vec<(u64, Box<[u8]>, u64)>,
    /// False if the sample has too many rows of one key and salt.
    pub is_balanced: bool,
}

impl Plan {
    /// Here and in [`Self::place`], `salts` has one for each row, or none.
    pub fn fit(
        sample: &RecordBatch,
        salts: &[i64],
        options: &Options,
        partitions: usize,
    ) -> Result<Self> {
        let axes = Axes::find(&Description::new(sample.schema_ref()), &options.by)?;
        let scales = options.scales_for(axes.names().len())?;
        let sample = sample.project(axes.columns())?;
        let keying = Keying::fit(axes, options.curve, &scales, &sample)?;
        let marks = keying.keys(&sample)?.marks(salted(sample.num_rows(), salts)?);

        let cuts = Cuts::new(&marks, partitions, keying.is_plain());
        let splitters = cuts.splitters();
        let starts = splitters.iter().map(|first| marks.partition_point(|mark| mark < first));
        let edges = Vec::from_iter([0].into_iter().chain(starts).chain([marks.len()]));
        let most = cuts.most_rows();
        Ok(Self {
            keying,
            splitters: splitters.into_iter().map(|at| (at.word, at.tie, at.position)).collect(),
            is_balanced: edges.windows(2).all(|edges| edges[1] - edges[0] <= most),
        })
    }

    /// Whether the rows of a partition are to be ordered by their one column, and not by key.
    pub fn is_plain(&self) -> bool {
        self.keying.is_plain()
    }

    /// Each row's partition, and its key as a signed number that orders as the key does.
    pub fn place(&self, batch: &RecordBatch, salts: &[i64]) -> Result<(Vec<i32>, Vec<i64>)> {
        let keys = self.keying.keys(&batch.project(self.keying.axes().columns())?)?;
        let partition = |(row, salt): (usize, u64)| {
            let place = (keys.words[row], keys.tie(row), salt);
            self.splitters.partition_point(|first| (first.0, &*first.1, first.2) <= place) as i32
        };
        let partitions = salted(batch.num_rows(), salts)?.map(partition).collect();
        Ok((partitions, keys.words.iter().map(|&word| word as i64 ^ i64::MIN).collect()))
    }
}

fn salted(rows: usize, salts: &[i64]) -> Result<impl Iterator<Item = (usize, u64)>> {
    if !salts.is_empty() && salts.len() != rows {
        return Err(Error::Data(format!("{rows} rows came with {} salts", salts.len())));
    }
    Ok((0..rows).map(|row| (row, salts.get(row).map_or(0, |&salt| salt as u64))))
}
