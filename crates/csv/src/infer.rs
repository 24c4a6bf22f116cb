//! Decides a CSV column's type from all of its values.

use chrono::Timelike;
use curvefold_base::words::shortened;
use curvefold_base::{Message, Phrase, Setting, message};

use crate::date::{DateOrder, Moment};
use crate::losses::{float_loses_digits, is_ip_address, is_phone_number, is_zero_padded};
use crate::number::{Clue, Fault, Notation, bare, is_null};
use crate::options::Stated;
use crate::shape::{Shape, Shapes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnType {
    Integer,
    /// Up to 38 digits.
    WideInteger,
    Float,
    Date {
        order: DateOrder,
    },
    Timestamp {
        order: DateOrder,
        has_nanoseconds: bool,
        utc: bool,
    },
    Text,
    /// Text in any 8-bit encoding, which is only to be compared.
    Bytes,
}

/// A value, and the record that it is in.
#[derive(Clone, Debug)]
pub struct Witness {
    pub part: usize,
    pub offset: usize,
    pub value: String,
}

/// How many values have some property, and the first that has it and the first that lacks it.
#[derive(Clone, Debug, Default)]
struct Tally {
    count: u64,
    first_with: Option<Witness>,
    first_without: Option<Witness>,
}

impl Tally {
    #[inline]
    fn add(&mut self, holds: bool, witness: impl FnOnce() -> Witness) {
        self.count += u64::from(holds);
        if holds { &mut self.first_with } else { &mut self.first_without }
            .get_or_insert_with(witness);
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.first_with = self.first_with.take().or(later.first_with);
        self.first_without = self.first_without.take().or(later.first_without);
    }

    fn all(&self) -> bool {
        self.first_without.is_none()
    }
}

/// What a column's values, other than nulls, could be.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    has_spelt_null: bool,
    values: u64,
    number: Tally,
    /// Numbers with a unit, such as `$5`.
    amount: Tally,
    unclear_mark: Tally,
    /// For the point and the comma, whether a value shows it to be the decimal mark.
    shown_marks: [bool; 2],
    /// For each, the first value that was read on trust that it is.
    trusted_marks: [Option<Witness>; 2],
    zero_padded: Tally,
    too_long_for_float: Tally,
    ip_address: Tally,
    has_phone_number: bool,
    /// A sign on anything but a phone number.
    has_other_sign: bool,
    day_first: Tally,
    month_first: Tally,
    year_first: Tally,
    /// With the day first and with the month first.
    same_either_way: Tally,
    same_with_year_first: Tally,
    zoned: Tally,
    pub has_angle: bool,
    has_fraction: bool,
    has_time: bool,
    has_nanoseconds: bool,
    exceeds_nanoseconds: bool,
    largest_integer: u128,
    shortest: Option<usize>,
    longest: usize,
    /// Those that were examined.
    shapes: Shapes,
}

/// Why a column has no sure type. The reason reads on from the witness's value.
pub type Doubt = (Witness, Message);

impl Evidence {
    /// Unless `thorough`, the tallies of a type stop at the first value that rules it out.
    /// `notation` and `thorough` must be the same in every call.
    #[inline]
    pub fn add(&mut self, field: &[u8], notation: Notation, thorough: bool, place: (usize, usize)) {
        if Shape::of(field).is_none_or(|shape| self.shapes.insert(shape)) {
            return self.examine(field, notation, thorough, place);
        }
        self.count(field);
        self.number.count += u64::from(thorough || self.number.all());
    }

    #[inline]
    fn count(&mut self, text: &[u8]) {
        self.values += 1;
        self.shortest = Some(self.shortest.unwrap_or(usize::MAX).min(text.len()));
        self.longest = self.longest.max(text.len());
    }

