//! Reads keys of over 64 bits: big-endian bytes in a typed column, and decimal digits in text.

use curvefold_csv::number::{Fault, Notation, bare};
use num_bigint::BigUint;

/// A number of any length, or `None` for a null. `width` only bounds the work.
pub fn parse(field: &[u8], notation: Notation, width: usize) -> Result<Option<Vec<u8>>, Fault> {
    let digits = bare(field);
    let digits = digits.strip_prefix(b"+").unwrap_or(digits);
    let digits = digits.strip_suffix(b".0").unwrap_or(digits);
    if digits.len() <= u128::MAX.ilog10() as usize || !digits.iter().all(u8::is_ascii_digit) {
        return Ok(notation.whole(field)?.map(|key| key.to_be_bytes().into()));
    }
    let digits = &digits[digits[..digits.len() - 1].iter().take_while(|&&d| d == b'0').count()..];
    // Parsing takes quadratic time, and a byte never needs more than three digits.
    let number = (digits.len() <= 3 * width).then(|| BigUint::parse_bytes(digits, 10)).flatten();
    number.map(|key| Some(key.to_bytes_be())).ok_or(Fault::TooLarge)
}

/// The same number in `width` bytes.
pub fn resized(key: &[u8], width: usize) -> Result<Vec<u8>, Fault> {
    let key = &key[key.iter().take_while(|&&byte| byte == 0).count()..];
    let mut bytes = vec![0; width.checked_sub(key.len()).ok_or(Fault::TooLarge)?];
    bytes.extend(key);
    Ok(bytes)
}
