//! What Delta and Iceberg have in common: a version of a table, and the log that takes the next.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::types::Decimal128Type;
use arrow_array::{ArrayRef, BinaryArray, Decimal128Array, StringArray, new_null_array};
use arrow_cast::parse::parse_decimal;
use arrow_schema::DataType;
use curvefold_base::{InFile, Message, Result, message};
use curvefold_order::types::{convert, working};
use curvefold_remote::{Object, Stores, is_url};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::dataset::members::Member;
use crate::format::Metrics;
use crate::format::view::{Column, TableSchema, View};

/// What the rows are read for, which decides their columns.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// To be written back: with any hidden columns, and without those that only the log holds.
    Rewrite,
    /// To be written into a folder for each partition, whose name then holds its values.
    #[default]
    Folders,
    /// As the table's users see them.
    Whole,
}

/// One version of a table.
pub struct Lake {
    pub name: PathBuf,
    pub schema: Arc<TableSchema>,
    /// Each with the `name=value` folders that stand for it.
    pub partitions: Vec<(PathBuf, Vec<Member>)>,
    pub log: Arc<dyn Log>,
    pub stores: Stores,
    /// The columns for which its settings forbid a file's bounds.
    pub without_bounds: Vec<String>,
}

pub struct NewFile {
    pub name: String,
    pub bytes: u64,
    pub rows: u64,
    pub metrics: Vec<Metrics>,
}

/// Files of one partition, by [`View::id`], and those that have their live rows.
pub struct Replacement {
    pub removed: Vec<usize>,
    pub added: Vec<NewFile>,
    /// The sort columns.
    pub by: Vec<String>,
}

pub trait Log: Send + Sync {
    /// What can be refused only by writing.
    fn prepare(&self) -> Result<()>;

    /// The path or URL for a new file of this name, in the partition of the file `sibling`.
    fn locate(&self, sibling: usize, name: &str) -> Result<PathBuf>;

    /// The location and size of a file from curvefold's latest commit, if the log still has that.
    fn last_written(&self) -> Result<Option<(PathBuf, u64)>>;

    /// Gives for each replacement what another writer did that keeps it out, or `None` if it is in.
    /// After an error any may yet appear.
    fn commit(&self, replacements: &[Replacement]) -> Result<Vec<Option<Message>>>;
}

impl Lake {
    /// It records the table's order, for when other writers have since rewritten every file.
    pub fn last_written(&self) -> Result<Option<Member>> {
        let view = View { id: 0, schema: self.schema.clone(), fills: Vec::new(), deletes: None };
        self.log
            .last_written()?
            .map(|(path, bytes)| member(path, bytes, view, &self.stores))
            .transpose()
    }
}

pub fn member(path: PathBuf, bytes: u64, view: View, stores: &Stores) -> Result<Member> {
    let place = is_url(&path).then(|| stores.to_read(&path)).transpose()?;
    Ok(Member {
        path,
        object: place.map(|place| Object::immutable(place, bytes)),
        view: Some(view.into()),
    })
}

/// As Hive spells a partition, but different values always get different names.
pub fn folders<'a>(values: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> PathBuf {
    const SPECIAL: &AsciiSet = &CONTROLS
        .add(b'%')
        .add(b'/')
        .add(b'=')
        .add(b':')
        .add(b'\\')
        .add(b'?')
        .add(b'*')
        .add(b'#')
        .add(b'"');
    let folder = |(name, value): (&str, Option<&str>)| {
        let value = match value {
            None => "__HIVE_DEFAULT_PARTITION__".into(),
            // As they stand, these would be read as nulls.
            Some("NULL") => "%4EULL".into(),
            Some("__HIVE_DEFAULT_PARTITION__") => "%5F_HIVE_DEFAULT_PARTITION__".into(),
            Some(text) => utf8_percent_encode(text, SPECIAL).to_string(),
        };
        format!("{}={value}", utf8_percent_encode(name, SPECIAL))
    };
    values.map(folder).collect()
}

/// An array of the one value that a partition has for a column. `text` is bytes for a binary one.
pub fn constant(column: &Column, text: Option<&[u8]>, table: &Path) -> Result<ArrayRef> {
    let data_type = working(column.field().data_type());
    let spelt: ArrayRef = match (text, &data_type) {
        (None, _) => return Ok(new_null_array(&data_type, 1)),
        (Some(bytes), DataType::LargeBinary | DataType::FixedSizeBinary(_)) => {
            Arc::new(BinaryArray::from_vec(vec![bytes]))
        }
        // Java and Python spell a small one with an exponent, which a cast does not take.
        (
            Some(text),
            &(DataType::Decimal64(digits, scale) | DataType::Decimal128(digits, scale)),
        ) => {
            let value = parse_decimal::<Decimal128Type>(str::from_utf8(text)?, digits, scale)
                .in_file(table)?;
            Arc::new(Decimal128Array::from(vec![value]).with_precision_and_scale(digits, scale)?)
        }
        (Some(text), _) => Arc::new(StringArray::from(vec![str::from_utf8(text)?])),
    };
    let name = &column.name;
    let explained = |cause| message!("a partition's value of {name:?} cannot be read: ", cause);
    convert(&spelt, &data_type).map_err(|error| error.reworded(explained)).in_file(table)
}
