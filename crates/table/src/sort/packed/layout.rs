//! Where a packed row keeps each word.

use arrow_schema::{DataType, Fields};

use crate::bytes::SLACK;

/// How a column of a working type is packed. Each kind starts with a word that is 1 for a null.
pub enum Packing<'a> {
    /// A word, from this many bytes.
    Number(usize),
    /// A word that is 0 or 1.
    Boolean,
    /// A word for the length, and the bytes in the tail.
    String,
    /// Its members, each as a column.
    Struct(&'a Fields),
    /// As a string.
    Nested,
}

impl<'a> Packing<'a> {
    pub fn of(data_type: &'a DataType) -> Self {
        match (data_type, data_type.primitive_width()) {
            (_, Some(width @ ..=8)) => Self::Number(width),
            (DataType::Boolean, _) => Self::Boolean,
            (DataType::LargeUtf8 | DataType::LargeBinary, _) => Self::String,
            (DataType::Struct(members), _) => Self::Struct(members),
            _ => Self::Nested,
        }
    }
}

/// That of one chunk. The words are in the order of the columns, and the last is the key.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub(super) words: Vec<Word>,
    /// The words that are lengths.
    pub(super) lengths: Vec<usize>,
    /// Where the tail starts.
    pub(super) tail: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub offset: usize,
    /// The bits that the row holds.
    pub mask: u64,
    /// The other bits, which are the same in every row.
    pub shared: u64,
}

impl Layout {
    /// `words` has each word's value in some row, and the bits in which other rows differ from it.
    pub(super) fn new(words: impl Iterator<Item = (u64, u64)>, lengths: Vec<usize>) -> Self {
        let mut tail = 0;
        let place = |(example, differing): (u64, u64)| {
            let bytes = (u64::BITS - differing.leading_zeros()).div_ceil(8);
            let (offset, mask) = (tail, u64::MAX.unbounded_shr(u64::BITS - 8 * bytes));
            tail += bytes as usize;
            Word { offset, mask, shared: example & !mask }
        };
        Self { words: words.map(place).collect(), lengths, tail }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.lengths)
    }
}

impl Word {
    /// Eight bytes are read, which the [`SLACK`] after the last row allows.
    #[inline(always)]
    pub fn read(&self, row: &[u8]) -> u64 {
        const { assert!(SLACK >= 8) };
        let bytes = row[self.offset..].first_chunk().expect("rows are followed by slack");
        self.shared | u64::from_le_bytes(*bytes) & self.mask
    }
}
