//! Queries as unions of boxes in the sample's space.

use std::array;
use std::collections::BTreeMap;

use curvefold_sql::Condition;

use super::space::{Corner, Extent, FAR, Space, greatest, least};
use crate::axes::MAX_AXES;
use crate::queries::{Code, Queries, Test};
use crate::sample::one_from_each_stretch;
use crate::values::Value;

/// More say little more about a log, and would take longer.
const MOST_QUERIES: usize = 2000;
/// A query of more has neighbours merged.
const MOST_BOXES: usize = 16;
/// A query that skips a partition today may be aimed at it tomorrow.
const WEIGHT_ELSEWHERE: f32 = 0.1;
/// The bound on a side that is open, but still wants a value and not a null.
pub(super) const OPEN: f32 = FAR / 2.0;

/// A query, as far as the sample's axes can tell.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub boxes: Vec<Cuboid>,
    pub weight: f32,
    pub kind: usize,
}

/// A bound lies half way between two runs, or is infinite on an axis that is not tested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cuboid {
    pub low: Corner,
    pub high: Corner,
    /// A bit for each axis that must be null.
    pub nulls: u8,
    /// The same bounds as numbers, which tell the box's size.
    pub numbers: [[f64; 2]; MAX_AXES],
}

/// For each axis and each run, the bounds between that run and the one before, with their weights.
pub(super) struct Literals<'a>(Vec<BTreeMap<u32, BTreeMap<&'a Value, f32>>>);

impl Literals<'_> {
    /// A value that parts a run from the one before. Rows that were not sampled lie between the two,
    /// so it is the queries' own bound if they have one there. But their text stays private.
    pub fn cut_before(&self, space: &Space, axis: usize, run: u32) -> Option<Value> {
        let ranked = &space.axes[axis];
        let own =
            ((run as usize) < ranked.runs.len()).then(|| ranked.value_of_run(run as usize))?;
        let bounds = self.0[axis].get(&run).into_iter().flatten();
        Some(match bounds.max_by(|a, b| a.1.total_cmp(b.1)).map_or(&own, |(bound, _)| bound) {
            Value::Bytes(_) => own,
            // JSON has no infinity.
            Value::Float(float) => Value::Float(float.clamp(f64::MIN, f64::MAX)),
            whole => whole.clone(),
        })
    }
}

impl Cuboid {
    const ALL: Self = Self {
        low: [f32::NEG_INFINITY; _],
        high: [f32::INFINITY; _],
        nulls: 0,
        numbers: [[f64::NEG_INFINITY, f64::INFINITY]; _],
    };

    #[inline(always)]
    pub fn meets(&self, extent: &Extent) -> bool {
        let on_axis = |i: usize| (extent.low[i] <= self.high[i]) & (extent.high[i] >= self.low[i]);
        (0..MAX_AXES).fold(self.nulls & !extent.nulls == 0, |all, i| all & on_axis(i))
    }

    pub fn is_closed(&self, axis: usize) -> bool {
        self.low[axis] > -OPEN && self.high[axis] < OPEN
    }

    /// A range that falls between two runs holds rows that were not sampled. It gets the next run, or
    /// else a cut just there would seem to spare it every group.
    fn with_a_run(mut self, space: &Space) -> Self {
        for (axis, ranked) in space.axes.iter().enumerate() {
            let is_among_runs = (0.0..ranked.runs.len() as f32 - 1.0).contains(&self.low[axis]);
            self.high[axis] += f32::from(is_among_runs && self.low[axis] == self.high[axis]);
        }
        self
    }

    fn intersection(&self, other: &Self) -> Option<Self> {
        let (low, high) = (greatest(&self.low, &other.low), least(&self.high, &other.high));
        let (ours, theirs) = (&self.numbers, &other.numbers);
        let numbers =
            array::from_fn(|i| [ours[i][0].max(theirs[i][0]), ours[i][1].min(theirs[i][1])]);
        let is_something = low.iter().zip(&high).all(|(low, high)| low <= high);
        is_something.then_some(Self { low, high, nulls: self.nulls | other.nulls, numbers })
    }

    fn hull(self, other: &Self) -> Self {
        let (ours, theirs) = (&self.numbers, &other.numbers);
        Self {
            low: least(&self.low, &other.low),
            high: greatest(&self.high, &other.high),
            nulls: self.nulls & other.nulls,
            numbers: array::from_fn(|i| {
                [ours[i][0].min(theirs[i][0]), ours[i][1].max(theirs[i][1])]
            }),
        }
    }
}

impl Probe {
    #[inline]
    pub fn meets(&self, extent: &Extent) -> bool {
        self.boxes.iter().any(|cuboid| cuboid.meets(extent))
    }
}

