//! Finds the names and the subqueries in the expressions of one `SELECT`.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, InTarget, Query, Visitor};

use crate::filter::{comparison, double_quoted, path};
use crate::fold::call;

/// Names that engines know in every table.
const BUILT_IN: [&str; 6] = ["filename", "file_row_number", "rowid", "ctid", "user", "sysdate"];

pub(crate) struct Mentions<'a> {
    /// Each with whether it can only be a column. A function's argument, say, may be a unit of time.
    pub names: Vec<(Vec<String>, bool)>,
    pub has_window: bool,
    on_subquery: &'a mut dyn FnMut(&Query),
    /// The subqueries and lambdas that the visit is inside.
    subqueries: usize,
    lambdas: usize,
}

impl<'a> Mentions<'a> {
    pub fn new(on_subquery: &'a mut dyn FnMut(&Query)) -> Self {
        Self { names: Vec::new(), has_window: false, on_subquery, subqueries: 0, lambdas: 0 }
    }

    pub fn add_column(&mut self, expr: &Expr) {
        let is_built_in = |name: &String| {
            let name = name.to_lowercase();
            name.starts_with(['_', '$', '@'])
                || name.starts_with("current_")
                || BUILT_IN.contains(&&*name)
        };
        let path = path(expr).filter(|path| self.lambdas == 0 && !path.iter().any(is_built_in));
        self.names.extend(path.map(|path| (path, true)));
    }
}

impl Visitor for Mentions<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if self.subqueries == 0 {
            (self.on_subquery)(query);
        }
        self.subqueries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.subqueries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        self.lambdas += usize::from(matches!(expr, Expr::Lambda(_)));
        match expr {
            _ if self.subqueries > 0 => {}
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                self.names.extend(path(expr).map(|path| (path, false)));
            }
            Expr::BinaryOp { left, op, right } if comparison(op).is_some() => {
                self.add_column(left);
                // To Spark that is a string.
                if double_quoted(right).is_none() {
                    self.add_column(right);
                }
            }
            Expr::Between { expr, .. }
            | Expr::In { expr, target: InTarget::List(_) | InTarget::Subquery(_), .. }
            | Expr::Like { expr, .. }
            | Expr::IsNull(expr)
            | Expr::IsNotNull(expr) => self.add_column(expr),
            Expr::Function(function) => {
                self.has_window |= function.over.is_some();
                if let Some((_, arguments)) = call(function)
                    && let [only] = arguments[..]
                    && double_quoted(only).is_none()
                {
                    self.add_column(only);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        self.lambdas -= usize::from(matches!(expr, Expr::Lambda(_)));
        ControlFlow::Continue(())
    }
}
