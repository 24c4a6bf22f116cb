//! Flags and values that several commands share.

use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold::Curve;
use curvefold_table::csv;
use curvefold_table::sort::CurveKind;

use crate::failure::usage;

/// `--curve` for the commands that rest on keys with a common prefix filling a box.
pub fn curve_kind() -> impl TypedValueParser<Value = CurveKind> {
    let names = ["hilbert".into(), "morton".into(), PossibleValue::new("gilbert").hide(true)];
    PossibleValuesParser::new(names).try_map(|name| match name.to_lowercase().as_str() {
        "hilbert" => Ok(CurveKind::Hilbert),
        "morton" => Ok(CurveKind::Morton),
        _ => Err("only encode, decode and draw take gilbert; use hilbert"),
    })
}

#[derive(Args)]
pub struct BitsFlag {
    /// Bits on each axis [default: the most that keep a key within 63 bits]
    #[arg(long, value_name = "N")]
    pub bits: Option<u32>,
}

impl BitsFlag {
    pub fn curve(&self, kind: CurveKind, axes: usize) -> anyhow::Result<Curve> {
        let bits = self.bits.unwrap_or((63 / axes.max(1)).max(1) as u32);
        match kind {
            CurveKind::Hilbert => Curve::hilbert(axes, bits),
            CurveKind::Morton => Curve::morton(axes, bits),
        }
        .map_err(usage)
    }
}

/// Parses `WxH`.
pub fn size<const MAX_SIDE: u64>(text: &str) -> Result<[u64; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or_else(|| format!("give a width and a height from 1 to {MAX_SIDE}, as in 40x22"))
}

/// Parses `LO:HI,LO:HI`.
pub fn intervals<T: FromStr>(text: &str) -> Result<Vec<(T, T)>, String> {
    let interval = |part: &str| {
        let (lo, hi) = part.split_once(':')?;
        Some((lo.trim().parse().ok()?, hi.trim().parse().ok()?))
    };
    let refusal = |part| format!("{part:?} is not LO:HI; give one for each axis, as in 0:10,0:20");
    text.split(',').map(|part| interval(part).ok_or_else(|| refusal(part))).collect()
}

#[derive(Args)]
#[command(next_help_heading = "CSV input")]
pub struct CsvFlags {
    /// The character between fields, or "tab" [default: whichever of , ; tab | the header uses]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,

    /// The decimal mark, "point" or "comma" [default: the one that the first rows use]
    #[arg(long, value_name = "MARK", value_parser = decimal_mark)]
    decimal: Option<u8>,

    /// The text's encoding, such as windows-1252 or utf-16le [default: by its BOM, or else UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The first row is data. Columns are then named by number, from 1
    #[arg(long)]
    no_header: bool,

    /// A column's type: number, text, or dates as dmy or mdy [default: found from its values]
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = stated_type)]
    types: Vec<(String, csv::Stated)>,
}

impl CsvFlags {
    pub fn options(&self) -> csv::Options {
        csv::Options {
            delimiter: self.delimiter,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            no_header: self.no_header,
            types: self.types.clone(),
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give \"tab\" or one ASCII character, not a letter, digit, quote or line end"),
    }
}

fn decimal_mark(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_str() {
        "point" | "." => Ok(b'.'),
        "comma" | "," => Ok(b','),
        _ => Err("give \"point\" or \"comma\""),
    }
}

fn stated_type(text: &str) -> Result<(String, csv::Stated), &'static str> {
    let (column, name) = text.rsplit_once('=').unwrap_or_default();
    let stated = match name.trim().to_lowercase().as_str() {
        "number" => csv::Stated::Number,
        "dmy" => csv::Stated::DayFirst,
        "mdy" => csv::Stated::MonthFirst,
        "text" => csv::Stated::Text,
        _ => return Err("give COLUMN=number, COLUMN=dmy, COLUMN=mdy or COLUMN=text"),
    };
    Ok((column.to_owned(), stated))
}
