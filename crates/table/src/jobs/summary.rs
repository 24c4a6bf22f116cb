//! What a sort has done, for people and for programs.

use std::path::PathBuf;

use bytesize::ByteSize;
use curvefold_base::words::count;
use curvefold_base::{Message, Result, message};
use curvefold_picture::chart;
use serde_json::{Value, json};

use crate::score::Comparison;

#[derive(Debug, Default)]
pub struct Summary {
    pub rows: u64,
    pub rows_without_value: u64,
    pub groups: u64,
    /// None for standard output.
    pub files: Vec<PathBuf>,
    /// The sort columns, as the table spells them.
    pub by: Vec<String>,
    pub seconds: f64,
    /// The size of the files, on a side that has files.
    pub bytes_before: Option<u64>,
    pub bytes_after: Option<u64>,
    pub spilled_bytes: u64,
    /// What queries read before and after, for Parquet output: of the largest partition.
    pub comparison: Option<Comparison>,
    pub(super) has_groups: bool,
    pub(super) has_replaced_input: bool,
}

impl Summary {
    /// A few lines for people.
    pub fn message(&self) -> Message {
        let size = |bytes| ByteSize(bytes).display().si();
        let files = count(self.files.len() as u64, "file");
        let mut text = format!("Sorted {} by {}", count(self.rows, "row"), self.by.join(", "));
        text += &match (self.files.is_empty(), self.has_groups) {
            (true, _) => String::new(),
            (_, true) => format!(" into {} in {files}", count(self.groups, "row group")),
            (_, false) => format!(" into {files}"),
        };
        text.extend(
            (self.spilled_bytes > 0).then(|| format!(", spilling {}", size(self.spilled_bytes))),
        );
        text +=
            &format!(".\nIt took {:.*} s", if self.seconds < 1.0 { 2 } else { 1 }, self.seconds);
        text += &match (self.bytes_before.map(size), self.bytes_after.map(size)) {
            (Some(before), Some(after)) => format!(", and the size went from {before} to {after}."),
            (_, Some(after)) => format!(", and the size is {after}."),
            _ => ".".into(),
        };
        if self.rows_without_value > 0 {
            let verbs = if self.rows_without_value == 1 {
                "has no value to sort by, and comes"
            } else {
                "have no value to sort by, and come"
            };
            text += &format!("\n{} {verbs} last.", count(self.rows_without_value, "row"));
        }
        let comparison = self
            .comparison
            .as_ref()
            .map(|comparison| message!("\n", comparison.message(self.has_replaced_input)));
        message!(text, comparison.unwrap_or_default())
    }

    /// The caller adds the members that it spells in its own way: `files` and `notes`.
    pub fn to_json(&self) -> Value {
        let comparison = self.comparison.as_ref();
        let all = comparison.map(|comparison| &comparison.together);
        let column = |(i, name): (usize, &String)| {
            let own = comparison.and_then(|comparison| comparison.alone.get(i)?.as_ref());
            json!({
                "name": name,
                "read_before": own.and_then(|own| own.before),
                "read_after": own.map(|own| own.after),
                "verdict": own.and_then(|own| own.verdict),
            })
        };
        json!({
            "rows": self.rows,
            "rows_without_value": self.rows_without_value,
            "row_groups": self.groups,
            "by": self.by,
            "seconds": self.seconds,
            "bytes_before": self.bytes_before,
            "bytes_after": self.bytes_after,
            "spilled_bytes": self.spilled_bytes,
            "matched": all.map(|all| all.matched),
            "read_before": all.and_then(|all| all.before),
            "read_after": all.map(|all| all.after),
            "verdict": all.and_then(|all| all.verdict),
            "columns": Vec::from_iter(self.by.iter().enumerate().map(column)),
        })
    }

    pub(super) fn draw(&self, format: curvefold_picture::Format) -> Result<Vec<u8>> {
        let title = format!("{} sorted by {}", count(self.rows, "row"), self.by.join(", "));
        let note = match &self.comparison {
            Some(comparison) => return comparison.draw(format, title),
            None if self.rows == 0 => "There is nothing to show.",
            None => "No sampled row has all these values, or the statistics cannot be read.",
        };
        chart::draw(format, title, note.into(), &[])
    }
}
