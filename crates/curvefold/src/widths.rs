//! The bits of each axis, where they differ.

/// The most axes with unequal bits. A key bit costs time for each axis.
pub(crate) const MAX_UNEQUAL_AXES: usize = 16;

/// Two or more widths of 1 to 64 bits, which differ and sum to at most 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Widths {
    /// Zero beyond the last axis.
    bits: [u8; MAX_UNEQUAL_AXES],
    axes: u8,
}

impl Widths {
    /// Takes widths that are already checked.
    pub(crate) fn new(bits: &[u32]) -> Self {
        let on = |axis| bits.get(axis).map_or(0, |&bits| bits as u8);
        Self { bits: core::array::from_fn(on), axes: bits.len() as u8 }
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> usize {
        self.axes.into()
    }

    #[inline(always)]
    pub(crate) fn on(&self, axis: usize) -> u32 {
        self.bits[axis].into()
    }

    #[inline(always)]
    pub(crate) fn widest(&self) -> u32 {
        self.bits.into_iter().fold(0, u8::max).into()
    }

    /// The bits of the axes before this one.
    pub(crate) fn before(&self, axis: usize) -> u32 {
        self.bits[..axis].iter().map(|&bits| u32::from(bits)).sum()
    }

    pub(crate) fn total(&self) -> u32 {
        self.before(self.axes())
    }

    /// How many axes have a bit at this level, the lowest being 0.
    #[inline(always)]
    pub(crate) fn axes_with(&self, level: u32) -> usize {
        self.bits.iter().filter(|&&bits| bits > level as u8).count()
    }

    /// An axis's place when they are sorted from the widest, with ties in their own order.
    pub(crate) fn rank(&self, axis: usize) -> usize {
        let ties = self.bits[..axis].iter().filter(|&&bits| bits == self.bits[axis]).count();
        self.axes_with(self.on(axis)) + ties
    }
}
