//! The order that a partition is to have: the one that was asked for, or the one that files record.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use curvefold::internal::CurveKind;
use curvefold_base::{InFile, Result, Setting, Watch, usage};
use curvefold_order::{Order, OrderSpec, geometry};
use serde_json::{Value, json};
use twox_hash::XxHash64;

use super::options::OptimizeOptions;
use crate::dataset::lake::Lake;
use crate::dataset::{Growing, Member, Partition, Run};
use crate::format::{Description, Opener, provenance};

#[derive(Clone)]
pub struct Goal {
    /// What [`Run::order`] is for the runs that meet it.
    pub id: u64,
    pub layout: Arc<Layout>,
}

pub enum Layout {
    /// Its scales are fitted to each run.
    Curve(OrderSpec),
    Lexical(Vec<String>),
    /// With the names that its columns have by now.
    Tree(Order, Vec<String>),
    /// Whichever suits the user's queries.
    Fitted,
}

pub struct Goals<'a> {
    table: &'a Growing,
    options: &'a OptimizeOptions,
    /// That of the columns or the queries that the user gave.
    asked: Option<u64>,
    /// Whether any partition has a run.
    has_runs: bool,
    /// For a partition that records no order.
    of_table: OnceLock<Result<Goal>>,
    watch: &'a Watch,
}

impl Layout {
    /// None while it is yet to be fitted.
    pub fn columns(&self) -> Vec<String> {
        match self {
            Self::Curve(spec) => spec.by.clone(),
            Self::Lexical(by) | Self::Tree(_, by) => by.clone(),
            Self::Fitted => Vec::new(),
        }
    }

    /// `None` if curvefold has not sorted the file.
    fn recorded(file: &Description) -> Result<Option<Self>> {
        let (mut members, by) =
            (provenance::read(&file.metadata)?, provenance::sort_columns(&file.metadata)?);
        let scales = members.remove("scales").map(serde_json::from_value).transpose();
        let scales = scales.map_err(provenance::unreadable)?.unwrap_or_default();
        Ok(Some(match members.get("curve").and_then(Value::as_str).filter(|_| !by.is_empty()) {
            None => return Ok(None),
            Some("lexical") => Self::Lexical(by),
            Some("tree") => {
                let order = members.get("order").and_then(Value::as_str).unwrap_or_default();
                Self::Tree(Order::from_json(order)?.with_scale_kinds(scales), by)
            }
            Some(name) => {
                let unknown =
                    || provenance::unreadable(format!("its curve is {name}; upgrade curvefold"));
                let curve = CurveKind::named(name).ok_or_else(unknown)?;
                Self::Curve(OrderSpec { by, curve, scales, queries: None })
            }
        }))
    }
}

/// It is in the names of files, so a later release must give the same. It is made of the spelling
/// of the columns that a user need not match, and so takes no file to work out.
fn order_id(kind: &str, spec: &OrderSpec) -> u64 {
    let hash = |text: &str| XxHash64::oneshot(0, text.as_bytes());
    let columns = Vec::from_iter(spec.by.iter().map(|name| name.trim().to_lowercase()));
    let scales = Vec::from_iter((0..columns.len().max(1)).map(|column| spec.scale_of(column)));
    let queries = spec.queries.iter().flat_map(|queries| queries.log.plain_texts());
    let queries = BTreeSet::from_iter(queries.map(|text| hash(&text)));
    hash(&json!([kind, columns, scales, queries]).to_string())
}

impl Goal {
    fn new(layout: Layout) -> Self {
        let of_columns =
            |kind| order_id(kind, &OrderSpec { by: layout.columns(), ..OrderSpec::default() });
        let id = match &layout {
            Layout::Curve(spec) => order_id(spec.curve.name(), spec),
            Layout::Lexical(_) => of_columns("lexical"),
            Layout::Tree(..) | Layout::Fitted => of_columns("tree"),
        };
        Self { id, layout: layout.into() }
    }
}

impl<'a> Goals<'a> {
    pub fn new(table: &'a Growing, options: &'a OptimizeOptions, watch: &'a Watch) -> Self {
        let spec = &options.sort.order;
        let is_asked = !spec.by.is_empty() || spec.queries.is_some();
        let asked = is_asked.then(|| order_id(spec.curve.name(), spec));
        let has_runs = table.partitions.values().any(|partition| !partition.runs.is_empty());
        Self { table, options, asked, has_runs, of_table: OnceLock::new(), watch }
    }

    /// Whether the user gave a curve or scales for the columns that the files record.
    fn is_amended(&self) -> bool {
        let OptimizeOptions { curve, sort, .. } = self.options;
        self.asked.is_none() && (curve.is_some() || !sort.order.scales.is_empty())
    }

    /// Whether the names of its files show that there is nothing to do.
    pub fn is_met(&self, partition: &Partition) -> bool {
        let wanted = self.asked.or(partition.runs.keys().last().map(|run| run.order));
        partition.new.is_empty()
            && !self.is_amended()
            && !partition.runs.values().flatten().any(Member::has_many_deletions)
            && partition.runs.keys().all(|run| Some(run.order) == wanted)
    }

