//! A curve: its kind, its size, and what it takes for a point or a key.

use alloc::format;
use core::array;

use crate::error::{Error, Role, check_cube, check_length, check_parameter};
use crate::form::{Form, Rule};
use crate::kernel::Backend;
use crate::number::{Coordinate, Key, MAX_KEY_BITS, check_value, largest};
use crate::widths::{MAX_UNEQUAL_AXES, Widths};

/// An order of the cells of a grid: a bijection between points and keys.
///
/// Any number of axes and 1 to 64 bits an axis will do, so long as a key fits 128 bits.
/// [`WideCurve`](crate::WideCurve) has wider keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Curve {
    pub(crate) form: Form,
    /// The rule of a cube with up to three axes and 64 key bits, so that one test finds a fast path.
    pub(crate) short_cube: Option<Rule>,
    axes: u8,
    bits: u8,
    key_bits: u8,
    pub(crate) backend: Option<Backend>,
    /// The greatest coordinate on each of the first three axes, where it is quick to reach.
    last_cells: [u64; 3],
    last_key: u128,
}

impl Curve {
    /// Skilling's Hilbert curve, which in two dimensions is the classic one.
    ///
    /// It runs from the origin to the far end of axis 0, and every step leads to a neighbour.
    #[inline]
    pub fn hilbert(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::cube(Rule::Hilbert, axes, bits)
    }

    /// The Morton or Z-order curve: bit `k` of axis `i` is key bit `k * axes + i`.
    #[inline]
    pub fn morton(axes: usize, bits: u32) -> Result<Self, Error> {
        Self::cube(Rule::Morton, axes, bits)
    }

    /// The Hilbert curve with its own number of bits on each axis.
    ///
    /// Cells keep the order of the [`hilbert`](Self::hilbert) curve of the widest axis, and are
    /// numbered without gaps, so a key has the sum of the bits. Where that curve leaves the box and
    /// comes back, a step is longer than one cell. Equal bits give that very curve.
    ///
    /// ```
    /// let curve = curvefold::Curve::hilbert_unequal(&[32, 12, 12])?; // time, x, y
    /// assert_eq!((curve.bits(), curve.key_bits()), (32, 56));
    /// let key: u64 = curve.encode(&[1_700_000_000u32, 4095, 17])?;
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no axis, an axis does not have 1 to 64 bits, a key would exceed 128 bits, or the
    /// bits differ and there are over 16 axes.
    pub fn hilbert_unequal(bits: &[u32]) -> Result<Self, Error> {
        Self::unequal(Rule::Hilbert, bits)
    }

    /// The Morton curve with its own number of bits on each axis. An axis drops out of the
    /// interleaving above its highest bit.
    ///
    /// # Errors
    ///
    /// Those of [`hilbert_unequal`](Self::hilbert_unequal).
    pub fn morton_unequal(bits: &[u32]) -> Result<Self, Error> {
        Self::unequal(Rule::Morton, bits)
    }

    /// Jakub Červený's generalised Hilbert curve, which fills a rectangle of any size.
    ///
    /// It starts at the origin, and every step leads to a neighbour, but for one diagonal step if
    /// the longer side is odd and the shorter is even and above 2. On a square of side `2^p` it is
    /// [`hilbert`](Self::hilbert). A key or a point takes O(log n). It has no ranges.
    ///
    /// ```
    /// let cells: Vec<[u8; 2]> = curvefold::Curve::gilbert(3, 2)?.walk()?.collect();
    /// assert_eq!(cells, [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0], [1, 0]]);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a side is 0 or above 2^32.
    pub fn gilbert(width: u64, height: u64) -> Result<Self, Error> {
        Self::sized(Form::Rectangle, &[width, height])
    }

    /// Červený's curve for a cuboid of any size.
    ///
    /// It starts at the origin, and travels along the longest side. Odd sides cause some short jumps.
    /// A key or a point takes O(log n). It has no ranges.
    ///
    /// ```
    /// let curve = curvefold::Curve::gilbert3d(37, 32, 6)?;
    /// assert_eq!(curve.encode::<u32>(&[10u8, 22, 5])?, 3193);
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a side is 0 or above 2^32.
    pub fn gilbert3d(width: u64, height: u64, depth: u64) -> Result<Self, Error> {
        Self::sized(Form::Cuboid, &[width, height, depth])
    }

    #[inline]
    pub(crate) fn cube(rule: Rule, axes: usize, bits: u32) -> Result<Self, Error> {
        check_cube(axes, bits, MAX_KEY_BITS)?;
        Ok(Self::checked_cube(rule, axes, bits))
    }

    /// Takes axes and bits that are already checked.
    #[inline]
    pub(crate) fn checked_cube(rule: Rule, axes: usize, bits: u32) -> Self {
        let key_bits = axes as u32 * bits;
        Self {
            form: Form::Cube(rule),
            short_cube: (axes <= 3 && key_bits <= 64).then_some(rule),
            axes: axes as u8,
            bits: bits as u8,
            key_bits: key_bits as u8,
            backend: None,
            last_cells: [largest(bits) as u64; _],
            last_key: largest(key_bits),
        }
    }

