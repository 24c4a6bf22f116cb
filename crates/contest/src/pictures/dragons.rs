//! Pictures of dragons with their squares, and of one dragon as it grows.

use std::collections::BTreeMap;

use curvefold::dragon::Dragon;
use curvefold_base::{Result, refusal};
use curvefold_picture::curves::{grid, marks};
use curvefold_picture::dragons::Field;
use curvefold_picture::pen::{Pen, between, is_solid, line_width};
use curvefold_picture::{
    AREA, Anchor, Axes, Canvas, Format, Point, Rect, Stroke, View, color, text_width, zoom,
};

use super::legend::{Entry, Legend};
use crate::explain::in_words;
use crate::squares;

/// Each square then has a pixel.
const MAX_SPAN: u64 = AREA as u64;
const MAX_DRAGONS: usize = 1000;
/// The square pixels of a picture for each start that is marked. More marks would hide the curves.
const ROOM_FOR_A_MARK: f64 = 16_000.0;
/// As many as the contest has.
const MAX_MARKED: usize = 20;
/// An edge shows the colours of so many of the dragons that share it.
const MAX_SHARERS: usize = 4;
const MIN_DOTTED_STEP: f64 = 24.0;
/// The most steps that the playground paints one by one.
const MAX_PAINTED_STEPS: u64 = 1 << 18;

pub fn plot(format: Format, dragons: &[Dragon], count: u64) -> Result<Vec<u8>> {
    let field = field(dragons, "--plot")?;
    format.check_steps(squares::steps(dragons).into()).map_err(|why| refusal!(why))?;
    let title = format!("Squares with all four corners on a dragon: {count}");
    let (page, view) = field.page(title, "Each arrow is where a dragon starts".into());
    let scene = Scene::new(dragons, field, view);
    let legend = Legend::new(scene.entries(), page.footer().size()[0], 11);
    let page = page.with_footer(Legend::height_of(legend.lines()));
    format.render(&page, |canvas| {
        scene.paint(canvas, None);
        legend.draw(canvas, page.footer());
        Ok(())
    })
}

/// With `last_row`, only the squares down to that row of them are shaded.
pub fn paint_squares(
    canvas: &mut dyn Canvas,
    room: Rect,
    dragons: &[Dragon],
    last_row: Option<usize>,
) -> Result<()> {
    let field = field(dragons, "the picture")?;
    let steps = squares::steps(dragons);
    if steps > MAX_PAINTED_STEPS {
        return Err(refusal!("the picture shows at most 2^18 steps, not {steps}"));
    }
    // The legend has a line for each dragon and two more, in up to a third of the room.
    let lines = (dragons.len() + 2).min(Legend::lines_within(room.size()[1] / 3.0));
    let legend_top = room.max[1] - Legend::height_of(lines);
    let inner = Axes::within(Rect { max: [room.max[0], legend_top], ..room });
    let view = View::fitted(field.data(), inner, false);
    let scene = Scene::new(dragons, field, view);
    scene.paint(canvas, last_row);
    let below = Rect { min: [room.min[0], legend_top - inner.max[1] + view.frame.max[1]], ..room };
    Legend::new(scene.entries(), room.size()[0], lines).draw(canvas, below);
    Ok(())
}

/// The steps that a generation keeps are grey, and those that it adds have the dragon's colour.
/// Past its last generation, it all has that colour.
pub fn paint_generation(
    canvas: &mut dyn Canvas,
    room: Rect,
    dragon: Dragon,
    index: usize,
    generation: usize,
) -> Result<()> {
    let last = dragon.steps().ilog2();
    let grown = Dragon::new(last.min(generation as u32), dragon.vertex(0)?, dragon.heading(0)?)?;
    let kept = if generation as u32 > last { 0 } else { grown.steps() / 2 };
    // A small dragon keeps its place while it grows, and a large one fills the picture.
    let framed =
        Dragon::new(last.min(generation.max(4) as u32), grown.vertex(0)?, grown.heading(0)?)?;
    let field = Field::around(&[framed]).expect("there is a dragon");
    let view = View::fitted(field.data(), room, false);
    paint_ground(canvas, &view, &field);
    for (steps, color) in [(0..kept, color::PALE), (kept..grown.steps(), color::bold(index))] {
        let (pen, count) = (Pen::plain(color), steps.end - steps.start);
        if count > 0 && view.scale()[0] >= MIN_DOTTED_STEP {
            let vertices = grown.vertices().skip(steps.start as usize).take(count as usize + 1);
            pen.draw(canvas, &view, count + 1, vertices.map(|vertex| field.place(vertex)));
        } else if count > 0 {
            zoom::dragon(canvas, &view, pen, grown, steps, |vertex| field.place(vertex))?;
        }
    }
    paint_starts(canvas, &view, &field, &[(grown, (index + 1).to_string())]);
    let each = zoom::real_steps(&view, grown);
    if each > 1 {
        let note = format!("Each step shown stands for {each}");
        canvas.text(&note, [room.max[0], room.min[1] - 12.0], 13.0, Anchor::End, color::MUTED);
    }
    if kept > 0 {
        let pivot = view.point(field.place(grown.vertex(kept)?));
        marks(canvas, &view, &[(pivot, "turned here".into())]);
    }
    Ok(())
}

