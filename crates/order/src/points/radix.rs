//! A parallel radix sort of words, from their highest bits down.
//!
//! Each word goes to memory and back once. A **chunk** of words is made and dealt into buckets within
//! the cache. Each bucket then collects its pieces from all chunks, and is sorted within the cache too.

use curvefold_base::Result;
use rayon::prelude::*;

const CHUNK: usize = 1 << 16;
const BUCKET_BITS: u32 = 9;
const MAX_DIGIT_BITS: u32 = 14;
/// Up to this many words, moving each back to its place is quickest.
const FEW: usize = 24;

/// Sorts `count` words. `make` writes those from a given index on. `finish` gets each stretch as soon
/// as it is sorted, and words with the same first nine bits are in one stretch.
pub(super) fn sorted(
    count: usize,
    make: impl Fn(usize, &mut [u64]) -> Result<()> + Sync,
    finish: impl Fn(&mut [u64]) -> Result<()> + Sync,
) -> Result<Vec<u64>> {
    let mut dealt = vec![0; count];
    let deal_chunk = |made: &mut Vec<u64>, (index, chunk): (usize, &mut [u64])| {
        made.resize(chunk.len(), 0);
        make(index * CHUNK, made)?;
        Ok(deal(made, chunk, u64::BITS - BUCKET_BITS, BUCKET_BITS))
    };
    let chunks = dealt.par_chunks_mut(CHUNK).enumerate().map_init(Vec::new, deal_chunk);
    let ends = chunks.collect::<Result<Vec<_>>>()?;
    let pieces = |bucket: usize| {
        let start =
            move |ends: &[u32]| bucket.checked_sub(1).map_or(0, |before| ends[before]) as usize;
        dealt
            .chunks(CHUNK)
            .zip(&ends)
            .map(move |(chunk, ends)| &chunk[start(ends)..ends[bucket] as usize])
    };

    let mut words = vec![0; count];
    let mut rest = &mut words[..];
    let take = |bucket| rest.split_off_mut(..pieces(bucket).map(<[_]>::len).sum());
    let buckets = Vec::from_iter((0..1 << BUCKET_BITS).filter_map(take));
    let sort_bucket = |collected: &mut Vec<u64>, (bucket, words): (usize, &mut [u64])| {
        collected.clear();
        pieces(bucket).for_each(|piece| collected.extend_from_slice(piece));
        sort_into(collected, words);
        finish(words)
    };
    buckets.into_par_iter().enumerate().try_for_each_init(Vec::new, sort_bucket)?;
    Ok(words)
}

/// Copies words in the order of a digit, and gives where each digit's words end.
fn deal(from: &[u64], to: &mut [u64], shift: u32, bits: u32) -> Vec<u32> {
    let mut next = vec![0u32; 1 << bits];
    let (mask, mut total) = (next.len() - 1, 0);
    from.iter().for_each(|word| next[(word >> shift) as usize & mask] += 1);
    for count in &mut next {
        (*count, total) = (total, total + *count);
    }
    for &word in from {
        let place = &mut next[(word >> shift) as usize & mask];
        to[*place as usize] = word;
        *place += 1;
    }
    next
}

/// `from` is left in any order.
fn sort_into(from: &mut [u64], to: &mut [u64]) {
    let differing = from.iter().fold(0, |bits, word| bits | (word ^ from[0]));
    let Some(highest) = differing.checked_ilog2() else { return to.copy_from_slice(from) };
    let bits = (from.len().ilog2() + 1).min(MAX_DIGIT_BITS).min(highest + 1);
    let mut start = 0;
    for end in deal(from, to, highest + 1 - bits, bits) {
        let digit = start..end as usize;
        start = digit.end;
        if digit.len() > FEW {
            from[digit.clone()].copy_from_slice(&to[digit.clone()]);
            sort_into(&mut from[digit.clone()], &mut to[digit]);
        }
    }
    // No word is now more than a few places from its own.
    for index in 1..to.len() {
        let (word, mut place) = (to[index], index);
        while place > 0 && to[place - 1] > word {
            to[place] = to[place - 1];
            place -= 1;
        }
        to[place] = word;
    }
}