    pub(crate) fn examine(
        &mut self,
        field: &[u8],
        notation: Notation,
        thorough: bool,
        (part, offset): (usize, usize),
    ) {
        if is_null(field) {
            self.has_spelt_null |= !field.trim_ascii().is_empty();
            return;
        }
        let text = bare(field);
        let witness = || Witness { part, offset, value: shortened(&String::from_utf8_lossy(text)) };
        self.count(text);

        let number = if thorough || self.number.all() {
            notation.decimal_float(text)
        } else {
            Err(Fault::NotNumber)
        };
        let is_decimal = number != Err(Fault::NotNumber);
        let is_number =
            is_decimal || (thorough || self.number.all()) && notation.angle(text).is_some();
        self.number.add(is_number, witness);
        self.has_fraction |= is_number && !is_decimal;
        self.has_angle |= is_number && !is_decimal;
        if is_decimal {
            self.unclear_mark.add(number.is_err(), witness);
            match Clue::of(text) {
                Some(Clue::Shows(mark)) => self.shown_marks[usize::from(mark == b',')] = true,
                Some(Clue::Depends) => {
                    self.trusted_marks[usize::from(notation.decimal == b',')]
                        .get_or_insert_with(witness);
                }
                None => {}
            }
            self.zero_padded.add(is_zero_padded(text), witness);
            self.ip_address.add(self.ip_address.all() && is_ip_address(text), witness);
            if is_phone_number(text) {
                self.has_phone_number = true;
            } else {
                self.has_other_sign |= !text.first().is_some_and(u8::is_ascii_digit);
            }
            let magnitude = integer_magnitude(text, number.ok().flatten(), notation);
            self.has_fraction |= magnitude.is_none();
            self.largest_integer = self.largest_integer.max(magnitude.unwrap_or(0));
            let is_too_long = match (magnitude, number) {
                (None, Ok(Some(value))) => float_loses_digits(text, value),
                _ => magnitude > Some(1 << f64::MANTISSA_DIGITS),
            };
            self.too_long_for_float.add(is_too_long, witness);
        }

        let may_be_date =
            thorough || self.day_first.all() || self.month_first.all() || self.year_first.all();
        let try_date = may_be_date && !is_number && text.iter().any(u8::is_ascii_digit);
        let [day_first, month_first, year_first] =
            if try_date { Moment::all_ways(text, self.year_first.all()) } else { [None; 3] };
        self.year_first.add(year_first.is_some(), witness);
        self.day_first.add(day_first.is_some(), witness);
        self.month_first.add(month_first.is_some(), witness);
        self.amount.add(thorough && !is_number && is_amount(text, notation), witness);
        if let Some(moment) = day_first.or(month_first).or(year_first) {
            self.same_either_way.add(day_first == month_first, witness);
            // Spreadsheets write `24-Jan-15` with the day first, too often to be warned of.
            let names_month = text[3].is_ascii_alphabetic();
            self.same_with_year_first.add(names_month || year_first == Some(moment), witness);
            self.zoned.add(moment.has_zone, witness);
            self.has_time |= moment.has_time;
            self.has_nanoseconds |= moment.at.nanosecond() % 1000 != 0;
            self.exceeds_nanoseconds |= moment.at.and_utc().timestamp_nanos_opt().is_none();
        }
    }

    /// Whether any field holds more than spaces, if only a spelling of null.
    pub fn is_filled(&self) -> bool {
        self.values > 0 || self.has_spelt_null
    }

    /// A date that would be another with the year first, if all the dates can be read so.
    pub fn date_that_could_start_with_year(&self) -> Option<&str> {
        let other = self.same_with_year_first.first_without.as_ref();
        other.filter(|_| self.year_first.all()).map(|one| &*one.value)
    }

    pub fn merge(&mut self, later: Self) {
        self.has_spelt_null |= later.has_spelt_null;
        self.values += later.values;
        self.number.merge(later.number);
        self.amount.merge(later.amount);
        self.unclear_mark.merge(later.unclear_mark);
        for (mark, trusted) in later.trusted_marks.into_iter().enumerate() {
            self.shown_marks[mark] |= later.shown_marks[mark];
            self.trusted_marks[mark] = self.trusted_marks[mark].take().or(trusted);
        }
        self.zero_padded.merge(later.zero_padded);
        self.too_long_for_float.merge(later.too_long_for_float);
        self.ip_address.merge(later.ip_address);
        self.has_phone_number |= later.has_phone_number;
        self.has_other_sign |= later.has_other_sign;
        self.year_first.merge(later.year_first);
        self.day_first.merge(later.day_first);
        self.month_first.merge(later.month_first);
        self.same_either_way.merge(later.same_either_way);
        self.same_with_year_first.merge(later.same_with_year_first);
        self.zoned.merge(later.zoned);
        self.has_angle |= later.has_angle;
        self.has_fraction |= later.has_fraction;
        self.has_time |= later.has_time;
        self.has_nanoseconds |= later.has_nanoseconds;
        self.exceeds_nanoseconds |= later.exceeds_nanoseconds;
        self.largest_integer = self.largest_integer.max(later.largest_integer);
        self.shortest = self.shortest.into_iter().chain(later.shortest).min();
        self.longest = self.longest.max(later.longest);
    }

