//! Shows how far a long run is.

use curvefold_table::{Stage, Watch};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The bar shows only on a terminal, and goes when the watch does.
pub fn bar() -> anyhow::Result<Watch> {
    let style = ProgressStyle::with_template("{msg:8} {wide_bar} {percent:>3}%")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(Watch::with_listener(move |stage, done, total| {
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(match stage {
            Stage::Sampling => "sampling",
            Stage::Reading => "reading",
            Stage::Writing => "writing",
        });
    }))
}
