//! The plainest PNG: eight-bit RGB rows, deflated.

use std::io::{self, Write};

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};

pub fn encode(pixels: &[[u8; 3]], width: usize) -> io::Result<Vec<u8>> {
    const NO_FILTER: [u8; 1] = [0];
    const RGB_8: [u8; 5] = [8, 2, 0, 0, 0];

    let mut rows = ZlibEncoder::new(Vec::new(), Compression::default());
    for row in pixels.chunks(width) {
        rows.write_all(&NO_FILTER)?;
        rows.write_all(row.as_flattened())?;
    }
    let size = [width, pixels.len() / width].map(|length| (length as u32).to_be_bytes());
    let header = [size.as_flattened(), &RGB_8].concat();

    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in [(b"IHDR", header), (b"IDAT", rows.finish()?), (b"IEND", Vec::new())] {
        let mut crc = Crc::new();
        crc.update(name);
        crc.update(&data);
        let length = (data.len() as u32).to_be_bytes();
        file.extend([&length, name, &data[..], &crc.sum().to_be_bytes()].concat());
    }
    Ok(file)
}
