//! The integer types that coordinates and keys come in.

use core::fmt::Debug;

use crate::error::{Cause, Error, Role};

/// The widest key, which is also the most axes that a curve can have.
pub(crate) const MAX_KEY_BITS: usize = 128;

/// An integer type for coordinates: `u8`, `u16`, `u32`, `u64`, `i32` or `i64`. It is sealed.
#[expect(private_bounds, reason = "the seal")]
pub trait Coordinate: Copy + Ord + Debug + Send + Sync + 'static + Integer {}

/// An integer type for keys: `u32`, `u64`, `u128` or `i64`. It is sealed.
#[expect(private_bounds, reason = "the seal")]
pub trait Key: Copy + Ord + Debug + Send + Sync + 'static + Integer {}

/// Callers can rely on any supertrait of this, though not on its items. So it has none of bytemuck's.
pub(crate) trait Integer: Copy + Ord + Debug {
    const NAME: &'static str;
    /// The bits that a value which is not negative can use.
    const VALUE_BITS: u32;

    /// Sign-extends, so that a negative value exceeds every limit below 128 bits.
    fn widen(self) -> u128;
    fn truncate(value: u128) -> Self;

    fn bytes(values: &[Self]) -> &[u8];
    fn bytes_mut(values: &mut [Self]) -> &mut [u8];
}

macro_rules! integers {
    ($($type:ty: $($role:ident),+;)+) => {$(
        impl Integer for $type {
            const NAME: &'static str = stringify!($type);
            const VALUE_BITS: u32 = <$type>::MAX.count_ones();

            #[inline(always)]
            fn widen(self) -> u128 {
                self as u128
            }

            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }

            #[inline(always)]
            fn bytes(values: &[Self]) -> &[u8] {
                bytemuck::cast_slice(values)
            }

            #[inline(always)]
            fn bytes_mut(values: &mut [Self]) -> &mut [u8] {
                bytemuck::cast_slice_mut(values)
            }
        }
        $(impl $role for $type {})+
    )+};
}

integers! {
    u8: Coordinate;
    u16: Coordinate;
    u32: Coordinate, Key;
    u64: Coordinate, Key;
    u128: Key;
    i32: Coordinate;
    i64: Coordinate, Key;
}

/// The largest value of `bits` bits, for 1 to 128 of them.
#[inline(always)]
pub(crate) const fn largest(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The largest `T` that is at most `limit`.
#[inline(always)]
pub(crate) fn limit_for<T: Integer>(limit: u128) -> u128 {
    limit.min(largest(T::VALUE_BITS))
}

/// Checks that `value` lies in `0..=limit`.
#[inline(always)]
pub(crate) fn check_value<T: Integer>(value: T, limit: u128, role: Role) -> Result<u128, Error> {
    let wide = value.widen();
    if wide <= limit_for::<T>(limit) {
        return Ok(wide);
    }
    let negative = wide > largest(T::VALUE_BITS);
    let magnitude = if negative { wide.wrapping_neg() } else { wide };
    Err(Cause::OutOfRange { role, negative, magnitude, limit }.into())
}

/// Checks that `T` holds every value of `bits` bits.
#[inline(always)]
pub(crate) fn check_type<T: Integer>(bits: u32) -> Result<(), Error> {
    if bits <= T::VALUE_BITS {
        return Ok(());
    }
    Err(Cause::NarrowType { name: T::NAME, holds: T::VALUE_BITS, needed: bits }.into())
}
