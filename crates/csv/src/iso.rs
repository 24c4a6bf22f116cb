//! Shortcuts for dates and times as programs write them, which chrono is slow to read.
//! Each gives the value and the text after it, or `None` to leave the text to chrono.

use chrono::{NaiveDate, NaiveTime};

/// As in `2020-02-01`.
#[inline(always)]
pub(crate) fn date(text: &[u8]) -> Option<(NaiveDate, &[u8])> {
    let ([year, month, day], rest) = three_numbers(text, 4, b'-')?;
    Some((NaiveDate::from_ymd_opt(year as i32, month, day)?, rest))
}

/// As in `10:00:00` or `10:00:00.5`.
#[inline(always)]
pub(crate) fn time(text: &[u8]) -> Option<(NaiveTime, &[u8])> {
    let ([hour, minute, second], mut rest) = three_numbers(text, 2, b':')?;
    let mut nanoseconds = 0;
    if let [b'.', fraction @ ..] = rest {
        let length = fraction.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = (1..=9).contains(&length).then(|| &fraction[..length])?;
        (nanoseconds, rest) = (number(digits)? * 10u32.pow(9 - length as u32), &fraction[length..]);
    }
    Some((NaiveTime::from_hms_nano_opt(hour, minute, second, nanoseconds)?, rest))
}

/// The first has `width` digits, and the others two.
#[inline(always)]
fn three_numbers(text: &[u8], width: usize, mark: u8) -> Option<([u32; 3], &[u8])> {
    let (start, rest) = text.split_at_checked(width + 6)?;
    let (first, others) = start.split_at(width);
    (others[0] == mark && others[3] == mark).then_some(())?;
    Some(([number(first)?, number(&others[1..3])?, number(&others[4..])?], rest))
}

#[inline(always)]
fn number(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |number, &digit| Some(10 * number + char::from(digit).to_digit(10)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text with each character in turn cut off at, left out or replaced.
    fn damaged(text: &str) -> impl Iterator<Item = String> {
        let marks = ["", "0", "3", "6", "9", "-", ":", ".", " ", "é"];
        (0..text.len()).flat_map(move |i| {
            let replaced = marks.map(|mark| format!("{}{mark}{}", &text[..i], &text[i + 1..]));
            replaced.into_iter().chain([text[..i].to_owned()])
        })
    }

    fn in_bytes<T, E>(read: Result<(T, &str), E>) -> Option<(T, &[u8])> {
        read.ok().map(|(value, rest)| (value, rest.as_bytes()))
    }

    #[test]
    fn what_a_shortcut_reads_chrono_reads_alike() {
        for whole in ["2020-02-29 x", "0001-12-31T1"] {
            assert!(date(whole.as_bytes()).is_some());
            for text in damaged(whole).filter(|text| date(text.as_bytes()).is_some()) {
                let expected = in_bytes(NaiveDate::parse_and_remainder(&text, "%F"));
                assert_eq!(date(text.as_bytes()), expected, "{text}");
            }
        }
        for whole in ["23:59:50Z", "00:00:00.5+02", "10:05:09.123456789-"] {
            assert!(time(whole.as_bytes()).is_some());
            for text in damaged(whole).filter(|text| time(text.as_bytes()).is_some()) {
                let expected = in_bytes(NaiveTime::parse_and_remainder(&text, "%T%.f"));
                assert_eq!(time(text.as_bytes()), expected, "{text}");
            }
        }
    }
}
