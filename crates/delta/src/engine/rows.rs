//! Actions as JSON values, in the form in which the kernel looks at them.

use std::sync::Arc;

use curvefold_base::Result;
use delta_kernel::engine_data::{GetData, ListItem, MapItem, RowVisitor, StringArrayAccessor};
use delta_kernel::expressions::{ArrayData, ColumnName, Scalar};
use delta_kernel::schema::{DataType, SchemaRef};
use delta_kernel::{
    EngineData, EvaluationHandler, Expression, ExpressionEvaluator, ExpressionRef, KernelError,
    KernelResult, PredicateEvaluator, PredicateRef,
};
use serde_json::Value;

pub const BATCH_ROWS: usize = 1024;

pub type Batches = Box<dyn Iterator<Item = Result<Vec<Value>>> + Send>;

pub fn unused<T>() -> KernelResult<T> {
    Err(KernelError::unsupported("curvefold's engine only replays logs"))
}

pub struct Rows(pub Vec<Value>);

fn member<'a>(row: &'a Value, name: &ColumnName) -> &'a Value {
    name.iter().fold(row, |value, name| &value[name])
}

impl Rows {
    pub fn of(data: &dyn EngineData) -> KernelResult<&Self> {
        data.any_ref().downcast_ref().map_or_else(unused, Ok)
    }
}

impl EngineData for Rows {
    fn visit_rows(&self, names: &[ColumnName], visitor: &mut dyn RowVisitor) -> KernelResult<()> {
        let columns = Vec::from_iter(names.iter().map(|name| Column::new(self, name)));
        visitor.visit(self.len(), &Vec::from_iter(columns.iter().map(|one| one as &dyn GetData)))
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn has_field(&self, name: &ColumnName) -> bool {
        self.0.iter().any(|row| !member(row, name).is_null())
    }

    fn apply_selection_vector(
        self: Box<Self>,
        kept: Vec<bool>,
    ) -> KernelResult<Box<dyn EngineData>> {
        let rows = self.0.into_iter().zip(kept.into_iter().chain(std::iter::repeat(true)));
        Ok(Box::new(Self(rows.filter_map(|(row, is_kept)| is_kept.then_some(row)).collect())))
    }

    fn append_columns(&self, _: SchemaRef, _: Vec<ArrayData>) -> KernelResult<Box<dyn EngineData>> {
        unused()
    }
}

struct Column<'a> {
    values: Vec<&'a Value>,
    /// The entries of all its lists or maps, and where each row's start.
    keys: Strings<'a>,
    items: Strings<'a>,
    starts: Vec<usize>,
}

#[derive(Default)]
struct Strings<'a>(Vec<Option<&'a str>>);

impl StringArrayAccessor for Strings<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn value(&self, index: usize) -> &str {
        self.0[index].unwrap_or_default()
    }

    fn is_valid(&self, index: usize) -> bool {
        self.0[index].is_some()
    }
}

impl<'a> Column<'a> {
    fn new(rows: &'a Rows, name: &ColumnName) -> Self {
        let values = Vec::from_iter(rows.0.iter().map(|row| member(row, name)));
        let (mut keys, mut items, mut starts) = (Strings::default(), Strings::default(), vec![0]);
        for value in &values {
            let listed = value.as_array().into_iter().flatten().map(|item| (None, item));
            let mapped =
                value.as_object().into_iter().flatten().map(|(key, item)| (Some(&**key), item));
            for (key, item) in listed.chain(mapped) {
                keys.0.push(key);
                items.0.push(item.as_str());
            }
            starts.push(items.0.len());
        }
        Self { values, keys, items, starts }
    }

    fn get<T>(
        &self,
        row: usize,
        name: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> KernelResult<Option<T>> {
        let mistyped =
            || KernelError::unexpected_column_type(format!("{name} is {}", self.values[row]));
        Some(self.values[row])
            .filter(|value| !value.is_null())
            .map(|value| read(value).ok_or_else(mistyped))
            .transpose()
    }
}

impl<'a> GetData<'a> for Column<'_> {
    fn get_bool(&'a self, row: usize, name: &str) -> KernelResult<Option<bool>> {
        self.get(row, name, Value::as_bool)
    }

    fn get_int(&'a self, row: usize, name: &str) -> KernelResult<Option<i32>> {
        self.get(row, name, |value| value.as_i64()?.try_into().ok())
    }

    fn get_long(&'a self, row: usize, name: &str) -> KernelResult<Option<i64>> {
        self.get(row, name, Value::as_i64)
    }

    fn get_str(&'a self, row: usize, name: &str) -> KernelResult<Option<&'a str>> {
        self.get(row, name, Value::as_str)
    }

    fn get_list(&'a self, row: usize, name: &str) -> KernelResult<Option<ListItem<'a>>> {
        let entries = self.starts[row]..self.starts[row + 1];
        Ok(self.get(row, name, Value::as_array)?.map(|_| ListItem::new(&self.items, entries)))
    }

    fn get_map(&'a self, row: usize, name: &str) -> KernelResult<Option<MapItem<'a>>> {
        let entries = self.starts[row]..self.starts[row + 1];
        Ok(self
            .get(row, name, Value::as_object)?
            .map(|_| MapItem::new(&self.keys, &self.items, entries)))
    }
}

/// A scan without a predicate only picks members of an action.
pub struct Evaluator;

struct Projection(ExpressionRef, DataType);

impl EvaluationHandler for Evaluator {
    fn new_expression_evaluator(
        &self,
        _: SchemaRef,
        expression: ExpressionRef,
        output: DataType,
    ) -> KernelResult<Arc<dyn ExpressionEvaluator>> {
        Ok(Arc::new(Projection(expression, output)))
    }

    fn new_predicate_evaluator(
        &self,
        _: SchemaRef,
        _: PredicateRef,
    ) -> KernelResult<Arc<dyn PredicateEvaluator>> {
        unused()
    }

    fn create_many(&self, _: SchemaRef, _: Vec<Vec<Scalar>>) -> KernelResult<Box<dyn EngineData>> {
        unused()
    }
}

impl ExpressionEvaluator for Projection {
    fn evaluate(&self, batch: &dyn EngineData) -> KernelResult<Box<dyn EngineData>> {
        let rows = Rows::of(batch)?.0.iter().map(|row| project(row, &self.0, &self.1));
        Ok(Box::new(Rows(rows.collect::<KernelResult<_>>()?)))
    }
}

fn project(row: &Value, expression: &Expression, output: &DataType) -> KernelResult<Value> {
    match (expression, output) {
        (Expression::Column(name), _) => Ok(member(row, name).clone()),
        (Expression::Literal(Scalar::Null(_)), _) => Ok(Value::Null),
        (Expression::Struct(members, None), DataType::Struct(fields)) => {
            let members = fields.fields().zip(members);
            members
                .map(|(field, own)| Ok((field.name(), project(row, own, field.data_type())?)))
                .collect()
        }
        _ => unused(),
    }
}
