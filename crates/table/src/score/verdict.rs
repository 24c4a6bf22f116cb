//! Whether a sort has helped.

use serde::Serialize;

/// Up to this part of the larger share, a difference may come from the sample or the cuts alone.
const NOISE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
}

impl Verdict {
    pub(super) fn of(before: f64, after: f64) -> Option<Self> {
        let is_noise = (before - after).abs() <= NOISE * before.max(after);
        (!is_noise).then_some(if after < before { Self::Better } else { Self::Worse })
    }
}
