//! The exact ranges of a region, by a depth-first walk.

use alloc::{vec, vec::Vec};
use core::iter::Peekable;

use super::range::KeyRange;
use super::tree::{Margins, Node, Split, Tree, Word};

/// The first key of some boxes, from a given key on.
pub(super) fn next_key<T: Tree>(
    tree: T,
    boxes: &[Margins<u128>],
    from: T::Word,
) -> Option<T::Word> {
    boxes.iter().filter_map(|&part| Some(Blocks::new(tree, part, from).next()?.0)).min()
}

/// The longest runs of keys in some boxes that share no cell, from a given key on.
#[derive(Clone, Debug)]
pub(super) struct Runs<T: Tree> {
    boxes: Vec<Peekable<Blocks<T>>>,
}

impl<W: Word, T: Tree<Word = W>> Runs<T> {
    pub fn new(boxes: impl Iterator<Item = (T, Margins<u128>)>, from: W) -> Self {
        Self { boxes: boxes.map(|(tree, part)| Blocks::new(tree, part, from).peekable()).collect() }
    }
}

impl<W: Word, T: Tree<Word = W>> Iterator for Runs<T> {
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
struct Blocks<T: Tree> {
    tree: T,
    from: T::Word,
    /// The root and the number of its key bits, until it is visited.
    root: Option<(Node<T>, u32)>,
    /// By key bit, the node that was last split there.
    path: Vec<Node<T>>,
    /// The key bits at which a second half is still to be visited.
    pending: T::Word,
}

impl<W: Word, T: Tree<Word = W>> Blocks<T> {
    fn new(tree: T, part: Margins<u128>, from: W) -> Self {
        let (root, bits) = (tree.root(part), tree.key_bits());
        let path = vec![root; bits as usize];
        Self { tree, from, root: Some((root, bits)), path, pending: W::ZERO }
    }

    fn backtrack(&mut self) -> Option<(Node<T>, u32)> {
        let bit = self.pending.widen().trailing_zeros();
        let parent = self.path.get(bit as usize)?;
        self.pending = self.pending ^ W::ONE << bit;
        let split = self.tree.split_at(bit);
        Some((split.half(parent, !split.starts_upper(parent)), bit))
    }
}

impl<W: Word, T: Tree<Word = W>> Iterator for Blocks<T> {
    type Item = (W, W);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (mut node, mut bit) = self.root.take().or_else(|| self.backtrack())?;
            while node.end >= self.from {
                if node.is_inside() {
                    return Some((node.start.max(self.from), node.end));
                }
                bit -= 1;
                let split = self.tree.split_at(bit);
                let [lower, upper] = split.meets(&node);
                self.path[bit as usize] = node;
                self.pending = self.pending | (W::ONE << bit).only_if(lower & upper);
                node = split.half(&node, split.starts_upper(&node));
            }
        }
    }
}
