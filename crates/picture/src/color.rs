//! The colours of every picture.

use std::array;

#[derive(Clone, Copy, PartialEq)]
pub struct Color {
    pub rgb: [u8; 3],
    pub opacity: f32,
}

pub const PAPER: Color = hex(0xffffff);
pub const INK: Color = hex(0x1c2230);
pub const MUTED: Color = hex(0x667085);
/// A path in the background.
pub const PALE: Color = hex(0xc9d0dc);
/// Grid lines, over paper or shading.
pub const FAINT: Color = INK.faded(0.1);
/// What an answer shades.
pub const HIGHLIGHT: Color = hex(0xffe39a);

/// Cold to warm, and dark enough all the way for thin lines on white.
const RAMP: [Color; 6] =
    [hex(0x4a2fa8), hex(0x2378d8), hex(0x0fb0a4), hex(0x8cc63c), hex(0xf7a91c), hex(0xe5383b)];

const fn hex(value: u32) -> Color {
    let [_, red, green, blue] = value.to_be_bytes();
    Color { rgb: [red, green, blue], opacity: 1.0 }
}

/// The colour at a share of the way along a path, from 0 to 1.
pub fn ramp(share: f64) -> Color {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let stop = (place as usize).min(RAMP.len() - 2);
    let rgb = mix(RAMP[stop].rgb, RAMP[stop + 1].rgb, (place - stop as f64) as f32);
    Color { rgb, opacity: 1.0 }
}

/// The colour of one of many things, far from those of the things just before and after it.
pub fn distinct(index: usize) -> Color {
    const GOLDEN_SECTION: f64 = 0.381_966;
    ramp((0.2 + index as f64 * GOLDEN_SECTION).fract())
}

/// The colour of a line over [`HIGHLIGHT`], which no yellow would stand out from.
pub fn bold(index: usize) -> Color {
    const COLORS: [u32; 8] =
        [0x2378d8, 0xe5383b, 0x1f9d55, 0x7b3fc4, 0x0fb0c4, 0xe0559f, 0x8a5a2b, 0x5b6b8c];
    hex(COLORS[index % COLORS.len()])
}

impl Color {
    /// A light, opaque shade, to lie behind lines of this colour.
    pub fn tint(self) -> Self {
        self.lightened(0.22)
    }

    /// An opaque shade that has this share of the colour, and the rest of paper.
    pub fn lightened(self, share: f32) -> Self {
        Self { rgb: mix(PAPER.rgb, self.rgb, share), ..self }
    }

    pub const fn faded(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }
}

fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    array::from_fn(|i| (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share + 0.5) as u8)
}
