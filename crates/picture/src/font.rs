//! The embedded font, and the size of text in it.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};

/// From the middle of a digit down to the baseline, as a share of the font's size.
pub const BASELINE: f64 = 0.36;

pub static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid")
});

/// The width in a PNG, which the fonts that an SVG asks for come close to.
pub fn text_width(text: &str, size: f64) -> f64 {
    // A browser brings its own fonts, so its download need not carry ours. This is a digit's width.
    if cfg!(target_family = "wasm") {
        return 0.64 * size * text.chars().count() as f64;
    }
    glyphs(text).map(|(_, advance)| advance * size).sum()
}

/// Each glyph, with its advance as a share of the font's size.
pub fn glyphs(text: &str) -> impl Iterator<Item = (GlyphId, f64)> {
    let glyphs = printable(text).map(|character| FONT.glyph_id(character));
    glyphs.map(|glyph| (glyph, ems(FONT.h_advance_unscaled(glyph))))
}

pub fn ems(font_units: f32) -> f64 {
    (font_units / FONT.units_per_em().expect("the embedded font has a size")).into()
}

/// A control character has no glyph, and XML forbids most of them even when escaped.
pub fn printable(text: &str) -> impl Iterator<Item = char> {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().map(move |c| if is_unfit(c) { char::REPLACEMENT_CHARACTER } else { c })
}
