//! What the playground's page calls: a class for each of its three views.
//!
//! Keys cross to JavaScript as text, so that none is rounded. Records cross as JSON, and an error is
//! thrown as its message.

mod curves;
mod message;
mod problems;
mod ranges;
mod screen;
