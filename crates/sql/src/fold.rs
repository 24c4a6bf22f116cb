//! Works out the value of an expression that names no column.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use chrono::{DateTime, NaiveDate, NaiveDateTime};
use sqlparser::ast::{
    self, BinaryOperator, DataType, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArguments, UnaryOperator, Value,
};

use crate::calendar::{Interval, truncated};
use crate::constant::Constant::{self, *};

/// An expression that is nested deeper counts as no constant.
const DEEPEST: usize = 64;

pub(crate) struct Folder {
    pub now: NaiveDateTime,
}

/// A function's name in lower case, and its arguments if all are plain.
pub(crate) fn call(function: &Function) -> Option<(String, Vec<&Expr>)> {
    let name = function.name.0.last()?.as_ident()?.value.to_lowercase();
    let arguments = match &function.args {
        FunctionArguments::None => &[][..],
        FunctionArguments::List(list) => &list.args,
        FunctionArguments::Subquery(_) => return None,
    };
    let plain = arguments.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    Some((name, plain.collect::<Option<_>>()?))
}

impl Folder {
    pub fn constant(&self, expr: &Expr) -> Option<Constant> {
        self.fold(expr, DEEPEST)
    }

    fn fold(&self, expr: &Expr, depth: usize) -> Option<Constant> {
        let fold = |inner| self.fold(inner, depth.checked_sub(1)?);
        match expr {
            Expr::Value(value) => literal(&value.value),
            Expr::Nested(inner) | Expr::UnaryOp { op: UnaryOperator::Plus, expr: inner } => {
                fold(inner)
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => negated(fold(expr)?),
            Expr::BinaryOp { left, op, right } => arithmetic(fold(left)?, op, fold(right)?),
            Expr::TypedString(typed) => cast(literal(&typed.value.value)?, &typed.data_type),
            Expr::Cast { expr, data_type, format: None, .. } => cast(fold(expr)?, data_type),
            Expr::AtTimeZone { timestamp, time_zone } => match fold(time_zone)? {
                Text(zone) if zone.eq_ignore_ascii_case("utc") => fold(timestamp),
                _ => None,
            },
            Expr::Interval(ast::Interval { value, leading_field, last_field: None, .. }) => {
                let interval = match (leading_field, fold(value)?) {
                    (Some(unit), count) => {
                        Interval::of_one(&unit.to_string())?.times(count.float()?)
                    }
                    (None, text) => text.interval(),
                };
                interval.map(Constant::Interval)
            }
            Expr::Identifier(word) if word.quote_style.is_none() => {
                let name = word.value.to_lowercase();
                name.starts_with("current_").then(|| self.function(&name, &[]))?
            }
            Expr::Function(function) => {
                let (name, arguments) = call(function)?;
                // A unit may come bare, as in `dateadd(day, 7, current_date)`.
                let argument = |(position, &expr): (usize, &&'_ Expr)| match expr {
                    Expr::Identifier(unit) if position == 0 && arguments.len() == 3 => {
                        Some(Text(unit.value.clone()))
                    }
                    _ => self.fold(expr, depth.checked_sub(1)?),
                };
                let values = arguments.iter().enumerate().map(argument);
                self.function(&name, &values.collect::<Option<Vec<_>>>()?)
            }
            _ => None,
        }
    }

    fn function(&self, name: &str, arguments: &[Constant]) -> Option<Constant> {
        let count = |unit, count: &Constant| Interval::of_one(unit)?.times(count.float()?);
        let since_1970 = |interval: Interval| interval.after(DateTime::UNIX_EPOCH.naive_utc());
        let after = |start: &Constant, interval: Interval| {
            let moment = interval.after(start.moment()?)?;
            let stays_date = matches!(start, Date(_)) && moment == moment.date().into();
            Some(if stays_date { Date(moment.date()) } else { Timestamp(moment) })
        };
        // DuckDB gives an interval where Spark gives a number of days.
        let step = |step: &Constant| step.interval().or_else(|| count("day", step));
        match (name, arguments) {
            (
                "now" | "current_timestamp" | "localtimestamp" | "get_current_timestamp",
                [] | [_],
            ) => Some(Timestamp(self.now)),
            ("current_date" | "today" | "curdate", []) => Some(Date(self.now.date())),
            ("date" | "to_date" | "from_iso8601_date", [value]) => {
                Some(Date(value.moment()?.date()))
            }
            ("to_timestamp" | "from_unixtime" | "timestamp_seconds", [seconds @ Number(_)]) => {
                since_1970(count("second", seconds)?).map(Timestamp)
            }
            ("timestamp" | "to_timestamp" | "from_iso8601_timestamp", [value]) => {
                value.moment().map(Timestamp)
            }
            (
                "to_date" | "to_timestamp" | "date_parse" | "strptime",
                [text @ Text(_), Text(format)],
            ) if is_like_iso(format) => self.function(
                if name == "to_date" { "date" } else { "timestamp" },
                std::slice::from_ref(text),
            ),
            ("last_day", [value]) => {
                let next_month = count("month", &Number(1.into()))?
                    .after(truncated(value.moment()?, "month")?)?;
                next_month.date().pred_opt().map(Date)
            }
            ("make_date", [year, month, day]) => {
                let [month, day] = [month, day].map(|part| u32::try_from(part.whole()?).ok());
                NaiveDate::from_ymd_opt(year.whole()?.try_into().ok()?, month?, day?).map(Date)
            }
            ("date_trunc", [Text(unit), value]) | ("trunc", [value, Text(unit)]) => {
                let start = truncated(value.moment()?, unit)?;
                Some(if matches!(value, Date(_)) { Date(start.date()) } else { Timestamp(start) })
            }
            ("date_add" | "dateadd", [start, by]) => after(start, step(by)?),
            ("date_sub", [start, by]) => after(start, step(by)?.times(-1.0)?),
            ("date_add" | "dateadd" | "timestampadd", [Text(unit), by, start]) => {
                after(start, count(unit, by)?)
            }
            ("add_months", [start, by]) => after(start, count("month", by)?),
            ("st_makeenvelope", [x0, y0, x1, y1] | [x0, y0, x1, y1, _]) => {
                let [x0, y0, x1, y1] = [x0.float()?, y0.float()?, x1.float()?, y1.float()?];
                Some(Envelope([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)]))
            }
            ("lower", [Text(text)]) => Some(Text(text.to_lowercase())),
            ("upper", [Text(text)]) => Some(Text(text.to_uppercase())),
            _ => None,
        }
    }
}

