//! The before and after that `sort` ends with, from its own sample and the statistics it has seen.

use std::ops::Range;
use std::path::{Path, PathBuf};

use curvefold_base::words::{count, percent};
use curvefold_base::{Message, Result, Setting, message};
use curvefold_order::zones::RankedZones;
use curvefold_order::{Sample, Workload, ZoneMap};
use curvefold_picture::{Format, chart};

use super::filters::SELECTIVITIES;
use super::plot::{Arrangement, heading, plot};
use super::verdict::Verdict;

/// Query boxes, and the row groups of a table before it is sorted.
#[derive(Debug)]
pub struct Baseline {
    sample: Sample,
    workload: Workload,
    /// `None` if the input has no statistics.
    groups: Option<RankedZones>,
}

#[derive(Debug)]
pub struct Comparison {
    /// The partition that was measured, if the table has any.
    pub partition: PathBuf,
    /// For a filter on all the sort columns, and for one on each that has values.
    pub together: Change,
    pub alone: Vec<Option<Change>>,
    baseline: Baseline,
    groups: RankedZones,
}

/// Shares of the table's rows, for the same boxes.
#[derive(Clone, Debug)]
pub struct Change {
    pub matched: f64,
    /// `None` if the input has no statistics, and so is read whole.
    pub before: Option<f64>,
    pub after: f64,
    /// `None` if the difference is within noise.
    pub verdict: Option<Verdict>,
}

impl Change {
    fn of(workload: &Workload, before: Option<&RankedZones>, after: &RankedZones) -> Self {
        let (before, after) =
            (before.map(|groups| workload.share_read(groups)), workload.share_read(after));
        let verdict = Verdict::of(before.unwrap_or(1.0), after);
        Self { matched: workload.matched, before, after, verdict }
    }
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
        Some(self.compare_with(groups, partition))
    }

    pub fn compare_with(self, groups: RankedZones, partition: &Path) -> Comparison {
        let change = |workload: &Workload| Change::of(workload, self.groups.as_ref(), &groups);
        let together = change(&self.workload);
        let alone = |(_, axes): (_, Range<usize>)| match axes.len() == self.sample.axes.count() {
            true => Some(together.clone()),
            false => Workload::draw(&self.sample, axes, SELECTIVITIES[0]).as_ref().map(change),
        };
        let alone = self.sample.axes.columns().map(alone).collect();
        Comparison { partition: partition.to_owned(), together, alone, baseline: self, groups }
    }
}

fn smaller_groups() -> Message {
    message!(
        "try a smaller ",
        Setting::ROW_GROUP_SIZE,
        ", but time your queries, as each pays for every group in the footer."
    )
}

/// Advice for a table that is a single row group.
pub fn one_group() -> Message {
    message!("One row group leaves nothing to skip: ", smaller_groups())
}

impl Comparison {
    /// A few lines for people.
    pub fn message(&self, has_replaced_input: bool, is_predicted: bool) -> Message {
        let (Change { matched, before, after, verdict }, names) =
            (&self.together, self.baseline.sample.axes.names());
        let change = match (verdict, before.map(percent)) {
            (None, None) => message!("."),
            (None, Some(before)) if before == percent(*after) => message!(", as it did before."),
            (None, Some(before)) => message!(", about the same as the {before} before."),
            (Some(_), None) => message!(", down from 100%, as the input has no statistics."),
            (Some(Verdict::Better), Some(before)) => message!(", down from {before}."),
            (Some(Verdict::Worse), Some(before)) => {
                let keep = if has_replaced_input { "" } else { "keep it, or " };
                message!(
                    ", up from {before}.\nThe input was better for such queries: {keep}",
                    smaller_groups()
                )
            }
        };
        let partition = self.named_partition().map(|name| format!("{name}: ")).unwrap_or_default();
        let filter = names.join(" and ");
        let reads = if is_predicted { "would read" } else { "reads" };
        let [matched, after] = [*matched, *after].map(percent);
        let mut message = message!(
            "{partition}A small query on {filter} matches {matched} of the rows and {reads} {after}",
            change
        );
        for (name, change) in names.iter().zip(&self.alone).filter(|_| names.len() > 1) {
            if let Some(Change {
                before: Some(before), after, verdict: Some(Verdict::Worse), ..
            }) = *change
            {
                let [before, after] = [before, after].map(percent);
                message = message!(
                    message,
                    "\nA filter on {name} alone got worse: it reads {after}, up from {before}."
                );
            }
        }
        match self.groups.rows.len() == 1 && *verdict != Some(Verdict::Worse) {
            true => message!(message, "\n", one_group()),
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
                "The boxes are {}, and on the left the input in groups of the same sizes.",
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
        let before = (
            heading("Before", self.together.before.unwrap_or(1.0)),
            plot(sample, input, Arrangement::AsSampled, &[]),
        );
        let after = (
            heading("After", self.together.after),
            plot(sample, &self.groups, Arrangement::Sorted, &[]),
        );
        chart::draw(format, title, note, &[before, after])
    }
}