fn field(dragons: &[Dragon], picture: &str) -> Result<Field> {
    let count = dragons.len();
    let field = Field::around(dragons).filter(|_| count <= MAX_DRAGONS);
    let field =
        field.ok_or_else(|| refusal!("{picture} shows 1 to {MAX_DRAGONS} dragons, not {count}"))?;
    match field.size {
        [..=MAX_SPAN, ..=MAX_SPAN] => Ok(field),
        [width, height] => Err(refusal!(
            "the dragons span {width} × {height} points, but {picture} shows at most \
             {MAX_SPAN} each way"
        )),
    }
}

fn paint_ground(canvas: &mut dyn Canvas, view: &View, field: &Field) {
    grid(canvas, view, view.data);
    field.axes().draw(canvas, view);
}

/// A dot at each start, a dark arrow along the first step, and a name where it hides least.
fn paint_starts(canvas: &mut dyn Canvas, view: &View, field: &Field, starts: &[(Dragon, String)]) {
    const TEXT: f64 = 13.0;
    let length = (0.42 * view.scale()[0]).clamp(20.0, 64.0);
    // Each gives the point so far ahead of its start, and so far to the right.
    let frames = Vec::from_iter(starts.iter().map(|(dragon, _)| {
        let mut vertices = dragon.vertices().map(|vertex| field.place(vertex));
        let [start, next] = [(); 2].map(|()| vertices.next().expect("a dragon has a step"));
        let ([dx, dy], [x, y]) = ([next[0] - start[0], next[1] - start[1]], view.point(start));
        move |ahead: f64, aside: f64| [x + ahead * dx - aside * dy, y + ahead * dy + aside * dx]
    }));
    let mut taken = Vec::new();
    for (width, color) in [(7.0, color::PAPER), (3.0, color::INK)] {
        for at in &frames {
            canvas.line(&[at(0.0, 0.0), at(length, 0.0)], width, color);
            canvas.line(
                &[at(length - 8.0, -7.0), at(length, 0.0), at(length - 8.0, 7.0)],
                width,
                color,
            );
        }
    }
    for at in &frames {
        canvas.dot(at(0.0, 0.0), 6.0, color::INK);
        taken.push(Rect::between(at(0.0, 0.0), at(length, 0.0)).grown(7.0));
    }
    for (at, (_, name)) in frames.iter().zip(starts) {
        let half = (text_width(name, TEXT) + TEXT) / 2.0;
        let tag = |[x, y]: Point| Rect {
            min: [x - half, y - 0.75 * TEXT],
            max: [x + half, y + 0.75 * TEXT],
        };
        let (near, middle) = (half + 9.0, length / 2.0);
        let places = [
            at(middle, near),
            at(middle, -near),
            at(-near, 0.0),
            at(length + near, 0.0),
            at(-near, near),
            at(-near, -near),
        ];
        let hidden = |&place: &Point| taken.iter().filter(|other| other.meets(tag(place))).count();
        let place = places.into_iter().min_by_key(hidden).expect("there are places");
        taken.push(tag(place));
        canvas.tag(name, place, TEXT);
    }
}

struct Scene<'a> {
    dragons: &'a [Dragon],
    field: Field,
    view: View,
    /// The edges that several dragons draw, with the indexes of the first few of those.
    shared: Vec<([Point; 2], Vec<usize>)>,
}

