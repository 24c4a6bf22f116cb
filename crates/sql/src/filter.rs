//! Turns a SQL condition into one on the columns of a single scan.
//!
//! The result holds for every row that the original holds for. So a part that cannot be tested is
//! true, and stays true under `NOT`.

use sqlparser::ast::{AccessExpr, BinaryOperator, Expr, Ident, InTarget, UnaryOperator, Value};

use crate::condition::{Comparison, Condition, Test};
use crate::constant::Constant;
use crate::fold::{Folder, call};

pub(crate) struct Translator<'a> {
    pub folder: &'a Folder,
    /// The scan's column that a name means, if any.
    pub column: &'a dyn Fn(&[String]) -> Option<usize>,
    /// Whether an outer join may have put nulls in place of the scan's rows.
    pub is_padded: bool,
    /// Whether no name can mean another table's column. `"text"` is then a string, as in Spark.
    pub is_alone: bool,
}

/// The parts of a name such as `t.address.zip`.
pub(crate) fn path(expr: &Expr) -> Option<Vec<String>> {
    match expr {
        Expr::Identifier(name) => Some(vec![name.value.clone()]),
        Expr::CompoundIdentifier(names) => {
            Some(names.iter().map(|name| name.value.clone()).collect())
        }
        Expr::Nested(inner) => path(inner),
        Expr::CompoundFieldAccess { root, access_chain } => {
            access_chain.iter().try_fold(path(root)?, |mut whole, access| {
                let AccessExpr::Dot(field) = access else { return None };
                whole.extend(path(field)?);
                Some(whole)
            })
        }
        _ => None,
    }
}

pub(crate) fn comparison(operator: &BinaryOperator) -> Option<Comparison> {
    Some(match operator {
        BinaryOperator::Lt => Comparison::Less,
        BinaryOperator::LtEq => Comparison::AtMost,
        BinaryOperator::Eq => Comparison::Equal,
        BinaryOperator::NotEq => Comparison::Unequal,
        BinaryOperator::GtEq => Comparison::AtLeast,
        BinaryOperator::Gt => Comparison::Greater,
        _ => return None,
    })
}

pub(crate) fn double_quoted(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Identifier(Ident { value, quote_style: Some('"'), .. }) => Some(value),
        _ => None,
    }
}

