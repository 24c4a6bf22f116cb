//! `curvefold decode`: keys to points.

use curvefold_base::{Result, Watch, refusal};
use curvefold_table::keys::{Addition, Direction};

use crate::failure::{tell_remarks, usage};
use crate::flags::CsvFlags;
use crate::key_flags::{SystemFlags, print_one};
use crate::table_flags::TableFlags;

/// Give a key its point, or add the points to a table of keys
#[derive(clap::Args)]
#[command(after_help = "Examples:
  curvefold decode --key 52 --axes 2 --bits 4
  curvefold decode keys.csv --into x,y --bounds -180:180,-90:90")]
pub struct Args {
    /// Names for the new columns, one for each axis
    #[arg(long, value_name = "X,Y", value_delimiter = ',', required_unless_present = "key")]
    into: Vec<String>,

    /// One key, in place of a table
    #[arg(long, allow_hyphen_values = true, conflicts_with_all = ["into", "table"])]
    key: Option<String>,

    /// The number of axes [default: as many as --into, --bounds, --bits or --size has, or else 2]
    #[arg(long, value_name = "N")]
    axes: Option<usize>,

    #[command(flatten)]
    system: SystemFlags,

    #[command(flatten)]
    table: TableFlags,

    #[command(flatten)]
    csv: CsvFlags,
}

pub fn run(args: Args) -> Result<()> {
    let watch = Watch::default();
    let outcome = decode(args, &watch);
    tell_remarks(&watch);
    outcome
}

fn decode(mut args: Args, watch: &Watch) -> Result<()> {
    let axes = match (args.axes, args.into.len()) {
        (axes, 0) => axes.or(args.system.axes()).unwrap_or(2),
        (Some(axes), names) if axes != names => {
            return Err(usage(format!("--axes is {axes}, but --into names {names} columns")));
        }
        (_, names) => names,
    };
    let no_data =
        || Err(usage("keys do not tell their bounds; give the --bounds that encode printed"));
    if let Some(key) = args.key {
        return print_one(&args.system.mapping(Direction::Decode, axes, no_data)?, &[key]);
    }
    let input = args.table.open(&args.csv, watch)?;
    if let Some(recipe) = input.recipe(&args.table.column)? {
        if recipe.axes != axes {
            return Err(refusal!(
                "the keys have ",
                recipe.axes,
                " axes, but --into names {axes} columns"
            ));
        }
        args.system.default_to(recipe)?;
    }
    let mapping = args.system.mapping(Direction::Decode, axes, no_data)?;
    let read = std::slice::from_ref(&args.table.column);
    args.table.extend(input, &Addition { mapping: &mapping, read, added: &args.into, recipe: None })
}
