//! Pictures of the answers.

use curvefold::Curve;
use curvefold::dragon::Dragon;
use curvefold_base::{Result, refusal};
use curvefold_picture::curves::{Board, CLEAR_ORDER, Field, Pen, grid, is_solid, mark};
use curvefold_picture::{AREA, Canvas, Page, Point, View, color};
use curvefold_table::jobs::PictureFile;

use super::problems::{Solution, Trip};

const MAX_TRIPS: usize = 16;
/// Each square then has a pixel.
const MAX_SPAN: u64 = AREA as u64;
const MAX_DRAGONS: usize = 1000;
const MIN_DOTTED_STEP: f64 = 24.0;

pub fn draw(file: PictureFile, solution: &Solution) -> Result<()> {
    match *solution {
        Solution::Z { order, cell: [column, row], key } => {
            let title = format!("Z order reaches row {row}, column {column} at step {key}");
            let sketch = Sketch::new(Curve::morton, order)?;
            draw_cell(file, title, &sketch, [column, row], 0)
        }
        Solution::Walk { order, cell } => {
            let [x, y] = cell.map(|coordinate| u128::from(coordinate) + 1);
            let sketch = Sketch::new(Curve::hilbert, order)?;
            draw_cell(
                file,
                format!("Step {} of the walk is at {x}, {y}", sketch.name(cell, 1)?),
                &sketch,
                cell,
                1,
            )
        }
        Solution::Streets(ref trips) => draw_trips(file, trips),
        Solution::Dragon { ref dragons, squares } => draw_squares(file, dragons, squares),
    }
}

/// A curve, and the coarser one that is drawn for it if it is too fine to see.
struct Sketch {
    order: u32,
    exact: Curve,
    drawn: Curve,
}

impl Sketch {
    fn new(curve: fn(usize, u32) -> Result<Curve, curvefold::Error>, order: u32) -> Result<Self> {
        Ok(match order {
            0 => Self { order, exact: Curve::gilbert(1, 1)?, drawn: Curve::gilbert(1, 1)? },
            _ => Self { order, exact: curve(2, order)?, drawn: curve(2, order.min(CLEAR_ORDER))? },
        })
    }

    fn note(&self) -> String {
        match self.order {
            order @ ..=CLEAR_ORDER => format!("Order {order}"),
            order => format!("Order {order}, drawn as {CLEAR_ORDER}"),
        }
    }

    /// A cell's place along the curve, counted from `first`.
    fn name(&self, cell: [u64; 2], first: u64) -> Result<String> {
        Ok((num_bigint::BigUint::from(self.exact.encode::<u128>(&cell)?) + first).to_string())
    }

    fn locate(&self, board: &Board, cell: [u64; 2]) -> Point {
        let shrink = f64::from(self.order.saturating_sub(CLEAR_ORDER)).exp2();
        board.view.point(cell.map(|coordinate| (coordinate as f64 + 0.5) / shrink))
    }

    fn mark(
        &self,
        canvas: &mut dyn Canvas,
        board: &Board,
        cell: [u64; 2],
        first: u64,
    ) -> Result<()> {
        let name = self.name(cell, first)?;
        match self.drawn == self.exact {
            true => board.mark(canvas, cell, &name),
            false => mark(canvas, &board.view, self.locate(board, cell), &name),
        }
        Ok(())
    }
}

/// The path as far as the cell is in colour, and the rest is grey.
fn draw_cell(
    file: PictureFile,
    title: String,
    sketch: &Sketch,
    cell: [u64; 2],
    first: u64,
) -> Result<()> {
    let page = Page::of_cells(title, sketch.note(), Board::cells(&sketch.drawn));
    let board = Board::new(sketch.drawn, page.panel(0));
    let hidden_bits = sketch.exact.key_bits() - sketch.drawn.key_bits();
    let reached = (sketch.exact.encode::<u128>(&cell)? >> hidden_bits) as u64;
    file.paint(&page, |canvas| {
        board.grid(canvas);
        board.whole_path(canvas, Pen::plain(color::PALE))?;
        board.path(canvas, Pen::default(), [0, reached])?;
        board.labels(canvas, first, |key| match key <= reached {
            true => color::ramp(key as f64 / reached.max(1) as f64),
            false => color::PALE,
        })?;
        sketch.mark(canvas, &board, cell, first)
    })
}

