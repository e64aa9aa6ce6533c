//! Sixteen boxes that are tested against another at once. Levels of them over boxes that are already in order
//! cost less than building a tree for each search.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::simd::{Lanes, Wide3, set_lane};

/// A box around some discs or triangles, the mean of their normals, and how far from that they lie.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub low: Vec3,
    pub high: Vec3,
    pub facing: Vec3,
    pub spread: f32,
}

pub(super) struct Shelf {
    lows: [Lanes; 3],
    highs: [Lanes; 3],
    facings: [Lanes; 3],
    spreads: Lanes,
    /// Around them all.
    pub whole: Extent,
}

impl Shelf {
    pub fn new(extents: impl Iterator<Item = Extent>) -> Self {
        let whole = Extent { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY, facing: Vec3::ZERO, spread: 1.0 };
        // An unused lane's box starts beyond every other.
        let (lows, zeros) = ([Lanes([f32::INFINITY; _]); 3], [Lanes::default(); 3]);
        let mut shelf = Self { lows, highs: zeros, facings: zeros, spreads: zeros[0], whole };
        for (lane, Extent { low, high, facing, spread }) in extents.enumerate() {
            set_lane(&mut shelf.lows, lane, low.to_array());
            set_lane(&mut shelf.highs, lane, high.to_array());
            set_lane(&mut shelf.facings, lane, facing.to_array());
            shelf.spreads.0[lane] = spread;
            (shelf.whole.low, shelf.whole.high) = (shelf.whole.low.min(low), shelf.whole.high.max(high));
        }
        shelf
    }

    /// A bit for each lane whose box touches the extent's, and whose normals may have at most this cosine with those.
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, extent: &Extent, cosine: f32) -> u64 {
        let above = Wide3::load(simd, &self.lows) - Wide3::splat(simd, extent.high);
        let below = Wide3::splat(simd, extent.low) - Wide3::load(simd, &self.highs);
        // Two unit normals face each other if their sum is short.
        let sums = Wide3::load(simd, &self.facings) + Wide3::splat(simd, extent.facing);
        let longest = self.spreads.load(simd) + ((2.0 + 2.0 * cosine).sqrt() + extent.spread);
        (above.greatest().max(below.greatest()).simd_le(0.0) & sums.dot(sums).simd_lt(longest * longest)).to_bitmask()
    }
}