/// The queries that some order could help in this partition.
pub(super) fn probes<'a>(
    queries: &'a Queries,
    partition: usize,
    space: &Space,
) -> (Vec<Probe>, Literals<'a>) {
    let mut maker = Maker {
        queries,
        space,
        weight: 0.0,
        literals: Literals(vec![BTreeMap::new(); space.axes.len()]),
    };
    let mut probes = Vec::new();
    for (number, weight) in representatives(queries) {
        let query = &queries.all[number];
        let here = query.condition.map(&mut |test| match queries.partitions.get(test.axis) {
            None => Condition::Test(test.clone()),
            Some(codes) if passes(test, codes[partition]) => Condition::TRUE,
            Some(_) => Condition::FALSE,
        });
        let is_elsewhere = matches!(&here, Condition::Any(none) if none.is_empty());
        maker.weight = weight * if is_elsewhere { WEIGHT_ELSEWHERE } else { 1.0 };
        let boxes = maker.boxes(if is_elsewhere { &query.condition } else { &here });
        let boxes = Vec::from_iter(boxes.into_iter().map(|cuboid| cuboid.with_a_run(space)));
        if !boxes.is_empty() && !boxes.contains(&Cuboid::ALL) {
            probes.push(Probe { boxes, weight: maker.weight, kind: query.kind });
        }
    }
    (probes, maker.literals)
}

/// Numbers of queries, each with how many it stands for.
fn representatives(queries: &Queries) -> BTreeMap<usize, f32> {
    if queries.all.len() <= MOST_QUERIES {
        return queries.all.iter().map(|query| query.repeats as f32).enumerate().collect();
    }
    let (mut chosen, mut query, mut passed) = (BTreeMap::new(), 0, 0);
    let random = &mut fastrand::Rng::with_seed(0);
    for statement in one_from_each_stretch(queries.count(), MOST_QUERIES as u64, random) {
        while passed + queries.all[query].repeats <= statement {
            (passed, query) = (passed + queries.all[query].repeats, query + 1);
        }
        *chosen.entry(query).or_default() += 1.0;
    }
    chosen
}

fn passes(test: &Test, code: Option<Code>) -> bool {
    code.map_or(test.passes_null, |code| {
        test.ranges.iter().any(|&[from, to]| (from..=to).contains(&code))
    })
}

struct Maker<'a, 'b> {
    queries: &'a Queries,
    space: &'b Space<'b>,
    weight: f32,
    literals: Literals<'a>,
}

impl Maker<'_, '_> {
    fn boxes(&mut self, condition: &Condition<Test>) -> Vec<Cuboid> {
        match condition {
            Condition::Test(test) => self.of_test(test),
            Condition::Any(parts) => {
                merged(parts.iter().flat_map(|part| self.boxes(part)).collect())
            }
            Condition::All(parts) => parts.iter().fold(vec![Cuboid::ALL], |all, part| {
                let own = self.boxes(part);
                merged(
                    all.iter()
                        .flat_map(|one| own.iter().filter_map(|other| one.intersection(other)))
                        .collect(),
                )
            }),
        }
    }

    fn of_test(&mut self, test: &Test) -> Vec<Cuboid> {
        let Some(axis) = self.queries.stand_ins[test.axis] else { return vec![Cuboid::ALL] };
        if test.passes_null {
            return vec![Cuboid { nulls: 1 << axis, ..Cuboid::ALL }];
        }
        let bounds = &self.queries.bounds[test.axis];
        let neighbours = test.ranges.chunks(test.ranges.len().div_ceil(MOST_BOXES));
        let of_ranges = |ranges: &[[Code; 2]]| {
            let ends = [ranges[0][0] - 1, ranges[ranges.len() - 1][1]];
            let mut cuboid = Cuboid::ALL;
            let mut sides = [-OPEN, OPEN];
            for (side, value) in ends.map(|code| bounds.get(code as usize)).into_iter().enumerate()
            {
                let Some(value) = value else { continue };
                let run = self.space.axes[axis].runs_below(value) as u32;
                *self.literals.0[axis].entry(run).or_default().entry(value).or_default() +=
                    self.weight;
                sides[side] = run as f32 - 0.5;
                cuboid.numbers[axis][side] = match *value {
                    Value::Integer(whole) => whole as f64 - 0.5,
                    Value::Float(float) => float,
                    Value::Bytes(_) => sides[side].into(),
                };
            }
            [cuboid.low[axis], cuboid.high[axis]] = sides;
            cuboid
        };
        neighbours.map(of_ranges).collect()
    }
}

fn merged(boxes: Vec<Cuboid>) -> Vec<Cuboid> {
    let neighbours = boxes.chunks(boxes.len().div_ceil(MOST_BOXES).max(1));
    neighbours.map(|some| some.iter().fold(some[0], Cuboid::hull)).collect()
}
