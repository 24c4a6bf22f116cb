//! Reads keys of over 64 bits: big-endian bytes in a typed column, and decimal digits in text.

use curvefold_csv::number::{Fault, bare};
use num_bigint::BigUint;

/// The number in a field that has too many digits for a `u128` to be sure to hold it. `width` only
/// bounds the work.
pub fn parse_long(field: &[u8], width: usize) -> Option<Result<Vec<u8>, Fault>> {
    let digits = bare(field);
    let digits = digits.strip_prefix(b"+").unwrap_or(digits);
    let digits = digits.strip_suffix(b".0").unwrap_or(digits);
    if digits.len() <= u128::MAX.ilog10() as usize || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = &digits[digits[..digits.len() - 1].iter().take_while(|&&d| d == b'0').count()..];
    // Parsing takes quadratic time, and a byte never needs more than three digits.
    let number = (digits.len() <= 3 * width).then(|| BigUint::parse_bytes(digits, 10)).flatten();
    Some(number.map(|key| key.to_bytes_be()).ok_or(Fault::TooLarge))
}

/// Writes the same number in as many bytes as `to` has.
pub fn resize(key: &[u8], to: &mut [u8]) -> Result<(), Fault> {
    let key = &key[key.iter().take_while(|&&byte| byte == 0).count()..];
    let (zeros, rest) = to.split_at_mut(to.len().checked_sub(key.len()).ok_or(Fault::TooLarge)?);
    zeros.fill(0);
    rest.copy_from_slice(key);
    Ok(())
}
