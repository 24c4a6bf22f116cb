//! The curves' definitions, written to be read. Everything faster is judged against them.

/// Bit `k` of axis `i` becomes key bit `k * axes + i`.
pub fn morton(point: &[u64], bits: u32) -> u128 {
    let mut key = 0;
    for level in 0..bits as usize {
        for (axis, &coordinate) in point.iter().enumerate() {
            key |= u128::from(coordinate >> level & 1) << (level * point.len() + axis);
        }
    }
    key
}

/// Skilling's Hilbert curve.
pub fn hilbert(point: &[u64], bits: u32) -> u128 {
    let mut point = point.to_vec();

    // Each level's bits choose a sub-cube. Turn the lower levels into that sub-cube's own frame.
    for level in (1..bits).rev() {
        let below = (1 << level) - 1;
        for axis in 0..point.len() {
            if point[axis] >> level & 1 == 1 {
                point[0] ^= below;
            } else {
                let (first, other) = (point[0], point[axis]);
                point[0] = first & !below | other & below;
                point[axis] = other & !below | first & below;
            }
        }
    }

    // Interleaved with axis 0 the highest, the bits now spell the Gray code of the key.
    point.reverse();
    let mut gray = morton(&point, bits);
    let mut key = 0;
    while gray != 0 {
        key ^= gray;
        gray >>= 1;
    }
    key
}
