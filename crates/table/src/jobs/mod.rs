//! What each command does from start to end. The command line and Python both call these.

mod culprit;
mod destination;
mod keys;
mod options;
mod picture;
mod score;
mod sort;

pub use keys::KeyInput;
pub use options::SortOptions;
pub use picture::PictureFile;
pub use score::score;
pub use sort::{Summary, sort};
