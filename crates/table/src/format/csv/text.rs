//! Opens a file's text, whether it is plain, compressed or on a pipe.

use std::io::{self, Read};
use std::path::Path;

use curvefold_base::{InFile, Result, Watch, message};
use curvefold_csv::{Encoding, Options, Reader, Text};

use crate::store::{InputFile, Scratch};

pub fn is_compressed(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("gz") || end.eq_ignore_ascii_case("zst"))
}

fn bytes(file: &InputFile) -> Result<Text<'static>> {
    let stored = file.read_from_start()?;
    Ok(match file.path.extension().map(|end| end.to_ascii_lowercase()) {
        Some(end) if end == "gz" => Box::new(flate2::read::MultiGzDecoder::new(stored)),
        Some(end) if end == "zst" => Box::new(zstd::Decoder::new(stored)?),
        _ => stored,
    })
}

/// As UTF-8, for text that is no CSV.
pub fn decoded(file: &InputFile) -> Result<Text<'static>> {
    Encoding::decode(bytes(file)?, None).map(|(_, text)| text)
}

pub fn reader<'a>(
    file: &'a InputFile,
    wanted: &[String],
    options: &'a Options,
    scratch: &'a Scratch,
    watch: &'a Watch,
) -> Result<Reader<'a>> {
    let fork = move |mut rest: Text<'a>, offset| -> Result<[Text<'a>; 2]> {
        if file.stamp.is_some() {
            let (_, mut again) = Encoding::decode(bytes(file)?, options.encoding.as_deref())?;
            io::copy(&mut again.by_ref().take(offset), &mut io::sink())?;
            return Ok([rest, again]);
        }
        let mut copy = scratch.create().in_file(&scratch.0)?;
        io::copy(&mut rest, &mut copy)?;
        Ok([Box::new(copy.at(0)), Box::new(copy.at(0))])
    };
    let note = |note| watch.note(message!(file.name().display(), ": ", note));
    Reader::open(bytes(file)?, Box::new(fork), wanted, options, note)
}
