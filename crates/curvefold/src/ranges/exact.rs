//! The exact ranges of a region, by a depth-first walk.

use alloc::vec::Vec;
use core::iter::{FusedIterator, Peekable};
use core::marker::PhantomData;

use super::tree::{Node, Tree, Word};
use super::{KeyRange, Region};
use crate::Key;

/// The iterator that [`Region::exact_ranges`] and [`Curve::exact_ranges`](crate::Curve::exact_ranges)
/// return.
#[derive(Clone, Debug)]
pub struct ExactRanges<K> {
    region: Region,
    runs: Runs<u128>,
    key: PhantomData<K>,
}

impl<K> ExactRanges<K> {
    pub(super) fn new(region: &Region) -> Self {
        let tree = Tree::new(region.curve);
        let runs = Runs::new(tree, region.boxes.iter().map(|&part| tree.root(part)), 0);
        Self { region: region.clone(), runs, key: PhantomData }
    }
}

impl<K: Key> Iterator for ExactRanges<K> {
    type Item = KeyRange<K>;

    fn next(&mut self) -> Option<Self::Item> {
        let run = self.runs.next()?;
        Some(KeyRange { inside: self.region.core_holds(run), ..run }.cast())
    }
}

impl<K: Key> FusedIterator for ExactRanges<K> {}

/// The longest runs of keys in some boxes that share no cell, from a given key on.
#[derive(Clone, Debug)]
pub(super) struct Runs<W: Word> {
    boxes: Vec<Peekable<Blocks<W>>>,
}

impl<W: Word> Runs<W> {
    pub fn new(tree: Tree<W>, roots: impl Iterator<Item = Node<W>>, from: W) -> Self {
        Self { boxes: roots.map(|root| Blocks::new(tree, root, from).peekable()).collect() }
    }
}

impl<W: Word> Iterator for Runs<W> {
    type Item = KeyRange<W>;

    fn next(&mut self) -> Option<Self::Item> {
        let (start, mut end) = self.boxes.iter_mut().filter_map(|b| b.peek().copied()).min()?;
        let mut take = |start| self.boxes.iter_mut().find_map(|b| b.next_if(|b| b.0 == start));
        take(start);
        while end < !W::ZERO
            && let Some(block) = take(end + W::ONE)
        {
            end = block.1;
        }
        Some(KeyRange { start, end, inside: true })
    }
}

/// The first and last key of each largest node that lies inside one box, from a given key on.
#[derive(Clone, Debug)]
pub(super) struct Blocks<W> {
    tree: Tree<W>,
    from: W,
    /// Nodes still to visit, the next one last, each with the number of its key bits that vary.
    /// There is at most one of each size.
    pending: Vec<(Node<W>, u32)>,
}

impl<W: Word> Blocks<W> {
    pub fn new(tree: Tree<W>, root: Node<W>, from: W) -> Self {
        let mut pending = Vec::with_capacity(tree.curve.key_bits() as usize);
        pending.push((root, tree.curve.key_bits()));
        Self { tree, from, pending }
    }
}

impl<W: Word> Iterator for Blocks<W> {
    type Item = (W, W);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (mut node, mut bits) = self.pending.pop()?;
            while node.end >= self.from {
                if node.is_inside() {
                    return Some((node.start.max(self.from), node.end));
                }
                bits -= 1;
                let [first, second] = self.tree.split_at(bits).halves(&node);
                if let (Some(_), Some(second)) = (first, second) {
                    self.pending.push((second, bits));
                }
                node = first.or(second)?;
            }
        }
    }
}