impl<'a> Scene<'a> {
    fn new(dragons: &'a [Dragon], field: Field, view: View) -> Self {
        let mut edges = BTreeMap::<_, Vec<usize>>::new();
        // Solid lines have no edges to tell apart, and one dragon draws no edge twice.
        let is_worthwhile = !is_solid(&view) && dragons.len() > 1;
        for (index, dragon) in dragons.iter().enumerate().filter(|_| is_worthwhile) {
            for (from, to) in dragon.vertices().zip(dragon.vertices().skip(1)) {
                let sharers = edges.entry([from.min(to), from.max(to)]).or_default();
                sharers.extend((sharers.len() < MAX_SHARERS).then_some(index));
            }
        }
        let shared = edges.into_iter().filter(|(_, sharers)| sharers.len() > 1);
        let on_page = |edge: [[i64; 2]; 2]| edge.map(|vertex| view.point(field.place(vertex)));
        let shared = shared.map(|(edge, sharers)| (on_page(edge), sharers)).collect();
        Self { dragons, field, view, shared }
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |swatch, text: &str| Entry { swatch, text: text.into() };
        let square = entry(vec![(16.0, color::HIGHLIGHT)], "a square that counts");
        let shared = (!self.shared.is_empty()).then(|| {
            entry(vec![(10.0, color::INK), (5.0, color::PALE)], "an edge that dragons share")
        });
        let dragons = self.dragons.iter().enumerate().map(|(index, &dragon)| {
            entry(vec![(6.0, color::bold(index))], &format!("{}: {}", index + 1, in_words(dragon)))
        });
        [square].into_iter().chain(shared).chain(dragons).collect()
    }

    fn paint(&self, canvas: &mut dyn Canvas, last_row: Option<usize>) {
        let Self { dragons, field, view, .. } = self;
        if !is_solid(view) {
            self.shade(canvas, last_row);
        }
        paint_ground(canvas, view, field);
        // Only the vertices count, so they are left sharp and, where there is room, dotted.
        let vertices = |index: usize| dragons[index].vertices().map(|vertex| field.place(vertex));
        for (index, dragon) in dragons.iter().enumerate() {
            Pen::plain(color::bold(index)).draw(canvas, view, dragon.steps() + 1, vertices(index));
        }
        self.paint_shared(canvas);
        for index in (0..dragons.len()).filter(|_| view.scale()[0] >= MIN_DOTTED_STEP) {
            let dots = Vec::from_iter(vertices(index).map(|at| view.point(at)));
            canvas.dots(&dots, 0.9 * line_width(view), color::bold(index));
        }
        if is_solid(view) {
            self.shade(canvas, last_row);
        }
        self.paint_starts(canvas);
    }

    /// One rectangle for each run of counted squares in a row.
    fn shade(&self, canvas: &mut dyn Canvas, last_row: Option<usize>) {
        let squares = squares::list(self.dragons);
        let rows =
            squares.chunk_by(|a, b| a[1] == b[1]).take(last_row.map_or(usize::MAX, |row| row + 1));
        for run in rows.flat_map(|row| row.chunk_by(|a, b| a[0] + 1 == b[0])) {
            let [left, top] = self.field.place(run[0]);
            let rect = self.view.rect([left, top], [left + run.len() as f64, top + 1.0]);
            canvas.fill(rect, color::HIGHLIGHT);
        }
    }

    /// Each has a dark border, and within that the colours of its dragons in turn.
    fn paint_shared(&self, canvas: &mut dyn Canvas) {
        let stroke = |ends: [Point; 2], color| Stroke { points: ends.into(), color, during: None };
        let width = line_width(&self.view);
        let mut borders = self.shared.iter().map(|&(edge, _)| stroke(edge, color::INK));
        canvas.strokes(1.5 * width, &mut borders);
        let mut pieces = self.shared.iter().flat_map(|([from, to], sharers)| {
            let at = |piece: usize| between(*from, *to, piece as f64 / sharers.len() as f64);
            let piece =
                move |piece| stroke([at(piece), at(piece + 1)], color::bold(sharers[piece]));
            (0..sharers.len()).map(piece)
        });
        canvas.strokes(0.8 * width, &mut pieces);
    }

    /// Dragons with the same first step share a mark.
    fn paint_starts(&self, canvas: &mut dyn Canvas) {
        let mut starts = BTreeMap::<_, Vec<usize>>::new();
        let side = self.view.frame.size().into_iter().fold(0.0, f64::max);
        let marked = ((side * side / ROOM_FOR_A_MARK) as usize).clamp(4, MAX_MARKED);
        for (index, dragon) in self.dragons.iter().enumerate().take(marked) {
            starts.entry(Vec::from_iter(dragon.vertices().take(2))).or_default().push(index);
        }
        let named = starts.values().map(|indexes| {
            let names = Vec::from_iter(indexes.iter().map(|index| (index + 1).to_string()));
            (self.dragons[indexes[0]], names.join(", "))
        });
        paint_starts(canvas, &self.view, &self.field, &Vec::from_iter(named));
    }
}
