//! Reads a whole input as text.

use std::io::Read;

use curvefold_base::{Result, refusal};

const MAX_BYTES: u64 = 256 << 20;

/// Decodes UTF-8, or UTF-16 if a byte-order mark says so.
pub fn read_text(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(refusal!("the input is over the limit of 256 MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
