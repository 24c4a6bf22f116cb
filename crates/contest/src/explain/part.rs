//! A part of an explanation, and its layout as text.

use std::fmt::{self, Display, Formatter};

/// Sentences before and after a table, which has a row for each step and may have none.
#[derive(Default)]
pub struct Part {
    pub heading: String,
    pub opening: Vec<String>,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    pub closing: Vec<String>,
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        self.opening.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        if !self.rows.is_empty() {
            let header = Vec::from_iter(self.columns.iter().map(|&name| name.to_owned()));
            let lines = || [&header].into_iter().chain(&self.rows);
            let width = |column: usize| lines().map(|line| line[column].chars().count()).max();
            let widths = Vec::from_iter((0..header.len()).filter_map(width));
            writeln!(f)?;
            for line in lines() {
                let cells =
                    line.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}"));
                writeln!(f, "{}", String::from_iter(cells).trim_end())?;
            }
            writeln!(f)?;
        }
        self.closing.iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}
