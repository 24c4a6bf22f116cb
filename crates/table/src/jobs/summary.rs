//! What a sort has done, for people and for programs.

use std::path::PathBuf;

use bytesize::ByteSize;
use curvefold_base::words::{count, duration, percent};
use curvefold_base::{Message, Result, Setting, message};
use curvefold_picture::chart;
use serde_json::{Value, json};

use crate::score::{Comparison, Prediction, QueryPicture, QueryScore, one_group};

#[derive(Debug, Default)]
pub struct Summary {
    pub rows: u64,
    pub rows_without_value: u64,
    pub groups: u64,
    /// None for standard output.
    pub files: Vec<PathBuf>,
    /// The sort columns, as the table spells them.
    pub by: Vec<String>,
    /// `tree`, `lexical`, or the name of a curve.
    pub layout: String,
    pub seconds: f64,
    /// The size of the files, on a side that has files.
    pub bytes_before: Option<u64>,
    pub bytes_after: Option<u64>,
    pub spilled_bytes: u64,
    /// What queries read before and after, for Parquet output: of the largest partition.
    pub comparison: Option<Comparison>,
    /// In its place, for a sort with queries: of the whole table.
    pub queries: Option<QueryScore>,
    /// Those of a dry run with queries.
    pub predictions: Vec<Prediction>,
    pub(super) query_picture: Option<QueryPicture>,
    pub(super) is_dry_run: bool,
    /// Whether a dry run's sample has too few rows of each group.
    pub(super) is_coarse: bool,
    pub(super) has_groups: bool,
    pub(super) has_replaced_input: bool,
}

impl Summary {
    /// A few lines for people.
    pub fn message(&self) -> Message {
        let mut message = if self.is_dry_run { self.forecast() } else { message!(self.account()) };
        if let Some(comparison) = &self.comparison {
            message = message!(
                message,
                "\n",
                comparison.message(self.has_replaced_input, self.is_dry_run)
            );
        }
        if let Some(queries) = &self.queries {
            message = message!(message, "\n", queries.headline(self.is_dry_run), "\n\n{queries}");
            if self.groups == 1 {
                message = message!(message, "\n\n", one_group());
            }
        }
        message
    }

    fn order(&self) -> String {
        let names = self.by.join(", ");
        match &*self.layout {
            "tree" => format!("a tree on {names}"),
            "lexical" => self.by.join(", then "),
            _ => names,
        }
    }

    fn forecast(&self) -> Message {
        let mut message = Message::default();
        for Prediction { layout, by, read } in &self.predictions {
            let name = match *layout {
                "input" => message!("the input as it is"),
                "lexical" => message!("the best ORDER BY: ", by.join(", ")),
                "tree" => message!("a tree on ", by.join(", ")),
                _ => message!("the best curve: ", Setting::BY.to(by.join(","))),
            };
            message = message!(message, format!("{:>9}  ", percent(*read)), name, "\n");
        }
        if !self.predictions.is_empty() {
            message = message!("rows read  layout\n", message, "\n");
        }
        let coarse = if self.is_coarse {
            "\nThe sample cannot show groups this small, so they would read less than it predicts."
        } else {
            ""
        };
        message!(
            message,
            "Nothing was written. A sort would order ",
            count(self.rows, "row"),
            " by ",
            self.order(),
            ".{coarse}"
        )
    }

    fn account(&self) -> String {
        let size = |bytes| ByteSize(bytes).display().si();
        let files = count(self.files.len() as u64, "file");
        let mut text = format!("Sorted {} by {}", count(self.rows, "row"), self.order());
        text += &match (self.files.is_empty(), self.has_groups) {
            (true, _) => String::new(),
            (_, true) => format!(" into {} in {files}", count(self.groups, "row group")),
            (_, false) => format!(" into {files}"),
        };
        text.extend(
            (self.spilled_bytes > 0).then(|| format!(", spilling {}", size(self.spilled_bytes))),
        );
        text += &format!(".\nIt took {}", duration(self.seconds));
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
        text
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
        let (matched, before, after, verdict) = match (&self.queries, all) {
            (Some(own), _) => (Some(own.matched), own.read_before, Some(own.read), own.verdict()),
            (_, Some(all)) => (Some(all.matched), all.before, Some(all.after), all.verdict),
            _ => (None, None, None, None),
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
            "layout": self.layout,
            "matched": matched,
            "read_before": before,
            "read_after": after,
            "verdict": verdict,
            "queries": self.queries,
            "predictions": self.predictions,
            "columns": Vec::from_iter(self.by.iter().enumerate().map(column)),
        })
    }

    pub(super) fn draw(&self, format: curvefold_picture::Format) -> Result<Vec<u8>> {
        let title = format!("{} sorted by {}", count(self.rows, "row"), self.order());
        if let Some((picture, queries)) = self.query_picture.as_ref().zip(self.queries.as_ref()) {
            return picture.draw(format, title, queries);
        }
        let note = match &self.comparison {
            Some(comparison) => return comparison.draw(format, title),
            None if self.rows == 0 => "There is nothing to show.",
            None => "No sampled row has all these values, or the statistics cannot be read.",
        };
        chart::draw(format, title, note.into(), &[])
    }
}
