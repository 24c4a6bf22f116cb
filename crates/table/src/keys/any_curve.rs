//! A curve whose keys may be of any width. Those of over 64 bits are big-endian bytes.

use curvefold::internal::{CurveKind, MAX_KEY_BITS};
use curvefold::{Coordinate, Curve, Error, Key, WideCurve};
use curvefold_base::{Result, Setting, usage};

#[derive(Clone, Copy, Debug)]
pub enum AnyCurve {
    Narrow(Curve),
    Wide(WideCurve),
}

impl AnyCurve {
    /// `bits` has a number for each axis or one for all. With none, a key stays within 63 bits.
    pub fn new(kind: CurveKind, axes: usize, bits: &[u32]) -> Result<Self> {
        if bits.len() > 1 && bits.len() != axes {
            let given = bits.len();
            let rule = "give one, or one for each of the";
            return Err(usage!(Setting::BITS, " has {given} values; {rule} {axes} axes"));
        }
        let curve = match bits.first().copied() {
            Some(first) if bits.iter().any(|&bits| bits != first) => {
                kind.unequal(bits).map(Self::Narrow)
            }
            Some(bits) if axes.saturating_mul(bits as usize) > MAX_KEY_BITS => {
                kind.wide(axes, bits).map(Self::Wide)
            }
            None if axes > MAX_KEY_BITS => kind.wide(axes, 1).map(Self::Wide),
            bits => kind.cube(axes, bits).map(Self::Narrow),
        };
        curve.map_err(|error| usage!(error))
    }

    /// For what only a curve with integers for keys can do.
    pub fn narrow(&self, wanted: &str) -> Result<Curve> {
        match self {
            Self::Narrow(curve) => Ok(*curve),
            Self::Wide(_) => Err(usage!(
                "{wanted} need keys of at most {MAX_KEY_BITS} bits, not ",
                self.key_bits(),
                "; give fewer ",
                Setting::BITS
            )),
        }
    }

    /// The number of cells along each axis.
    pub fn sides(&self) -> Vec<u128> {
        match self {
            Self::Narrow(curve) => curve.sides().collect(),
            Self::Wide(curve) => vec![1 << curve.bits(); curve.axes()],
        }
    }

    /// The bits that hold any coordinate, on each axis.
    pub fn bits(&self) -> Vec<u32> {
        self.sides().iter().map(|side| (side - 1).max(1).ilog2() + 1).collect()
    }

    pub fn key_bits(&self) -> usize {
        match self {
            Self::Narrow(curve) => curve.key_bits() as usize,
            Self::Wide(curve) => curve.axes() * curve.bits() as usize,
        }
    }

    /// The length of a key as bytes.
    pub fn key_bytes(&self) -> usize {
        match self {
            Self::Narrow(_) => size_of::<u128>(),
            Self::Wide(curve) => curve.key_bytes(),
        }
    }

    /// `points` has a column for each axis, or a single slice with each point's coordinates together.
    pub fn encode_numbers<C: Coordinate>(
        curve: &Curve,
        points: &[&[C]],
        keys: &mut [impl Key],
    ) -> Result<(), Error> {
        match points {
            [points] => curve.encode_points(points, keys),
            columns => curve.encode_columns(columns, keys),
        }
    }

    /// The reverse of [`encode_numbers`](Self::encode_numbers).
    pub fn decode_numbers<C: Coordinate>(
        curve: &Curve,
        keys: &[impl Key],
        points: &mut [&mut [C]],
    ) -> Result<(), Error> {
        match points {
            [points] => curve.decode_points(keys, points),
            columns => curve.decode_columns(keys, columns),
        }
    }

    /// As [`encode_numbers`](Self::encode_numbers), for keys as bytes.
    pub fn encode_bytes<C: Coordinate>(
        &self,
        points: &[&[C]],
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        match (self, points) {
            (Self::Wide(curve), [points]) => curve.encode_points(points, bytes),
            (Self::Wide(curve), columns) => curve.encode_columns(columns, bytes),
            (Self::Narrow(curve), _) => {
                let (bytes, _) = bytes.as_chunks_mut();
                let mut keys = vec![0u128; bytes.len()];
                Self::encode_numbers(curve, points, &mut keys)?;
                bytes.iter_mut().zip(keys).for_each(|(bytes, key)| *bytes = key.to_be_bytes());
                Ok(())
            }
        }
    }

    /// The reverse of [`encode_bytes`](Self::encode_bytes).
    pub fn decode_bytes<C: Coordinate>(
        &self,
        bytes: &[u8],
        points: &mut [&mut [C]],
    ) -> Result<(), Error> {
        match (self, points) {
            (Self::Wide(curve), [points]) => curve.decode_points(bytes, points),
            (Self::Wide(curve), columns) => curve.decode_columns(bytes, columns),
            (Self::Narrow(curve), points) => {
                let keys = bytes.as_chunks().0.iter().copied().map(u128::from_be_bytes);
                Self::decode_numbers(curve, &Vec::from_iter(keys), points)
            }
        }
    }
}
