//! Reads ISO and extended WKB, and makes ISO WKB of those and of WKT.

use ::wkb::writer::{WriteOptions, write_geometry};

pub const POINT: u32 = 1;
pub const POLYGON: u32 = 3;

/// A point, a line, a polygon, or the head of a collection of those.
pub(super) struct Part<'a> {
    pub kind: u32,
    has_z: bool,
    has_m: bool,
    srid: Option<u32>,
    /// What follows the header, but for a collection's members.
    body: Cursor<'a>,
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    is_little_endian: bool,
}

impl<'a> Cursor<'a> {
    fn count(&mut self) -> Option<u32> {
        let bytes = *self.bytes.split_off(..4)?.first_chunk()?;
        Some(if self.is_little_endian {
            u32::from_le_bytes(bytes)
        } else {
            u32::from_be_bytes(bytes)
        })
    }

    /// The x and y of each vertex, of which each has `width` bytes.
    fn vertices(
        &mut self,
        count: u32,
        width: usize,
    ) -> Option<impl Iterator<Item = [f64; 2]> + use<'a>> {
        let read = if self.is_little_endian { std::convert::identity } else { u64::swap_bytes };
        let bytes = self.bytes.split_off(..width.checked_mul(count as usize)?)?;
        let vertex = move |bytes: &[u8]| {
            [0, 1].map(|axis| f64::from_bits(read(u64::from_le_bytes(bytes.as_chunks().0[axis]))))
        };
        Some(bytes.chunks_exact(width).map(vertex))
    }
}

impl Part<'_> {
    /// Gives `visit` each run of vertices, and returns the body's length and a collection's members.
    pub fn lines(
        &self,
        mut visit: impl FnMut(&mut dyn Iterator<Item = [f64; 2]>),
    ) -> Option<(usize, u32)> {
        let (mut body, width) =
            (self.body, 8 * (2 + usize::from(self.has_z) + usize::from(self.has_m)));
        let (lines, members) = match self.kind {
            POINT | 2 => (1, 0),
            POLYGON => (body.count()?, 0),
            4..=7 => (0, body.count()?),
            _ => return None,
        };
        for _ in 0..lines {
            let count = if self.kind == POINT { 1 } else { body.count()? };
            visit(&mut body.vertices(count, width)?);
        }
        Some((self.body.bytes.len() - body.bytes.len(), members))
    }
}

/// `None` if it is no geometry. A collection's members follow it in the bytes, so counting those
/// still to come replaces recursion, and nothing is allocated.
pub(super) fn parts(mut bytes: &[u8], mut visit: impl FnMut(&Part)) -> Option<()> {
    const HAS_Z: u32 = 1 << 31;
    const HAS_M: u32 = 1 << 30;
    const HAS_SRID: u32 = 1 << 29;
    let mut to_come = 1u64;
    while to_come > 0 {
        let (&order @ (0 | 1), rest) = bytes.split_first()? else { return None };
        let mut body = Cursor { bytes: rest, is_little_endian: order == 1 };
        let code = body.count()?;
        let srid = if code & HAS_SRID == 0 { None } else { Some(body.count()?) };
        // ISO adds 1000 for z, and 2000 for m.
        let iso = Some(code & !(HAS_Z | HAS_M | HAS_SRID)).filter(|&iso| iso < 4000)?;
        let (has_z, has_m) =
            (code & HAS_Z != 0 || iso / 1000 % 2 == 1, code & HAS_M != 0 || iso >= 2000);
        let mut part = Part { kind: iso % 1000, has_z, has_m, srid, body };
        let (length, members) = part.lines(|_| {})?;
        (part.body.bytes, bytes) = body.bytes.split_at(length);
        visit(&part);
        to_come += u64::from(members);
        to_come -= 1;
    }
    Some(())
}

/// What a value has that GeoParquet has no place for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extras {
    pub srid: Option<u32>,
    pub has_m: bool,
    /// It has a line of one point, or a ring that is not closed. Readers refuse a file with those.
    pub is_broken: bool,
}

impl Extras {
    fn add(&mut self, part: &Part) {
        (self.srid, self.has_m) = (self.srid.or(part.srid), self.has_m || part.has_m);
        part.lines(|line| {
            let (first, last) = (line.next(), line.last());
            self.is_broken |= part.kind != POINT
                && first.is_some()
                && (last.is_none() || part.kind == POLYGON && first != last);
        });
    }
}

pub fn push_header(out: &mut Vec<u8>, code: u32) {
    out.push(1);
    out.extend(code.to_le_bytes());
}

/// Appends ISO or extended WKB as the former.
pub fn push_wkb(out: &mut Vec<u8>, bytes: &[u8]) -> Option<Extras> {
    let mut extras = Extras::default();
    parts(bytes, |part| {
        let code = part.kind + 1000 * u32::from(part.has_z) + 2000 * u32::from(part.has_m);
        out.push(part.body.is_little_endian.into());
        out.extend(if part.body.is_little_endian {
            code.to_le_bytes()
        } else {
            code.to_be_bytes()
        });
        out.extend(part.body.bytes);
        extras.add(part);
    })?;
    Some(extras)
}

/// Appends WKT as ISO WKB. It may start with an SRID, as in PostGIS.
pub fn push_wkt(out: &mut Vec<u8>, text: &str) -> Option<Extras> {
    let ((geometry, srid), start) = (curvefold_shapes::well_known::parse(text).ok()?, out.len());
    write_geometry(out, &geometry, &WriteOptions::default()).ok()?;
    let mut extras = Extras { srid, ..Extras::default() };
    parts(&out[start..], |part| extras.add(part))?;
    Some(extras)
}
