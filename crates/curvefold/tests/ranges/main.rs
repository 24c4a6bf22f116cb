//! Boxes to key ranges, judged against brute force.

mod covers;
mod floats;
mod keys;
mod oracle;
