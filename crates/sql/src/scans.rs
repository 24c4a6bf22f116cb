//! Finds the tables that a statement scans, and the conditions that an engine pushes down to each.
//!
//! Which table is ours is not known yet, so every scan is read as if it had our columns.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use sqlparser::ast::{
    CopySource, Distinct, Expr, FromTable, GroupByExpr, JoinConstraint, JoinOperator, ObjectName,
    Query, Select, SelectFlavor, SelectItem, SelectItemQualifiedWildcardKind, SetExpr,
    SetQuantifier, Statement, TableAlias, TableFactor, TableWithJoins, UpdateTableFromKind, Visit,
    WildcardAdditionalOptions,
};

use crate::columns::Columns;
use crate::condition::{Condition, Test};
use crate::filter::{Translator, path};
use crate::fold::Folder;
use crate::identify::{Evidence, TableName};
use crate::mentions::Mentions;
use crate::relation::{self, Output, Relation, alike};

/// A condition is copied to every scan that it reaches, a CTE's scans to every use of it, and a
/// relation's columns to every `*`.
const MOST_SCANS: usize = 1000;
const MOST_VALUES: usize = 500_000;

#[derive(Clone, Debug)]
pub(crate) struct Scan {
    pub table: TableName,
    pub evidence: Evidence,
    pub condition: Condition,
    is_padded: bool,
}

struct Cte {
    name: String,
    relation: Relation,
    /// Its scans, and the number that the first of them had.
    scans: Vec<Scan>,
    first: usize,
}

pub(crate) struct Walker<'a> {
    columns: &'a Columns,
    folder: &'a Folder,
    scans: Vec<Scan>,
    ctes: Vec<Cte>,
    /// Whether a name may belong to a query around this one.
    is_correlated: bool,
    values: usize,
    is_too_complex: bool,
}

impl<'a> Walker<'a> {
    pub fn new(columns: &'a Columns, folder: &'a Folder) -> Self {
        let (scans, ctes) = (Vec::new(), Vec::new());
        Self {
            columns,
            folder,
            scans,
            ctes,
            is_correlated: false,
            values: 0,
            is_too_complex: false,
        }
    }

