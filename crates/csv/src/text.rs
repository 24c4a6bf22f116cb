//! Between a file's encoding and UTF-8.

use std::borrow::Cow;
use std::io::Read;

use curvefold_base::{Result, Setting, refusal, usage};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// How a file was saved. What is taken as UTF-8 passes through unchecked, so any 8-bit text does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    name: &'static encoding_rs::Encoding,
    has_bom: bool,
}

impl Encoding {
    pub fn decode<'a>(
        mut input: impl Read + Send + 'a,
        label: Option<&str>,
    ) -> Result<(Self, Box<dyn Read + Send + 'a>)> {
        let stated = match label {
            Some(label) => encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| {
                    usage!(
                        Setting::ENCODING,
                        " {label:?} is not known; try utf-8, utf-16le or windows-1252"
                    )
                })?,
            None => UTF_8,
        };
        let mut start = Vec::new();
        input.by_ref().take(3).read_to_end(&mut start)?;
        let (name, bom_length) = encoding_rs::Encoding::for_bom(&start).unwrap_or((stated, 0));
        let text = DecodeReaderBytesBuilder::new()
            .encoding((name != UTF_8).then_some(name))
            .bom_sniffing(false)
            .build(std::io::Cursor::new(start.split_off(bom_length)).chain(input));
        Ok((Self { name, has_bom: bom_length > 0 }, Box::new(text)))
    }

    pub fn name(self) -> &'static str {
        self.name.name()
    }

    /// What the file's text starts with.
    pub fn bom(self) -> &'static [u8] {
        if self.has_bom { "\u{feff}".as_bytes() } else { b"" }
    }

    /// Turns decoded text back into the file's encoding.
    pub fn encode(self, text: Vec<u8>) -> Result<Vec<u8>> {
        if self.name == UTF_8 {
            return Ok(text);
        }
        let text = String::from_utf8_lossy(&text);
        if self.name == UTF_16LE || self.name == UTF_16BE {
            let bytes = if self.name == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        match self.name.encode(&text) {
            (bytes, _, false) => Ok(Cow::into_owned(bytes)),
            _ => Err(refusal!(
                "some of the text is not valid in ",
                self.name(),
                "; check ",
                Setting::ENCODING
            )),
        }
    }
}
