//! Boxes that are already in a compact order, sixteen to a shelf, under shelves of those shelves. It costs less than
//! refitting a tree for each search.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::simd::{LANES, Lanes, Wide3, set_bits, set_lane};

/// The lows and the highs.
type Shelf = [[Lanes; 3]; 2];

/// From the boxes up to one shelf.
#[derive(Default)]
pub(super) struct Shelves(Vec<Vec<Shelf>>);

impl Shelves {
    pub fn new(boxes: impl Iterator<Item = [Vec3A; 2]>) -> Self {
        let (mut boxes, mut levels): (Vec<_>, _) = (boxes.collect(), Vec::new());
        loop {
            let shelve = |boxes: &[[Vec3A; 2]]| {
                // An unused lane's box starts beyond every other.
                let (mut shelf, mut whole) = ([[Lanes([f32::INFINITY; _]); 3]; 2], [Vec3A::MAX, Vec3A::MIN]);
                for (lane, [low, high]) in boxes.iter().enumerate() {
                    set_lane(&mut shelf[0], lane, low.to_array());
                    set_lane(&mut shelf[1], lane, high.to_array());
                    whole = [whole[0].min(*low), whole[1].max(*high)];
                }
                (shelf, whole)
            };
            let (level, wholes): (Vec<Shelf>, Vec<_>) = boxes.chunks(LANES).map(shelve).unzip();
            levels.push(level);
            boxes = wholes;
            if boxes.len() <= 1 {
                return Self(levels);
            }
        }
    }

    /// Leaves the numbers of the boxes that touch this one in `found`, ascending.
    #[inline(always)]
    pub fn touching<S: Simd>(&self, simd: S, [low, high]: [Vec3A; 2], found: &mut Vec<u32>) {
        let (low, high) = (Wide3::splat(simd, low.into()), Wide3::splat(simd, high.into()));
        found.clear();
        found.push(0);
        for level in self.0.iter().rev() {
            let count = found.len();
            for at in 0..count {
                let (number, [lows, highs]) = (found[at], &level[found[at] as usize]);
                let apart =
                    (Wide3::load(simd, lows) - high).greatest().max((low - Wide3::load(simd, highs)).greatest());
                found.extend(set_bits(apart.simd_le(0.0).to_bitmask()).map(|lane| LANES as u32 * number + lane));
            }
            found.drain(..count);
        }
    }
}