    pub fn of(&self, partition: &Partition) -> Result<Goal> {
        let spec = &self.options.sort.order;
        let Some(id) = self.asked else { return self.amended(self.continued(partition)?) };
        let stored = largest_run(partition, id).filter(|_| !self.options.full);
        match (&spec.queries, stored) {
            (None, _) => Ok(Goal { id, layout: Layout::Curve(spec.clone()).into() }),
            (Some(_), None) => Ok(Goal { id, layout: Layout::Fitted.into() }),
            (Some(_), Some(file)) => self.of_run(file, id),
        }
    }

    /// Each partition keeps its own order. One that has none takes that of the table's latest run.
    fn continued(&self, partition: &Partition) -> Result<Goal> {
        let own = partition.runs.keys().last().map(|run| run.order);
        if let Some((id, file)) = own.and_then(|id| Some((id, largest_run(partition, id)?))) {
            return self.of_run(file, id);
        }
        let sorted = if self.has_runs { None } else { self.of_sort(&partition.new) };
        sorted.unwrap_or_else(|| self.of_table.get_or_init(|| self.find_of_table()).clone())
    }

    fn find_of_table(&self) -> Result<Goal> {
        if let Some((Run { order, .. }, file)) = self.table.latest() {
            return self.of_run(file, order);
        }
        // It may have been vacuumed.
        if let Some(file) = self.table.lake.as_ref().map(Lake::last_written).transpose()?.flatten()
            && let Some(Ok(goal)) = Run::of(&file.path).map(|run| self.of_run(&file, run.order))
        {
            return Ok(goal);
        }
        let files = Vec::from_iter(self.table.partitions.values().flat_map(|one| one.new.clone()));
        self.of_sort(&files).unwrap_or_else(|| {
            let first = files.iter().find_map(|file| self.describe(file).ok());
            let schema = first.map_or_else(|| self.describe(&files[0]), Ok)?.schema();
            let Some(primary) = geometry::columns(&schema)?.1 else {
                return Err(usage!(
                    "the table has no geometry, and its files record no order; name the columns \
                     that queries filter on with ",
                    Setting::BY,
                    ", or give the queries with ",
                    Setting::QUERIES
                ));
            };
            let by = vec![schema.field(primary).name().clone()];
            Ok(Goal::new(Layout::Curve(OrderSpec { by, ..OrderSpec::default() })))
        })
    }

    fn of_run(&self, file: &Member, id: u64) -> Result<Goal> {
        let layout = Layout::recorded(&self.describe(file)?)
            .and_then(|layout| layout.ok_or_else(|| provenance::unreadable("it records no order")));
        Ok(Goal { id, layout: layout.in_file(&file.path)?.into() })
    }

    /// That of the largest of these files that `sort` wrote.
    fn of_sort(&self, files: &[Member]) -> Option<Result<Goal>> {
        let mut files = Vec::from_iter(files);
        files.sort_by_cached_key(|file| Reverse(bytes(file)));
        // A file that cannot be opened fails its own partition later.
        files.into_iter().find_map(|file| {
            let layout = Layout::recorded(&self.describe(file).ok()?).in_file(&file.path);
            Some(layout.transpose()?.map(Goal::new))
        })
    }

    fn amended(&self, goal: Goal) -> Result<Goal> {
        let OptimizeOptions { curve, sort, .. } = self.options;
        match &*goal.layout {
            _ if !self.is_amended() => Ok(goal),
            Layout::Curve(own) => {
                let scales =
                    if sort.order.scales.is_empty() { own } else { &sort.order }.scales.clone();
                Ok(Goal::new(Layout::Curve(OrderSpec {
                    curve: curve.unwrap_or(own.curve),
                    scales,
                    ..own.clone()
                })))
            }
            _ => Err(usage!(
                "the table's order was fitted to queries, so ",
                Setting::CURVE,
                " and ",
                Setting::SCALE,
                " need ",
                Setting::QUERIES,
                " or ",
                Setting::BY
            )),
        }
    }

    fn describe(&self, file: &Member) -> Result<Description> {
        Ok(file.find()?.open(&Opener::new(None, self.watch))?.description)
    }
}

fn bytes(file: &Member) -> u64 {
    file.find().map_or(0, |listed| listed.file.bytes())
}

/// A file of the largest run in this order, whose layout rests on the most rows.
fn largest_run(partition: &Partition, order: u64) -> Option<&Member> {
    let runs = partition.runs.iter().filter(|(run, _)| run.order == order).map(|(_, files)| files);
    runs.max_by_key(|files| files.iter().map(bytes).sum::<u64>()).map(|files| &files[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_keeps_its_id_in_every_release() {
        let spec = OrderSpec { by: vec!["X ".into(), "y".into()], ..OrderSpec::default() };
        let text = r#"["hilbert",["x","y"],["rank","rank"],[]]"#;
        assert_eq!(order_id("hilbert", &spec), XxHash64::oneshot(0, text.as_bytes()));
    }
}
