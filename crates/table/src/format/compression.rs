//! How a file is compressed.

use std::cell::RefCell;
use std::io::{self, Read};
use std::str::FromStr;

use parquet::basic::{BrotliLevel, Compression as Codec, GzipLevel, ZstdLevel};
use zstd::zstd_safe::{CParameter, Strategy};

/// A codec and its level, spelt as in `zstd:3`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compression(pub(super) Codec);

impl FromStr for Compression {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let codec = || {
            let text = text.to_lowercase();
            let (name, level) = match text.split_once(':') {
                Some((name, level)) => (name, Some(level.parse::<u8>().ok()?)),
                None => (&*text, None),
            };
            Some(match (name, level) {
                ("none" | "uncompressed", None) => Codec::UNCOMPRESSED,
                ("snappy", None) => Codec::SNAPPY,
                ("lz4", None) => Codec::LZ4_RAW,
                ("zstd", _) => Codec::ZSTD(ZstdLevel::try_new(level.unwrap_or(3).into()).ok()?),
                ("gzip", _) => Codec::GZIP(GzipLevel::try_new(level.unwrap_or(6).into()).ok()?),
                ("brotli", _) => {
                    Codec::BROTLI(BrotliLevel::try_new(level.unwrap_or(4).into()).ok()?)
                }
                _ => return None,
            })
        };
        codec().map(Self).ok_or("give zstd[:1-22], gzip[:0-9], brotli[:0-11], snappy, lz4 or none")
    }
}

/// Compresses the pages of one column chunk.
#[derive(Clone, Copy)]
pub(super) struct Compressor {
    codec: Codec,
    /// Whether zstd barely looks for matches, and mostly just codes the bytes by their frequency.
    is_hasty: bool,
}

impl Compressor {
    pub fn new(codec: Codec) -> Self {
        Self { codec, is_hasty: false }
    }

    /// In measured numbers, zstd spends most of its time on short matches that gain little. So at
    /// its usual levels, it goes without them if a trial on the start of a page shows that. The
    /// trial cannot see what comes again far apart, so it is not for text or for repeated values.
    pub fn suiting(codec: Codec, page: &[u8]) -> io::Result<Self> {
        const TRIAL_BYTES: usize = 12 << 10;
        /// The matches must gain one part in this many.
        const WORTHWHILE: usize = 12;
        let (thorough, hasty) = (Self::new(codec), Self { codec, is_hasty: true });
        let is_usual = matches!(codec, Codec::ZSTD(level) if level.compression_level() <= 3);
        if !is_usual || page.len() < 4 * TRIAL_BYTES {
            return Ok(thorough);
        }
        let size = |by: Self| by.compress(&page[..TRIAL_BYTES]).map(|packed| packed.len());
        let least = size(thorough)?;
        Ok(if size(hasty)? <= least + least / WORTHWHILE { hasty } else { thorough })
    }

    pub fn is_hasty(self) -> bool {
        self.is_hasty
    }

    pub fn codec(self) -> Codec {
        self.codec
    }

    pub fn compress(self, plain: &[u8]) -> io::Result<Vec<u8>> {
        const BROTLI_WINDOW_BITS: u32 = 22;
        let mut packed = Vec::new();
        match self.codec {
            Codec::ZSTD(level) => self.zstd(level.compression_level(), plain),
            Codec::SNAPPY => Ok(snap::raw::Encoder::new().compress_vec(plain)?),
            Codec::LZ4_RAW => Ok(lz4_flex::block::compress(plain)),
            Codec::GZIP(level) => {
                let level = flate2::Compression::new(level.compression_level());
                flate2::read::GzEncoder::new(plain, level).read_to_end(&mut packed).map(|_| packed)
            }
            Codec::BROTLI(level) => brotli::CompressorReader::new(
                plain,
                4096,
                level.compression_level(),
                BROTLI_WINDOW_BITS,
            )
            .read_to_end(&mut packed)
            .map(|_| packed),
            _ => Ok(plain.to_vec()),
        }
    }

    fn zstd(self, level: i32, plain: &[u8]) -> io::Result<Vec<u8>> {
        thread_local! {
            /// A new one would have to clear its tables. There is one for each value of `is_hasty`.
            static CONTEXTS: RefCell<[zstd::bulk::Compressor<'static>; 2]> = RefCell::default();
        }
        CONTEXTS.with_borrow_mut(|contexts| {
            let context = &mut contexts[usize::from(self.is_hasty)];
            context.set_parameter(CParameter::CompressionLevel(level))?;
            if self.is_hasty {
                context.set_parameter(CParameter::Strategy(Strategy::ZSTD_fast))?;
                context.set_parameter(CParameter::HashLog(6))?;
                context.set_parameter(CParameter::MinMatch(7))?;
            }
            context.compress(plain)
        })
    }
}
