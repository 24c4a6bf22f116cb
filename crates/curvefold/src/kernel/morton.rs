//! A shortcut for the usual Morton shapes, which need no bit planes: each byte of a key is an OR of
//! one rearranged byte from each axis.

use super::bit_map::BitMap;
use super::vector::{BLOCK, Kernel, Vector, or_all};
use super::{ahead::Ahead, backend::Backend};

/// The integers of one pass of a loop: enough to fill cache lines, so each is asked for once.
const LINE: usize = 64;

/// Whether [`interleave`] and [`deinterleave`] take integers of these sizes in bytes.
pub(crate) fn has_shortcut(axes: usize, coordinate: usize, key: usize) -> bool {
    matches!((axes, coordinate, key), (2, 2, 4) | (2, 4, 8) | (3, 4, 8))
}

/// Encodes whole blocks. Returns the OR of all the columns' 64-bit words.
pub(crate) fn interleave(backend: Backend, columns: &[&[u8]], keys: &mut [u8]) -> u64 {
    match *columns {
        // With two axes, integers can be taken as a stream of single bytes.
        [x, y] => backend.run(Interleave::<2, 1, 2> { columns: [x, y], keys }),
        [x, y, z] => backend.run(Interleave::<3, 4, 8> { columns: [x, y, z], keys }),
        _ => unreachable!("no shortcut for {} axes", columns.len()),
    }
}

/// Decodes whole blocks. Returns the OR of all the keys' 64-bit words.
pub(crate) fn deinterleave(backend: Backend, keys: &[u8], columns: &mut [&mut [u8]]) -> u64 {
    match columns {
        [x, y] => backend.run(Deinterleave::<2, 1, 2> { keys, columns: [x, y] }),
        [x, y, z] => backend.run(Deinterleave::<3, 4, 8> { keys, columns: [x, y, z] }),
        _ => unreachable!("no shortcut for {} axes", columns.len()),
    }
}

/// A coordinate's byte spreads over `AXES` bytes of the key. Entry `[i][axis]` moves that axis's
/// bits to byte `i` of those, or else back from it.
const fn bit_maps<const AXES: usize>(to_key: bool) -> [[BitMap; AXES]; AXES] {
    let mut maps = [[BitMap::EMPTY; AXES]; AXES];
    let mut key_bit = 0;
    while key_bit < 8 * AXES {
        let map = &mut maps[key_bit / 8][key_bit % AXES];
        if to_key {
            map.add(key_bit / AXES, key_bit % 8);
        } else {
            map.add(key_bit % 8, key_bit / AXES);
        }
        key_bit += 1;
    }
    maps
}

/// For each of three axes, the map back from its three key bytes merged into one.
const fn merged_maps() -> [BitMap; 3] {
    let (mut maps, mut key_bit) = ([BitMap::EMPTY; 3], 0);
    while key_bit < 24 {
        maps[key_bit % 3].add(key_bit % 8, key_bit / 3);
        key_bit += 1;
    }
    maps
}

/// A loop over two or three `AXES`, written out: the maps fold to constants only if it is unrolled.
macro_rules! for_each_axis {
    ($axis:ident, $body:block) => {
        let $axis = 0;
        $body
        let $axis = 1;
        $body
        if AXES == 3 {
            let $axis = AXES - 1;
            $body
        }
    };
}

struct Interleave<'a, const AXES: usize, const WIDTH: usize, const KEY_WIDTH: usize> {
    columns: [&'a [u8]; AXES],
    keys: &'a mut [u8],
}

impl<const AXES: usize, const WIDTH: usize, const KEY_WIDTH: usize> Kernel
    for Interleave<'_, AXES, WIDTH, KEY_WIDTH>
{
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let maps = &const { bit_maps::<AXES>(true) };
        let mut seen = V::zero();
        for (i, keys) in self.keys.chunks_exact_mut(LINE * KEY_WIDTH).enumerate() {
            let mut columns = self.columns;
            for_each_axis!(axis, {
                columns[axis] = &columns[axis][i * LINE * WIDTH..][..LINE * WIDTH];
                Ahead::of(columns[axis], 2 * BLOCK).fetch(LINE * WIDTH);
            });
            Ahead::of(keys, 4 * BLOCK).fetch(LINE * KEY_WIDTH);
            for part in 0..LINE / V::BYTES {
                let mut key_bytes = [V::zero(); KEY_WIDTH];
                for_each_axis!(axis, {
                    let group = &columns[axis][part * V::BYTES * WIDTH..][..V::BYTES * WIDTH];
                    seen = or_all(seen, group);
                    let bytes = V::split::<WIDTH>(group);
                    for (byte, target) in key_bytes.iter_mut().enumerate() {
                        *target = *target | bytes[byte / AXES].map_bits(&maps[byte % AXES][axis]);
                    }
                });
                V::join(key_bytes, &mut keys[part * V::BYTES * KEY_WIDTH..]);
            }
        }
        seen.or_words()
    }
}

struct Deinterleave<'a, const AXES: usize, const WIDTH: usize, const KEY_WIDTH: usize> {
    keys: &'a [u8],
    columns: [&'a mut [u8]; AXES],
}

impl<const AXES: usize, const WIDTH: usize, const KEY_WIDTH: usize> Kernel
    for Deinterleave<'_, AXES, WIDTH, KEY_WIDTH>
{
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let maps = &const { bit_maps::<AXES>(false) };
        let mut seen = V::zero();
        for (i, keys) in self.keys.chunks_exact(LINE * KEY_WIDTH).enumerate() {
            for_each_axis!(axis, {
                Ahead::of(self.columns[axis], i * LINE * WIDTH + 2 * BLOCK).fetch(LINE * WIDTH);
            });
            Ahead::of(keys, 4 * BLOCK).fetch(LINE * KEY_WIDTH);
            seen = or_all(seen, keys);
            for part in 0..LINE / V::BYTES {
                let key_bytes = V::split::<KEY_WIDTH>(&keys[part * V::BYTES * KEY_WIDTH..]);
                for_each_axis!(axis, {
                    let mut bytes = [V::zero(); WIDTH];
                    for (byte, &source) in key_bytes.iter().enumerate() {
                        let (target, map) = (&mut bytes[byte / AXES], &maps[byte % AXES][axis]);
                        // With three axes, an axis has other bit positions in each of its key
                        // bytes. So they can be merged first, and rearranged once.
                        *target = *target
                            | if AXES == 3 {
                                source & V::splat(map.sources)
                            } else {
                                source.map_bits(map)
                            };
                    }
                    if AXES == 3 {
                        for byte in &mut bytes[..KEY_WIDTH.div_ceil(AXES)] {
                            *byte = byte.map_bits(&const { merged_maps() }[axis]);
                        }
                    }
                    let line = &mut self.columns[axis][i * LINE * WIDTH..][..LINE * WIDTH];
                    V::join(bytes, &mut line[part * V::BYTES * WIDTH..]);
                });
            }
        }
        seen.or_words()
    }
}
