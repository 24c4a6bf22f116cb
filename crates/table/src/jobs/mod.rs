//! What each command does from start to end. The command line and Python both call these.

mod culprit;
mod destination;
mod keys;
mod options;
mod picture;
mod score;
mod sort;
mod summary;
mod wkt;

pub use keys::KeyInput;
pub use options::SortOptions;
pub use picture::PictureFile;
pub use score::score;
pub use sort::{sort, sort_stream};
pub use summary::Summary;
