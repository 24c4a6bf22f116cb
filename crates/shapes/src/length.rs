//! A distance with its unit.

const UNITS: [(&str, f64); 3] = [("m", 1.0), ("km", 1000.0), ("mi", 1609.344)];

/// Reads `5km`, `250 m` or `1.5MI`.
pub fn meters(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let name = &text.trim()[number.len()..];
    let unit = UNITS.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(name));
    let length = number.trim().parse::<f64>().ok().filter(|length| *length >= 0.0);
    let meters = length.zip(unit).map(|(length, (_, meters))| length * meters);
    meters.ok_or_else(|| "give a distance and its unit, m, km or mi, as in 5km or 0.5mi".into())
}
