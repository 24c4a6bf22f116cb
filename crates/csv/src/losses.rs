//! What a field would lose by becoming a number.

use std::net::Ipv4Addr;

pub(crate) fn is_zero_padded(number: &[u8]) -> bool {
    let start = number.iter().position(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    matches!(number[start.unwrap_or(0)..], [b'0', b'0'..=b'9', ..])
}

/// As in `+4712345678`, whose sign is part of its meaning.
pub(crate) fn is_phone_number(number: &[u8]) -> bool {
    matches!(number, [b'+', digits @ ..] if (8..=15).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit))
}

/// As in `192.168.100.200`, whose points could also group thousands.
pub(crate) fn is_ip_address(number: &[u8]) -> bool {
    str::from_utf8(number).is_ok_and(|text| text.parse::<Ipv4Addr>().is_ok())
}

/// Whether `value`, which `number` reads as, cannot be printed with the same digits again.
pub(crate) fn float_loses_digits(number: &[u8], value: f64) -> bool {
    // 15 digits always survive. Programs print floats with up to 17, too often to check each one,
    // so those are checked only where the last digits could be cents.
    let trusted = match value.abs() {
        _ if !value.is_normal() => 0,
        ..1e12 => 17,
        _ => 15,
    };
    // Counting all digits is quick, and mostly settles it.
    let is_short = || number.iter().filter(|byte| byte.is_ascii_digit()).count() <= trusted;
    if number.len() <= trusted || is_short() || digits(number).count() <= trusted {
        return false;
    }
    let written: Vec<_> = digits(number).collect();
    let length = written.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1);
    let is_same =
        |printed: String| digits(printed.as_bytes()).eq(written[..length].iter().copied());
    // No float has more digits than this.
    let decimals = length.saturating_sub(1).min(767);
    !is_same(format!("{value:e}")) && !is_same(format!("{value:.decimals$e}"))
}

/// The digits before any exponent, from the first that is not 0.
fn digits(number: &[u8]) -> impl Iterator<Item = u8> {
    let mantissa = number.iter().copied().take_while(|byte| !matches!(byte, b'e' | b'E'));
    mantissa.filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loses(text: &str) -> bool {
        float_loses_digits(text.as_bytes(), text.parse().unwrap())
    }

    #[test]
    fn floats_as_programs_print_them_lose_nothing() {
        for value in [0.0, 0.1, -1.0 / 3.0, 1e23, 2e15 / 3.0, f64::MAX, f64::INFINITY] {
            for text in [format!("{value:?}"), format!("{value:.18e}"), format!("{value:.20}")] {
                assert!(!loses(&text), "{text}");
            }
        }
        assert!(!loses("0.100000000000000000000") && !loses("5e-324"));
    }

    #[test]
    fn digits_that_no_float_has_are_lost() {
        for text in [
            "12345678901234567.89",
            "99999999999999.99",
            "0.1234567890123456789",
            "1E400",
            "-1e-400",
        ] {
            assert!(loses(text), "{text}");
        }
    }
}