fn draw_trips(file: PictureFile, trips: &[Trip]) -> Result<()> {
    let count = trips.len();
    if !(1..=MAX_TRIPS).contains(&count) {
        return Err(refusal!("--plot shows 1 to {MAX_TRIPS} cases, not {count}"));
    }
    let sketches = trips.iter().map(|trip| Sketch::new(Curve::hilbert, trip.order));
    let sketches = sketches.collect::<Result<Vec<_>>>()?;
    let headings = trips.iter().zip(&sketches);
    let page = Page::of_panels(
        "Fractal streets".into(),
        "The straight distance between two houses, at 10 m a cell".into(),
        [if count == 1 { AREA } else { AREA / 2.0 }; 2],
        headings.map(|(trip, sketch)| format!("{}: {} m", sketch.note(), trip.metres())).collect(),
    );
    file.paint(&page, |canvas| {
        for (index, (trip, sketch)) in trips.iter().zip(&sketches).enumerate() {
            let (board, ends) =
                (Board::new(sketch.drawn, page.panel(index)), [trip.house, trip.office]);
            board.grid(canvas);
            board.whole_path(canvas, Pen::plain(color::PALE))?;
            board.labels(canvas, 1, |_| color::PALE)?;
            canvas.line(&ends.map(|cell| sketch.locate(&board, cell)), 7.0, color::ramp(1.0));
            ends.into_iter().try_for_each(|cell| sketch.mark(canvas, &board, cell, 1))?;
        }
        Ok(())
    })
}

fn draw_squares(file: PictureFile, dragons: &[Dragon], squares: u64) -> Result<()> {
    let count = dragons.len();
    let field = Field::around(dragons).filter(|_| count <= MAX_DRAGONS);
    let field =
        field.ok_or_else(|| refusal!("--plot shows 1 to {MAX_DRAGONS} dragons, not {count}"))?;
    let [width, height] = field.size;
    if width.max(height) > MAX_SPAN {
        return Err(refusal!(
            "the dragons span {width} × {height} points, but --plot shows at most \
             {MAX_SPAN} each way"
        ));
    }
    let steps = dragons.iter().map(|dragon| u128::from(dragon.steps())).sum();
    file.format.check_steps(steps).map_err(|why| refusal!(why))?;

    let title = format!("Squares with all four corners on a dragon: {squares}");
    let [left, top] = field.corner;
    let (right, bottom) = (left + width as i64 - 1, top + height as i64 - 1);
    let (page, view) =
        field.page(title, format!("x from {left} to {right}, y from {top} down to {bottom}"));
    file.paint(&page, |canvas| {
        if !is_solid(&view) {
            shade_squares(canvas, &view, &field, dragons);
        }
        grid(canvas, &view, field.size.map(|count| count - 1));
        for (index, &dragon) in dragons.iter().enumerate() {
            // Only the vertices count, so they are left sharp and, where there is room, dotted.
            let vertices = || dragon.vertices().map(|vertex| field.place(vertex));
            let (color, step) = (color::distinct(index), view.scale()[0]);
            Pen::plain(color).draw(canvas, &view, dragon.steps() + 1, vertices());
            if step >= MIN_DOTTED_STEP {
                let dots = Vec::from_iter(vertices().map(|at| view.point(at)));
                canvas.dots(&dots, 0.5 * step.powf(0.7), color);
            }
        }
        if is_solid(&view) {
            shade_squares(canvas, &view, &field, dragons);
        }
        Ok(())
    })
}

/// One rectangle for each run of counted squares in a row.
fn shade_squares(canvas: &mut dyn Canvas, view: &View, field: &Field, dragons: &[Dragon]) {
    let [width, height] = field.size.map(|count| count as usize);
    let mut visited = vec![vec![false; width]; height];
    for [x, y] in dragons.iter().flat_map(Dragon::vertices).map(|vertex| field.place(vertex)) {
        visited[y as usize][x as usize] = true;
    }
    for (y, rows) in visited.windows(2).enumerate() {
        let sides: Vec<_> = (0..width).filter(|&x| rows[0][x] && rows[1][x]).collect();
        for run in sides.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() > 1) {
            let (left, right, top) = (run[0] as f64, run[run.len() - 1] as f64, y as f64);
            canvas.fill(view.rect([left, top], [right, top + 1.0]), color::HIGHLIGHT);
        }
    }
}
