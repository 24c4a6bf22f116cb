//! Bytes in files and objects: inputs that must not change, scratch space, and outputs that appear whole.

mod folders;
mod handle;
mod input;
mod output;
pub mod paths;
mod rewrite;
mod swap;
mod witness;

pub use folders::sync_folder;
pub use handle::{Handle, Scratch};
pub use input::{InputFile, Stamp, read_ahead};
pub use output::{NamedFile, OutputFile, already_exists};
pub use rewrite::{Rewrite, Rewriter};
pub use swap::StagedFolder;
