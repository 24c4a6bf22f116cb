//! The before and after that `sort` ends with, from its own sample and the statistics it has seen.

use std::path::{Path, PathBuf};

use curvefold_base::words::{count, percent};
use curvefold_base::{Message, Result, Setting, message};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Sample, Workload, ZoneMap};
use curvefold_picture::{Format, chart};

use super::filters::SELECTIVITIES;
use super::plot::{Arrangement, plot};

/// Query boxes, and the row groups of a table before it is sorted.
#[derive(Debug)]
pub struct Baseline {
    sample: Sample,
    workload: Workload,
    /// `None` if the input has no statistics.
    groups: Option<RankedZones>,
}

/// Shares of the table's rows, for the same boxes.
#[derive(Debug)]
pub struct Comparison {
    /// The partition that was measured, if the table has any.
    pub partition: PathBuf,
    pub before: Option<f64>,
    pub after: f64,
    baseline: Baseline,
    groups: RankedZones,
}

impl Baseline {
    /// `None` if no sampled row can centre a box, or the statistics cannot be compared with it.
    pub fn new(sample: Sample, zones: Option<&[ZoneMap]>) -> Option<Self> {
        let workload = Workload::draw(&sample, 0..sample.axes.count(), SELECTIVITIES[0])?;
        let groups = zones.map(|zones| RankedZones::new(zones, &sample)).transpose().ok()?;
        Some(Self { sample, workload, groups })
    }

    pub fn compare(self, sorted: &[ZoneMap], partition: &Path) -> Option<Comparison> {
        let groups = RankedZones::new(sorted, &self.sample).ok()?;
        let read = |groups| self.workload.share_read(groups);
        let (before, after) = (self.groups.as_ref().map(read), read(&groups));
        Some(Comparison { partition: partition.to_owned(), before, after, baseline: self, groups })
    }
}

impl Comparison {
    /// A line or two for people.
    pub fn message(&self) -> Message {
        let (matched, after) = (percent(self.baseline.workload.matched), percent(self.after));
        let smaller = message!("try a smaller ", Setting::ROW_GROUP_SIZE, ".");
        // Shares that print alike are called alike.
        let change = match self.before.map(|before| (before > self.after, percent(before))) {
            None if after == percent(1.0) => message!("."),
            None => message!(", down from 100% in a format with no statistics."),
            Some((_, before)) if before == after => message!(", as it did before."),
            Some((true, before)) => message!(", down from {before}."),
            Some((false, before)) => message!(
                ", up from {before}.\nThe input was better for such queries: keep it, or ",
                smaller.clone()
            ),
        };
        let partition = self.named_partition().map(|name| format!("{name}: ")).unwrap_or_default();
        let message = message!(
            "{partition}A query that matches {matched} of the rows reads {after} of them",
            change
        );
        match self.groups.rows.len() == 1 && self.before.is_none_or(|before| before >= self.after) {
            true => message!(message, "\nOne row group leaves nothing to skip: ", smaller),
            false => message,
        }
    }

    fn named_partition(&self) -> Option<String> {
        Some(self.partition.display().to_string()).filter(|name| !name.is_empty())
    }

    pub fn draw(&self, format: Format, title: String) -> Result<Vec<u8>> {
        let Baseline { sample, workload, groups: input } = &self.baseline;
        let groups = |zones: &RankedZones| count(zones.rows.len() as u64, "row group");
        let mut note = match input {
            Some(input) => format!(
                "The boxes are {} before, and {} after.",
                groups(input),
                groups(&self.groups)
            ),
            None => format!(
                "The boxes are {}. Before shows the input in groups of the same sizes.",
                groups(&self.groups)
            ),
        };
        note += &format!(" A query matches {} of the rows.", percent(workload.matched));
        note.extend(
            self.named_partition().map(|name| format!(" This is {name}, the largest partition.")),
        );
        let input = match input {
            Some(input) => input,
            None => &RankedZones::of_sample(&self.groups.rows, sample),
        };
        let heading = |when, share| format!("{when}: a query reads {}", percent(share));
        let before = (
            heading("Before", self.before.unwrap_or(1.0)),
            plot(sample, input, Arrangement::AsSampled),
        );
        let after = (heading("After", self.after), plot(sample, &self.groups, Arrangement::Sorted));
        chart::draw(format, title, note, &[before, after])
    }
}
