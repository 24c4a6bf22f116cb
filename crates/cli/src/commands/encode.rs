//! `curvefold encode`: points to keys.

use curvefold_base::{Result, Watch};
use curvefold_table::keys::{Addition, Direction};

use crate::failure::{tell, tell_remarks, usage};
use crate::flags::CsvFlags;
use crate::key_flags::{SystemFlags, print_one};
use crate::table_flags::TableFlags;

/// Give a point its key, or add a column of keys to a table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  curvefold encode --point 3,5 --bits 4
  curvefold encode --point 640,360 --curve gilbert --size 1920x1080
  curvefold encode airports.csv --by longitude,latitude --bounds -180:180,-90:90 -o keys.csv
  curvefold encode airports.csv --by longitude,latitude --scheme s2-token --level 12")]
pub struct Args {
    /// The columns of coordinates, one for each axis, or a geometry for the x and y of its centre
    #[arg(long, value_name = "X,Y", value_delimiter = ',', required_unless_present = "point")]
    by: Vec<String>,

    /// One point, in place of a table
    #[arg(long, value_name = "X,Y", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["by", "table"])]
    point: Vec<String>,

    #[command(flatten)]
    system: SystemFlags,

    #[command(flatten)]
    table: TableFlags,

    #[command(flatten)]
    csv: CsvFlags,
}

pub fn run(args: Args) -> Result<()> {
    let watch = Watch::default();
    let outcome = encode(args, &watch);
    tell_remarks(&watch);
    outcome
}

fn encode(args: Args, watch: &Watch) -> Result<()> {
    if !args.point.is_empty() {
        let no_data = || Err(usage("--bounds auto needs a table; give LO:HI for each axis"));
        let mapping = args.system.mapping(Direction::Encode, args.point.len(), no_data)?;
        return print_one(&mapping, &args.point);
    }
    let mut table = args.table.open(&args.csv, watch)?;
    let mapping = args.system.mapping(Direction::Encode, table.axes(&args.by)?, || {
        let bounds = table.bounds(&args.by)?;
        let spelled: Vec<_> = bounds.iter().map(|(lo, hi)| format!("{lo:?}:{hi:?}")).collect();
        tell(format_args!("To repeat or decode these keys, pass --bounds={}", spelled.join(",")));
        Ok(bounds)
    })?;
    let added = std::slice::from_ref(&args.table.column);
    let recipe = args.system.recipe(&mapping);
    args.table.extend(
        table,
        &Addition { mapping: &mapping, read: &args.by, added, recipe: Some(&recipe) },
    )
}
