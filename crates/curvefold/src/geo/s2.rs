//! S2 cell ids and tokens.
//!
//! From the top, an id has three bits for the face of the cube, two bits of Hilbert key for each
//! level, a 1, and zeros. A token is the id in hexadecimal without its trailing zeros.

use alloc::format;
use alloc::string::String;

use super::text::Digits;
use crate::error::Error;

pub(super) const MAX_LEVEL: u32 = 30;
pub(super) const FACE_SHIFT: u32 = 2 * MAX_LEVEL + 1;

static HEX: Digits = Digits::new(b"0123456789abcdef");

/// The level of a valid id.
#[inline]
pub(super) fn level(id: u64) -> Result<u32, Error> {
    let zeros = id.trailing_zeros();
    let fault = if id >> FACE_SHIFT > 5 {
        "its face, the top three bits, is above 5"
    } else if zeros > 2 * MAX_LEVEL || zeros % 2 == 1 {
        "it must end in an even number of zero bits, at most 60"
    } else {
        return Ok(MAX_LEVEL - zeros / 2);
    };
    let message = format!("{id} ({id:#018x}) is no S2 cell id: {fault}");
    Err(Error::out_of_range(message))
}

pub(super) fn write_token(id: u64, text: &mut String) {
    let dropped = id.trailing_zeros() / 4;
    HEX.write(id >> (4 * dropped), 16 - dropped, text);
}

pub(super) fn parse_token(token: &str) -> Option<u64> {
    HEX.parse(token, 16)?.checked_shl(4 * (16 - token.len() as u32))
}