    pub(crate) fn unequal(rule: Rule, bits: &[u32]) -> Result<Self, Error> {
        if bits.windows(2).all(|pair| pair[0] == pair[1]) {
            return Self::cube(rule, bits.len(), bits.first().copied().unwrap_or(0));
        }
        bits.iter().try_for_each(|&bits| check_parameter("bits", bits, 1, 64))?;
        let axes = bits.len();
        if axes > MAX_UNEQUAL_AXES {
            let message = format!("unequal bits allow at most {MAX_UNEQUAL_AXES} axes, not {axes}");
            return Err(Error::invalid(message));
        }
        let widths = Widths::new(bits);
        let key_bits = widths.total();
        if key_bits as usize > MAX_KEY_BITS {
            return Err(Error::invalid(format!(
                "unequal bits must sum to at most {MAX_KEY_BITS}, not {key_bits}"
            )));
        }
        Ok(Self {
            form: Form::Unequal(rule, widths),
            short_cube: None,
            axes: axes as u8,
            bits: widths.widest() as u8,
            key_bits: key_bits as u8,
            backend: None,
            last_cells: array::from_fn(|axis| bits.get(axis).map_or(0, |&b| largest(b) as u64)),
            last_key: largest(key_bits),
        })
    }

    fn sized(form: Form, sides: &[u64]) -> Result<Self, Error> {
        for (name, &side) in ["the width", "the height", "the depth"].into_iter().zip(sides) {
            check_parameter(name, side, 1, 1 << 32)?;
        }
        let last_cells = array::from_fn(|axis| sides.get(axis).map_or(0, |side| side - 1));
        let last_key = sides.iter().map(|&side| u128::from(side)).product::<u128>() - 1;
        let bits_of = |value: u128| value.max(1).ilog2() as u8 + 1;
        Ok(Self {
            form,
            short_cube: None,
            axes: sides.len() as u8,
            bits: bits_of(last_cells.into_iter().fold(0, u64::max).into()),
            key_bits: bits_of(last_key),
            backend: None,
            last_cells,
            last_key,
        })
    }

    /// The number of coordinates in a point.
    #[inline]
    pub fn axes(&self) -> usize {
        self.axes.into()
    }

    /// The bits that hold any coordinate: those of the widest axis.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits.into()
    }

    /// The bits that hold any key.
    #[inline]
    pub fn key_bits(&self) -> u32 {
        self.key_bits.into()
    }

    /// The greatest key, which is one less than the number of cells.
    #[inline]
    pub fn last_key(&self) -> u128 {
        self.last_key
    }

    /// The number of cells along each axis.
    pub fn sides(&self) -> impl ExactSizeIterator<Item = u128> + use<> {
        let curve = *self;
        (0..self.axes()).map(move |axis| u128::from(curve.last_on(axis)) + 1)
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }

    #[inline]
    pub(crate) fn last_on(&self, axis: usize) -> u64 {
        match (self.last_cells.get(axis), &self.form) {
            (Some(&last), _) => last,
            (None, Form::Unequal(_, widths)) => largest(widths.on(axis)) as u64,
            (None, Form::Cube(_) | Form::Rectangle | Form::Cuboid) => self.last_cell(),
        }
    }

    /// The greatest coordinate of a curve whose sides are equal.
    #[inline]
    pub(crate) fn last_cell(&self) -> u64 {
        self.last_cells[0]
    }

    /// The corner opposite the origin, of a curve with `N` axes.
    #[inline]
    pub(crate) fn far_corner<const N: usize>(&self) -> [u64; N] {
        array::from_fn(|axis| self.last_on(axis))
    }

    /// Ranges rest on keys with a common prefix filling a box, which gilbert's do not. Returns the
    /// rule that halves the boxes, and the axes' bits if they differ.
    #[inline]
    pub(crate) fn check_has_ranges(&self) -> Result<(Rule, Option<&Widths>), Error> {
        match &self.form {
            Form::Cube(rule) => Ok((*rule, None)),
            Form::Unequal(rule, widths) => Ok((*rule, Some(widths))),
            Form::Rectangle | Form::Cuboid => Err(Error::invalid(
                "the gilbert curve does not support ranges or their boxes; use hilbert",
            )),
        }
    }

    #[inline(always)]
    pub(crate) fn check_point(&self, point: &[impl Coordinate]) -> Result<(), Error> {
        check_length("coordinates", point.len(), self.axes())?;
        for (axis, &coordinate) in point.iter().enumerate() {
            check_value(coordinate, self.last_on(axis).into(), Role::Axis(axis))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_key(&self, key: impl Key) -> Result<u128, Error> {
        check_value(key, self.last_key(), Role::Key)
    }
}
