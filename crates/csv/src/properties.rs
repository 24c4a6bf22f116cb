//! Whatever the bytes, the parsers give a value or a refusal, and lose nothing.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::date::DateOrder::{DayFirst, MonthFirst, YearFirst};
use crate::date::Moment;
use crate::number::Notation;
use crate::{Dialect, Evidence, Options, Quote, Reader, Records, Stated, Text};

/// Text made of these pieces gets much further into a parser than random bytes would.
fn text(pieces: &'static str, most: usize) -> impl Strategy<Value = Vec<u8>> {
    let piece = select(Vec::from_iter(pieces.split('~'))).prop_map(|text| text.as_bytes().to_vec());
    let piece = prop_oneof![30 => piece, 1 => any::<u8>().prop_map(|byte| vec![byte])];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_whole_number_is_the_same_as_a_float(
        field in text("0~1~000~234~9223372036854775807~.~,~e~E-~-~+~−~ ~\u{a0}~'~\"~inf~nan", 7),
        decimal in select(&b".,"[..]),
    ) {
        for notation in [Notation::POINT, Notation::stated(decimal)] {
            let float = notation.float(&field);
            if let Ok(whole) = notation.whole(&field) {
                prop_assert_eq!(float, Ok(whole.map(|whole| whole as f64)));
            }
            if let Some(integer) = notation.integer(&field) {
                prop_assert_eq!(float, Ok(Some(integer as f64)));
            }
        }
    }

    #[test]
    fn a_column_has_the_type_that_examining_every_value_gives(
        fields in prop::collection::vec(prop_oneof![
            4 => (text("~~-", 2), text("0~1~12~123~99999999999", 3), text(".~.~,", 2),
                text("0~000~5~250~99999999~1234567", 4)).prop_map(|(a, b, c, d)| [a, b, c, d].concat()),
            1 => text("x~2020-02-01~$5~1e3~NA~12°N~:", 2),
        ], 1..12),
        notation in select(vec![Notation::POINT, Notation::stated(b'.'), Notation::stated(b',')]),
        thorough: bool,
    ) {
        let (mut quick, mut slow) = (Evidence::default(), Evidence::default());
        for (row, field) in fields.iter().enumerate() {
            quick.add(field, notation, thorough, (0, row));
            slow.examine(field, notation, thorough, (0, row));
            for stated in [None, Some(Stated::Number), Some(Stated::Date(DayFirst))] {
                for text_is_kept in [false, true] {
                    let verdict = |of: &Evidence| of.column_type(stated, text_is_kept, false);
                    prop_assert_eq!(format!("{:?}", verdict(&quick)), format!("{:?}", verdict(&slow)));
                }
            }
        }
    }

    #[test]
    fn plain_records_split_at_each_delimiter_and_can_be_skipped(
        input in text("a~0123456789~,~,~ ~\n~\r\n", 60),
    ) {
        let dialect = Dialect { quote: Quote::None, ..Dialect::COMMAS };
        let (mut read, mut skipped) = (Records::new(&input, dialect), Records::new(&input, dialect));
        for line in input.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()) {
            let record = read.next().unwrap();
            prop_assert!(record.fields().eq(line.split(|&byte| byte == b',')));
            prop_assert_eq!(skipped.skip(), Some(!record.is_blank()));
            prop_assert_eq!(skipped.position(), record.span.end);
        }
        prop_assert!(read.next().is_none() && skipped.skip().is_none());
    }

    #[test]
    fn a_date_reads_the_same_once_it_is_written_in_full(
        date in select(&["", "2020-02-29", "9999-12-31", "0000-01-01", "1/2/20", "24.01.15", "1 Feb 2020"][..]),
        rest in text("T23:59~ 1:05~:60~:07~.5~ PM~Z~+23:59~-05~+é~ ~,~/~-~12~2020~March", 5),
        order in select(&[DayFirst, MonthFirst, YearFirst][..]),
    ) {
        let moment = Moment::parse(&[date.as_bytes(), &rest].concat(), order);
        if let Some(moment) = moment.filter(|moment| !moment.has_zone) {
            let full = format!("{:?}", moment.at);
            prop_assert_eq!(Moment::parse(full.as_bytes(), order).map(|m| m.at), Some(moment.at));
        }
    }

    #[test]
    fn the_header_and_the_chunks_are_the_whole_text(
        input in text("x,y\n~y;x\r\n~x~y~1~2,5~,~;~\t~\"~\"\"~\n~\r~ ~é~\\~x\ty\n~x, y\n", 20),
        no_header: bool,
        quote in select(&[None, Some(Quote::Backslash), Some(Quote::None)][..]),
    ) {
        let wanted = if no_header { ["1", "2"] } else { ["x", "y"] }.map(String::from);
        let options = Options { no_header, quote, ..Options::default() };
        let fork = Box::new(|rest, offset| Ok([rest, Box::new(&input[offset as usize..]) as Text]));
        let opened = Reader::open(Box::new(&input[..]), fork, &wanted, &options, drop);
        let Ok(reader) = opened else { return Ok(()) };
        let (header, mut whole) = (&reader.header, reader.header.text.clone());
        for chunk in reader.chunks {
            let Ok(chunk) = chunk else { return Ok(()) };
            let mut records = chunk.records();
            while let Some(record) = records.next() {
                let end = chunk.end_of_columns(header, &record).unwrap_or(record.span.end);
                prop_assert!(record.span.start <= end);
                prop_assert!(matches!(chunk.text.get(record.span.end), None | Some(b'\r' | b'\n')));
            }
            whole.extend(chunk.text);
        }
        prop_assert_eq!(&whole, &input);
    }

    #[test]
    fn fields_read_as_they_were_written(
        fields in prop::collection::vec(text("a~,~\"~\\~\n~ ", 6), 2..5),
        quote in select(&[Quote::Double, Quote::Backslash][..]),
        is_spaced: bool,
    ) {
        let (dialect, mut line) = (Dialect { delimiter: b',', quote, is_spaced }, Vec::new());
        for field in &fields {
            dialect.push_field(&mut line, field);
            line.push(b',');
        }
        *line.last_mut().unwrap() = b'\n';
        prop_assert_eq!(dialect.survey(&line).end, line.len());
        let mut records = Records::new(&line, dialect);
        prop_assert_eq!(Vec::from_iter(records.next().unwrap().fields()), fields);
    }
}
