//! Transposes blocks of integers into bit planes, and back.
//!
//! It takes two passes: integers to byte planes by the back end's shuffles, then each byte plane to
//! eight bit planes by shifts and masks.

use super::vector::{BLOCK, Kernel, Vector, or_all, transpose_in_words};
use super::{ahead::Ahead, backend::Backend};
use crate::number::MAX_KEY_BITS;

/// One bit of every point of a block.
pub(crate) type Plane = [u8; BLOCK / 8];

/// The bits of a block of keys, or of the points that become them.
#[repr(C, align(64))]
pub(crate) struct Planes {
    pub(crate) bits: [Plane; MAX_KEY_BITS],
    bytes: [[u8; BLOCK]; MAX_KEY_BITS / 8],
    backend: Backend,
}

/// Where an integer's bits go. It has one or more `fields` of equal width, such as the coordinates of
/// a point. Bit `i` of field `f`, for `i < bits`, is plane `first + f * step + i * stride`.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub first: usize,
    pub stride: usize,
    pub bits: usize,
    /// A power of two.
    pub fields: usize,
    pub step: isize,
}

impl Layout {
    /// One field, whose bits are the first planes.
    #[inline(always)]
    pub(crate) fn whole(bits: usize) -> Self {
        Self { first: 0, stride: 1, bits, fields: 1, step: 0 }
    }

    /// The plane of a bit of the first field.
    #[inline(always)]
    fn plane(self, bit: usize) -> usize {
        // The remainder changes nothing, and spares a bounds check.
        (self.first + bit * self.stride) % MAX_KEY_BITS
    }

    /// The layout that starts at this field.
    #[inline(always)]
    fn field(self, field: usize) -> Self {
        Self { first: self.first.wrapping_add_signed(field as isize * self.step), ..self }
    }

    /// For a byte of an integer of `width` bytes, its field's layout and its position in the field.
    #[inline(always)]
    fn locate(self, byte: usize, width: usize) -> (Self, usize) {
        let shift = width.ilog2() - self.fields.trailing_zeros();
        (self.field(byte >> shift), byte & ((1 << shift) - 1))
    }
}

macro_rules! for_width {
    ($backend:expr, $bytes:expr, $kernel:ident $fields:tt) => {
        match $bytes.len() / BLOCK {
            1 => $backend.run($kernel::<1> $fields),
            2 => $backend.run($kernel::<2> $fields),
            4 => $backend.run($kernel::<4> $fields),
            8 => $backend.run($kernel::<8> $fields),
            _ => $backend.run($kernel::<16> $fields),
        }
    };
}

impl Planes {
    #[inline(always)]
    pub(crate) fn new(backend: Backend) -> Self {
        Self { bits: [[0; _]; _], bytes: [[0; _]; _], backend }
    }

    /// Takes in a block of integers. Returns whether all their fields fit in `valid_bits` bits.
    pub(crate) fn read(
        &mut self,
        integers: &[u8],
        ahead: Ahead,
        layout: Layout,
        valid_bits: usize,
    ) -> bool {
        for_width!(
            self.backend,
            integers,
            Read { planes: self, integers, ahead, layout, valid_bits }
        )
    }

    /// Gives out a block of integers, whose fields must hold `layout.bits` bits.
    pub(crate) fn write(&mut self, integers: &mut [u8], ahead: Ahead, layout: Layout) {
        for_width!(self.backend, integers, Write { planes: self, integers, ahead, layout })
    }
}

struct Read<'a, const WIDTH: usize> {
    planes: &'a mut Planes,
    integers: &'a [u8],
    ahead: Ahead,
    layout: Layout,
    valid_bits: usize,
}

