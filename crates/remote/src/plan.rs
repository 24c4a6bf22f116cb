//! Turns the ranges that readers will need into requests, in the order in which they will be needed.

use std::ops::Range;

/// Fetching this many needless bytes costs less than another request.
const GAP: u64 = 32 << 10;
pub const LEAST_REQUEST: u64 = 64 << 10;
const LARGEST_REQUEST: u64 = 8 << 20;

/// Several requests are to be under way within the `ahead` bytes that a reader may be ahead by.
pub fn request_bytes(ahead: u64) -> u64 {
    (ahead / 4).clamp(LEAST_REQUEST, LARGEST_REQUEST)
}

pub fn bytes_in(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

/// Each part is an object and some of its ranges that are read side by side, as a row group's
/// column chunks are. The parts are read one after another.
pub fn requests<T: Clone + PartialEq>(
    parts: impl IntoIterator<Item = (T, Vec<Range<u64>>)>,
    ahead: u64,
) -> Vec<(T, Range<u64>)> {
    let (mut requests, largest) = (Vec::<(T, Range<u64>)>::new(), request_bytes(ahead));
    for (object, ranges) in parts {
        // A reader's share of the cache is three times `ahead`, and holds this part and the next.
        let fits = bytes_in(&ranges) <= ahead / 2 * 3;
        // Of a larger part, memory holds only a piece of each range at a time.
        let step = match fits {
            true => largest,
            false => (ahead / ranges.len() as u64).clamp(LEAST_REQUEST / 4, largest),
        };
        let mut pieces = Vec::new();
        for Range { start, end } in ranges {
            for from in (start..end).step_by(step as usize) {
                let progress = if fits { 0 } else { 1024 * (from - start) / (end - start) };
                pieces.push((progress, from..end.min(from + step)));
            }
        }
        pieces.sort_unstable_by_key(|(progress, piece)| (*progress, piece.start));
        for (_, piece) in pieces {
            match requests.last_mut() {
                Some((same, last))
                    if *same == object
                        && (last.end..=last.end + GAP).contains(&piece.start)
                        && piece.end - last.start <= step =>
                {
                    last.end = piece.end;
                }
                _ => requests.push((object.clone(), piece)),
            }
        }
    }
    requests
}

/// For each request of tasks that have these `counts` of them, the one that its reader is likely to
/// make next, or one past the last. At the end of a task, the other readers have the next ones.
pub fn successors(counts: impl Iterator<Item = usize>, readers: usize) -> Vec<usize> {
    let (mut nexts, mut starts) = (Vec::new(), Vec::new());
    for count in counts.filter(|&count| count > 0) {
        starts.push(nexts.len());
        nexts.extend(nexts.len() + 1..=nexts.len() + count);
    }
    for (task, &end) in starts.iter().skip(1).enumerate() {
        nexts[end - 1] = starts.get(task + readers).copied().unwrap_or(nexts.len());
    }
    nexts
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    #[test]
    fn near_ranges_are_merged_within_an_object() {
        let parts = [
            ('a', vec![10..20, 0..10]),
            ('a', vec![30..40, MIB..2 * MIB]),
            ('b', vec![0..1, 2..3]),
        ];
        assert_eq!(requests(parts, 64 * MIB), [('a', 0..40), ('a', MIB..2 * MIB), ('b', 0..3)]);
    }

    #[test]
    fn a_reader_goes_on_to_the_task_after_those_of_the_others() {
        let counts = [2, 0, 3, 1, 2];
        assert_eq!(successors(counts.into_iter(), 1), [1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(successors(counts.into_iter(), 2), [1, 5, 3, 4, 6, 8, 7, 8]);
        assert_eq!(successors(counts.into_iter(), 9), [1, 8, 3, 4, 8, 8, 7, 8]);
    }

    #[test]
    fn the_ranges_of_a_large_part_advance_together() {
        let planned = requests([((), vec![0..6 * MIB, 8 * MIB..10 * MIB])], 4 * MIB);
        let starts = Vec::from_iter(planned.iter().map(|(_, range)| range.start / MIB));
        assert_eq!(starts, [0, 8, 1, 2, 3, 9, 4, 5]);
        assert!(planned.iter().all(|(_, range)| range.end - range.start == MIB));
    }
}