fn literal(value: &Value) -> Option<Constant> {
    match value {
        Value::Null => Some(Null),
        Value::Boolean(value) => Some(Boolean(*value)),
        Value::Number(digits, _) => Text(digits.clone()).number().map(Number),
        Value::HexStringLiteral(digits) => hex::decode(digits).ok().map(Bytes),
        other => other.clone().into_string().map(Text),
    }
}

fn negated(value: Constant) -> Option<Constant> {
    match value {
        Number(number) => Some(Number(-number)),
        Constant::Interval(interval) => interval.times(-1.0).map(Constant::Interval),
        _ => None,
    }
}

fn arithmetic(left: Constant, operator: &BinaryOperator, right: Constant) -> Option<Constant> {
    use BinaryOperator::{Divide, Minus, Multiply, Plus, StringConcat};
    match (left, operator, right) {
        (left, Minus, right) => arithmetic(left, &Plus, negated(right)?),
        (Number(a), Plus, Number(b)) => Constant::of_number(a + b),
        (Number(a), Multiply, Number(b)) => Constant::of_number(a * b),
        (Number(a), Divide, Number(b)) if !b.is_zero() => {
            // Dialects differ on whether integers give a fraction.
            let is_written_whole = |number: &BigDecimal| number.fractional_digit_count() <= 0;
            let (are_whole, ratio) = (is_written_whole(&a) && is_written_whole(&b), a / b);
            Constant::of_number(ratio).filter(|ratio| !are_whole || ratio.whole().is_some())
        }
        (Text(a), StringConcat, Text(b)) => Some(Text(a + &b)),
        (Constant::Interval(a), Plus, Constant::Interval(b)) => a.plus(b).map(Constant::Interval),
        (Constant::Interval(step), Multiply, count)
        | (count, Multiply, Constant::Interval(step)) => {
            step.times(count.float()?).map(Constant::Interval)
        }
        (Constant::Interval(step), Plus, start) | (start, Plus, Constant::Interval(step)) => {
            step.after(start.moment()?).map(Timestamp)
        }
        (Date(start), Plus, days @ Number(_)) | (days @ Number(_), Plus, Date(start)) => {
            let days = Interval::of_one("day")?.times(days.whole()? as f64)?;
            Some(Date(days.after(start.into())?.date()))
        }
        _ => None,
    }
}

/// Whether a format has the year, then the month and then the day.
fn is_like_iso(format: &str) -> bool {
    let mut letters =
        Vec::from_iter(format.to_lowercase().chars().filter(char::is_ascii_alphabetic));
    letters.dedup();
    letters.starts_with(&['y', 'm', 'd'])
}

/// By the type's name, of which dialects have many spellings.
fn cast(value: Constant, target: &DataType) -> Option<Constant> {
    let name = target.to_string().to_lowercase();
    let mut words = name.split([' ', '(', ',', ')']).filter(|word| !word.is_empty());
    let rounded = |places| Some(value.number()?.with_scale_round(places, RoundingMode::HalfUp));
    match (words.next()?, &value) {
        (_, Null) | ("geometry" | "box_2d" | "box2d", Envelope(_)) => Some(value),
        ("text" | "varchar" | "string" | "char" | "character" | "uuid", Text(_)) => Some(value),
        ("text" | "varchar" | "string", Date(date)) => Some(Text(date.to_string())),
        ("date", _) => Some(Date(value.moment()?.date())),
        (name, _) if name.starts_with("timestamp") || name == "datetime" => {
            value.moment().map(Timestamp)
        }
        ("time", _) => value.time().map(Time),
        ("interval", _) => value.interval().map(Constant::Interval),
        ("bool" | "boolean", _) => value.boolean().map(Boolean),
        ("real" | "float" | "float4" | "float8" | "double", _) => value.number().map(Number),
        ("decimal" | "numeric" | "dec", _) => match (words.next(), words.next().unwrap_or("0")) {
            (Some(_digits), places) => rounded(places.parse::<u8>().ok()?.into()).map(Number),
            (None, _) => value.number().map(Number),
        },
        // Dialects differ on whether a fraction is rounded or cut off.
        (name, _) if name.contains("int") || name == "long" => {
            value.number().filter(BigDecimal::is_integer).map(Number)
        }
        _ => None,
    }
}
