//! Counting the squares of dragons, beside a step-by-step walk over a bitmap.

use std::hint::black_box;
use std::time::Instant;

use curvefold::dragon::{Dragon, count_squares};
use curvefold_bench::race;

const GENERATION: u32 = 30;

/// Sets a bit at every vertex, then counts a word at a time. It is given its box for free.
fn count_by_walking(dragon: Dragon) -> u64 {
    let [[left, top], [right, bottom]] = dragon.bounding_box();
    let pitch = (right - left) as usize / 64 + 2;
    let mut bitmap = vec![0u64; pitch * (bottom - top + 1) as usize];
    let (mut x, mut y) = (-left, -top);
    for step in 0..=dragon.steps() {
        bitmap[y as usize * pitch + x as usize / 64] |= 1 << (x % 64);
        let heading = (step ^ step >> 1).count_ones() as usize % 4;
        (x, y) = (x + [1, 0, -1, 0][heading], y + [0, -1, 0, 1][heading]);
    }
    let sides = |word: usize| bitmap[word] & bitmap[word + pitch];
    let squares = |word| sides(word) & (sides(word) >> 1 | sides(word + 1) << 63);
    (0..bitmap.len() - pitch - 1).map(|word| u64::from(squares(word).count_ones())).sum()
}

/// The most memory that the process has held so far, where Linux tells.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.unwrap_or("unknown").trim().to_owned()
}

fn main() {
    let dragon = |start, direction, generation| Dragon::new(generation, start, direction).unwrap();
    let single = [dragon([0, 0], 0, GENERATION)];
    let overlapping = [([0, 0], 0), ([1001, -700], 0), ([-3000, 45], 1), ([77, 5000], 3)]
        .map(|(start, direction)| dragon(start, direction, GENERATION - 2));
    let count = |dragons: &[Dragon]| black_box(count_squares(black_box(dragons)).unwrap());

    let times = race(&mut [&mut || _ = count(&single), &mut || _ = count(&overlapping)]);
    println!("generation {GENERATION}: {:.1} ms", times[0] * 1e3);
    println!("four that overlap, as many steps: {:.2}× that time", times[1] / times[0]);
    println!("peak memory: {}", peak_memory());

    let start = Instant::now();
    let walked = count_by_walking(black_box(single[0]));
    let time = start.elapsed().as_secs_f64();
    assert_eq!(walked, count(&single));
    println!("a walk over a bitmap: {time:.2} s, {:.0}× our time", time / times[0]);
    println!("peak memory with the walk: {}", peak_memory());
}
