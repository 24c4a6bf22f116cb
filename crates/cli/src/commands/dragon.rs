//! `curvefold dragon`: questions about a dragon curve, answered without walking it.

use std::io::{self, Write};

use curvefold::dragon::{Dragon, Turn};
use curvefold_base::Result;
use curvefold_shapes::typed::vertex as point;

use crate::failure::usage;

type Point = [i64; 2];

/// Find a step, a point or an edge of the dragon curve, at any generation
///
/// Without --step, --point or --edge, it prints a summary. Steps count from 0, and y grows
/// downwards.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  curvefold dragon --generation 62
  curvefold dragon --generation 4 --step 7          prints -2,-1
  curvefold dragon --generation 4 --point -2,-1     prints 7 and 11")]
pub struct Args {
    /// The generation, up to 62. It has 2^G steps
    #[arg(long, value_name = "G")]
    generation: u32,

    /// Where the curve starts
    #[arg(long, value_name = "X,Y", default_value = "0,0")]
    #[arg(value_parser = point, allow_hyphen_values = true)]
    start: Point,

    /// The first step's direction: 0, 1, 2 and 3 are +x, -y, -x and +y
    #[arg(long, value_name = "D", default_value_t = 0)]
    direction: u8,

    /// Print the vertex after this many steps
    #[arg(long, value_name = "I", group = "question")]
    step: Option<u64>,

    /// With --step, also print the direction that leaves the vertex and the turn made there
    #[arg(long, requires = "step", conflicts_with_all = ["point", "edge"])]
    heading: bool,

    /// Print the steps at which the curve is at this point, one a line: none, one or two
    #[arg(long, value_name = "X,Y", group = "question")]
    #[arg(value_parser = point, allow_hyphen_values = true)]
    point: Option<Point>,

    /// Print the step that draws the edge between two neighbouring points, if any does
    #[arg(long, value_name = "X,Y:X,Y", group = "question")]
    #[arg(value_parser = edge, allow_hyphen_values = true)]
    edge: Option<[Point; 2]>,
}

pub fn run(args: Args) -> Result<()> {
    let lines = answer(&args).map_err(usage)?;
    let mut out = io::stdout().lock();
    Ok(lines.iter().try_for_each(|line| writeln!(out, "{line}"))?)
}

fn answer(args: &Args) -> Result<Vec<String>, curvefold::Error> {
    let dragon = Dragon::new(args.generation, args.start, args.direction)?;
    Ok(match (args.step, args.point, args.edge) {
        (Some(step), ..) if args.heading => describe(dragon, step)?,
        (Some(step), ..) => vec![show(dragon.vertex(step)?)],
        (_, Some(point), _) => dragon.steps_at(point).map(|step| step.to_string()).collect(),
        (.., Some([a, b])) => dragon.step_between(a, b)?.iter().map(u64::to_string).collect(),
        _ => summary(dragon)?,
    })
}

fn describe(dragon: Dragon, step: u64) -> Result<Vec<String>, curvefold::Error> {
    let vertex = show(dragon.vertex(step)?);
    let heading = dragon.heading(step).map_or("none".into(), |heading| heading.to_string());
    let turn = dragon.turn(step)?.map_or("none", |turn| match turn {
        Turn::Left => "left",
        Turn::Right => "right",
    });
    Ok(vec![
        format!("vertex   {vertex}"),
        format!("heading  {heading}"),
        format!("turn     {turn}"),
    ])
}

fn summary(dragon: Dragon) -> Result<Vec<String>, curvefold::Error> {
    let [[left, top], [right, bottom]] = dragon.bounding_box();
    Ok(vec![
        format!("steps  {}", dragon.steps()),
        format!("start  {}", show(dragon.vertex(0)?)),
        format!("end    {}", show(dragon.vertex(dragon.steps())?)),
        format!("box    {left}:{right},{top}:{bottom}"),
    ])
}

fn show([x, y]: Point) -> String {
    format!("{x},{y}")
}

fn edge(text: &str) -> Result<[Point; 2], &'static str> {
    let (a, b) = text.split_once(':').ok_or("give two points, as in 0,0:1,0")?;
    Ok([point(a)?, point(b)?])
}
