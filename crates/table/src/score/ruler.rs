//! Spreads the sampled values of one axis along a side of a plot.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_cast::display::array_value_to_string;
use arrow_schema::DataType;
use curvefold_order::ranks::{Rank, RankedAxis, Run};
use curvefold_picture::chart::Side;

/// So few values are shown as bands, in which the rows spread out.
const FEW_VALUES: usize = 32;
/// The share of the rows at either end that may be left outside, if they are far outside.
const OUTLIERS: f64 = 0.005;
/// If the middle half of the rows would get less of the side than this, values go by rank.
const CROWDED: f64 = 0.1;
const TICKS: usize = 5;
const LABEL_CHARACTERS: usize = 20;

pub struct Ruler<'a> {
    runs: &'a [Run],
    /// For each run, where it starts and ends. An outlier is beyond 0 or 1.
    bands: Vec<[f64; 2]>,
    pub side: Side,
}

impl<'a> Ruler<'a> {
    pub fn new(name: String, axis: &'a RankedAxis) -> Self {
        let linear = numbers(axis).and_then(|numbers| Some((window(&numbers, axis)?, numbers)));
        let bands: Vec<_> = match &linear {
            Some(([low, high], numbers)) => {
                numbers.iter().map(|number| [(number - low) / (high - low); 2]).collect()
            }
            None => axis.runs.iter().map(|run| axis.shares(run)).collect(),
        };
        let ticks = match linear {
            Some((window, _)) if axis.array.data_type().is_numeric() => round_ticks(window),
            _ => sampled_ticks(axis, &bands),
        };
        Self { runs: &axis.runs, bands, side: Side { name, by_rank: linear.is_none(), ticks } }
    }

    /// Where the values of a rank start and end. A rank past the sample's is at that edge.
    pub fn band(&self, rank: Rank) -> [f64; 2] {
        match self.runs.binary_search_by_key(&rank, |run| run.rank) {
            Ok(run) => self.bands[run],
            Err(0) => [0.0; 2],
            Err(_) => [1.0; 2],
        }
    }
}

/// The value of each run, if they are many and floats tell most of them apart.
fn numbers(axis: &RankedAxis) -> Option<Vec<f64>> {
    let floats = match axis.array.data_type() {
        _ if axis.runs.len() <= FEW_VALUES => return None,
        kind if kind.is_numeric() => cast(&axis.array, &DataType::Float64),
        kind if kind.is_temporal() => {
            cast(&axis.array, &DataType::Int64).and_then(|n| cast(&n, &DataType::Float64))
        }
        _ => return None,
    };
    let floats = floats.ok()?;
    let floats = floats.as_primitive::<Float64Type>();
    let numbers = Vec::from_iter(axis.runs.iter().map(|run| floats.value(run.row)));
    (2 * numbers.chunk_by(f64::eq).count() > numbers.len()).then_some(numbers)
}

/// The values at the two edges, or `None` if spacing by size would crowd the rows.
fn window(numbers: &[f64], axis: &RankedAxis) -> Option<[f64; 2]> {
    let quantile = |share| numbers[axis.runs.partition_point(|run| axis.shares(run)[1] < share)];
    let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(quantile);
    let reach = (high - low) / 8.0;
    let mut near = numbers.iter().filter(|number| (low - reach..=high + reach).contains(number));
    let (first, last) = (near.next()?, near.next_back()?);
    let margin = (last - first) / 50.0;
    let window = [first - margin, last + margin];
    let is_spread = quantile(0.75) - quantile(0.25) >= CROWDED * (high - low);
    (is_spread && (window[1] - window[0]).is_normal()).then_some(window)
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn round_ticks([low, high]: [f64; 2]) -> Vec<(f64, String)> {
    let least = (high - low) / (1.5 * TICKS as f64);
    let exponent = least.log10().floor() as i32;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powi(exponent));
    let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
    let values = (0..2 * TICKS).map(|tick| ((low / step).ceil() + tick as f64) * step);
    let values = values.take_while(|&value| value <= high);
    values.map(|value| ((value - low) / (high - low), rounded(value, exponent))).collect()
}

/// The number, to a multiple of ten to this power.
fn rounded(number: f64, exponent: i32) -> String {
    let digits = (number.abs().log10().floor() - f64::from(exponent)).clamp(0.0, 16.0) as usize;
    let number: f64 = format!("{number:.digits$e}").parse().unwrap_or(number);
    match number.abs() {
        0.0 => "0".into(),
        1e-5..1e16 => number.to_string(),
        _ => format!("{number:e}"),
    }
}

/// Values of the sample, about evenly spaced.
fn sampled_ticks(axis: &RankedAxis, bands: &[[f64; 2]]) -> Vec<(f64, String)> {
    let at = |tick| bands.partition_point(|band| band[1] < (tick as f64 + 0.5) / TICKS as f64);
    let mut runs: Vec<_> = match bands.len() {
        few @ ..=12 => (0..few).collect(),
        many => (0..TICKS).map(|tick| at(tick).min(many - 1)).collect(),
    };
    runs.dedup();
    let labels = runs.iter().map(|&run| text(&axis.array, axis.runs[run].row)).collect();
    let places = runs.iter().map(|&run| bands[run][0].midpoint(bands[run][1]));
    places.zip(shortened(labels, axis.array.data_type())).collect()
}

fn text(values: &ArrayRef, row: usize) -> String {
    let bytes = values.as_binary_opt::<i64>().map(|values| values.value(row));
    // Text may have been cut in the middle of its last character.
    let is_text = |bytes: &&[u8]| str::from_utf8(bytes).err().and_then(|e| e.error_len()).is_none();
    if let Some(text) = bytes.filter(is_text) {
        return String::from_utf8_lossy(text).into();
    }
    array_value_to_string(values, row).unwrap_or_default()
}

/// Leaves out what is not needed to tell the labels apart.
fn shortened(labels: Vec<String>, kind: &DataType) -> Vec<String> {
    let each = |shorten: &dyn Fn(&str) -> String| Vec::from_iter(labels.iter().map(|l| shorten(l)));
    let differ = |labels: &Vec<String>| labels.windows(2).all(|pair| pair[0] != pair[1]);
    let float = |label: &str, digits: i32| match label.parse::<f64>() {
        Ok(number) if number.is_normal() => {
            rounded(number, number.abs().log10().floor() as i32 - digits)
        }
        Ok(0.0) => "0".into(),
        _ => label.into(),
    };
    let shorter = match kind {
        DataType::Float64 => vec![each(&|label| float(label, 2)), each(&|label| float(label, 6))],
        DataType::Timestamp(..) | DataType::Date64 => Vec::from(
            [10, 16, 19].map(|end| each(&|label| format!("{label:.end$}").replace('T', " "))),
        ),
        _ => Vec::new(),
    };
    let labels = shorter.into_iter().find(differ).unwrap_or(labels);
    if labels.iter().all(|label| label.chars().count() <= LABEL_CHARACTERS) {
        return labels;
    }
    let pairs = labels[0].chars().zip(labels[labels.len() - 1].chars());
    let shared = pairs.take_while(|(first, last)| first == last).count();
    let skipped = if labels.len() > 1 && shared > LABEL_CHARACTERS / 2 { shared - 2 } else { 0 };
    let excerpt = |label: &String| {
        let mut rest = label.chars().skip(skipped);
        let kept = String::from_iter(rest.by_ref().take(LABEL_CHARACTERS - 2));
        let mark = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{kept}{}", mark(skipped > 0), mark(rest.next().is_some()))
    };
    labels.iter().map(excerpt).collect()
}
