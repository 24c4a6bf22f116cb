//! Boxes, circles and sizes as people type them, after a flag or in a field of the playground.

use std::str::FromStr;

use curvefold::Shape;
use curvefold_base::{Result, usage};

/// The sides of `WxH` or `WxHxD`, if each is from 1 to `longest`.
pub fn sides(text: &str, longest: u64) -> Option<Vec<u64>> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=longest).contains(side));
    text.split(['x', 'X', '×']).map(side).collect()
}

/// The two sides of `WxH`.
pub fn rectangle(text: &str, longest: u64) -> Result<[u64; 2], String> {
    let size = sides(text, longest).and_then(|sides| sides.try_into().ok());
    size.ok_or_else(|| format!("give a width and a height from 1 to {longest}, as in 40x22"))
}

/// Parses `X,Y`.
pub fn vertex(text: &str) -> Result<[i64; 2], &'static str> {
    let parse = |(x, y): (&str, &str)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]);
    text.split_once(',').and_then(parse).ok_or("give X,Y as whole numbers of 64 bits, as in -2,3")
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

pub fn float_intervals(flag: &str, text: &str) -> Result<Vec<(f64, f64)>> {
    intervals(text).map_err(|refusal| usage!("{flag}: {refusal}"))
}

pub fn cell_intervals(text: &str) -> Result<Vec<(u64, u64)>> {
    float_intervals("--box", text)?;
    intervals(text).map_err(|_| {
        usage!("without --bounds, --box is in cells: whole numbers that are not negative. For other units, give the --bounds or the --scheme that made the keys")
    })
}

/// A box's least and greatest corner. The library refuses a backward box too, but cannot name the
/// flag that allows it.
pub fn corners<T: PartialOrd>(sides: Vec<(T, T)>, wrap: &[usize]) -> Result<(Vec<T>, Vec<T>)> {
    let backward = |axis: &usize| sides[*axis].0 > sides[*axis].1 && !wrap.contains(axis);
    match (0..sides.len()).find(backward) {
        Some(axis) => Err(usage!(
            "--box runs backwards on axis {axis}: give the lower end first, or add \
             --wrap {axis} if the ends of that axis meet, as longitude's do"
        )),
        None => Ok(sides.into_iter().unzip()),
    }
}

pub fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
}

/// Parses `X,Y,R`, with any number of axes. Gives that number too.
pub fn circle(text: &str) -> Result<(Shape, usize)> {
    match numbers(text).as_deref() {
        Some([center @ .., radius]) if !center.is_empty() => {
            Ok((Shape::circle(center, *radius).map_err(|error| usage!(error))?, center.len()))
        }
        _ => Err(usage!("--circle takes the centre and then the radius, as in 10,20,2.5")),
    }
}
