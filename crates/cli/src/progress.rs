//! Shows how far a long run is.

use curvefold_base::{Result, Stage, Watch};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::tell_remarks;

/// Shows a bar on a terminal while `work` runs, and then tells its remarks.
pub fn watched<T>(work: impl FnOnce(&Watch) -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("{msg:8} {wide_bar} {percent:>3}%")?;
    let bar = ProgressBar::no_length().with_style(style);
    let shown = bar.clone();
    let watch = Watch::with_listener(move |stage, done, total| {
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(match stage {
            Stage::Opening => "opening",
            Stage::Typing => "typing",
            Stage::Sampling => "sampling",
            Stage::Reading => "reading",
            Stage::Writing => "writing",
        });
    });
    let outcome = work(&watch);
    shown.finish_and_clear();
    tell_remarks(&watch);
    outcome
}
