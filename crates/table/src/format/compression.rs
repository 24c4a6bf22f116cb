//! How a file is compressed.

use std::io::{self, Read};
use std::str::FromStr;

use parquet::basic::{BrotliLevel, Compression as Codec, GzipLevel, ZstdLevel};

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

/// A page's bytes as Parquet stores them.
pub(super) fn compress(codec: Codec, plain: &[u8]) -> io::Result<Vec<u8>> {
    const BROTLI_WINDOW_BITS: u32 = 22;
    let mut packed = Vec::new();
    match codec {
        Codec::ZSTD(level) => zstd::bulk::compress(plain, level.compression_level()),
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
