//! Queries whose tests are ranges of codes.
//!
//! Axes are numbered with the partition columns first, and then those of the table's columns.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

use arrow_schema::{DataType, Schema};
use curvefold_base::threads::lock;
use curvefold_base::words::count;
use curvefold_base::{Result, Watch, message, refusal};
use curvefold_sql::{self as sql, Condition, Unused};
use rayon::prelude::*;

use super::filtered::{Filtered, Target};
use super::partitions::PartitionColumn;
use super::ranges::{self, Range};
use crate::axes::{Axes, MAX_AXES, SortColumn};
use crate::values::Value;

/// Further columns are tested on statistics alone, so that they leave the sample its rows.
const SAMPLED_AXES: usize = 16;

/// The number of the queries' bounds on an axis that are at or below a value.
pub(crate) type Code = i32;

#[derive(Debug)]
pub struct Queries {
    /// The columns whose statistics are tested. An order is fitted to the first of them.
    pub axes: Axes,
    /// Those of them that an order may use, and those that it is judged on.
    pub(crate) cut_columns: usize,
    pub(crate) fitted_columns: usize,
    pub(crate) all: Vec<Query>,
    /// Those of all tests.
    pub(super) ranges: usize,
    /// For each axis, ascending.
    pub(crate) bounds: Vec<Vec<Value>>,
    pub(super) types: Vec<DataType>,
    /// For each axis, that of the sample which stands for it in a fit.
    pub(crate) stand_ins: Vec<Option<usize>>,
    /// For each partition column, the code of each partition.
    pub(crate) partitions: Vec<Vec<Option<Code>>>,
    /// As in `lon BETWEEN, country =`.
    pub kinds: Vec<String>,
    pub unused: Vec<Unused>,
}

#[derive(Debug)]
pub(crate) struct Query {
    pub condition: Condition<Test>,
    pub repeats: u64,
    pub kind: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub axis: usize,
    /// Ascending and apart, each with both its ends.
    pub ranges: Box<[[Code; 2]]>,
    pub passes_null: bool,
}

/// A test before its bounds have codes.
#[derive(Clone)]
struct Uncoded<'a> {
    axis: usize,
    ranges: Vec<Range>,
    target: usize,
    test: &'a sql::Test,
}

struct Binder<'a> {
    filtered: &'a Filtered,
    /// For each axis.
    types: Vec<DataType>,
    /// The first axis of each of the table's columns.
    first_axes: HashMap<&'a [String], usize>,
    /// The targets that were compared with a constant of another type.
    mismatched: Mutex<BTreeSet<usize>>,
}

impl Filtered {
    pub fn bind_to(self, schema: &Schema, watch: &Watch) -> Result<Queries> {
        let types = self.axes.types(schema);
        self.bind(types, watch)
    }

    /// As [`Queries::sampled_axes`].
    pub fn sampled_axes(&self) -> Axes {
        self.axes.within(SAMPLED_AXES)
    }

