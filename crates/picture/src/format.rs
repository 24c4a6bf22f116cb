//! Turns a page into the bytes of a file.

use curvefold_base::Result;

use crate::canvas::Canvas;
use crate::layout::Page;
use crate::raster::Raster;
use crate::svg::Svg;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    /// Refuses a path of more steps than a browser shows with ease, or than the pixels tell apart.
    pub fn check_steps(self, steps: u128) -> Result<(), String> {
        let (name, limit, remedy) = match self {
            Self::Svg => ("an SVG", 18, "; a PNG takes 2^24"),
            Self::Png => ("a PNG", 24, ""),
        };
        if steps <= 1 << limit {
            return Ok(());
        }
        Err(format!("the picture has {steps} steps, but the limit for {name} is 2^{limit}{remedy}"))
    }

    pub fn render(
        self,
        page: &Page,
        paint: impl FnOnce(&mut dyn Canvas) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let paint = |canvas: &mut dyn Canvas| paint(canvas).map(|()| page.caption(canvas));
        match self {
            Self::Svg => {
                let mut svg = Svg::new(page.size(), &page.title);
                paint(&mut svg)?;
                Ok(svg.finish())
            }
            Self::Png => {
                let mut raster = Raster::new(page.size());
                paint(&mut raster)?;
                Ok(raster.finish()?)
            }
        }
    }
}
