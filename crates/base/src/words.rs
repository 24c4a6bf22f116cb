//! Numbers and lists in text for people.

/// A share to two significant digits; 100% stands only for the whole.
pub fn percent(share: f64) -> String {
    let percent = share * 100.0;
    match percent {
        100.0.. => "100%".into(),
        99.5.. => ">99%".into(),
        9.95.. => format!("{percent:.0}%"),
        0.995.. => format!("{percent:.1}%"),
        0.0995.. => format!("{percent:.2}%"),
        _ => format!("{percent:.3}%"),
    }
}

/// As in "1,024".
pub fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    digits
}

/// As in "1,024 rows".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// As in "0.25 s" and "12.5 s".
pub fn duration(seconds: f64) -> String {
    format!("{seconds:.*} s", if seconds < 1.0 { 2 } else { 1 })
}

/// The first few, as in "a, b, c and 4 more".
pub fn some_of(items: impl IntoIterator<Item = impl ToString>) -> String {
    const LISTED: usize = 12;
    let mut items = items.into_iter();
    let listed = Vec::from_iter(items.by_ref().take(LISTED).map(|item| item.to_string()));
    match items.count() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

/// A value for a message, which shows where it is cut.
pub fn shortened(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.into(),
    }
}
