//! A picture's file. It is opened before the work, so that a refusal comes at once.

use std::io::Write;
use std::path::Path;

use curvefold_base::{Result, usage};
use curvefold_picture::{Canvas, Format, Page};
use curvefold_remote::shown;

use crate::store::OutputFile;
use crate::store::paths;

pub struct PictureFile {
    file: OutputFile,
    pub format: Format,
}

impl PictureFile {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let format = match &*paths::extension(path) {
            "svg" => Format::Svg,
            "png" => Format::Png,
            _ => return Err(usage!(shown(path).display(), " must end in .svg or .png")),
        };
        Ok(Self { file: OutputFile::create(path, force)?, format })
    }

    pub fn save(mut self, draw: impl FnOnce(Format) -> Result<Vec<u8>>) -> Result<()> {
        self.file.write_all(&draw(self.format)?)?;
        self.file.finish(|| Ok(()))
    }

    pub fn paint(
        self,
        page: &Page,
        paint: impl FnOnce(&mut dyn Canvas) -> Result<()>,
    ) -> Result<()> {
        self.save(|format| format.render(page, paint))
    }
}
