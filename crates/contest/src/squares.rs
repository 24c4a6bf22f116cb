//! Lists the squares that the library only counts.

use std::collections::HashSet;

use curvefold::dragon::Dragon;

/// The top left corner of each square that has all four on the dragons, row by row. It walks them.
pub fn list(dragons: &[Dragon]) -> Vec<[i64; 2]> {
    let mut visited = HashSet::new();
    for vertex in dragons.iter().flat_map(Dragon::vertices) {
        visited.insert(vertex);
    }
    let counts = |&[x, y]: &[i64; 2]| {
        [[x + 1, y], [x, y + 1], [x + 1, y + 1]].iter().all(|corner| visited.contains(corner))
    };
    let mut squares = Vec::from_iter(visited.iter().copied().filter(counts));
    squares.sort_unstable_by_key(|&[x, y]| (y, x));
    squares
}

pub fn steps(dragons: &[Dragon]) -> u64 {
    dragons.iter().map(Dragon::steps).sum()
}
