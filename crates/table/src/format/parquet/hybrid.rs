//! Parquet's hybrid encoding of small numbers, in runs that either repeat one or pack several.

/// Numbers are judged in blocks of this many, so a shorter repetition is packed.
const BLOCK: usize = 24;
/// A packed run's header is one byte, which counts its groups of 8.
const MOST_PACKED: usize = 63 * 8;

/// The bits that the numbers below `count` need. Some readers want at least one.
pub fn bits_for(count: usize) -> u32 {
    count.saturating_sub(1).max(1).ilog2() + 1
}

pub fn encode(mut numbers: &[u32], bits: u32, out: &mut Vec<u8>) {
    let repeats = |block: &[u32], first: u32| block.iter().fold(0, |any, n| any | n ^ first) == 0;
    while let Some(&first) = numbers.first() {
        let blocks = numbers.chunks(BLOCK);
        let mut length = blocks.take_while(|block| repeats(block, first)).map(<[_]>::len).sum();
        if length > 0 {
            repeat(first, length, bits, out);
        } else {
            let blocks = numbers[..numbers.len().min(MOST_PACKED)].chunks(BLOCK);
            let varies =
                |block: &&[u32]| block[0] != block[block.len() / 2] || !repeats(block, block[0]);
            length = blocks.take_while(varies).map(<[_]>::len).sum();
            match bits {
                ..=7 => pack::<8>(&numbers[..length], bits, out),
                8..=14 => pack::<4>(&numbers[..length], bits, out),
                15..=28 => pack::<2>(&numbers[..length], bits, out),
                _ => pack::<1>(&numbers[..length], bits, out),
            }
        }
        numbers = &numbers[length..];
    }
}

pub fn repeat(number: u32, count: usize, bits: u32, out: &mut Vec<u8>) {
    let mut header = count << 1;
    while header >= 0x80 {
        out.push(header as u8 | 0x80);
        header >>= 7;
    }
    out.push(header as u8);
    out.extend(&number.to_le_bytes()[..bits.div_ceil(8) as usize]);
}

/// Takes `STEP` numbers at a time, which must fit in a word beside the 7 bits that may be pending.
/// Only the last run can be short of a multiple of 8, and zeros fill it up.
fn pack<const STEP: usize>(numbers: &[u32], bits: u32, out: &mut Vec<u8>) {
    let groups = numbers.len().div_ceil(8);
    out.push((groups << 1 | 1) as u8);
    let (mut at, end) = (out.len(), out.len() + groups * bits as usize);
    out.resize(end + size_of::<u64>(), 0);
    let (whole, rest) = numbers.as_chunks::<STEP>();
    let last = (!rest.is_empty()).then(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&0)));
    let (bytes, mut pending, mut filled) = (&mut out[..], 0u64, 0);
    whole.iter().chain(&last).for_each(|step| {
        pending |= step.iter().rev().fold(0, |high, &n| high << bits | u64::from(n)) << filled;
        filled += STEP as u32 * bits;
        bytes[at..][..8].copy_from_slice(&pending.to_le_bytes());
        (at, pending, filled) = (at + filled as usize / 8, pending >> (filled & !7), filled % 8);
    });
    out.truncate(end);
}
