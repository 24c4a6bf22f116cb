//! An error as the page shows it, which is as the command words it.

use curvefold_base::words::count;
use curvefold_base::{Error, Mention};
use wasm_bindgen::JsValue;

pub type Result<T> = std::result::Result<T, Message>;

pub struct Message(pub String);

impl<E: Into<Error>> From<E> for Message {
    fn from(error: E) -> Self {
        Self(error.into().spelt(Mention::as_flag))
    }
}

impl From<Message> for JsValue {
    fn from(Message(text): Message) -> Self {
        text.into()
    }
}

pub fn check_length(text: &str, most: usize) -> Result<()> {
    let limit = count(most as u64, "character");
    match text.chars().nth(most) {
        Some(_) => Err(Message(format!("this page takes at most {limit}; the command takes more"))),
        None => Ok(()),
    }
}

/// A slider's value. Only an address that was edited by hand has a wrong one.
pub fn within(name: &str, value: u32, least: u32, most: u32) -> Result<u32> {
    match (least..=most).contains(&value) {
        true => Ok(value),
        false => Err(Message(format!("{name} must be from {least} to {most}, not {value}"))),
    }
}
