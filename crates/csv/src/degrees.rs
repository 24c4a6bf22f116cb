//! Coordinates as maps and GPS units print them: `100.5W`, `S 1.5` or `9°30'10"W`.

/// Which spellings of an angle a column's values may have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Angles {
    #[default]
    None,
    /// Only those with a degree sign, as `12E` could be a seat.
    Marked,
    Any,
}

impl Angles {
    /// For a column that a job is about.
    pub fn for_name(name: &str) -> Self {
        const WORDS: [&str; 3] = ["lon", "lng", "lat"];
        let name = name.to_lowercase();
        let is_coordinate = name.contains("longitud")
            || name.contains("latitud")
            || name.rsplit(|c: char| !c.is_alphabetic()).next() == Some("long")
            || name.split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(&word));
        if is_coordinate { Self::Any } else { Self::Marked }
    }

    /// In degrees, which are negative to the south and west.
    pub(crate) fn parse(self, field: &[u8]) -> Option<f64> {
        const MARKS: [&[&str]; 3] = [&["°", "º", "˚"], &["'", "′", "’"], &["\"", "″", "”", "''"]];
        if self == Self::None || field.len() > 64 {
            return None;
        }
        // Windows-1252 has the degree sign where Unicode does.
        let text = String::from_utf8(field.to_vec());
        let text = text.unwrap_or_else(|_| field.iter().map(|&byte| char::from(byte)).collect());
        let text = text.trim().to_ascii_uppercase().replace(',', ".");
        let without =
            |letters: [char; 2]| text.strip_suffix(letters).or_else(|| text.strip_prefix(letters));
        let (sign, mut rest, has_letter) = match (without(['N', 'E']), without(['S', 'W'])) {
            (Some(rest), _) => (1.0, rest, true),
            (_, Some(rest)) => (-1.0, rest, true),
            _ => match text.strip_prefix(['-', '−']) {
                Some(rest) => (-1.0, rest, false),
                None => (1.0, text.strip_prefix('+').unwrap_or(&text), false),
            },
        };
        let (mut degrees, mut is_marked) = (0.0, false);
        for (marks, parts) in MARKS.into_iter().zip([1.0, 60.0, 3600.0]) {
            rest = rest.trim();
            let length = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
            let number = rest[..length]
                .parse::<f64>()
                .ok()
                .filter(|&n| n <= if parts == 1.0 { 360.0 } else { 60.0 })?;
            degrees += number / parts;
            rest = rest[length..].trim();
            let after = marks.iter().find_map(|mark| rest.strip_prefix(mark));
            is_marked |= parts == 1.0 && after.is_some();
            rest = after.unwrap_or(rest);
            if rest.trim().is_empty() {
                return (is_marked || has_letter && self == Self::Any).then_some(sign * degrees);
            } else if number.fract() != 0.0 {
                break;
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_its_degrees() {
        for text in ["9°30'W", "9° 30′ 0″ w", "W 9.5", "9,5W", "-9.5°", "009°30.0'S", "9 30 00 S"]
        {
            assert_eq!(Angles::Any.parse(text.as_bytes()), Some(-9.5), "{text}");
        }
        assert_eq!(Angles::Marked.parse(b"9\xb030'36\"N"), Some(9.51));
        for text in ["12E", "12°C", "-9°W", "9°61'N", "9.5°30'N", "N", "°", "N9°W", "1 2 3 4°"]
        {
            assert_eq!(Angles::Marked.parse(text.as_bytes()), None, "{text}");
        }
    }
}