    /// `None` if the statement is too complex.
    pub fn scans(mut self, statement: &Statement) -> Option<Vec<Scan>> {
        self.statement(statement);
        (!self.is_too_complex).then_some(self.scans)
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Query(query) | Statement::Copy { source: CopySource::Query(query), .. } => {
                self.query(query);
            }
            Statement::Insert(insert) => insert.source.iter().for_each(|q| _ = self.query(q)),
            Statement::CreateTable(table) => table.query.iter().for_each(|q| _ = self.query(q)),
            Statement::CreateView(view) => _ = self.query(&view.query),
            Statement::Explain { analyze: true, statement, .. } => self.statement(statement),
            Statement::Delete(delete) => {
                let (FromTable::WithFromKeyword(own) | FromTable::WithoutKeyword(own)) =
                    &delete.from;
                self.change(own.iter().chain(delete.using.iter().flatten()), &delete.selection);
            }
            Statement::Update(update) => {
                let others = update.from.iter().flat_map(|from| {
                    let (UpdateTableFromKind::BeforeSet(all) | UpdateTableFromKind::AfterSet(all)) =
                        from;
                    all
                });
                self.change([&update.table].into_iter().chain(others), &update.selection);
                self.subqueries(&update.assignments);
            }
            Statement::Merge(merge) => {
                self.factor(&merge.table);
                self.factor(&merge.source);
                self.subqueries(&merge.on);
                self.subqueries(&merge.clauses);
            }
            _ => {}
        }
    }

    fn change<'t>(
        &mut self,
        from: impl Iterator<Item = &'t TableWithJoins>,
        filter: &Option<Expr>,
    ) {
        let relations = Vec::from_iter(from.flat_map(|tables| self.joined(tables)));
        self.notice(&relations, &[], &Vec::from_iter(filter), &[]);
        filter.iter().for_each(|filter| self.apply(&relations, 0..relations.len(), filter));
    }

    fn query(&mut self, query: &Query) -> Relation {
        let outer_ctes = self.ctes.len();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let (name, first) = (cte.alias.name.value.clone(), self.scans.len());
            let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
            if is_recursive {
                let (name, relation) = (name.clone(), Relation::default());
                self.ctes.push(Cte { name, relation, scans: Vec::new(), first });
            }
            let relation = self.query(&cte.query);
            let feeds_itself = is_recursive && !matches!(*cte.query.body, SetExpr::Select(_));
            let relation = if feeds_itself { relation.sealed() } else { relation };
            let (relation, scans) =
                (aliased(relation, Some(&cte.alias)), self.scans.split_off(first));
            self.ctes.push(Cte { name, relation, scans, first });
        }
        let relation = self.rows(&query.body);
        self.subqueries(&query.order_by);
        self.ctes.truncate(outer_ctes);
        let is_cut = query.limit_clause.is_some() || query.fetch.is_some();
        if is_cut || !query.pipe_operators.is_empty() { relation.sealed() } else { relation }
    }

    fn rows(&mut self, mut rows: &SetExpr) -> Relation {
        // A chain of unions may be too long for recursion.
        let mut others = Vec::new();
        while let SetExpr::SetOperation { left, set_quantifier, right, .. } = rows {
            use SetQuantifier::{AllByName, ByName, DistinctByName};
            others.push((right, matches!(set_quantifier, ByName | AllByName | DistinctByName)));
            rows = left;
        }
        let mut relation = match rows {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Insert(inner)
            | SetExpr::Update(inner)
            | SetExpr::Delete(inner)
            | SetExpr::Merge(inner) => {
                self.statement(inner);
                Relation::default()
            }
            _ => Relation::default(),
        };
        for (other, by_name) in others.into_iter().rev() {
            relation.stack(self.rows(other), by_name);
        }
        relation
    }

    fn select(&mut self, select: &Select) -> Relation {
        let mut relations = Vec::from_iter(select.from.iter().flat_map(|from| self.joined(from)));
        relations.extend(select.lateral_views.iter().map(|_| Relation::default()));

        let (mut result, mut listed, mut aliases) = (Relation::default(), Vec::new(), Vec::new());
        for item in &select.projection {
            if self.is_too_complex {
                break;
            }
            let (expr, alias) = match item {
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAliases { expr, .. } => {
                    (expr, None)
                }
                SelectItem::ExprWithAlias { expr, alias } => (expr, Some(&alias.value)),
                SelectItem::Wildcard(options) => {
                    relations
                        .iter()
                        .for_each(|relation| self.pass_on(relation, options, &mut result));
                    continue;
                }
                SelectItem::QualifiedWildcard(kind, options) => {
                    if let SelectItemQualifiedWildcardKind::ObjectName(name) = kind
                        && let path = [parts(name), vec!["*".into()]].concat()
                        && let Some((relation, _)) = relation::qualified(&relations, &path)
                    {
                        self.pass_on(relation, options, &mut result);
                    }
                    continue;
                }
            };
            let path = path(expr).unwrap_or_default();
            let origins =
                if path.is_empty() { Vec::new() } else { relation::origins(&relations, &path) };
            self.count(origins.len());
            let name = alias.or(path.last()).cloned().unwrap_or_default();
            result.outputs.push(Output { name, origins });
            listed.push(expr);
            aliases.extend(alias);
        }
        if matches!(select.flavor, SelectFlavor::FromFirstNoSelect) {
            relations
                .iter()
                .for_each(|relation| self.pass_on(relation, &Default::default(), &mut result));
        }

        let mut others = Vec::from_iter(
            [&select.selection, &select.having, &select.qualify].into_iter().flatten(),
        );
        let mut has_totals = false;
        if let GroupByExpr::Expressions(groups, modifiers) = &select.group_by {
            let adds_totals = |group: &Expr| {
                matches!(group, Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_))
            };
            has_totals = !modifiers.is_empty() || groups.iter().any(adds_totals);
            listed.extend(groups);
        }
        others.extend(&select.prewhere);
        let has_window = self.notice(&relations, &listed, &others, &aliases);
        select
            .selection
            .iter()
            .for_each(|filter| self.apply(&relations, 0..relations.len(), filter));
        // The row of a total has nulls that no scan gave it.
        result.scans().into_iter().for_each(|scan| self.scans[scan].is_padded |= has_totals);
        let picks_rows = select.top.is_some() || matches!(select.distinct, Some(Distinct::On(_)));
        if has_window || picks_rows { result.sealed() } else { result }
    }

    fn joined(&mut self, tables: &TableWithJoins) -> Vec<Relation> {
        use JoinOperator::*;
        let mut relations = self.factor(&tables.relation);
        for join in &tables.joins {
            let left = 0..relations.len();
            relations.extend(self.factor(&join.relation));
            let (right, both) = (left.end..relations.len(), 0..relations.len());
            // The relations whose rows `ON` can leave out, and those that nulls may stand in for.
            let (constraint, filtered, padded) = match &join.join_operator {
                Join(on) | Inner(on) | CrossJoin(on) | StraightJoin(on) => (on, both, 0..0),
                Semi(on) | LeftSemi(on) | RightSemi(on) => (on, both, 0..0),
                Left(on) | LeftOuter(on) | Anti(on) | LeftAnti(on) => (on, right.clone(), right),
                Right(on) | RightOuter(on) | RightAnti(on) => (on, left.clone(), left),
                FullOuter(on) => (on, 0..0, both),
                _ => (&JoinConstraint::None, 0..0, right),
            };
            if let JoinConstraint::On(filter) = constraint {
                self.notice(&relations, &[], &[filter], &[]);
                self.apply(&relations, filtered, filter);
            }
            for scan in relations[padded].iter().flat_map(Relation::scans) {
                self.scans[scan].is_padded = true;
            }
        }
        relations
    }

    fn factor(&mut self, factor: &TableFactor) -> Vec<Relation> {
        vec![match factor {
            TableFactor::Table { name, alias, args, .. } => {
                let table = TableName::new(name, args.as_ref().map(|args| &args.args[..]));
                aliased(
                    table.map_or_else(Relation::default, |table| self.named(table)),
                    alias.as_ref(),
                )
            }
            TableFactor::Derived { lateral, subquery, alias, .. } => {
                let relation = self.nested(subquery, self.is_correlated || *lateral);
                aliased(relation, alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, .. } => {
                return self.joined(table_with_joins);
            }
            TableFactor::Pivot { table, .. }
            | TableFactor::Unpivot { table, .. }
            | TableFactor::MatchRecognize { table, .. } => {
                self.factor(table);
                Relation::default()
            }
            _ => Relation::default(),
        }]
    }

    fn nested(&mut self, query: &Query, is_correlated: bool) -> Relation {
        let outer = std::mem::replace(&mut self.is_correlated, is_correlated);
        let relation = self.query(query);
        self.is_correlated = outer;
        relation
    }

    /// A CTE, or else a table.
    fn named(&mut self, table: TableName) -> Relation {
        let (name, next) = (Some(table.last().to_owned()), self.scans.len());
        self.is_too_complex |= next >= MOST_SCANS;
        if self.is_too_complex {
            return Relation::default();
        }
        let is_it = |cte: &&Cte| table.is_bare() && alike(&cte.name, table.last());
        let Some(cte) = self.ctes.iter().rev().find(is_it) else {
            let (evidence, condition) = (Evidence::default(), Condition::TRUE);
            self.scans.push(Scan { table, evidence, condition, is_padded: false });
            return Relation { name, outputs: Vec::new(), whole: vec![next] };
        };
        self.scans.extend_from_slice(&cte.scans);
        let relation = Relation { name, ..cte.relation.clone().renumbered(cte.first, next) };
        self.count(
            relation.size() + cte.scans.iter().map(|scan| values(&scan.condition)).sum::<usize>(),
        );
        relation
    }

    /// What `*` gives of a relation.
    fn pass_on(
        &mut self,
        relation: &Relation,
        options: &WildcardAdditionalOptions,
        result: &mut Relation,
    ) {
        if options.opt_replace.is_none() && options.opt_rename.is_none() {
            self.count(relation.size());
            result.outputs.extend_from_slice(&relation.outputs);
            result.whole.extend(&relation.whole);
        }
    }

    fn count(&mut self, values: usize) {
        self.values += values;
        self.is_too_complex |= self.values > MOST_VALUES;
    }

    /// Adds a condition to the scans of some of the relations.
    fn apply(&mut self, relations: &[Relation], filtered: Range<usize>, filter: &Expr) {
        // For each name, its column in each scan. Finding those takes a look at every relation.
        let found = RefCell::new(HashMap::<Vec<String>, HashMap<_, _>>::new());
        for scan in relations[filtered].iter().flat_map(Relation::scans) {
            if self.is_too_complex {
                return;
            }
            let column = |path: &[String]| {
                let mut found = found.borrow_mut();
                let in_scans = found.entry(path.to_vec()).or_insert_with(|| {
                    HashMap::from_iter(relation::origins(relations, path).into_iter().rev())
                });
                self.columns.find(in_scans.get(&scan)?)
            };
            let translator = Translator {
                folder: self.folder,
                column: &column,
                is_padded: self.scans[scan].is_padded,
                is_alone: !self.is_correlated
                    && matches!(relations, [only] if only.outputs.is_empty()),
            };
            let more = translator.condition(filter, true);
            self.count(values(&more));
            let condition = &mut self.scans[scan].condition;
            *condition = Condition::all([std::mem::replace(condition, Condition::TRUE), more]);
        }
    }

    fn subqueries(&mut self, clause: &impl Visit) {
        _ = clause.visit(&mut Mentions::new(&mut |query: &Query| _ = self.nested(query, true)));
    }

    /// Walks the subqueries of some expressions, and notes what their names say of the tables. Gives
    /// whether they have a window function. A bare name among `listed` can only be a column.
    fn notice(
        &mut self,
        relations: &[Relation],
        listed: &[&Expr],
        others: &[&Expr],
        aliases: &[&String],
    ) -> bool {
        let on_subquery = &mut |query: &Query| _ = self.nested(query, true);
        let mut mentions = Mentions::new(on_subquery);
        listed.iter().for_each(|expr| mentions.add_column(expr));
        listed.iter().chain(others).for_each(|expr| _ = expr.visit(&mut mentions));
        let Mentions { names, has_window, .. } = mentions;
        for (path, is_column) in names {
            let is_qualified = relation::qualified(relations, &path).is_some();
            let is_own = is_qualified || relations.len() == 1 && !self.is_correlated;
            let is_other = !is_qualified
                && (aliases.iter().any(|alias| alike(alias, &path[0]))
                    || relations
                        .iter()
                        .flat_map(|one| &one.name)
                        .any(|name| alike(name, &path[0])));
            let origins = relation::origins(relations, &path);
            let is_sure = is_own && origins.len() == 1;
            for (scan, path) in origins {
                let is_ours = self.columns.find(&path[..1]).is_some();
                self.scans[scan].evidence.add(&path[0], is_ours, is_sure, is_column && !is_other);
            }
        }
        has_window
    }
}

fn values(condition: &Condition) -> usize {
    let of_test =
        |(_, test): &(usize, Test)| if let Test::In(list) = test { list.len() } else { 1 };
    condition.tests().into_iter().map(of_test).sum()
}

fn parts(name: &ObjectName) -> Vec<String> {
    name.0.iter().filter_map(|part| Some(part.as_ident()?.value.clone())).collect()
}

fn aliased(mut relation: Relation, alias: Option<&TableAlias>) -> Relation {
    let Some(TableAlias { name, columns, .. }) = alias else { return relation };
    if !columns.is_empty() && !relation.whole.is_empty() {
        // The order of a table's columns is not known here.
        relation = Relation::default();
    }
    for (output, column) in relation.outputs.iter_mut().zip(columns) {
        output.name.clone_from(&column.name.value);
    }
    Relation { name: Some(name.value.clone()), ..relation }
}