impl<const WIDTH: usize> Kernel for Read<'_, WIDTH> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Self { planes, integers, ahead, layout, valid_bits } = self;
        let integers = &integers[..BLOCK * WIDTH];
        for i in 0..BLOCK / V::BYTES {
            let group = &integers[i * V::BYTES * WIDTH..][..V::BYTES * WIDTH];
            for (byte, vector) in V::split::<WIDTH>(group).iter().enumerate() {
                vector.store(&mut planes.bytes[byte][i * V::BYTES..]);
            }
        }

        let mut excess = V::zero();
        for (byte, bytes) in planes.bytes[..WIDTH].iter().enumerate() {
            let ahead = ahead.skip(byte * BLOCK);
            let (layout, byte) = layout.locate(byte, WIDTH);
            if let valid @ ..8 = valid_bits.saturating_sub(8 * byte) {
                let forbidden = V::splat_byte(u8::MAX << valid);
                excess = excess | (or_all(V::zero(), bytes) & forbidden);
            }
            // The first arm lets the compiler drop the tests of `count`.
            match layout.bits.saturating_sub(8 * byte) {
                8.. => bytes_to_bits::<V>(bytes, &mut planes.bits, layout, byte, 8, ahead),
                0 => ahead.fetch(BLOCK),
                count => bytes_to_bits::<V>(bytes, &mut planes.bits, layout, byte, count, ahead),
            }
        }
        for bit in (8 * WIDTH) >> layout.fields.trailing_zeros()..layout.bits {
            for field in 0..layout.fields {
                planes.bits[layout.field(field).plane(bit)] = [0; _];
            }
        }
        excess.or_words() == 0
    }
}

struct Write<'a, const WIDTH: usize> {
    planes: &'a mut Planes,
    integers: &'a mut [u8],
    ahead: Ahead,
    layout: Layout,
}

impl<const WIDTH: usize> Kernel for Write<'_, WIDTH> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { planes, integers, ahead, layout } = self;
        let integers = &mut integers[..BLOCK * WIDTH];
        for (byte, bytes) in planes.bytes[..WIDTH].iter_mut().enumerate() {
            let ahead = ahead.skip(byte * BLOCK);
            let (layout, byte) = layout.locate(byte, WIDTH);
            match layout.bits.saturating_sub(8 * byte) {
                8.. => bits_to_bytes::<V>(&planes.bits, bytes, layout, byte, 8, ahead),
                0 => {
                    ahead.fetch(BLOCK);
                    bytes.fill(0);
                }
                count => bits_to_bytes::<V>(&planes.bits, bytes, layout, byte, count, ahead),
            }
        }

        for i in 0..BLOCK / V::BYTES {
            let mut bytes = [V::zero(); WIDTH];
            for (byte, vector) in bytes.iter_mut().enumerate() {
                *vector = V::load(&planes.bytes[byte][i * V::BYTES..]);
            }
            V::join(bytes, &mut integers[i * V::BYTES * WIDTH..][..V::BYTES * WIDTH]);
        }
    }
}

#[inline(always)]
fn bytes_to_bits<V: Vector>(
    bytes: &[u8; BLOCK],
    bits: &mut [Plane; MAX_KEY_BITS],
    layout: Layout,
    byte: usize,
    count: usize,
    ahead: Ahead,
) {
    for part in 0..size_of::<Plane>() / V::BYTES {
        ahead.skip(8 * part * V::BYTES).fetch(8 * V::BYTES);
        let mut rows = [V::zero(); 8];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = V::load(&bytes[(8 * part + i) * V::BYTES..]);
        }
        transpose_in_words(&mut rows, 1);
        for (i, row) in rows.iter().enumerate() {
            if i < count {
                row.store(&mut bits[layout.plane(8 * byte + i)][part * V::BYTES..]);
            }
        }
    }
}

#[inline(always)]
fn bits_to_bytes<V: Vector>(
    bits: &[Plane; MAX_KEY_BITS],
    bytes: &mut [u8; BLOCK],
    layout: Layout,
    byte: usize,
    count: usize,
    ahead: Ahead,
) {
    for part in 0..size_of::<Plane>() / V::BYTES {
        ahead.skip(8 * part * V::BYTES).fetch(8 * V::BYTES);
        let mut rows = [V::zero(); 8];
        for (i, row) in rows.iter_mut().enumerate() {
            if i < count {
                *row = V::load(&bits[layout.plane(8 * byte + i)][part * V::BYTES..]);
            }
        }
        transpose_in_words(&mut rows, 1);
        for (i, row) in rows.iter().enumerate() {
            row.store(&mut bytes[(8 * part + i) * V::BYTES..]);
        }
    }
}
