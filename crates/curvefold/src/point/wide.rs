//! A wide curve's calls for one point: Skilling's steps on whole words, and the key a bit at a time.

use alloc::{format, vec, vec::Vec};

use super::any_shape::{narrow, turn, turn_back};
use crate::error::{Error, Role, check_length};
use crate::form::Rule;
use crate::number::{Coordinate, check_type, check_value, largest};
use crate::wide::WideCurve;

impl WideCurve {
    /// Writes the key of a point.
    ///
    /// # Errors
    ///
    /// If the point or the key has the wrong length, or a coordinate is negative or too large.
    pub fn encode(&self, point: &[impl Coordinate], key: &mut [u8]) -> Result<(), Error> {
        self.check_lengths(point.len(), key.len())?;
        let mut cell = Vec::with_capacity(point.len());
        for (axis, &coordinate) in point.iter().enumerate() {
            cell.push(check_value(coordinate, largest(self.bits()), Role::Axis(axis))? as u64);
        }
        match self.rule {
            Rule::Hilbert => {
                turn(&mut cell, self.bits());
                cell.reverse();
                interleave(&cell, self.bits(), key);
                from_gray_code(key);
            }
            Rule::Morton => interleave(&cell, self.bits(), key),
        }
        Ok(())
    }

    /// Writes the point that has this key.
    ///
    /// # Errors
    ///
    /// If the point or the key has the wrong length, the key is too large, or `C` cannot hold every
    /// coordinate of this curve.
    pub fn decode<C: Coordinate>(&self, key: &[u8], point: &mut [C]) -> Result<(), Error> {
        self.check_lengths(point.len(), key.len())?;
        check_type::<C>(self.bits())?;
        let (found, limit) = (8 * key.len() - key[0].leading_zeros() as usize, self.key_bits());
        if found > limit {
            let message =
                format!("the key has {found} bits, but this curve's have at most {limit}");
            return Err(Error::out_of_range(message));
        }
        let mut cell = vec![0; point.len()];
        match self.rule {
            Rule::Hilbert => {
                deinterleave(|byte| gray_code(key, byte), key.len(), self.bits(), &mut cell);
                cell.reverse();
                turn_back(&mut cell, self.bits());
            }
            Rule::Morton => deinterleave(|byte| key[byte], key.len(), self.bits(), &mut cell),
        }
        narrow(&cell, point);
        Ok(())
    }

    fn check_lengths(&self, coordinates: usize, key_bytes: usize) -> Result<(), Error> {
        check_length("coordinates", coordinates, self.axes())?;
        check_length("key bytes", key_bytes, self.key_bytes())
    }
}

/// Writes the Morton key.
fn interleave(cell: &[u64], bits: u32, key: &mut [u8]) {
    let (mut left, mut byte, last) = (cell.len() * bits as usize, 0, key.len() - 1);
    for level in (0..bits).rev() {
        for word in cell.iter().rev() {
            left -= 1;
            byte = byte << 1 | (word >> level & 1) as u8;
            key[last - left / 8] = byte;
        }
    }
}

/// Reads a Morton key of `length` bytes into a cell of zeros.
fn deinterleave(byte_at: impl Fn(usize) -> u8, length: usize, bits: u32, cell: &mut [u64]) {
    let (mut done, mut byte) = (0, 0);
    for level in 0..bits {
        for word in cell.iter_mut() {
            byte = if done % 8 == 0 { byte_at(length - 1 - done / 8) } else { byte >> 1 };
            *word |= u64::from(byte & 1) << level;
            done += 1;
        }
    }
}

/// One byte of a number's Gray code.
fn gray_code(number: &[u8], byte: usize) -> u8 {
    let above = byte.checked_sub(1).map_or(0, |before| number[before]);
    number[byte] ^ (above << 7 | number[byte] >> 1)
}

/// Makes each bit the XOR of itself and all above it.
fn from_gray_code(number: &mut [u8]) {
    let mut above = 0u8;
    for byte in number {
        let own = (0..3).fold(*byte, |sum, step| sum ^ sum >> (1 << step));
        *byte = own ^ (above & 1).wrapping_neg();
        above = *byte;
    }
}
