//! The Heighway dragon.
//!
//! Generation 0 is one step. Each later generation appends the whole curve, turned a quarter
//! clockwise about its end, so generation `g` has `2^g` steps. Points are `[x, y]` with y growing
//! downwards, as on a screen, and the directions 0, 1, 2 and 3 are +x, −y, −x and +y.
//!
//! The dragon visits most of its vertices twice, so it is no [`Curve`](crate::Curve).
//!
//! ```
//! use curvefold::dragon::{Dragon, count_squares};
//!
//! let dragon = Dragon::new(2, [0, 0], 0)?;
//! assert!(dragon.vertices().eq([[0, 0], [1, 0], [1, -1], [0, -1], [0, -2]]));
//! assert_eq!(dragon.vertex(3)?, [0, -1]);
//! assert!(dragon.steps_at([0, -1]).eq([3]));
//! assert_eq!(count_squares(&[dragon])?, 1);
//! # Ok::<(), curvefold::Error>(())
//! ```

mod batch;
mod inverse;
mod squares;
mod stamp;
mod steps;
mod tile;
mod vertices;

pub use squares::count_squares;
pub use steps::{Dragon, Turn};
#[cfg(feature = "internal")]
pub(crate) use steps::{MAX_COUNTED_STEPS, MAX_START};
pub use vertices::Vertices;
