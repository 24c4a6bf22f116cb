//! What `score` found. It serialises for programs, and displays as a table for people.

use std::fmt::{self, Display};

use curvefold_base::words::{count, percent};
use serde::Serialize;

use super::queries::QueryScore;

#[derive(Debug, Serialize)]
pub struct Score {
    pub files: usize,
    pub rows: u64,
    /// Those that hold rows.
    pub row_groups: usize,
    pub sampled_rows: usize,
    pub columns: Vec<ColumnScore>,
    /// All the columns together and then each alone, from the smallest selectivity up.
    pub filters: Vec<Filter>,
    pub queries: Option<QueryScore>,
}

#[derive(Debug, Serialize)]
pub struct ColumnScore {
    pub name: String,
    pub groups_without_statistics: usize,
}

/// One size of box on some columns. Shares are of the table's rows, unless they say.
#[derive(Debug, Serialize)]
pub struct Filter {
    pub by: Vec<String>,
    /// What the boxes were sized to hold.
    pub selectivity: f64,
    /// What they do hold, on average.
    pub matched: f64,
    pub read: f64,
    /// No order with groups of these sizes reads less.
    pub best: f64,
    /// The share of the files whose own least and greatest values do not rule the box out.
    pub files_opened: f64,
}

impl Score {
    pub fn title(&self) -> String {
        format!("{} in {}", count(self.rows, "row"), count(self.row_groups as u64, "row group"))
    }

    fn write_filters(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = |filter: &Filter| filter.by.join(", ");
        let heading = "filter on";
        let widths = self.filters.iter().map(|filter| label(filter).chars().count());
        let width = widths.fold(heading.len(), usize::max);
        let if_several =
            |text: &str| if self.files > 1 { format!("  {text:>12}") } else { String::new() };
        writeln!(
            f,
            "\n{heading:width$}  rows matched  rows read  at best{}",
            if_several("files opened")
        )?;
        for filters in self.filters.chunk_by(|a, b| a.by == b.by) {
            let shares = |filter: &Filter| {
                [filter.matched, filter.read, filter.best, filter.files_opened].map(percent)
            };
            let mut lines: Vec<_> = filters.iter().map(shares).collect();
            // On a column of few values, boxes of several sizes are the same boxes.
            lines.dedup();
            let mut label = label(&filters[0]);
            for [matched, read, best, files] in lines {
                writeln!(
                    f,
                    "{label:width$}  {matched:>12}  {read:>9}  {best:>7}{}",
                    if_several(&files)
                )?;
                label.clear();
            }
        }
        Ok(())
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}, {}", self.title(), count(self.files as u64, "file"))?;
        if let Some(queries) = &self.queries {
            let files = queries.files_opened.filter(|_| self.files > 1).map(percent);
            let files = files.map(|share| format!(" A query opens {share} of the files."));
            writeln!(f, "\n{}{}\n\n{queries}", queries.headline(false), files.unwrap_or_default())?;
        }
        if !self.filters.is_empty() {
            self.write_filters(f)?;
        }
        let groups = count(self.row_groups as u64, "row group");
        for column in self.columns.iter().filter(|column| column.groups_without_statistics > 0) {
            let ColumnScore { name, groups_without_statistics: bare } = column;
            write!(f, "\n{name} has no usable statistics in {bare} of {groups}")?;
            writeln!(f, ", and cannot skip those.")?;
        }
        if self.row_groups == 1 {
            writeln!(f, "\nOne row group leaves nothing to skip, whatever its order.")?;
        }
        Ok(())
    }
}
