//! A picture of row groups, with some of the user's queries over them.

use curvefold_base::Result;
use curvefold_base::words::count;
use curvefold_order::fit::examples;
use curvefold_order::queries::Queries;
use curvefold_order::ranks::Rank;
use curvefold_order::zones::RankedZones;
use curvefold_order::{Sample, ZoneMap};
use curvefold_picture::{Format, chart};

use super::plot::{Arrangement, heading, plot};
use super::queries::QueryScore;

const QUERIES: u64 = 16;
/// Those that the queries filter on most.
const AXES: usize = 4;

#[derive(Debug)]
pub struct QueryPicture {
    sample: Sample,
    queries: Vec<Vec<[Rank; 2]>>,
    /// In a sort, the input's groups come first.
    groups: Vec<RankedZones>,
}

impl QueryPicture {
    pub fn new(sample: &Sample, queries: &Queries, partition: usize) -> Self {
        let columns = Vec::from_iter(0..sample.axes.within(AXES).names().len());
        let (sample, queries) =
            (sample.select(&columns), examples(sample, queries, partition, QUERIES));
        Self { sample, queries, groups: Vec::new() }
    }

    pub fn of_table(mut self, files: &[ZoneMap]) -> Result<Self> {
        self.groups = vec![RankedZones::new(files, &self.sample)?];
        Ok(self)
    }

    /// An input without statistics is shown in groups of the output's sizes.
    pub fn of_sort(self, before: Option<&[ZoneMap]>, after: &[ZoneMap]) -> Result<Self> {
        let mut picture = self.of_table(after)?;
        let before = match before {
            Some(files) => RankedZones::new(files, &picture.sample)?,
            None => RankedZones::of_sample(&picture.groups[0].rows, &picture.sample),
        };
        picture.groups.insert(0, before);
        Ok(picture)
    }

    pub fn draw(&self, format: Format, title: String, score: &QueryScore) -> Result<Vec<u8>> {
        let plot = |groups, order| plot(&self.sample, groups, order, &self.queries);
        let plots = match &self.groups[..] {
            _ if self.sample.ranked.is_empty() => Vec::new(),
            [before, after] => vec![
                (
                    heading("Before", score.read_before.unwrap_or(1.0)),
                    plot(before, Arrangement::AsSampled),
                ),
                (heading("After", score.read), plot(after, Arrangement::Sorted)),
            ],
            groups => vec![(String::new(), plot(&groups[0], Arrangement::AsSampled))],
        };
        let groups = count(self.groups[self.groups.len() - 1].rows.len() as u64, "row group");
        let note = format!(
            "{} Thin boxes are {groups}, and thick ones some of the queries.",
            score.headline(false)
        );
        chart::draw(format, title, note, &plots)
    }
}
