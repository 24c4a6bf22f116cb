//! Any value of any flag gives a result or a message, and never a panic.

mod common;

use std::time::Duration;

use common::curvefold;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// `@` stands for a value.
const COMMANDS: &[&str] = &[
    "encode --point=@,@ --bits=@",
    "encode --point=@,@ --bounds=@:@,0:1 --clamp",
    "encode --point=@,@ --curve gilbert --size=@x@",
    "encode --point=@,@ --scheme pmtiles --level=@ --clamp",
    "encode --by x,y --delimiter=@",
    "encode --by=x,@ --column=@ --threads=@",
    "decode --key=@ --axes=@",
    "decode --key=@ --bounds=@:@",
    "decode --key=@/@/@ --scheme tile",
    "decode --key=@ --scheme s2-token",
    "decode --key=@ --scheme geohash",
    "ranges --box=@:@,0:1 --wrap=@",
    "ranges --box=0:9,@:@ --max-ranges=1@ --bits 9 --format sql",
    "ranges --box=@:@ --bounds=@:@",
    "ranges --circle=@,@,@ --bounds=0:@,0:1",
    "ranges --circle=@,@,@ --scheme s2 --level=@",
    "ranges --near=@,@ --within=@km --scheme quadkey --level=@",
    "ranges --box=@:@,0:1 --scheme geopandas --bounds=@:@,0:1",
    "sort - -o - --by x --memory=@",
    "sort - -o - --by x --compression=zstd:@",
    "sort - -o - --by x,y --row-group-size=@ --threads=@",
];
const VALUES: &str = "0 0 1 1 2 2 3 31 64 65 -1 0.5 4294967296 18446744073709551615 \
    340282366920938463463374607431768211455 1e308 -1e308 5e-324 1e99999999999999999999 nan inf é x , : ";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_value_panics_or_hangs(
        command in select(COMMANDS),
        values in prop::array::uniform4(select(Vec::from_iter(VALUES.split(' ')))),
    ) {
        let command = values.iter().fold(command.to_owned(), |text, value| text.replacen('@', value, 1));
        let done = curvefold(&command).write_stdin("x,y\n3,5\n").timeout(Duration::from_secs(60)).output()?;
        let message = String::from_utf8_lossy(&done.stderr);
        match done.status.code() {
            Some(0) => prop_assert!(!done.stdout.is_empty()),
            Some(1 | 2) => prop_assert!(message.starts_with("error: "), "{message}"),
            _ => prop_assert!(false, "{message}"),
        }
    }
}
