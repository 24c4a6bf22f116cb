//! Binary search for many values at once.

use std::hint::select_unpredictable;

const LANES: usize = 8;

/// For each value, the number of leading items of `sorted` that `precede` it, passed to `found`
/// with the value's position. Several searches step together, so that one's wait for a load is
/// another's work.
pub fn each<T: Copy>(
    sorted: &[T],
    values: &[T],
    precedes: impl Fn(T, T) -> bool,
    mut found: impl FnMut(usize, usize),
) {
    let (blocks, _) = if sorted.is_empty() { &[] } else { values }.as_chunks::<LANES>();
    for (number, block) in blocks.iter().enumerate() {
        let (mut lows, mut width) = ([0; LANES], sorted.len());
        while width > 1 {
            let half = width / 2;
            for (low, &value) in lows.iter_mut().zip(block) {
                let middle = *low + half;
                *low = select_unpredictable(precedes(sorted[middle], value), middle, *low);
            }
            width -= half;
        }
        for (lane, (low, &value)) in lows.into_iter().zip(block).enumerate() {
            found(number * LANES + lane, low + usize::from(precedes(sorted[low], value)));
        }
    }
    for (position, &value) in values.iter().enumerate().skip(blocks.len() * LANES) {
        found(position, sorted.partition_point(|&item| precedes(item, value)));
    }
}
