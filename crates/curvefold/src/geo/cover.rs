//! Covers in a scheme's keys.
//!
//! The search runs over the cells of the codec's level in the order of the stored column. For most
//! schemes that is the order of the library's keys. Signed S2 ids start with the last two faces, and
//! quadkeys follow the Z-order curve where PMTiles ids follow Hilbert's.

use alloc::{borrow::Cow, vec::Vec};

use super::cells::{Cell, Family};
use super::codec::{AnyProjection, Codec, project};
use super::projection::{Bounds, Patch, Projection};
use super::scheme::Scheme;
#[cfg(feature = "std")]
use super::sphere;
#[cfg(feature = "std")]
use crate::cover::Cone;
use crate::cover::{Block, Relation, Shape, search};
use crate::{Curve, Error, KeyRange};

const S2_FACES: u8 = 6;
/// The first face whose ids are negative as `i64`.
const NEGATIVE_FACE: u8 = 4;
/// A map that ends at 180.00000000000006 does not mean to go on at the other side.
const ANTIMERIDIAN: f64 = 180.0 + 1e-9;

impl Codec {
    /// At most `max_ranges` ranges that hold the key of every point of `shape`, at this codec's
    /// level, and few others. Which ranges are picked may change between releases.
    ///
    /// **The ranges follow the order of the column as it is stored.** So compare
    /// [`Scheme::S2Signed`]'s keys as `i64`, and [`Scheme::Quadkey`]'s by their
    /// [text](Scheme::write_key). The other schemes' keys compare as they are, and as their text.
    ///
    /// ```
    /// use curvefold::Shape;
    /// use curvefold::geo::{Codec, Scheme};
    ///
    /// let codec = Codec::new(Scheme::Geohash, Some(7), None)?;
    /// let ranges = codec.cover(&Shape::rectangle([2.2, 48.8], [2.5, 48.9])?, 8)?;
    /// let louvre = codec.encode([2.3376, 48.8606])?;
    /// assert!(ranges.iter().any(|range| (range.start()..=range.end()).contains(&louvre)));
    /// # Ok::<(), curvefold::Error>(())
    /// ```
    ///
    /// Unless the scheme is planar, points are taken to lie within ±180 and ±90, and the part of a
    /// shape that runs past ±180 goes on at the other side.
    ///
    /// # Errors
    ///
    /// If the scheme is [`Scheme::Tile`], the shape has not two axes, or `max_ranges` is 0 or above
    /// 2^20. Also if the scheme is in degrees and the shape plainly is not, or the other way round.
    pub fn cover(&self, shape: &Shape, max_ranges: usize) -> Result<Vec<KeyRange<u64>>, Error> {
        shape.check_axes(2)?;
        shape.check_degrees(Some(&self.bounds()))?;
        let order = StoredOrder::of(self)?;
        let shape =
            &*if self.scheme().is_planar() { Cow::Borrowed(shape) } else { shape.in_degrees()? };
        let ranges = match self.projection {
            #[cfg(feature = "std")]
            AnyProjection::Sphere(sphere) => match shape.as_cap() {
                Some(cap) => order.cover_cones(max_ranges, Cone::on_faces(cap, sphere::frame)),
                None => order.cover(max_ranges, |patch| on_sphere(shape, sphere.reach(patch))),
            },
            _ if self.scheme().is_planar() => {
                order.cover(max_ranges, |patch| shape.relate(&project!(self.reach(patch))))
            }
            _ => order.cover(max_ranges, |patch| on_map(shape, project!(self.reach(patch)))),
        };
        let keyed = |KeyRange { start, end, inside }| {
            Ok(KeyRange { start: order.key(start)?, end: order.key(end)?, inside })
        };
        ranges?.into_iter().map(keyed).collect()
    }
}

/// How a box within ±180 lies to a shape, which may run past there.
fn on_map(shape: &Shape, [(west, east), lats]: Bounds) -> Relation {
    let turned = |turn: f64| shape.relate(&[(west + turn, east + turn), lats]);
    let [(first, last), _] = shape.reach();
    let meets_beyond = |runs_past: bool, turn| runs_past && turned(turn) != Relation::Outside;
    match turned(0.0) {
        Relation::Outside if meets_beyond(last > ANTIMERIDIAN, 360.0) => Relation::Crossed,
        Relation::Outside if meets_beyond(first < -ANTIMERIDIAN, -360.0) => Relation::Crossed,
        relation => relation,
    }
}