impl Translator<'_> {
    /// What must hold for `expr` to be true or, if not `wanted`, to be false. A null is neither.
    pub fn condition(&self, expr: &Expr, wanted: bool) -> Condition {
        self.testable(expr, wanted).unwrap_or(Condition::TRUE)
    }

    fn testable(&self, expr: &Expr, wanted: bool) -> Option<Condition> {
        use BinaryOperator::{And, Eq, Or, PGOverlap, Spaceship};
        match expr {
            Expr::Nested(inner) => self.testable(inner, wanted),
            Expr::UnaryOp { op: UnaryOperator::Not | UnaryOperator::BangNot, expr } => {
                self.testable(expr, !wanted)
            }
            Expr::BinaryOp { op: op @ (And | Or), .. } => {
                let parts = operands(expr, op).into_iter().map(|part| self.condition(part, wanted));
                Some(Condition::joined(parts, (*op == And) == wanted))
            }
            Expr::IsTrue(inner) if wanted => self.testable(inner, true),
            Expr::IsFalse(inner) if wanted => self.testable(inner, false),
            Expr::IsNull(inner) => self.null_test(inner, wanted),
            Expr::IsNotNull(inner) => self.null_test(inner, !wanted),
            Expr::IsNotDistinctFrom(left, right)
            | Expr::BinaryOp { left, op: Spaceship, right } => match self.constant(right)? {
                Constant::Null => self.null_test(left, wanted),
                _ => wanted.then(|| self.compare(left, Comparison::Equal, right, true))?,
            },
            Expr::BinaryOp { left, op: PGOverlap, right } if wanted => self.overlap(left, right),
            Expr::BinaryOp { left, op, right } => {
                self.compare(left, comparison(op)?, right, wanted)
            }
            Expr::Between { expr, negated, low, high } => {
                let wanted = wanted != *negated;
                let ends = [(Comparison::AtLeast, low), (Comparison::AtMost, high)];
                let ends = ends.map(|(how, end)| self.compare(expr, how, end, wanted));
                Some(Condition::joined(ends.map(|end| end.unwrap_or(Condition::TRUE)), wanted))
            }
            Expr::In { expr, target: InTarget::List(list), negated, .. } => {
                self.among(expr, list, wanted != *negated)
            }
            Expr::AnyOp { left, compare_op: Eq, right, .. } => {
                self.among(left, &array(right)?, wanted)
            }
            Expr::Like { negated, any: false, expr, pattern, escape_char }
                if wanted != *negated =>
            {
                let escape = match escape_char {
                    Some(mark) => self.text(mark)?.chars().next(),
                    None => None,
                };
                self.like(expr, &self.text(pattern)?, escape)
            }
            Expr::Function(function) if wanted => match call(function)? {
                (name, two) if two.len() == 2 && name == "st_intersects_extent" => {
                    self.overlap(two[0], two[1])
                }
                (name, two) if two.len() == 2 && name.replace('_', "") == "startswith" => {
                    self.test(two[0], Test::StartsWith(self.text(two[1])?))
                }
                _ => None,
            },
            _ => match self.folder.constant(expr) {
                Some(constant) => Some(truth(constant.boolean() == Some(wanted))),
                None => {
                    self.test(expr, Test::Compare(Comparison::Equal, Constant::Boolean(wanted)))
                }
            },
        }
    }

    fn constant(&self, expr: &Expr) -> Option<Constant> {
        match double_quoted(expr) {
            Some(text) if self.is_alone && (self.column)(&[text.into()]).is_none() => {
                Some(Constant::Text(text.into()))
            }
            _ => self.folder.constant(expr),
        }
    }

    fn text(&self, expr: &Expr) -> Option<String> {
        let Constant::Text(text) = self.constant(expr)? else { return None };
        Some(text)
    }

    fn column_of(&self, expr: &Expr) -> Option<usize> {
        (self.column)(&path(expr)?)
    }

    fn test(&self, expr: &Expr, test: Test) -> Option<Condition> {
        Some(Condition::Test((self.column_of(expr)?, test)))
    }

    fn null_test(&self, expr: &Expr, is_null: bool) -> Option<Condition> {
        match is_null {
            true if self.is_padded => None,
            true => self.test(expr, Test::IsNull),
            false => self.test(expr, Test::IsNotNull),
        }
    }

    fn compare(
        &self,
        left: &Expr,
        how: Comparison,
        right: &Expr,
        wanted: bool,
    ) -> Option<Condition> {
        let how = if wanted { how } else { how.negated() };
        let (column, how, constant) = match (self.column_of(left), self.column_of(right)) {
            (Some(column), None) => (column, how, self.constant(right)?),
            (None, Some(column)) => (column, how.mirrored(), self.folder.constant(left)?),
            // Tools write `WHERE 1 = 0` to learn a table's columns.
            _ => {
                let [left, right] = [left, right].map(|side| self.folder.constant(side));
                let (Constant::Number(left), Constant::Number(right)) = (left?, right?) else {
                    return None;
                };
                return Some(truth(how.holds(left.cmp(&right))));
            }
        };
        Some(match constant {
            Constant::Null => Condition::FALSE,
            _ => Condition::Test((column, Test::Compare(how, constant))),
        })
    }

    fn among(&self, expr: &Expr, list: &[Expr], wanted: bool) -> Option<Condition> {
        let column = self.column_of(expr)?;
        if !wanted {
            let differs = |item| self.compare(expr, Comparison::Unequal, item, true);
            return Some(Condition::all(list.iter().filter_map(differs)));
        }
        let mut values = list.iter().map(|item| self.constant(item)).collect::<Option<Vec<_>>>()?;
        values.retain(|value| *value != Constant::Null);
        Some(Condition::Test((column, Test::In(values.into()))))
    }

    fn like(&self, expr: &Expr, pattern: &str, escape: Option<char>) -> Option<Condition> {
        let (mut start, mut characters) = (String::new(), pattern.chars());
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => start.push(characters.next()?),
                // Without `ESCAPE`, dialects differ on whether a backslash is one.
                _ if matches!((character, escape), ('%' | '_', _) | ('\\', None)) => {
                    return self.test(
                        expr,
                        Test::StartsWith(Some(start).filter(|start| !start.is_empty())?),
                    );
                }
                _ => start.push(character),
            }
        }
        self.test(expr, Test::Compare(Comparison::Equal, Constant::Text(start)))
    }

    fn overlap(&self, one: &Expr, other: &Expr) -> Option<Condition> {
        [(one, other), (other, one)].into_iter().find_map(|(geometry, envelope)| {
            let Constant::Envelope(corners) = self.folder.constant(envelope)? else { return None };
            self.test(geometry, Test::Overlaps(corners))
        })
    }
}

/// The items of `ARRAY[1, 2]`, or of PostgreSQL's `'{1,2}'` if none is quoted.
fn array(expr: &Expr) -> Option<Vec<Expr>> {
    match expr {
        Expr::Array(list) => Some(list.elem.clone()),
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => array(inner),
        Expr::Value(literal) => {
            let text = literal.value.clone().into_string().filter(|text| !text.contains('"'))?;
            let items = text.strip_prefix('{')?.strip_suffix('}')?.split(',');
            Some(
                items
                    .map(|item| Expr::value(Value::SingleQuotedString(item.trim().into())))
                    .collect(),
            )
        }
        _ => None,
    }
}

fn truth(holds: bool) -> Condition {
    if holds { Condition::TRUE } else { Condition::FALSE }
}

/// The parts of `a AND b AND c`, which may be too many to reach by recursion.
fn operands<'a>(mut expr: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    let mut operands = Vec::new();
    while let Expr::BinaryOp { left, op, right } = expr
        && op == operator
    {
        operands.push(&**right);
        expr = left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}
