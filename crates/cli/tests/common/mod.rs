//! Drives the real binary.

#![allow(dead_code, reason = "each test file uses some of these")]

pub mod folder;

use assert_cmd::Command;

pub const AIRPORTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/airports.csv");

/// The command with these arguments, which are split at white space.
pub fn curvefold(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_curvefold"));
    command.args(arguments.split_whitespace());
    command
}

/// What a command that succeeds prints.
pub fn output(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

/// The message of a command that exits with `code`.
pub fn refusal(command: &mut Command, code: i32) -> String {
    String::from_utf8(command.assert().code(code).get_output().stderr.clone()).unwrap()
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
