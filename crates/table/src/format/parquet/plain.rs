//! Numbers and short strings as Parquet stores them.

use std::hash::{Hash, Hasher};

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_buffer::{Buffer, OffsetBuffer, ScalarBuffer};
use curvefold_order::leading_word_in;

use crate::bytes::{SLACK, append};

/// It compares as statistics do.
pub trait Value: Copy + PartialOrd {
    /// Equal just if the values have the same bytes.
    type Identity: Hash + Eq;

    fn identity(self) -> Self::Identity;
    fn write_plain(self, out: &mut Vec<u8>);
    /// As statistics and bloom filters take it.
    fn bytes(self) -> impl AsRef<[u8]>;

    /// What statistics say for this least and greatest value.
    fn widened(bounds: [Self; 2]) -> [Self; 2] {
        bounds
    }
}

/// An array's values. It has no nulls.
pub trait Values: Sized {
    type Value<'a>: Value
    where
        Self: 'a;

    fn of(array: &ArrayRef) -> Self;
    fn iter(&self) -> impl ExactSizeIterator<Item = Self::Value<'_>>;
    /// Appends them all, and gives the least and the greatest.
    fn write_plain(&self, out: &mut Vec<u8>) -> Option<[Self::Value<'_>; 2]>;
    fn string_bytes(&self) -> Option<i64>;
}

#[inline(always)]
pub fn union<T: Value>([min, max]: [T; 2], [low, high]: [T; 2]) -> [T; 2] {
    [if low < min { low } else { min }, if high > max { high } else { max }]
}

macro_rules! numbers {
    ($($number:ty => $bits:ty),+) => {$(
        impl Value for $number {
            type Identity = $bits;

            fn identity(self) -> $bits {
                <$bits>::from_ne_bytes(self.to_ne_bytes())
            }

            fn write_plain(self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn bytes(self) -> impl AsRef<[u8]> {
                self.to_le_bytes()
            }

            /// A float's zero stands for both, so it is negative as a minimum and not as a maximum.
            fn widened([min, max]: [Self; 2]) -> [Self; 2] {
                let zero = Self::default();
                [if min == zero { -0.0 as Self } else { min }, if max == zero { zero } else { max }]
            }
        }

        impl Values for ScalarBuffer<$number> {
            type Value<'a> = $number;

            fn of(array: &ArrayRef) -> Self {
                let data = array.to_data();
                Self::new(data.buffers()[0].clone(), data.offset(), data.len())
            }

            fn iter(&self) -> impl ExactSizeIterator<Item = $number> {
                self[..].iter().copied()
            }

            fn write_plain(&self, out: &mut Vec<u8>) -> Option<[$number; 2]> {
                match cfg!(target_endian = "little") {
                    true => out.extend_from_slice(self.inner()),
                    false => Values::iter(self).for_each(|value| value.write_plain(out)),
                }
                bounds(self)
            }

            fn string_bytes(&self) -> Option<i64> {
                None
            }
        }
    )+};
}

numbers!(i32 => u32, u32 => u32, f32 => u32, i64 => u64, u64 => u64, f64 => u64);

/// In several lanes, so that no comparison waits for the one before.
fn bounds<T: Value>(values: &[T]) -> Option<[T; 2]> {
    const LANES: usize = 4;
    let (mut lanes, (blocks, rest)) = ([[*values.first()?; 2]; LANES], values.as_chunks::<LANES>());
    for block in blocks {
        for (lane, &value) in lanes.iter_mut().zip(block) {
            *lane = union(*lane, [value; 2]);
        }
    }
    lanes.into_iter().chain(rest.iter().map(|&value| [value; 2])).reduce(union)
}

pub struct Strings {
    pub offsets: OffsetBuffer<i64>,
    bytes: Buffer,
}

/// Its first eight bytes, as a number, settle most comparisons.
#[derive(Clone, Copy, Eq)]
pub struct Text<'a> {
    word: u64,
    bytes: &'a [u8],
}

impl Strings {
    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

impl Values for Strings {
    type Value<'a> = Text<'a>;

    fn of(array: &ArrayRef) -> Self {
        let (offsets, bytes) = match array.as_string_opt::<i64>() {
            Some(text) => (text.offsets(), text.values()),
            None => (array.as_binary().offsets(), array.as_binary::<i64>().values()),
        };
        Self { offsets: offsets.clone(), bytes: bytes.clone() }
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = Text<'_>> {
        let all = &self.bytes[..];
        self.offsets.windows(2).map(|edges| {
            let (bytes, length) = (&all[edges[0] as usize..], (edges[1] - edges[0]) as usize);
            Text { word: leading_word_in(bytes, length), bytes: &bytes[..length] }
        })
    }

    fn write_plain(&self, out: &mut Vec<u8>) -> Option<[Text<'_>; 2]> {
        let (mut bounds, mut page) = ([self.iter().next()?; 2], std::mem::take(out));
        page.reserve(4 * self.offsets.len() + self.string_bytes()? as usize + SLACK);
        for (text, &start) in self.iter().zip(self.offsets.iter()) {
            page.extend_from_slice(&(text.bytes.len() as u32).to_le_bytes());
            append(&mut page, &self.bytes[start as usize..], text.bytes.len());
            if text.word <= bounds[0].word || text.word >= bounds[1].word {
                bounds = union(bounds, [text; 2]);
            }
        }
        *out = page;
        Some(bounds)
    }

    fn string_bytes(&self) -> Option<i64> {
        Some(self.offsets[self.offsets.len() - 1] - self.offsets[0])
    }
}

impl Value for Text<'_> {
    type Identity = Self;

    fn identity(self) -> Self {
        self
    }

    fn write_plain(self, out: &mut Vec<u8>) {
        out.extend((self.bytes.len() as u32).to_le_bytes());
        out.extend(self.bytes);
    }

    fn bytes(self) -> impl AsRef<[u8]> {
        self.bytes
    }
}

impl Text<'_> {
    /// The last eight bytes if there are more than the word has, and else the word.
    #[inline(always)]
    fn last_word(&self) -> u64 {
        self.bytes.last_chunk().map_or(self.word, |&word| u64::from_be_bytes(word))
    }

    /// What neither word has.
    #[inline(always)]
    fn middle(&self) -> Option<&[u8]> {
        (self.bytes.len() > 16).then(|| &self.bytes[8..self.bytes.len() - 8])
    }
}

impl PartialEq for Text<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.word, self.bytes.len(), self.last_word())
            == (other.word, other.bytes.len(), other.last_word())
            && self.middle() == other.middle()
    }
}

impl PartialOrd for Text<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.word.cmp(&other.word).then_with(|| self.bytes.cmp(other.bytes)))
    }
}

impl Hash for Text<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.word);
        state.write_u64(self.last_word());
        self.middle().inspect(|middle| state.write(middle));
    }
}
