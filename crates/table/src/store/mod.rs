//! Bytes in files: inputs that must not change, scratch space, and outputs that appear whole.

mod handle;
mod input;
mod output;
pub mod paths;
mod swap;

pub use handle::{Handle, Scratch};
pub use input::{InputFile, Stamp};
pub use output::{OutputFile, already_exists};
pub use swap::StagedFolder;