    /// `text_is_kept` says that the type serves only to order rows, so that no zero can be lost.
    /// `mark_is_stated` says that the user's decimal mark holds, whatever other values show.
    pub fn column_type(
        &self,
        stated: Option<Stated>,
        text_is_kept: bool,
        mark_is_stated: bool,
    ) -> Result<ColumnType, Doubt> {
        let mostly = |tally: &Tally| 2 * tally.count > self.values;
        match stated {
            Some(Stated::Text) => Ok(ColumnType::Text),
            Some(Stated::Number) => self.number_type(mark_is_stated),
            Some(Stated::Date(order)) => self.date_type(order),
            None if mostly(&self.number) => {
                let column_type = self.number_type(mark_is_stated)?;
                if column_type == ColumnType::Float && !text_is_kept {
                    refuse(&self.too_long_for_float.first_with, "would lose digits as a float")?;
                }
                // Codes of one width, such as postcodes, have the same order as text.
                let has_sign = self.has_phone_number || self.has_other_sign;
                let is_code =
                    self.shortest == Some(self.longest) && !self.has_fraction && !has_sign;
                let are_names = self.ip_address.first_with.is_some() && self.ip_address.all()
                    || self.has_phone_number && !self.has_other_sign && !self.has_fraction;
                match &self.zero_padded.first_with {
                    _ if are_names && !text_is_kept => Ok(ColumnType::Text),
                    Some(_) if is_code && !text_is_kept => Ok(ColumnType::Text),
                    Some(padded) if !text_is_kept && !self.has_angle => {
                        Err((padded.clone(), message!("would lose its zeros as a number")))
                    }
                    _ => Ok(column_type),
                }
            }
            None if mostly(&self.day_first) || mostly(&self.month_first) => {
                if self.day_first.all() && self.month_first.all() {
                    refuse(
                        &self.same_either_way.first_without,
                        "could have the day or the month first",
                    )?;
                }
                let is_day_first = self.day_first.count >= self.month_first.count;
                self.date_type(if is_day_first {
                    DateOrder::DayFirst
                } else {
                    DateOrder::MonthFirst
                })
            }
            None if 2 * (self.number.count + self.amount.count) > self.values => {
                refuse(&self.amount.first_with, "is a number with a unit or a symbol")
                    .map(|()| ColumnType::Text)
            }
            None => Ok(ColumnType::Text),
        }
    }

    fn number_type(&self, mark_is_stated: bool) -> Result<ColumnType, Doubt> {
        refuse(&self.number.first_without, "is not a number")?;
        let unclear =
            || message!("could have decimals or grouped thousands (see ", Setting::DECIMAL, ")");
        refuse(&self.unclear_mark.first_with, unclear())?;
        for (mark, other) in [(0, 1), (1, 0)] {
            if !mark_is_stated && (self.shown_marks[other] || self.trusted_marks[other].is_some()) {
                refuse(&self.trusted_marks[mark], unclear())?;
            }
        }
        match self.largest_integer {
            _ if self.has_fraction => Ok(ColumnType::Float),
            largest if largest <= i64::MAX as u128 => Ok(ColumnType::Integer),
            largest if largest < 10u128.pow(38) => Ok(ColumnType::WideInteger),
            _ => refuse(&self.number.first_with, "is among numbers of over 38 digits")
                .map(|()| ColumnType::Text),
        }
    }

    fn date_type(&self, order: DateOrder) -> Result<ColumnType, Doubt> {
        let dates = match order {
            DateOrder::DayFirst => &self.day_first,
            DateOrder::MonthFirst => &self.month_first,
            DateOrder::YearFirst => &self.year_first,
        };
        refuse(&dates.first_without, "is not a date like the others")?;
        let utc = self.zoned.count > 0;
        if utc {
            refuse(&self.zoned.first_without, "has no time zone, while others have")?;
        }
        if self.has_nanoseconds && self.exceeds_nanoseconds {
            refuse(&dates.first_with, "is among times that span too long for nanoseconds")?;
        }
        Ok(if self.has_time {
            ColumnType::Timestamp { order, has_nanoseconds: self.has_nanoseconds, utc }
        } else {
            ColumnType::Date { order }
        })
    }
}

fn refuse(witness: &Option<Witness>, reason: impl Phrase) -> Result<(), Doubt> {
    witness.clone().map_or(Ok(()), |witness| Err((witness, message!(reason))))
}

/// `None` if the number, which reads as `value`, is written with a fraction or an exponent.
fn integer_magnitude(text: &[u8], value: Option<f64>, notation: Notation) -> Option<u128> {
    // The value spares most fractions a second reading.
    value.filter(|value| value.trunc() == *value)?;
    let is_too_long =
        || (text.len() > 38 && text[1..].iter().all(u8::is_ascii_digit)).then_some(u128::MAX);
    notation.integer(text).map(i128::unsigned_abs).or_else(is_too_long)
}

/// Whether this is a number but for symbols round it, or for one word after it.
fn is_amount(text: &[u8], notation: Notation) -> bool {
    let Ok(text) = str::from_utf8(text) else { return false };
    let is_word = |unit: &str| unit.chars().count() <= 4 && unit.chars().all(char::is_alphabetic);
    let text =
        text.rsplit_once(' ').filter(|(_, unit)| is_word(unit)).map_or(text, |(rest, _)| rest);
    let core = text.trim_matches(|c: char| !c.is_alphanumeric());
    core.starts_with(|c: char| c.is_ascii_digit())
        && notation.float(core.as_bytes()) != Err(Fault::NotNumber)
}
