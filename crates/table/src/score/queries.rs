//! What a user's own queries match and read, in all and by their kind.

use std::fmt::{self, Display};

use curvefold::internal::CurveKind;
use curvefold_base::words::{count, grouped, percent};
use curvefold_base::{Result, Watch};
use curvefold_order::fit::Layout;
use curvefold_order::queries::{Queries, Zones};
use curvefold_order::{Axes, Sample, ZoneMap};
use serde::Serialize;

use super::verdict::Verdict;

const KINDS_SHOWN: usize = 20;
const UNUSED_LISTED: usize = 1000;

/// Collects a table's rows and row groups, a partition at a time.
pub struct Tally<'a> {
    queries: &'a Queries,
    table_rows: u64,
    pub sampled: Zones,
    before: Zones,
    pub after: Zones,
}

/// Shares are of the table's rows, and are means over the queries.
#[derive(Clone, Debug, Serialize)]
pub struct QueryScore {
    /// The statements that scan the table, and the others.
    pub count: u64,
    pub unused: u64,
    pub matched: f64,
    pub read: f64,
    /// In a sort, what they read of the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_before: Option<f64>,
    /// In a score, the share of the files that they open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files_opened: Option<f64>,
    /// The one that reads most comes first.
    pub kinds: Vec<KindScore>,
    /// Where the first of them are, and why they are of no use.
    pub unused_statements: Vec<String>,
}

/// The queries that have the same columns and operators.
#[derive(Clone, Debug, Serialize)]
pub struct KindScore {
    pub kind: String,
    pub count: u64,
    pub matched: f64,
    pub read: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_before: Option<f64>,
}

/// What queries would read of one layout.
#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    /// `input`, `lexical`, `tree` or the name of a curve.
    pub layout: &'static str,
    pub by: Vec<String>,
    pub read: f64,
}

impl<'a> Tally<'a> {
    pub fn new(queries: &'a Queries, table_rows: u64) -> Self {
        let [sampled, before, after] = Default::default();
        Self { queries, table_rows, sampled, before, after }
    }

    /// A partition before it is sorted. Without statistics that can be compared, it is read whole.
    pub fn add_input(&mut self, partition: usize, sample: &Sample, files: Option<&[ZoneMap]>) {
        let (queries, rows) = (self.queries, sample.table_rows);
        self.sampled.add_sample(queries, partition, sample, 0..rows, self.table_rows);
        match files {
            Some(files) => {
                files.iter().for_each(|file| self.before.add_file(queries, partition, file))
            }
            None => self.before.add_unknown(queries, partition, rows),
        }
    }

    pub fn score(&self, has_before: bool, watch: &Watch) -> Result<QueryScore> {
        let queries = self.queries;
        let (matched, read) =
            (self.sampled.shares(queries, watch)?, self.after.shares(queries, watch)?);
        let before = has_before.then(|| self.before.shares(queries, watch)).transpose()?;
        // The sample may overstate what is matched, but that cannot exceed what is read.
        let kind = |(number, kind): (usize, &String)| KindScore {
            kind: kind.clone(),
            count: read.kinds[number].0,
            matched: matched.kinds[number].1.min(read.kinds[number].1),
            read: read.kinds[number].1,
            read_before: before.as_ref().map(|before| before.kinds[number].1),
        };
        let mut kinds = Vec::from_iter(queries.kinds.iter().enumerate().map(kind));
        kinds.sort_by(|a, b| b.read.total_cmp(&a.read));
        Ok(QueryScore {
            count: queries.count(),
            unused: queries.count_unused(),
            matched: matched.all.min(read.all),
            read: read.all,
            read_before: before.map(|before| before.all),
            files_opened: None,
            kinds,
            unused_statements: queries
                .unused
                .iter()
                .take(UNUSED_LISTED)
                .map(ToString::to_string)
                .collect(),
        })
    }
}

impl QueryScore {
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::of(self.read_before?, self.read)
    }

    /// As in "The 200 queries match 1% of the rows and read 5%".
    pub fn headline(&self, would: bool) -> String {
        let ending = if self.count == 1 { ["es", "s"] } else { [""; 2] };
        let reads = if would { "would read".into() } else { format!("read{}", ending[1]) };
        let subject = if self.count == 1 {
            "query".into()
        } else {
            format!("{} queries", grouped(self.count))
        };
        let change = match (self.read_before.map(percent), self.verdict()) {
            (None, _) => String::new(),
            (Some(before), None) => format!(", against {before} before"),
            (Some(before), Some(Verdict::Better)) => format!(", down from {before}"),
            (Some(before), Some(Verdict::Worse)) => format!(", up from {before}"),
        };
        let [matched, read] = [self.matched, self.read].map(percent);
        let unused = match self.unused {
            0 => String::new(),
            unused => format!(" Not used: {}.", count(unused, "statement")),
        };
        format!(
            "The {subject} match{} {matched} of the rows and {reads} {read}{change}.{unused}",
            ending[0]
        )
    }
}

/// A table of the kinds.
impl Display for QueryScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let read = if self.read_before.is_some() { "read before  read after" } else { "rows read" };
        write!(f, "queries  rows matched  {read}  filter on")?;
        for KindScore { kind, count, matched, read, read_before } in
            self.kinds.iter().take(KINDS_SHOWN)
        {
            write!(f, "\n{count:>7}  {:>12}", percent(*matched))?;
            match read_before {
                Some(before) => write!(f, "  {:>11}  {:>10}", percent(*before), percent(*read))?,
                None => write!(f, "  {:>9}", percent(*read))?,
            }
            let is_worse =
                read_before.and_then(|before| Verdict::of(before, *read)) == Some(Verdict::Worse);
            write!(f, "  {kind}{}", if is_worse { " (worse)" } else { "" })?;
        }
        match self.kinds.len().saturating_sub(KINDS_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {}, which read less", count(more as u64, "more kind")),
        }
    }
}

impl Prediction {
    pub fn of_input(read: f64) -> Self {
        Self { layout: "input", by: Vec::new(), read }
    }

    /// Its share is yet to be found.
    pub fn of(layout: &Layout, curve: CurveKind, columns: &Axes) -> Self {
        let layout = match layout {
            Layout::OrderBy(_) => "lexical",
            Layout::Curve(_) => curve.name(),
            Layout::Tree(_) => "tree",
        };
        Self { layout, by: columns.names(), read: 1.0 }
    }
}