    /// `types` are those of [`Axes::types`], for at least the sampled axes. It is an error if no
    /// query has a usable filter.
    pub fn bind(mut self, mut types: Vec<DataType>, watch: &Watch) -> Result<Queries> {
        types.resize(self.axes.count(), DataType::Null);
        let conditions = std::mem::take(&mut self.filters.queries);
        let binder = Binder::new(&self, types);
        // Each is bound twice, which takes less memory than keeping the first result.
        let bounds = binder.bounds(&conditions, watch)?;
        let kinds = Mutex::new(HashMap::new());
        let query = |(condition, repeats): (Condition, u64)| {
            let uncoded = binder.uncoded(&condition);
            let condition =
                uncoded.map(&mut |test| Condition::Test(test.coded(&bounds[test.axis])));
            let (label, mut kinds) = (label(&uncoded, &self.targets), lock(&kinds));
            let next = kinds.len();
            Query { condition, repeats, kind: *kinds.entry(label).or_insert(next) }
        };
        let mut all: Vec<_> = conditions.into_par_iter().map(query).collect();
        // Threads numbered the kinds as they came, and nothing may depend on that.
        let (kinds, mut places) = (BTreeMap::from_iter(lock(&kinds).drain()), HashMap::new());
        places.extend(kinds.values().copied().zip(0..));
        all.iter_mut().for_each(|query| query.kind = places[&query.kind]);
        for &target in lock(&binder.mismatched).iter() {
            watch.note(message!(
                "some filters on ",
                format!("{:?}", self.targets[target].name),
                " skip nothing, as they do not suit its type"
            ));
        }
        let is_of_no_use = |query: &Query| {
            query.condition.is_true()
                || self.axes.0.is_empty() && query.condition.tests().is_empty()
        };
        if all.iter().all(is_of_no_use) {
            return Err(no_usable_filter(&all, &self.filters.unused));
        }

        let is_corner = |column: &SortColumn| {
            self.targets
                .iter()
                .any(|target| target.column.as_ref() == Some(column) && target.corner_of.is_some())
        };
        let fits = |(number, (column, axes)): &(usize, (&SortColumn, std::ops::Range<usize>))| {
            axes.end <= MAX_AXES && (*number < self.given || !is_corner(column))
        };
        let fitted_columns = self.axes.columns().enumerate().take_while(fits).count();
        let codes = |(column, bounds): (&PartitionColumn, &Vec<Value>)| {
            column.values.iter().map(|value| Some(code(bounds, value.as_ref()?))).collect()
        };
        Ok(Queries {
            cut_columns: if self.given > 0 { self.given } else { fitted_columns },
            fitted_columns,
            stand_ins: binder.stand_ins(self.axes.first(fitted_columns).count()),
            partitions: self.partition_columns.iter().zip(&bounds).map(codes).collect(),
            kinds: kinds.into_keys().collect(),
            types: binder.types,
            ranges: all
                .iter()
                .flat_map(|query| query.condition.tests())
                .map(|test| test.ranges.len())
                .sum(),
            all,
            bounds,
            axes: self.axes,
            unused: self.filters.unused,
        })
    }
}

impl Queries {
    /// The columns that a sample must have.
    pub fn sampled_axes(&self) -> Axes {
        self.axes.within(SAMPLED_AXES)
    }

    /// The statements that scan the table.
    pub fn count(&self) -> u64 {
        self.all.iter().map(|query| query.repeats).sum()
    }

    pub fn count_unused(&self) -> u64 {
        self.unused.iter().map(|unused| unused.count).sum()
    }

    /// False if the queries filter only on partition columns.
    pub fn can_be_fitted(&self) -> bool {
        self.cut_columns > 0
    }

    pub(crate) fn code(&self, axis: usize, value: &Value) -> Code {
        code(&self.bounds[axis], value)
    }

    /// That of the greatest value below this one.
    pub(crate) fn code_below(&self, axis: usize, value: &Value) -> Code {
        self.bounds[axis].partition_point(|bound| bound < value) as Code
    }
}

fn code(bounds: &[Value], value: &Value) -> Code {
    bounds.partition_point(|bound| bound <= value) as Code
}

impl<'a> Binder<'a> {
    fn new(filtered: &'a Filtered, types: Vec<DataType>) -> Self {
        let partitions = &filtered.partition_columns;
        let first_axis = |(column, axes): (&'a SortColumn, std::ops::Range<usize>)| {
            (&column.path[..], partitions.len() + axes.start)
        };
        Self {
            filtered,
            types: partitions.iter().map(|column| column.data_type.clone()).chain(types).collect(),
            first_axes: filtered.axes.columns().map(first_axis).collect(),
            mismatched: Mutex::default(),
        }
    }

    /// For each axis, ascending.
    fn bounds(&self, conditions: &[(Condition, u64)], watch: &Watch) -> Result<Vec<Vec<Value>>> {
        let all = Vec::from_iter(self.types.iter().map(|_| Mutex::new(BTreeSet::new())));
        conditions.par_iter().try_for_each(|(condition, _)| {
            for test in self.uncoded(condition).tests() {
                lock(&all[test.axis]).extend(test.ranges.iter().flatten().flatten().cloned());
            }
            watch.check()
        })?;
        Ok(all.iter().map(|bounds| Vec::from_iter(std::mem::take(&mut *lock(bounds)))).collect())
    }

    fn first_axis(&self, column: &SortColumn) -> Option<usize> {
        self.first_axes.get(&column.path[..]).copied()
    }

    fn geometry_axis(&self, target: &Target) -> Option<usize> {
        let (geometry, axis) = target.corner_of.as_ref()?;
        Some(self.first_axis(geometry)? + axis)
    }

