//! Shelves of patches that are already in a compact order, under shelves of those shelves.

use fearless_simd::prelude::*;

use crate::layers::shelf::{Extent, Shelf};
use crate::simd::{LANES, set_bits};

/// From the patches up to one shelf.
#[derive(Default)]
pub(super) struct Shelves(Vec<Vec<Shelf>>);

impl Shelves {
    pub fn new(extents: impl Iterator<Item = Extent>) -> Self {
        let (mut extents, mut levels): (Vec<_>, _) = (extents.collect(), Vec::new());
        while levels.is_empty() || extents.len() > 1 {
            let level: Vec<_> = extents.chunks(LANES).map(|extents| Shelf::new(extents.iter().copied())).collect();
            extents = level.iter().map(|shelf| shelf.whole).collect();
            levels.push(level);
        }
        Self(levels)
    }

    /// Leaves the numbers of the patches that meet this one in `found`, ascending. See [`Shelf::meeting`].
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, extent: &Extent, cosine: f32, found: &mut Vec<u32>) {
        found.clear();
        found.push(0);
        for level in self.0.iter().rev() {
            let count = found.len();
            for at in 0..count {
                let (number, lanes) = (found[at], level[found[at] as usize].meeting(simd, extent, cosine));
                found.extend(set_bits(lanes).map(|lane| LANES as u32 * number + lane));
            }
            found.drain(..count);
        }
    }
}
