//! Shows how far a long run is, and lets the user stop it.

use std::io;

use curvefold_base::{Result, Stage, Watch};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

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

/// The first signal ends the work with nothing left behind, and a second ends the process at once.
pub fn cancel_on_signals(watch: &Watch) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, watch.cancel_flag())?;
        signal_hook::flag::register(signal, watch.cancel_flag())?;
    }
    Ok(())
}
