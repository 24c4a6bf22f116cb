//! Finds the columns that a log filters on, and ranks them by how often it does.

use std::collections::BTreeSet;

use arrow_schema::Schema;
use curvefold_base::words::count;
use curvefold_base::{Result, Watch, message, names};
use curvefold_sql::{Columns, Filters};

use super::partitions::{self, PartitionColumn, PartitionValues};
use crate::axes::{Axes, SortColumn, all_columns};
use crate::geometry::{self, CORNERS};
use crate::spec::QuerySpec;

pub struct Filtered {
    /// The columns of `by`, and then those that are filtered on, the most often first.
    pub axes: Axes,
    /// The number of those that are from `by`.
    pub(super) given: usize,
    pub(super) filters: Filters,
    /// For each of the log's columns.
    pub(super) targets: Vec<Target>,
    pub(super) partition_columns: Vec<PartitionColumn>,
}

/// Where the statistics are that a name in a query is tested by.
#[derive(Default)]
pub(super) struct Target {
    pub name: String,
    pub column: Option<SortColumn>,
    /// For a corner of a covering: the geometry, and whether its x (0) or its y (1).
    pub corner_of: Option<(SortColumn, usize)>,
    pub partition_column: Option<usize>,
}

impl Filtered {
    /// `by` may be empty. Statements that are of no use are noted.
    pub fn new(
        spec: &QuerySpec,
        schema: &Schema,
        partitions: &[PartitionValues],
        by: &[String],
        watch: &Watch,
    ) -> Result<Self> {
        let given = (!by.is_empty()).then(|| Axes::find(schema, by)).transpose()?;
        let mut columns = Vec::from_iter(given.iter().flat_map(|axes| axes.0.clone()));
        let partition_columns = partitions::columns(partitions);
        let (paths, targets): (_, Vec<_>) =
            targets(schema, &partition_columns)?.into_iter().unzip();
        let filters = spec.log.filters(&Columns::new(paths), spec.table.as_deref(), watch)?;
        note_unused(&filters, watch);

        // A covering's corners are fitted as its geometry is, and so count for that.
        let (mut uses, mut corners) = (vec![0; targets.len()], BTreeSet::new());
        let owner = |(number, target): (usize, &'_ Target)| match &target.corner_of {
            Some((geometry, _)) => {
                targets.iter().position(|other| other.column.as_ref() == Some(geometry))
            }
            None => Some(number),
        };
        let owners = Vec::from_iter(targets.iter().enumerate().map(owner));
        for (condition, repeats) in &filters.queries {
            let tested = BTreeSet::from_iter(condition.tests().into_iter().map(|test| test.0));
            corners.extend(tested.iter().filter(|&&target| targets[target].corner_of.is_some()));
            let owners =
                BTreeSet::from_iter(tested.into_iter().filter_map(|target| owners[target]));
            owners.into_iter().for_each(|owner| uses[owner] += repeats);
        }
        let mut used = Vec::from_iter((0..targets.len()).filter(|&target| uses[target] > 0));
        used.sort_by_key(|&target| std::cmp::Reverse(uses[target]));
        let given = columns.len();
        for column in used
            .into_iter()
            .chain(corners)
            .filter_map(|target: usize| targets[target].column.clone())
        {
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        Ok(Self { axes: Axes(columns), given, filters, targets, partition_columns })
    }
}

/// Every name that a query could use, as a path.
fn targets(
    schema: &Schema,
    partition_columns: &[PartitionColumn],
) -> Result<Vec<(Vec<String>, Target)>> {
    let geo = geometry::metadata(schema.metadata())?;
    let (geometries, primary) = geometry::columns(schema)?;
    let geometry = |column: usize| SortColumn {
        path: vec![schema.field(column).name().clone()],
        is_geometry: true,
    };
    let mut corners = Vec::new();
    for &column in &geometries {
        let covering = &geo["columns"][schema.field(column).name()]["covering"]["bbox"];
        for (number, corner) in CORNERS.iter().enumerate() {
            let path = serde_json::from_value::<Vec<String>>(covering[corner].clone());
            corners.extend(path.map(|path| (path, (geometry(column), number % 2))));
        }
    }

    let mut targets = Vec::new();
    for (column, has_order) in all_columns(schema)? {
        let corner_of =
            corners.iter().find(|(path, _)| *path == column.path).map(|(_, of)| of.clone());
        let (path, name) = (column.path.clone(), column.name());
        let target =
            Target { name, column: has_order.then_some(column), corner_of, ..Target::default() };
        targets.push((path, target));
    }
    let is_free =
        |name: &str| !schema.fields().iter().any(|field| names::alike(field.name(), name));
    // A sort adds this covering, so the queries may name it already.
    if let Some(column) = primary.filter(|_| is_free("bbox")) {
        targets.push((vec!["bbox".into()], Target::default()));
        for (number, corner) in CORNERS.iter().enumerate() {
            let (name, corner_of) =
                (format!("bbox.{corner}"), Some((geometry(column), number % 2)));
            targets.push((
                vec!["bbox".into(), (*corner).into()],
                Target { name, corner_of, ..Target::default() },
            ));
        }
    }
    for (number, PartitionColumn { name, .. }) in partition_columns.iter().enumerate().step_by(2) {
        let target =
            Target { name: name.clone(), partition_column: Some(number), ..Target::default() };
        targets.extend(is_free(name).then(|| (vec![name.clone()], target)));
    }
    Ok(targets)
}

fn note_unused(filters: &Filters, watch: &Watch) {
    const SHOWN: usize = 10;
    let (shown, others) = filters.unused.split_at(filters.unused.len().min(SHOWN));
    shown.iter().for_each(|unused| watch.note(message!(unused)));
    if !others.is_empty() {
        let more = others.iter().map(|unused| unused.count).sum();
        watch.note(message!("also unused: ", count(more, "more statement")));
    }
}
