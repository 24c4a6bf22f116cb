//! `curvefold ranges`: the key ranges that cover a box or another shape.

mod args;
mod plot;
mod query;

use std::io::{self, BufWriter, Write};

use curvefold_base::Result;
use curvefold_shapes::StoredRange;
use curvefold_shapes::predicate::{Column, check_width};

pub use self::args::Args;
use self::args::Format;
use self::query::Query;
use crate::failure::tell;

pub fn run(args: Args) -> Result<()> {
    let query = Query::new(&args)?;
    let column = (args.format == Format::Sql).then(|| sql_column(&args, &query)).transpose()?;
    // A predicate is held whole, so its exact ranges have the limit of a cap.
    let cap = if column.is_some() && args.max_ranges == 0 { usize::MAX } else { args.max_ranges };
    let mut ranges = query.ranges(cap)?.peekable();
    if let Some(path) = &args.plot {
        plot::draw(&args, path, &query)?;
    }
    if ranges.peek().is_none() {
        tell(format_args!("note: {}", why_empty(&query)));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match column {
        Some(column) => writeln!(out, "{}", column.in_any_of(&Vec::from_iter(ranges)))?,
        None if args.format == Format::Json => write_json(&mut out, ranges)?,
        None => write_csv(&mut out, ranges)?,
    }
    Ok(out.flush()?)
}

fn sql_column(args: &Args, query: &Query) -> Result<Column> {
    if let Query::Box(keys, _) | Query::Shape(keys, _) = query {
        check_width(&keys.curve)?;
    }
    Column::new(&args.column, args.dialect)
}

fn why_empty(query: &Query) -> &'static str {
    match query {
        Query::Box(..) => {
            "--box lies outside --bounds, so no key is in it; check that both list the axes in the \
             same order"
        }
        Query::Shape(keys, _) if keys.grid.is_none() => {
            "the shape holds no cell of the curve; if it is not in cells, give --bounds"
        }
        Query::Shape(..) => {
            "the shape lies outside --bounds, so no key is in it; check that both have the same \
             units, and the axes in the same order"
        }
        Query::Scheme(..) => "the shape lies off the map, so no key is in it",
    }
}

fn write_csv(out: &mut impl Write, ranges: impl Iterator<Item = StoredRange>) -> io::Result<()> {
    writeln!(out, "start,end,inside")?;
    for StoredRange { start, end, is_inside } in ranges {
        writeln!(out, "{},{},{is_inside}", start.literal(""), end.literal(""))?;
    }
    Ok(())
}

fn write_json(out: &mut impl Write, ranges: impl Iterator<Item = StoredRange>) -> io::Result<()> {
    write!(out, "[")?;
    for (index, StoredRange { start, end, is_inside }) in ranges.enumerate() {
        let separator = if index == 0 { "" } else { ",\n " };
        let (start, end) = (start.literal("\""), end.literal("\""));
        write!(out, r#"{separator}{{"start": {start}, "end": {end}, "inside": {is_inside}}}"#)?;
    }
    writeln!(out, "]")
}