/// As [`on_map`], for the reach of an S2 cell. One at the antimeridian also holds points from the
/// other end of the map, and one at a pole holds points of every longitude.
#[cfg(feature = "std")]
fn on_sphere(shape: &Shape, [(west, east), lats @ (south, north)]: Bounds) -> Relation {
    let polar = 90.0 - sphere::POLAR.to_degrees();
    let other_parts = [
        (west < -180.0, [(west + 360.0, 180.0), lats]),
        (east > 180.0, [(-180.0, east - 360.0), lats]),
        (south < -polar, [(-180.0, 180.0), (-90.0, -polar)]),
        (north > polar, [(-180.0, 180.0), (polar, 90.0)]),
    ];
    let main = on_map(shape, [(west.max(-180.0), east.min(180.0)), lats]);
    let others = other_parts.into_iter().filter_map(|(exists, part)| exists.then_some(part));
    others.fold(main, |relation, part| relation.with(on_map(shape, part)))
}

/// The cells of a codec's level, ranked as its column sorts them.
struct StoredOrder<'a> {
    codec: &'a Codec,
    /// It runs through one face at the deepest level.
    curve: Curve,
    first_face: u8,
    /// The bits of a rank within its face, and those that a position on `curve` has below them.
    bits: u32,
    bits_below: u32,
}

impl<'a> StoredOrder<'a> {
    fn of(codec: &'a Codec) -> Result<Self, Error> {
        let (own, bits_below) = (project!(codec.curve()), codec.bits_below(codec.level()));
        let curve = match codec.scheme() {
            Scheme::Tile => {
                return Err(Error::invalid(
                    "tile keys have no ranges, as the text z/x/y does not sort by place; store them \
                     as quadkey or pmtiles",
                ));
            }
            Scheme::Quadkey => Curve::morton(2, own.bits())?,
            _ => own,
        };
        let first_face = if codec.scheme() == Scheme::S2Signed { NEGATIVE_FACE } else { 0 };
        Ok(Self { codec, curve, first_face, bits: curve.key_bits() - bits_below, bits_below })
    }

    fn cover(
        &self,
        max_ranges: usize,
        relate: impl Fn(Patch) -> Relation,
    ) -> Result<Vec<KeyRange<u64>>, Error> {
        let relate = |block| relate(self.patch(block));
        let roots = self.roots().map(|root| (root, relate(root)));
        match self.codec.family() {
            // A geohash of odd length is half a square.
            Family::Geohash => search(roots, max_ranges, |block| block.parts::<2>().map(relate)),
            _ => search(roots, max_ranges, |block| block.parts::<4>().map(relate)),
        }
    }

    /// The cover of a cap in S2 cells, which need no box of degrees.
    #[cfg(feature = "std")]
    fn cover_cones(
        &self,
        max_ranges: usize,
        cones: [Cone; S2_FACES as usize],
    ) -> Result<Vec<KeyRange<u64>>, Error> {
        let cone = |patch: Patch| &cones[usize::from(patch.face)];
        let relate = |patch| cone(patch).relate(sphere::rectangle(patch));
        search(self.roots().map(|root| (root, relate(self.patch(root)))), max_ranges, |block| {
            let [first, second, ..] = block.parts::<4>();
            let patches = [self.patch(first), self.patch(second)];
            let ([us, vs], [a, b, c, d]) = sphere::quarters(patches);
            let relations = cone(patches[0]).relate_quarters(us, vs);
            [relations[a], relations[b], relations[c], relations[d]]
        })
    }

    /// A block for each face.
    fn roots(&self) -> impl Iterator<Item = Block<u64>> {
        let faces = if self.codec.family() == Family::S2 { S2_FACES } else { 1 };
        (0..faces.into()).map(|face: u64| Block { start: face << self.bits, bits: self.bits })
    }

    #[inline(always)]
    fn patch(&self, Block { start, bits }: Block<u64>) -> Patch {
        let (face, index) = self.split(start);
        Patch::around(&self.curve, face, index << self.bits_below, bits + self.bits_below)
    }

    /// The face, and the rank within it.
    #[inline(always)]
    fn split(&self, rank: u64) -> (u8, u64) {
        (((rank >> self.bits) as u8 + self.first_face) % S2_FACES, rank & ((1 << self.bits) - 1))
    }

    fn key(&self, rank: u64) -> Result<u64, Error> {
        let (codec, (face, mut index)) = (self.codec, self.split(rank));
        if codec.scheme() == Scheme::Quadkey {
            let Patch { corner, .. } = self.patch(Block { start: rank, bits: 0 });
            index = project!(codec.curve()).encode::<u64>(&corner)? >> self.bits_below;
        }
        let index = u64::from(face) << self.bits | index;
        Ok(codec.family().key(Cell { level: codec.level(), index }))
    }
}