    fn uncoded<'c>(&self, condition: &'c Condition) -> Condition<Uncoded<'c>> {
        condition.map(&mut |&(target, ref test)| self.test(target, test).unwrap_or(Condition::TRUE))
    }

    fn test<'c>(&self, number: usize, test: &'c sql::Test) -> Option<Condition<Uncoded<'c>>> {
        let target = &self.filtered.targets[number];
        let own = target.column.as_ref().and_then(|column| self.first_axis(column));
        let axis = target.partition_column.or(own).or_else(|| self.geometry_axis(target))?;
        let on = |axis, mut ranges: Vec<Range>| {
            ranges.retain(|[from, to]| from.is_none() || to.is_none() || from < to);
            match ranges.is_empty() && *test != sql::Test::IsNull {
                true => Condition::FALSE,
                false => Condition::Test(Uncoded { axis, ranges, target: number, test }),
            }
        };
        let is_geometry = target.column.as_ref().is_some_and(|column| column.is_geometry);
        match test {
            sql::Test::Overlaps(corners) if is_geometry => Some(Condition::all(
                [0, 1].map(|i| on(axis + i, vec![ranges::between(corners[i], corners[i + 2])])),
            )),
            _ if is_geometry && !matches!(test, sql::Test::IsNull | sql::Test::IsNotNull) => None,
            _ => {
                let as_text = target.partition_column.map(|typed| typed + 1);
                let bound = |axis: usize| Some(on(axis, ranges::passing(test, &self.types[axis])?));
                let condition = bound(axis).or_else(|| bound(as_text?));
                if condition.is_none() && !self.types[axis].is_null() {
                    lock(&self.mismatched).insert(number);
                }
                condition
            }
        }
    }

    fn stand_ins(&self, fitted_axes: usize) -> Vec<Option<usize>> {
        let mut axes = Vec::from_iter(0..self.types.len());
        for target in &self.filtered.targets {
            let own = target.column.as_ref().and_then(|column| self.first_axis(column));
            if let Some((own, geometry)) = own.zip(self.geometry_axis(target))
                && self.types[own].is_floating()
            {
                axes[own] = geometry;
            }
        }
        let in_sample = |axis: usize| axis.checked_sub(self.filtered.partition_columns.len());
        axes.into_iter().map(|axis| in_sample(axis).filter(|&axis| axis < fitted_axes)).collect()
    }
}

impl Uncoded<'_> {
    fn coded(&self, bounds: &[Value]) -> Test {
        let coded = |[from, to]: &Range| {
            [
                from.as_ref().map_or(0, |from| code(bounds, from)),
                to.as_ref().map_or(Code::MAX, |to| code(bounds, to) - 1),
            ]
        };
        let mut ranges = Vec::from_iter(self.ranges.iter().map(coded));
        ranges.sort_unstable();
        ranges.dedup();
        Test {
            axis: self.axis,
            ranges: ranges.into(),
            passes_null: *self.test == sql::Test::IsNull,
        }
    }
}

/// The columns in the table's order, each with its operators.
fn label(condition: &Condition<Uncoded>, targets: &[Target]) -> String {
    let mut columns = BTreeMap::<_, BTreeSet<_>>::new();
    for test in condition.tests() {
        columns.entry(test.target).or_default().insert(test.test.operator());
    }
    let column = |(target, mut operators): (usize, BTreeSet<&str>)| {
        if ['<', '>']
            .iter()
            .all(|&sign| operators.iter().any(|one| *one != "<>" && one.starts_with(sign)))
        {
            operators.retain(|one| !["<", "<=", ">", ">="].contains(one));
            operators.insert("BETWEEN");
        }
        format!("{} {}", targets[target].name, Vec::from_iter(operators).join(" "))
    };
    match condition {
        _ if condition.is_true() => "no usable filter".into(),
        _ if columns.is_empty() => "never true".into(),
        _ => Vec::from_iter(columns.into_iter().map(column)).join(", "),
    }
}

fn no_usable_filter(all: &[Query], unused: &[Unused]) -> curvefold_base::Error {
    let scanning: u64 = all.iter().map(|query| query.repeats).sum();
    match (scanning, unused.first()) {
        (0, None) => refusal!("the queries hold no statement"),
        (0, Some(first)) => {
            refusal!("no statement can be used, and so none has a usable filter; {first}")
        }
        _ => refusal!(
            "there is no usable filter in the ",
            count(scanning, "statement"),
            " on this table; statistics can test a column against a constant, as in x > 5, but \
             not against a parameter such as $1"
        ),
    }
}
