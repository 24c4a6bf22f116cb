//! `curvefold draw`: a picture of a curve.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use curvefold::Curve;
use curvefold::dragon::Dragon;
use curvefold::internal::CurveKind;
use curvefold_base::Result;
use curvefold_picture::curves::{Board, grid, marks};
use curvefold_picture::dragons::Field;
use curvefold_picture::pen::Pen;
use curvefold_picture::{Format, Page, color};
use curvefold_shapes::typed::rectangle;
use curvefold_table::jobs::PictureFile;

use crate::failure::usage;

/// A longer side would have several cells to a pixel, however short the other.
const MAX_SIDE: u64 = 4096;

/// Draw a curve as SVG or PNG, coloured from its start to its end
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  curvefold draw hilbert --order 3 --mark 10,53 -o hilbert.svg
  curvefold draw gilbert --size 40x22 --animate -o gilbert.svg
  curvefold draw dragon --order 22 -o dragon.png")]
pub struct Args {
    /// The curve. morton is Z order, and is also called z
    #[arg(ignore_case = true, value_parser = shape())]
    curve: Shape,

    /// The bits on each axis, or the dragon's generation
    #[arg(long, value_name = "N", conflicts_with = "size")]
    order: Option<u32>,

    /// The rectangle that gilbert fills
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u64; 2]>,

    /// Keys to mark, or the dragon's steps
    #[arg(long, value_name = "KEY,KEY", value_delimiter = ',')]
    mark: Vec<u64>,

    /// Make an SVG that draws itself
    #[arg(long)]
    animate: bool,

    /// The picture, ending in .svg or .png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

/// The dragon is no curve with keys, and is `None`.
fn shape() -> impl TypedValueParser<Value = Option<CurveKind>> {
    const Z_ORDER: [&str; 2] = ["z", "z-order"];
    let value = |kind: CurveKind| match kind {
        CurveKind::Morton => PossibleValue::new(kind.name()).aliases(Z_ORDER),
        _ => kind.name().into(),
    };
    PossibleValuesParser::new(CurveKind::ALL.map(value).into_iter().chain(["dragon".into()])).map(
        |name| match Z_ORDER.contains(&&*name.to_lowercase()) {
            true => Some(CurveKind::Morton),
            false => CurveKind::named(&name),
        },
    )
}

type Shape = Option<CurveKind>;

fn size(text: &str) -> Result<[u64; 2], String> {
    rectangle(text, MAX_SIDE)
}

pub fn run(args: Args) -> Result<()> {
    let (title, curve) = match (args.curve, args.order, args.size) {
        (Some(CurveKind::Gilbert), _, Some([width, height])) => {
            ("Generalised Hilbert curve".into(), Curve::gilbert(width, height))
        }
        (Some(CurveKind::Gilbert), ..) => {
            return Err(usage("gilbert needs --size, as in --size 40x22"));
        }
        (Some(kind), Some(order), _) => {
            let (initial, rest) = kind.name().split_at(1);
            (
                format!("{}{rest} curve of order {order}", initial.to_uppercase()),
                kind.cube(2, Some(check_order(order)?)),
            )
        }
        (None, Some(generation), _) => return args.draw_dragon(generation),
        _ => return Err(usage("this curve needs --order, as in --order 4")),
    };
    args.draw_curve(title, curve.map_err(usage)?)
}

impl Args {
    fn draw_curve(&self, title: String, curve: Curve) -> Result<()> {
        let file = self.create(curve.last_key())?;
        let cells = Board::cells(&curve);
        let note = format!("{} × {} cells, keys 0 to {}", cells[0], cells[1], curve.last_key());
        let page = Page::of_cells(title, note, cells);
        let board = Board::new(curve, page.panel(0));
        file.paint(&page, |canvas| {
            grid(canvas, &board.view, board.view.data);
            board.whole_path(canvas, self.pen())?;
            board.labels(canvas, 0, |key| {
                color::ramp(key as f64 / curve.last_key().max(1) as f64)
            })?;
            let mark = |&key: &u64| {
                let mut cell = [0; 2];
                curve.decode(key, &mut cell)?;
                Ok((board.center(cell), key.to_string()))
            };
            board.marks(canvas, &self.mark.iter().map(mark).collect::<Result<Vec<_>>>()?);
            Ok(())
        })
    }

    fn draw_dragon(&self, generation: u32) -> Result<()> {
        let dragon = Dragon::new(generation, [0, 0], 0).map_err(usage)?;
        let file = self.create(dragon.steps().into())?;
        let field = Field::around(&[dragon]).expect("there is a dragon");
        let note = format!("Steps 0 to {}", dragon.steps());
        let (page, view) = field.page(format!("Dragon curve of generation {generation}"), note);
        file.paint(&page, |canvas| {
            field.path(canvas, &view, self.pen(), dragon);
            let mark =
                |&step: &u64| Ok((view.point(field.place(dragon.vertex(step)?)), step.to_string()));
            marks(canvas, &view, &self.mark.iter().map(mark).collect::<Result<Vec<_>>>()?);
            Ok(())
        })
    }

    /// Checks the flags against a path of this many steps, before any of it is drawn.
    fn create(&self, steps: u128) -> Result<PictureFile> {
        let file = PictureFile::create(&self.output, self.force)?;
        file.format.check_steps(steps).map_err(usage)?;
        if self.animate && file.format != Format::Svg {
            return Err(usage("--animate needs an output that ends in .svg"));
        }
        match self.mark.iter().find(|&&key| u128::from(key) > steps) {
            Some(key) => Err(usage(format!("--mark must be from 0 to {steps}, not {key}"))),
            None => Ok(file),
        }
    }

    fn pen(&self) -> Pen {
        Pen { animated: self.animate, ..Pen::default() }
    }
}

fn check_order(order: u32) -> Result<u32> {
    match (1..=MAX_SIDE.ilog2()).contains(&order) {
        true => Ok(order),
        false => Err(usage(format!("--order must be from 1 to {}, not {order}", MAX_SIDE.ilog2()))),
    }
}
