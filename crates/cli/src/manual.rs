//! Makes doctests of the Rust examples in the README and the manual.

#[doc = include_str!("../../../README.md")]
struct Readme;

#[doc = include_str!("../../../docs/curves.md")]
struct Curves;

#[doc = include_str!("../../../docs/geo.md")]
struct Geo;

#[doc = include_str!("../../../docs/shapes.md")]
struct Shapes;

#[doc = include_str!("../../../docs/gilbert.md")]
struct Gilbert;

#[doc = include_str!("../../../docs/ranges.md")]
struct Ranges;
