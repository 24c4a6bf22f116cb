//! `curvefold ranges`: the key ranges that cover a box.

mod args;
mod plot;
mod sql;

use std::io::{self, BufWriter, Write};

use curvefold::KeyRange;
use curvefold_base::Result;

pub use self::args::Args;
use self::args::Format;
use crate::failure::tell;

pub fn run(args: Args) -> Result<()> {
    let (curve, region) = args.region()?;
    if let Format::Sql = args.format {
        sql::check(&curve, &args.column)?;
    }
    if let Some(path) = &args.plot {
        plot::draw(&args, path, curve, &region)?;
    }
    if region.exact_ranges::<u128>()?.next().is_none() {
        let check = "check that both list the axes in the same order";
        tell(format_args!("note: --box lies outside --bounds, so no key is in it; {check}"));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Csv => write_csv(&mut out, args.ranges(&region)?)?,
        Format::Json => write_json(&mut out, args.ranges(&region)?)?,
        Format::Sql => sql::write(&mut out, &region, args.max_ranges, &args.column)?,
    }
    Ok(out.flush()?)
}

fn write_csv(out: &mut impl Write, ranges: impl Iterator<Item = KeyRange<u128>>) -> io::Result<()> {
    writeln!(out, "start,end,inside")?;
    for range in ranges {
        writeln!(out, "{},{},{}", range.start(), range.end(), range.is_inside())?;
    }
    Ok(())
}

fn write_json(
    out: &mut impl Write,
    ranges: impl Iterator<Item = KeyRange<u128>>,
) -> io::Result<()> {
    write!(out, "[")?;
    for (index, range) in ranges.enumerate() {
        let separator = if index == 0 { "" } else { ",\n " };
        let (start, end, inside) = (range.start(), range.end(), range.is_inside());
        write!(out, r#"{separator}{{"start": {start}, "end": {end}, "inside": {inside}}}"#)?;
    }
    writeln!(out, "]")
}
