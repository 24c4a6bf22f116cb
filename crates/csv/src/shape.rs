//! Most numbers in a file are written alike. Those of one shape say the same about their column, so
//! that only the first has to be parsed to find its type.

/// A number's spelling, apart from which digits it has and how many. Only a number that a float
/// holds in full, and that has no padding, grouping or exponent, has a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    is_negative: bool,
    /// Its mark is a comma, not a point.
    has_comma: bool,
    has_fraction: bool,
    /// Its mark could also group thousands, as in `1.234`.
    may_be_grouped: bool,
}

/// A set of shapes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shapes(u16);

impl Shape {
    #[inline]
    pub(crate) fn of(field: &[u8]) -> Option<Self> {
        let is_negative = field.first() == Some(&b'-');
        let unsigned = &field[usize::from(is_negative)..];
        let length = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (whole, fraction, mark) = match unsigned.split_at(length) {
            ([] | [b'0', _, ..], _) => return None,
            (whole, []) => (whole, &[][..], None),
            (whole, [mark @ (b'.' | b','), rest @ ..]) if are_digits(rest) => {
                (whole, rest, Some(*mark))
            }
            _ => return None,
        };
        let significant = match whole {
            b"0" => fraction.iter().skip_while(|&&digit| digit == b'0').count(),
            _ => whole.len() + fraction.len(),
        };
        // These are within the digits that `float_loses_digits` trusts.
        let trusted = if whole.len() < 12 { 17 } else { 15 };
        (significant <= trusted && fraction.len() < 32).then_some(Self {
            is_negative,
            has_comma: mark == Some(b','),
            has_fraction: mark.is_some(),
            may_be_grouped: fraction.len() == 3 && whole.len() <= 3 && whole != b"0",
        })
    }
}

impl Shapes {
    /// Gives whether the shape is new.
    #[inline]
    pub(crate) fn insert(&mut self, shape: Shape) -> bool {
        let Shape { is_negative, has_comma, has_fraction, may_be_grouped } = shape;
        let traits = [is_negative, has_comma, has_fraction, may_be_grouped];
        let number = traits.iter().fold(0, |number, &has| 2 * number + u32::from(has));
        let is_new = self.0 >> number & 1 == 0;
        self.0 |= 1 << number;
        is_new
    }
}

/// Whether there are any, and nothing else. It looks at eight bytes at a time.
#[inline]
fn are_digits(text: &[u8]) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    // A digit is 0x3_, and stays so when 6 is added.
    let strays = |eight: &[u8; 8]| {
        let word = u64::from_le_bytes(*eight);
        (word ^ (0x30 * ONES) | word.wrapping_add(6 * ONES) ^ (0x30 * ONES)) & (0xf0 * ONES)
    };
    match text.last_chunk() {
        Some(last) => text.as_chunks().0.iter().fold(strays(last), |all, c| all | strays(c)) == 0,
        None => !text.is_empty() && text.iter().all(u8::is_ascii_digit),
    }
}
